"""Which forecasts raise an alarm, and when a target really was beyond its limits."""

from datetime import timedelta

import numpy as np
import pandas as pd

from faultlens.config.forecast import Alarming

EDGES = {1: "high", -1: "low"}


def watched(columns: pd.Index, alarming: Alarming, side: int) -> str:
    """The column of some forecasts that is held against the limit on one side."""
    return EDGES[side] if alarming.alarm_on == "band" and EDGES[side] in columns else "predicted"


def triggers(forecasts: pd.DataFrame, alarming: Alarming, median: float) -> pd.DataFrame:
    """For each forecast, `side`: 1 towards the upper limit, -1 the lower and 0 for no alarm; its
    `trigger`, `limit` or `rise`; and the `value` that was watched."""
    found = pd.DataFrame({"side": 0, "trigger": "", "value": np.nan}, forecasts.index)
    for trigger in ("rise", "limit") if alarming.rise else ("limit",):
        for side, limit in alarming.limits.items():
            value = forecasts[watched(forecasts.columns, alarming, side)]
            hit = side * (value - limit) > 0
            if trigger == "rise" and alarming.rise:
                hit = _rises(forecasts, side * value) > alarming.rise * abs(limit - median)
            found.loc[hit, ["side", "trigger"]] = side, trigger
            found.loc[hit, "value"] = value[hit]
    return found


def alarmed(forecasts: pd.DataFrame) -> pd.DataFrame:
    """Forecasts that were joined with their `triggers`, with a plain `alarm` in place of those."""
    return forecasts.drop(columns=["side", "trigger", "value"]).assign(alarm=forecasts["side"] != 0)


def _rises(forecasts: pd.DataFrame, value: pd.Series) -> pd.Series:
    """How far each forecast lies above the lowest issued within its horizon."""
    rises = value * 0
    for horizon, rows in forecasts.groupby("horizon"):
        series = value[rows.index].set_axis(rows["issued"])
        lowest = series.rolling(pd.Timedelta(horizon), closed="both").min()
        rises[rows.index] = (series - lowest).to_numpy()
    return rises


def episodes(times: pd.Series, sides: pd.Series, pause: timedelta) -> pd.Series:
    """Number rising times from 1. A number goes on until its side has been quiet for `pause`."""
    begins = ~(times.groupby(sides).diff() <= pause)
    return begins.cumsum().where(begins).groupby(sides).ffill().astype(int).rename("id")


def crossings(target: pd.Series, alarming: Alarming, pause: timedelta) -> pd.DataFrame:
    """The episodes in which a target indexed by time was beyond a limit."""
    side = pd.Series(0, target.index)
    for direction, limit in alarming.limits.items():
        side[direction * (target - limit) > 0] = direction
    rows = pd.DataFrame({"time": target.index, "side": side, "excess": side * target})[side != 0]
    table = rows.groupby(episodes(rows["time"], rows["side"], pause)).agg(
        onset=("time", "min"), end=("time", "max"), side=("side", "first"), peak=("excess", "max")
    )
    return table.assign(peak=table["peak"] * table["side"]).reset_index(drop=True)
