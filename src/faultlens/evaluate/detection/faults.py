"""What an operator asks: which faults were found, how early, and at how many false alarms."""

from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd

from faultlens.evaluate.detection.run import Run, Runs
from faultlens.evaluate.metrics import ratio
from faultlens.explain.alarms import LEAST_SHARE, number_alarms
from faultlens.logs.truth import Fault

DAY = pd.Timedelta(days=1)
FIRST_NAMED = 3
SHIFTS = 500
TAIL = 10  # rows


def _rows_needed(run: Run, sustained: timedelta | None) -> int:
    return int(np.ceil((sustained or run.step) / run.step))


def sustained_alarms(run: Run, sustained: timedelta | None) -> pd.DataFrame:
    """The tested alarms that last long enough, each with the row at which it had: `raised`."""
    ids = run.ids[run.ids.index.isin(run.tested.index)]
    needed = _rows_needed(run, sustained)
    rows = ids.reset_index().set_axis(["raised", "id"], axis=1).groupby("id").nth(needed - 1)
    return rows.set_index("id").join(run.alarms)


def _during(alarms: pd.DataFrame, begin: pd.Timestamp, end: pd.Timestamp) -> pd.Series:
    return (alarms["raised"] <= end) & (alarms["end"] >= begin)


def lead_days(alarms: pd.DataFrame, fault: Fault) -> float:
    """How long before the failure the first of these alarms stood, within the fault's window."""
    first = alarms["raised"][_during(alarms, fault.begin, fault.failure)].min()
    return np.nan if pd.isna(first) else (fault.failure - max(first, fault.begin)) / DAY


def chance_of_lead(run: Run, alarms: pd.DataFrame, fault: Fault) -> float:
    """The share of time shifts, wrapped around the tested span, that warn at least as early."""
    lead = lead_days(alarms, fault)
    if np.isnan(lead):
        return np.nan
    origin = run.tested.index[0]
    span = (run.tested.index[-1] + run.step - origin) / DAY
    opens = max((fault.begin - origin) / DAY, 0)
    width = (fault.failure - origin) / DAY - lead - opens
    ends = ((alarms["end"] - origin) / DAY).to_numpy()
    lengths = ((alarms["end"] - alarms["raised"]) / DAY).to_numpy()
    shifts = (np.arange(SHIFTS)[:, None] + 0.5) * span / SHIFTS
    return float(((ends + shifts - opens) % span <= width + lengths).any(axis=1).mean())


def naming_alarms(run: Run, alarms: pd.DataFrame, causes: list[str]) -> pd.DataFrame:
    """The alarms that name a true sensor among their first three, `raised` when they first did.

    At each row an alarm ranks its sensors by what they have contributed so far.
    """
    ids = run.ids[run.ids.isin(alarms.index)]
    so_far = (
        run.explained.contributions.loc[ids.index, run.monitor.features.sensors]
        .groupby(ids)
        .cumsum()
    )
    best = so_far[causes].max(axis=1)
    ahead = so_far.gt(best, axis=0).sum(axis=1)
    names = (ahead < FIRST_NAMED) & (best > 0) & (best >= LEAST_SHARE * so_far.max(axis=1))
    names &= ids.index >= alarms["raised"][ids].to_numpy()
    first = ids.index.to_series()[names].groupby(ids).min()
    return alarms.loc[first.index].assign(raised=first)


def fault_table(runs: Runs, sustained: timedelta | None) -> pd.DataFrame:
    """One row per known fault in the tested span."""
    rows = []
    for asset, run in runs.items():
        alarms = sustained_alarms(run, sustained)
        for fault in run.tested_faults:
            overlapping = alarms[_during(alarms, fault.begin, fault.end)]
            row: dict[str, Any] = {
                "asset": asset,
                "label": fault.label,
                "onset": fault.begin if fault.onset_known else pd.NaT,
                "failure": fault.failure,
                "found": len(overlapping) > 0,
                "first_alarm": overlapping["raised"].min(),
                "lead_days": lead_days(alarms, fault),
                "chance_of_lead": chance_of_lead(run, alarms, fault),
            }
            if run.explanation is not None and (causes := run.causes(fault)):
                naming = naming_alarms(run, alarms, causes)
                row["named_lead_days"] = lead_days(naming, fault)
                row["chance_of_named_lead"] = chance_of_lead(run, naming, fault)
            rows.append(row)
    return pd.DataFrame(rows)


def false_alarms(runs: Runs, sustained: timedelta | None) -> dict[str, float]:
    """Alarms, or parts of them, outside the known faults, and their rate in that time."""
    count, days = 0, 0.0
    for run in runs.values():
        times, alarm = run.tested.index, run.tested["alarm"]
        healthy = pd.Series(run.truth(times) == 0, times)
        # An alarm needs `persistence` rows to clear, which are not held against it.
        healthy = healthy.rolling(run.monitor.alarming.persistence, min_periods=1).min() > 0
        parts = number_alarms((alarm & healthy).to_frame("alarm"), run.step)
        rows, first = parts.value_counts(), parts.reset_index().groupby("id").first().iloc[:, 0]
        # Nor is the brief tail of one that a fault raised.
        tail = first.isin(times[(alarm & ~healthy).shift(fill_value=False)]) & (
            rows.sort_index() <= TAIL
        )
        count += int(((rows >= _rows_needed(run, sustained)).sort_index() & ~tail).sum())
        calendar = pd.date_range(times[0], times[-1], periods=10_000)
        days += (times[-1] + run.step - times[0]) / DAY * np.mean(run.truth(calendar) == 0)
    return {
        "false_alarms": count,
        "healthy_days": days,
        "false_alarms_per_30_days": ratio(30 * count, days),
    }
