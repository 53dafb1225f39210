"""The forecast alarms of all assets as the public tables."""

import pandas as pd

from faultlens.evaluate.forecast.crossings import judge_alarms
from faultlens.evaluate.forecast.run import Runs, gathered
from faultlens.explain.forecast_alarms import alarm_tables
from faultlens.stacking import stack


def numbered_through(runs: Runs, table: pd.DataFrame) -> pd.DataFrame:
    """Ids run on from one asset to the next. Explanations without an alarm come after all."""
    moments = gathered(runs, lambda run: run.moments[["id", "trigger"]])
    order = moments.sort_values("trigger", key=lambda t: t == "actual", kind="stable")
    numbers = {(row.asset, row.id): n for n, row in enumerate(order.itertuples(), start=1)}
    return table.assign(id=[numbers[key] for key in zip(table["asset"], table["id"], strict=True)])


def judged_alarms(runs: Runs) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The alarms of all assets, with which of them were `false`, and their sensors."""
    alarms, sensors = {}, {}
    for asset, run in runs.items():
        table, sensors[asset] = alarm_tables(run.moments, run.cells)
        verdicts = judge_alarms(run.faults, run.alarmed(), run.pause)["false"]
        alarms[asset] = table.assign(false=verdicts.to_numpy())
    return numbered_through(runs, stack(alarms)), numbered_through(runs, stack(sensors))


def gravest(runs: Runs, most: int) -> pd.DataFrame:
    """The moments of the alarms that went furthest past their limit."""
    moments = gathered(runs, lambda run: run.alarms)
    limits = moments["side"].map(next(iter(runs.values())).alarming.limits)
    excess = moments["side"] * (moments["peak"] - limits)
    return moments.loc[excess.sort_values(ascending=False, kind="stable").index[:most]]
