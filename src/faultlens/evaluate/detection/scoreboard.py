"""Every detector and explainer on one dataset, under one protocol, beside the baselines."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from faultlens.config.detection import Detection
from faultlens.detect.monitor import Monitor
from faultlens.detect.peers import PEERS
from faultlens.evaluate.detection.faults import false_alarms, fault_table
from faultlens.evaluate.detection.naming import naming_table
from faultlens.evaluate.detection.overview import DETECTORS
from faultlens.evaluate.detection.rows import detection_table
from faultlens.evaluate.detection.run import Run, Runs
from faultlens.explain.scores import explain_scores
from faultlens.stacking import stack

EXPLAINERS = {
    "residual": "deviation from the expected value",
    "forest": "TreeSHAP",
    "svm": "RBF Shapley values",
    "mahalanobis": "Shapley values of D²",
}
EARLY = 7  # days


def contest(
    runs: Runs, settings: Detection, train: Callable[[str, Run, str], Monitor]
) -> pd.DataFrame:
    """A row for the analysis's detector, each one in its `compare`, and each baseline.

    `train` fits the named detector to an asset as the analysis would, but without the cache.
    """
    rows = []
    for detector in dict.fromkeys([settings.detector, *settings.compare]):
        own, seconds = {}, {"fit_seconds": 0.0, "score_seconds": 0.0, "explain_seconds": 0.0}
        for asset, run in runs.items():
            marks = [time.perf_counter()]
            monitor = train(asset, run, detector)
            marks.append(time.perf_counter())
            scores, _ = monitor.score(run.readings)
            marks.append(time.perf_counter())
            own[asset] = replace(run, monitor=monitor, scores=scores, explanation=None)
            if detector not in PEERS:
                wanted = scores["alarm"] | (run.truth(scores.index) == 1)
                own[asset].explanation = explain_scores(monitor, run.readings, scores.index[wanted])
            marks.append(time.perf_counter())
            for stage, start, stop in zip(seconds, marks, marks[1:], strict=False):
                seconds[stage] += stop - start
        if detector in PEERS:
            name, naming = f"PyOD {PEERS[detector]}", pd.DataFrame()
            del seconds["explain_seconds"]
        else:
            name, naming = DETECTORS[detector][0], naming_table(own)
        table = detection_table(own, name)
        hits = dict(zip(naming.get("method", []), naming.get("hit_rate", []), strict=True))
        rows.append(
            table.iloc[0].to_dict()
            | _events(own, settings)
            | {"explainer": EXPLAINERS.get(detector), "hit_rate": hits.get("contributions")}
            | seconds
        )
        if detector == settings.detector:
            baselines = table.iloc[1:].assign(
                hit_rate=lambda t, hits=hits: t["method"].str.split(" at ").str[0].map(hits)
            )
    return pd.concat([pd.DataFrame(rows), baselines], ignore_index=True)


def _events(runs: Runs, settings: Detection) -> dict[str, Any]:
    faults, figures = fault_table(runs, settings.sustained), false_alarms(runs, settings.sustained)
    found: dict[str, Any] = {}
    if figures["healthy_days"] >= 7:
        found["false_alarms_per_30_days"] = figures["false_alarms_per_30_days"]
    if len(faults):
        found |= {"faults": len(faults), "faults_found": faults["found"].sum()}
        if settings.retrain_every and "named_lead_days" in faults:
            found["named_a_week_ahead"] = (faults["named_lead_days"] >= EARLY).sum()
    return found


def scoreboard(contests: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """The analyses' contests as three tables."""
    table = stack(contests, "analysis")
    parts = {
        "detectors": "f1|false_alarm|^faults|week",
        "explainers": "explainer|hit_rate",
        "run_time": "seconds",
    }
    tables = {}
    for name, pattern in parts.items():
        part = table.filter(regex=pattern).dropna(axis=1, how="all")
        part = part.dropna(how="all", subset=part.columns.drop("explainer", errors="ignore"))
        if len(part):
            tables[name] = table[["analysis", "method"]].join(part, how="inner")
    return tables
