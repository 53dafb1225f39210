"""From explained forecasts to the tables of alarms, their sensors and their marked regions."""

import pandas as pd

from faultlens.explain.alarms import Explanation, alarm_sensors
from faultlens.explain.patterns import recurring_patterns

ALARM_COLUMNS = ["id", "start", "end", "peak", "pattern", "sensors"]
ALARM_COLUMNS += ["expected_at", "trigger", "faithfulness", "faithfulness_at_random", "standing"]
SENSOR_COLUMNS = ["id", "sensor", "share", "observed", "expected"]
REGION_COLUMNS = ["id", "sensor", "start", "end", "contribution"]


def alarm_tables(moments: pd.DataFrame, cells: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The alarms, and each one's sensors by their part of the rise within the marked cells.

    Those of a `standing` alarm go by their level in the window, set against that in training.
    """
    moments = moments[moments["trigger"] != "actual"]
    if moments.empty:
        return pd.DataFrame(columns=ALARM_COLUMNS), pd.DataFrame(columns=SENSOR_COLUMNS)
    cells = cells[cells["id"].isin(moments["id"])]
    # A marked cell counts for at least a little, so that an unmarked sensor is never named.
    cells = cells.assign(part=cells["contribution"].clip(lower=1e-9) * cells["marked"])
    standing = cells["id"].isin(moments["id"][moments["standing"]])
    # If no level raised the forecast, all tie at zero and the first input is named: no condition.
    level = cells.groupby(["id", "sensor"])["of_level"].transform("mean").clip(lower=0)
    cells = cells.assign(
        part=cells["part"].mask(standing, level),
        observed=cells["observed"].mask(standing, cells["expected"]),
        expected=cells["expected"].mask(standing, cells["usual"]),
    )
    wide = cells.pivot(
        index=["id", "end"], columns="sensor", values=["part", "observed", "expected"]
    )
    ids, wide = pd.Series(wide.index.get_level_values("id")), wide.reset_index(drop=True)
    stuck = pd.DataFrame(False, wide.index, wide["part"].columns)
    explanation = Explanation(wide["part"], wide["expected"], pd.Series(), stuck)
    named = alarm_sensors(ids, explanation, wide["observed"], list(cells["sensor"].unique()))
    alarms = moments.rename(columns={"issued": "start", "time": "expected_at"}).set_index("id")
    alarms["pattern"] = recurring_patterns(named)
    alarms["sensors"] = named.groupby("id")["sensor"].agg(";".join)
    return alarms.reset_index()[ALARM_COLUMNS], named[SENSOR_COLUMNS]


def regions(cells: pd.DataFrame) -> pd.DataFrame:
    """The stretches of marked cells."""
    if cells.empty:
        return pd.DataFrame(columns=REGION_COLUMNS)
    keys = cells[["id", "sensor", "marked"]]
    stretch = keys.ne(keys.shift()).any(axis=1).cumsum()
    how = {"id": "first", "sensor": "first", "start": "min", "end": "max", "contribution": "sum"}
    return cells[cells["marked"]].groupby(stretch).agg(how).reset_index(drop=True)
