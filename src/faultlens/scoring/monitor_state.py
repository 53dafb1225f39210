"""A monitor's scoring state as plain arrays, whatever its detector remembers."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from faultlens.detect.monitor import Monitor, State, Term
from faultlens.detect.store import fit_arrays, fit_from
from faultlens.scoring.profile import asset_profile
from faultlens.stored import Arrays, write_annex

FIT = "fit."


def state_arrays(monitor: Monitor, state: State) -> Arrays:
    """Of the fit only what has changed since its training, which for most detectors is nothing."""
    if state.last is None:
        return {}
    arrays = state._asdict() | {"last": state.last.to_datetime64()}
    if fit := arrays.pop("fit"):
        trained = fit_arrays(_term(monitor, state.last).fit, FIT)[1]
        arrays[FIT] = True
        for name, array in fit_arrays(fit, FIT)[1].items():
            if not np.array_equal(array, trained[name]):
                arrays[name] = array
    return arrays


def state_from(monitor: Monitor, arrays: Arrays) -> State:
    if not arrays:
        return State()
    last, fit = pd.Timestamp(arrays["last"]), None
    if FIT in arrays:
        entry, trained = fit_arrays(_term(monitor, last).fit, FIT)
        fit = fit_from(entry, trained | arrays, FIT)
    rest = {name: arrays[name] for name in State._fields if name in arrays}
    rest = {
        name: value.item() if isinstance(value, np.generic) else value
        for name, value in rest.items()
    }
    return State(**rest)._replace(last=last, fit=fit)


def hand_over(
    folder: Path,
    asset: str,
    monitor: Monitor,
    state: State,
    readings: pd.DataFrame,
    quality: dict[str, Any],
) -> None:
    """Let scoring with the model in `folder` go on from the `state` that its own log ended in."""
    term = monitor.terms[-1]
    rows = readings.loc[term.trained_from : term.trained_to, monitor.features.columns]
    write_annex(folder, asset_profile(asset, rows, quality), state_arrays(monitor, state))


def _term(monitor: Monitor, time: pd.Timestamp) -> Term:
    begun = [term for term in monitor.terms if term.start is None or term.start <= time]
    return (begun or monitor.terms[:1])[-1]
