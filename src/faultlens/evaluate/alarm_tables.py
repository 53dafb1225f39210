"""The alarms of all assets as the two public tables, and the worst ones in plain words."""

from collections.abc import Mapping

import pandas as pd

from faultlens.evaluate.run import Run, Runs
from faultlens.evaluate.wording import Clock, causes, finding
from faultlens.explain.alarm_list import ALARM_COLUMNS, SENSOR_COLUMNS, numbered


def alarm_tables(
    runs: Runs, clusters: Mapping[str, pd.Series] | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Alarms and their sensors. Ids run on from one asset to the next.

    An alarm's pattern is the commonest of its rows' `clusters`, or without those the group of
    like earlier alarms of any asset.
    """
    found = {}
    for asset, run in runs.items():
        if run.ids.empty:
            continue
        spans = run.alarms
        if clusters:
            commonest = clusters[asset].groupby(run.ids).agg(lambda rows: rows.mode().iloc[0])
            spans = spans.assign(pattern=commonest)
        found[asset] = spans.reset_index(), run.named
    if not found:
        return pd.DataFrame(columns=ALARM_COLUMNS), pd.DataFrame(columns=SENSOR_COLUMNS)
    table, named = numbered(found)
    return table[ALARM_COLUMNS], named[SENSOR_COLUMNS]


def gravest(runs: Runs, alarms: pd.DataFrame, most: int) -> pd.DataFrame:
    """The alarms with the most score above the threshold, one per pattern of an asset."""
    excess = [
        value
        for run in runs.values()
        for value in (run.scores["score"] - run.scores["threshold"]).groupby(run.ids).sum()
    ]
    ranked = alarms.assign(excess=excess).sort_values("excess", ascending=False, kind="stable")
    return ranked.drop_duplicates(["asset", "pattern"]).head(most)


def clock_of(run: Run) -> Clock:
    return Clock(run.monitor.reading.get("timezone"), run.quality["clock"] == "UTC", run.step)


def describe(alarm: pd.Series, sensors: pd.DataFrame, run: Run) -> str:
    """Such as "14 Mar 2020 02:10 to 09:40: EXH_TEMP 41 °C above expected"."""
    named = sensors[sensors["id"] == alarm["id"]]
    named = named.assign(unit=named["sensor"].map(run.monitor.features.units))
    when = clock_of(run).span(alarm["start"], alarm["end"])
    return finding(alarm["asset"], when, causes(list(named.itertuples())))
