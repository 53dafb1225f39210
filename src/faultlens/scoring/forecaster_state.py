"""A forecaster's scoring state as plain arrays."""

from pathlib import Path
from typing import Any

import pandas as pd

from faultlens.forecast.forecaster import Forecaster, State
from faultlens.scoring.profile import asset_profile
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
    write_annex(folder, asset_profile(asset, rows, quality), state_arrays(state))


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
