"""The warning paper's Tables 1 to 4."""

import numpy as np
import pandas as pd

from faultlens.detect.mahalanobis import Mahalanobis
from faultlens.evaluate.detection.run import Run, Runs
from faultlens.explain.mahalanobis import sn_ratios
from faultlens.logs.truth import ONE_EPISODE, Fault

MONTH = pd.DateOffset(months=1)
LOWER_LIMIT = 0.6  # Eq. 5


def defect_rows(runs: Runs) -> list[tuple[str, Fault, pd.Timestamp]]:
    """Each failure, with its row: the last one scored by then, since a broken machine may stand."""
    return [
        (asset, fault, run.tested.index[run.tested.index <= fault.failure][-1])
        for asset, run in runs.items()
        for fault in run.tested_faults
        if run.tested.index[0] <= fault.failure <= run.tested.index[-1] + ONE_EPISODE
    ]


def month_before(times: pd.DatetimeIndex, row: pd.Timestamp) -> np.ndarray:
    return np.asarray((times >= row - MONTH) & (times < row))


def sensor_table(runs: Runs) -> pd.DataFrame:
    units = {
        name: unit for run in runs.values() for name, unit in run.monitor.features.units.items()
    }
    figures = pd.concat(run.inputs for run in runs.values()).agg(["min", "median", "max"]).T
    figures.insert(0, "unit", pd.Series(units))
    return (
        figures.reset_index(names="sensor")
        .set_axis(range(1, len(figures) + 1))
        .reset_index(names="order")
    )


def selection_table(grid: dict[float, Runs]) -> pd.DataFrame:
    """Table 2: rows between 0.6 and 1 times the defect's score, summed over the failures."""
    rows = []
    for gamma, runs in grid.items():
        defects, counts = defect_rows(runs), np.zeros(3, int)
        for asset, _, row in defects:
            score = runs[asset].scores["score"]
            times, upper = score.index, score[row]
            # A defect that is no anomaly has an empty range. The margin keeps ties.
            inside = (score >= LOWER_LIMIT * upper) & (score <= upper * (1 + 1e-12)) & (upper > 0)
            own = [other for owner, _, other in defects if owner == asset]
            near = np.any([(times >= t - MONTH) & (times <= t + MONTH) for t in own], axis=0)
            after = (times >= row) & (times <= row + MONTH)
            counts += [inside[part].sum() for part in (month_before(times, row), after, ~near)]
        rows.append((gamma, *counts))
    table = pd.DataFrame(rows, columns=["gamma", "month_before", "month_after", "elsewhere"])
    # The paper's reading of the table: signs before the defect, and as few as possible elsewhere.
    ranked = table[table["month_before"] > 0].assign(
        stray=lambda t: t["elsewhere"] / (t["month_before"] + t["month_after"] + t["elsewhere"])
    )
    best = ranked.sort_values(["stray", "month_before"], ascending=[True, False]).index[:1]
    return table.assign(selected=table.index.isin(best))


def _sn_ratios(run: Run, times: pd.DatetimeIndex) -> pd.DataFrame:
    ratios = pd.DataFrame(np.nan, times, run.inputs.columns)
    for term, rows in run.monitor.periods(run.inputs):
        wanted = rows[rows.index.isin(times)]
        if len(wanted):
            assert isinstance(term.fit.detector, Mahalanobis)
            values = sn_ratios(term.fit.detector, term.fit.inputs(wanted))
            ratios.loc[wanted.index, term.fit.columns] = values
    return ratios


def defect_table(main: Runs, mt: Runs) -> pd.DataFrame:
    """Table 3: each sensor's part in each defect's row, which may well not be alarmed."""
    tables = []
    for asset, fault, row in defect_rows(main):
        run, at = main[asset], pd.DatetimeIndex([row])
        columns = {"shap": run.explained_at(at).contributions.abs()}
        if asset in mt and row in mt[asset].scores.index:
            columns["sn_ratio_db"] = _sn_ratios(mt[asset], at)
            columns["mt_shapley"] = mt[asset].explained_at(at).contributions
        table = pd.DataFrame({name: frame.iloc[0] for name, frame in columns.items()})
        table["failed"] = table.index.isin(run.causes(fault))
        table = table.loc[run.monitor.features.sensors].reset_index(names="sensor")
        tables.append(table.assign(asset=asset, defect=row)[["asset", "defect", *table]])
    return pd.concat(tables, ignore_index=True)


def month_before_table(main: Runs, mt: Runs, name: str) -> pd.DataFrame:
    """Table 4: detections in the month before each defect, and those led by a failed sensor."""
    methods = {
        "S/N ratios": (mt, _sn_ratios),
        "MT Shapley values": (mt, lambda run, times: run.explained.contributions.loc[times]),
        name: (main, lambda run, times: run.explained.contributions.loc[times].abs()),
    }
    rows = []
    for method, (runs, attribute) in methods.items():
        counts = np.zeros(3)
        for asset, fault, row in defect_rows(runs):
            run = runs[asset]
            alarm = run.scores["alarm"][month_before(run.scores.index, row)]
            parts = attribute(run, alarm.index[alarm])[run.monitor.features.sensors]
            led = parts.fillna(-np.inf).idxmax(axis=1).isin(run.causes(fault)).sum()
            counts += [len(alarm), alarm.sum(), led if run.causes(fault) else np.nan]
        rows.append((method, *counts))
    return pd.DataFrame(rows, columns=["method", "rows", "detections", "led_by_failed_sensor"])
