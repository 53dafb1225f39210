"""Row-by-row detection against the truth, beside the baselines. No point adjustment."""

import numpy as np
import pandas as pd

from faultlens.detect.monitor import latch
from faultlens.evaluate.detection.run import Run, Runs
from faultlens.evaluate.metrics import ratio


def row_metrics(alarm: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """`alarm` may hold probabilities, which gives a random method's expected figures."""
    known = ~np.isnan(truth)
    alarm, faulty = alarm[known].astype(float), truth[known] > 0
    hits, false = alarm[faulty].sum(), alarm[~faulty].sum()
    positives = int(faulty.sum())
    return {
        "f1": ratio(2 * hits, hits + false + positives) if positives else np.nan,
        "precision": ratio(hits, hits + false) if positives else np.nan,
        "recall": ratio(hits, positives),
        "false_alarm_rate": ratio(false, len(faulty) - positives),
    }


def pooled(runs: Runs) -> pd.DataFrame:
    """The tested rows of all assets, with their truth."""
    return pd.concat(run.tested.assign(truth=run.truth(run.tested.index)) for run in runs.values())


def _z_alarms(run: Run) -> pd.Series:
    """With the same persistence as the detector."""
    z, limit = run.z_scores
    above = (z.abs().max(axis=1) > limit)[run.tested.index]
    flags, *_ = latch(above, above, np.zeros(len(above), bool), run.monitor.alarming.persistence)
    return pd.Series(flags, above.index)


def _fixed_rows(runs: Runs) -> dict[str, np.ndarray]:
    """Where runs of an experiment have one fault each: alarm on the rows that it usually takes."""
    if len(runs) < 5 or any(
        len(r.faults) != 1 or not r.faults[0].onset_known for r in runs.values()
    ):
        return {}
    spans = [
        run.readings.index.searchsorted([f.begin, f.end])
        for run in runs.values()
        for f in run.faults
    ]
    first, last = np.median(spans, axis=0)
    rows = np.concatenate([r.readings.index.get_indexer(r.tested.index) for r in runs.values()])
    return {f"rows {first:.0f} to {last:.0f}, by hindsight": (rows >= first) & (rows <= last)}


def detection_table(runs: Runs, name: str) -> pd.DataFrame:
    """The detector first, then the baselines, from counts pooled over the assets."""
    rows = pooled(runs)
    largest_z = pd.concat(map(_z_alarms, runs.values()))
    methods = {
        name: rows["alarm"].to_numpy(),
        "largest z-score": largest_z.to_numpy(),
        "chance at the same alarm rate": np.full(len(rows), rows["alarm"].mean()),
        **_fixed_rows(runs),
        "always alarm": np.ones(len(rows)),
    }
    truth = rows["truth"].to_numpy()
    return pd.DataFrame({"method": k} | row_metrics(alarm, truth) for k, alarm in methods.items())
