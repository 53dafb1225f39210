"""What a kind of model must offer, for a log to be scored with it piece by piece."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd

from faultlens.scoring.history import History
from faultlens.scoring.outcome import Outcome
from faultlens.stored import Arrays


class Change(NamedTuple):
    """What a call has added to a log."""

    fresh: pd.DatetimeIndex  # the new or changed rows, after resampling and filtering
    first_part: int  # the pieces from this one on were scored again
    parts_of: Callable[[Any], np.ndarray]  # the pieces that hold some times
    step: pd.Timedelta


class Engine(Protocol):
    columns: list[str]  # of the readings that it is given
    needs: list[str]  # those of them that it cannot do without
    divisible: bool  # whether pieces give the results of the whole

    def guessed_profile(self) -> dict[str, Any]:
        """As much of a `profile` as the model shows, for one that was stored without."""

    def advance(
        self, readings: pd.DataFrame, state: Arrays
    ) -> tuple[dict[str, pd.DataFrame], Arrays]:
        """The tables of a piece, and the state after it. `state["last"]` is its last time."""

    def conclude(self, history: History, change: Change, outcome: Outcome) -> None:
        """Bring up to date what spans the pieces: any `alarms`, and their `alarm_sensors`."""
