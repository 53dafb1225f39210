"""Rank assets by their need of attention, and say why."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from faultlens.detect.timing import PAUSE
from faultlens.evaluate.board_lines import Watched
from faultlens.evaluate.wording import lasting
from faultlens.logs.names import counted

# The most urgent first. An asset that nobody watches ranks above one whose alarm is over.
STATUSES = ["in alarm", "no result", "sensor fault", "silent", "recent alarm", "earlier alarm"]
STATUSES += ["no alarm"]
RECENT = pd.Timedelta(days=7)  # also the time in which an alarm's weight halves
# A log is frozen if it has stood still for so many rows, and so many times longer than ever before.
FROZEN = 12, 5
COLUMNS = ["rank", "dataset", "asset", "status", "why", "analysis", "alarm", "alarms"]


def rank_assets(
    watched: Mapping[str, Watched], alarms: pd.DataFrame, stills: Mapping[str, str]
) -> pd.DataFrame:
    """One analysis's assets, with what `frozen` says of each. `alarm` is the one to see first."""
    # Not the latest reading of all, or one logger with a wrong date would silence the rest.
    now = sorted(one.last for one in watched.values())[len(watched) // 2]
    by_asset = dict(list(alarms.groupby("asset")))
    rows = []
    for asset, one in watched.items():
        own = by_asset.get(asset, alarms[:0])
        rows.append(
            {"asset": asset, "alarms": len(own), "alarm_rate": one.alarm_rate}
            | {"last_alarm": own["end"].max(), "last_reading": one.last}
            | _standing(one, own, now, stills[asset])
        )
    table = pd.DataFrame(rows).astype({"alarm": "Int64", "last_alarm": "datetime64[us]"})
    table = table.sort_values("need", ascending=False, kind="stable").drop(columns="need")
    return _by_status(table)


def frozen(one: Watched) -> str:
    """A sentence if all readings stand still at the log's end, for which few detectors alarm."""
    times = one.readings[0].index
    known, moved = np.zeros((2, len(times)), bool)
    for column in one.readings:
        rows = np.flatnonzero(column.notna())
        known[rows] = True
        moved[rows[1:]] |= np.diff(column.to_numpy()[rows]) != 0
    firsts = np.r_[0, np.flatnonzero(moved[known])]
    *earlier, last = np.diff(firsts, append=known.sum())
    if last < max(FROZEN[0], FROZEN[1] * max(earlier, default=0)):
        return ""
    since = one.clock.span(times[known][firsts[-1]])
    return f"No reading has changed since {since}: the logger may be frozen, or the machine off."


def _standing(one: Watched, alarms: pd.DataFrame, now: pd.Timestamp, still: str) -> dict[str, Any]:
    silent = now - one.last > max(pd.Timedelta(days=1), PAUSE * one.clock.step)
    status, why, chosen, need = "no alarm", f"No alarm up to {one.clock.span(one.last)}.", None, 0.0
    if len(alarms):
        ages = (one.last - alarms["end"]).clip(lower=pd.Timedelta(0))
        weights, recent = alarms["size"] * 0.5 ** (ages / RECENT), ages <= RECENT
        among = next(rows for rows in (alarms["ongoing"], recent, ~recent) if rows.any())
        alarm = alarms.loc[weights[among].idxmax()]
        chosen, need = alarm["id"], weights.sum()
        if alarm["ongoing"]:
            status = "sensor fault" if alarm["stuck"] else "in alarm"
            why = (
                f"Since {one.clock.span(alarm['start'])}, for {alarm['lasted']}: {alarm['brief']}."
            )
        else:
            status = "recent alarm" if recent.any() else "earlier alarm"
            why = f"{alarm['when']}, {lasting(ages[alarm.name])} before its last reading: "
            why += f"{alarm['brief']}."
        if recent.sum() > 1:
            why += f" {counted(recent.sum(), 'alarm')} in its last {RECENT.days} days."
    if still:
        status = min(status, "sensor fault", key=STATUSES.index)
        why = f"{still} {why}" if len(alarms) else still
    if silent:
        status = min(status, "silent", key=STATUSES.index)
        why = why if len(alarms) or still else "No alarm."
        why += f" Its scores end on {one.clock.span(one.last)}, {lasting(now - one.last)} behind "
        why += "the fleet."
    return {"status": status, "why": why, "alarm": chosen, "need": need}


def attention(datasets: list[dict[str, Any]], analyses: list[dict[str, Any]]) -> pd.DataFrame:
    """All assets of a run, each by its most urgent analysis.

    The entries are the report's sections, in which an analysis has `ranked` assets or None.
    """
    failed = [{"dataset": d["name"]} | error for d in datasets for error in d["errors"]]
    # A paper's recipe flags a share of any log, so it ranks only what nothing better watches.
    better = {(a["dataset"], a["kind"]) for a in analyses if a["recipe"] != "published"}
    tables = []
    for entry in analyses:
        about = {"dataset": entry["dataset"], "analysis": entry["name"]}
        failed += [about | error for error in entry["errors"]]
        outdone = entry["recipe"] == "published" and (entry["dataset"], entry["kind"]) in better
        if entry["ranked"] is not None and not outdone:
            tables.append(entry["ranked"].assign(**about, place=range(len(entry["ranked"]))))
    errors = pd.DataFrame(failed).rename(columns={"error": "why"}).assign(status="no result")
    table = pd.concat([errors, *tables]).reindex(columns=[*COLUMNS, "place"])
    # Sizes cannot be compared between analyses, so their assets take turns.
    table = _by_status(table.sort_values("place", kind="stable"))
    table = table.drop_duplicates(["dataset", "asset"], ignore_index=True)
    return table.assign(rank=table.index + 1).astype({"alarm": "Int64", "alarms": "Int64"})[COLUMNS]


def _by_status(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values(
        "status", key=lambda column: column.map(STATUSES.index), kind="stable", ignore_index=True
    )
