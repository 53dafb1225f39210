"""The alarms of all assets as the two public tables."""

from collections.abc import Mapping

import pandas as pd

from faultlens.evaluate.detection.run import Runs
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
