"""A forecaster's scoring state as plain arrays."""

from pathlib import Path
from typing import Any

import pandas as pd

from faultlens.forecast.forecaster import Forecaster, State
from faultlens.scoring.profile import profile, training_record
from faultlens.stored import Arrays, write_annex


def hand_over(
    folder: Path,
    asset: str,
    model: Forecaster,
    state: State,
    readings: pd.DataFrame,
    quality: dict[str, Any],
) -> None:
    """Let scoring with the model in `folder` go on from the `state` that its own log ended in."""
    rows = readings.loc[readings.index < model.test_from, list(model.framing.means)]
    facts = {"asset": asset, "training": training_record(rows, rows.index)}
    write_annex(folder, facts | profile(rows, quality), state_arrays(state))


def state_arrays(state: State) -> Arrays:
    times = state.recent.index.to_numpy()
    return {
        "last": times[-1],
        "times": times,
        "recent": state.recent.to_numpy(),
        "first": state.first,
    }


def state_from(model: Forecaster, arrays: Arrays) -> State | None:
    if not arrays:
        return None
    times, names = pd.DatetimeIndex(arrays["times"]), list(model.framing.means)
    return State(pd.DataFrame(arrays["recent"], times, names), int(arrays["first"]))
