"""Judge alarms against the crossings of a limit that really came."""

from datetime import timedelta

import numpy as np
import pandas as pd

from faultlens.forecast.triggers import episodes

# An alarm is a warning of a crossing that follows within this many of the longest horizon.
PATIENCE = 2


def judge_crossings(
    faults: pd.DataFrame, forecasts: pd.DataFrame, pause: timedelta
) -> pd.DataFrame:
    """`faults` with each one's `lead_hours`, which is NaN if it came unannounced.

    `forecasts` have their `side`. A fault is `foreseeable` if any forecast was issued in the
    last `pause` before it: none is while the first window fills, or while the log is silent.
    """
    issued, side = forecasts["issued"].to_numpy(), forecasts["side"].to_numpy()
    onsets = faults["onset"].to_numpy()
    since, near, until = (
        np.searchsorted(issued, onsets - np.timedelta64(n * pause)) for n in (PATIENCE, 1, 0)
    )
    first = np.full(len(faults), np.datetime64("NaT"), issued.dtype)
    for number, direction in enumerate(faults["side"]):
        if len(raised := np.flatnonzero(side[since[number] : until[number]] == direction)):
            first[number] = issued[since[number] + raised[0]]
    lead = (onsets - first) / np.timedelta64(1, "h")
    return faults.assign(
        foreseeable=(until > near) | np.isfinite(lead), warned=first, lead_hours=lead
    )


def judge_alarms(faults: pd.DataFrame, forecasts: pd.DataFrame, pause: timedelta) -> pd.DataFrame:
    """A row for each alarm. It is `false` if the limit held during it and for a while after."""
    raised = forecasts[forecasts["side"] != 0]
    alarms = raised.groupby(episodes(raised["issued"], raised["side"], pause)).agg(
        start=("issued", "min"), end=("issued", "max"), side=("side", "first")
    )
    begun = faults["onset"].to_numpy() <= (alarms[["end"]] + PATIENCE * pause).to_numpy()
    ongoing = faults["end"].to_numpy() >= alarms[["start"]].to_numpy()
    true = (begun & ongoing & (faults["side"].to_numpy() == alarms[["side"]].to_numpy())).any(
        axis=1
    )
    # The log may end before the moment that was forecast.
    due = alarms["start"] + pause <= forecasts["issued"].max()
    return alarms.assign(false=~true & due)


def chance_of_warning(forecasts: pd.DataFrame, pause: timedelta) -> float:
    """The share of all moments at which a crossing would have counted as warned of."""
    raised = (forecasts["side"] != 0).groupby(forecasts["issued"]).any()
    return float(raised.astype(float).rolling(PATIENCE * pause).max().mean())
