"""The alarms of several assets as one list."""

from collections.abc import Mapping

import pandas as pd

from faultlens.explain.patterns import recurring_patterns

ALARM_COLUMNS = ["asset", "id", "start", "end", "peak", "pattern", "sensors"]
SENSOR_COLUMNS = ["asset", "id", "sensor", "share", "observed", "expected", "kind"]


def numbered(
    by_asset: Mapping[str, tuple[pd.DataFrame, pd.DataFrame]],
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Join each asset's alarms and their sensors. Ids run on from one asset to the next.

    Alarms without a `pattern` get that of like earlier alarms of any asset.
    """
    alarms, sensors, offset = [], [], 0
    for asset, (spans, named) in by_asset.items():
        names = spans["id"].map(named.groupby("id")["sensor"].agg(";".join))
        alarms.append(spans.assign(asset=asset, id=spans["id"] + offset, sensors=names))
        sensors.append(named.assign(asset=asset, id=named["id"] + offset))
        offset += len(spans)
    table, named = pd.concat(alarms, ignore_index=True), pd.concat(sensors, ignore_index=True)
    if "pattern" not in table:
        in_time = table["start"].rank(method="first").astype(int).set_axis(table["id"])
        patterns = recurring_patterns(named.assign(id=named["id"].map(in_time)))
        table["pattern"] = patterns[in_time].to_numpy()
    return table, named
