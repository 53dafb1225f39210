"""The recommended detector on simulated machines: python benchmarks/simulated_machines.py [SEED...]

Each seed gives a healthy engine and a healthy radar unit for the false alarms, and the same two
with faults. The default seeds had no part in choosing any constant.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd
from timing import print_table

from faultlens.config.datasets import Dataset
from faultlens.config.detection import Anomaly, Detection, EarlyWarning
from faultlens.config.injection import Injection
from faultlens.config.reading import Events
from faultlens.detect.features import Features
from faultlens.detect.monitor import Monitor
from faultlens.evaluate.detection.faults import false_alarms
from faultlens.evaluate.detection.run import Run
from faultlens.explain.scores import explain_scores
from faultlens.logs.events import read_events
from faultlens.logs.ingest import ingest
from faultlens.logs.truth import combined, faults_of
from faultlens.simulate.export import write_logs
from faultlens.simulate.inject import inject

RADAR_FAULTS = ["fan2", "fan1", "cpu_fan", "heatsink", "battery", "supply"]


def simulated(seed: int, **machine: Any) -> tuple[pd.DataFrame, dict[str, Any], pd.DataFrame]:
    dataset = Dataset(simulate=machine)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_logs(dataset.simulate, seed, folder)
        log = ingest(sorted((folder / "logs").iterdir()), dataset)[""]
        events = read_events(list(folder.glob("events.csv")), Events(files=[]), dataset)
    return log.readings, log.quality, events


def watched(
    settings: Detection, log: pd.DataFrame, quality: dict[str, Any], events: pd.DataFrame
) -> Run:
    readings = log.set_index("time")
    monitor = Monitor.fit(readings, Features.select(quality["columns"], settings), settings, 0)
    scores, _ = monitor.score(readings)
    explanation = explain_scores(monitor, readings, scores.index[scores["alarm"]])
    faults = faults_of(combined([events]), settings.lead_window)
    return Run(readings, quality, monitor, scores, explanation, faults)


def outcomes(run: Run) -> list[dict[str, Any]]:
    """Whether each fault after the training has an alarmed row, and a true sensor first."""
    rows = []
    for fault in run.tested_faults:
        during = run.explained.contributions.loc[fault.begin : fault.failure]
        first = len(during) > 0 and during.sum().idxmax() in run.causes(fault)
        rows.append({"label": fault.label, "found": len(during) > 0, "first": first})
    return rows


def summary(name: str, healthy: list[dict[str, float]], faults: pd.DataFrame) -> dict[str, str]:
    alarms, days = pd.DataFrame(healthy)[["false_alarms", "healthy_days"]].sum()
    return {
        "Machine": name,
        "False alarms": f"{alarms:.0f} in {days:,.0f} days",
        "Per 30 days": f"{30 * alarms / days:.2f}",
        "Faults found": f"{faults['found'].sum()} of {len(faults)}",
        "True sensor first": f"{faults['first'].sum()}",
        "Missed": ", ".join(faults["label"][~faults["found"]]) or "none",
    }


def main(seeds: list[int]) -> None:
    anomaly, warning = Anomaly(kind="anomaly", dataset=""), EarlyWarning(kind="warning", dataset="")
    healthy: dict[str, list[dict[str, float]]] = {"engine": [], "radar unit": []}
    faults: dict[str, list[dict[str, Any]]] = {name: [] for name in healthy}
    for seed in seeds:
        log, quality, _ = engine = simulated(seed, machine="engine", format="parquet")
        patterns, groups = Injection(faults="engine_patterns"), quality["columns"]["groups"]
        log, injected = inject(log, patterns, groups, seed)
        healthy["engine"].append(false_alarms({"": watched(anomaly, *engine)}, None))
        faults["engine"] += outcomes(watched(anomaly, log, quality, injected))
        for fault in (None, RADAR_FAULTS[seed % len(RADAR_FAULTS)]):
            run = watched(warning, *simulated(seed, machine="radar", fault=fault))
            healthy["radar unit"] += [] if fault else [false_alarms({"": run}, None)]
            faults["radar unit"] += outcomes(run)
    print_table(summary(name, healthy[name], pd.DataFrame(faults[name])) for name in healthy)


if __name__ == "__main__":
    main([int(seed) for seed in sys.argv[1:]] or list(range(1000, 1010)))
