"""Set a detection analysis against the known faults, and say how it did."""

import numpy as np
import pandas as pd

from faultlens.config.detection import Detection
from faultlens.evaluate.detection.faults import fault_table
from faultlens.evaluate.detection.naming import naming_table
from faultlens.evaluate.detection.overview import DETECTORS
from faultlens.evaluate.detection.rows import detection_table
from faultlens.evaluate.detection.run import Runs
from faultlens.evaluate.study import Study
from faultlens.logs.names import counted


def leaders(leaderboards: pd.DataFrame, public: str | None, settings: Detection) -> pd.DataFrame:
    """A leaderboard's figures mean something only under its own protocol."""
    same = (leaderboards["dataset"] == public) & (leaderboards["train_rows"] == settings.train_rows)
    return leaderboards[same].drop(columns=["dataset", "train_rows"])


def judge(study: Study, runs: Runs, settings: Detection, leaderboard: pd.DataFrame) -> None:
    """Score the alarms and their explanations against the known faults."""
    detection = detection_table(runs, DETECTORS[settings.detector][0])
    study.metrics["baselines"] = detection.iloc[1:].set_index("method").to_dict("index")
    study.tables["detection"] = pd.concat([detection, leaderboard]).dropna(axis=1, how="all")
    figures = study.metrics
    text = f"{figures['false_alarm_rate']:.2%} of the healthy rows are in alarm"
    if figures["healthy_days"] >= 7:
        lasting = "sustained " * bool(settings.sustained)
        text += (
            f": {counted(figures['false_alarms'], f'{lasting}false alarm')}, or "
            f"{figures['false_alarms_per_30_days']:.2f} per 30 days"
        )
    if not np.isnan(figures["false_alarm_rate"]):
        study.findings.append(f"{text}.")
    if not np.isnan(figures["f1"]):
        study.findings.append(
            f"Row by row, F1 is {figures['f1']:.2f}; the largest z-score has "
            f"{detection['f1'].iloc[1]:.2f} and always alarming {detection['f1'].iloc[-1]:.2f}."
        )
    if len(faults := fault_table(runs, settings.sustained)):
        # Lead times are a warning's business, unless there is nothing else to judge by.
        ahead = settings.retrain_every or faults["onset"].isna().any()
        shown = faults if ahead else faults.drop(columns=faults.filter(like="lead"))
        study.tables["faults"] = shown.dropna(axis=1, how="all")
        text = (
            f"An alarm falls in {figures['faults_found']} of {counted(len(faults), 'known fault')}"
        )
        study.findings.append(f"{text}{_describe_leads(faults) if ahead else ''}.")
    if len(naming := naming_table(runs)):
        study.tables["naming"] = naming
        study.metrics["naming"] = naming.set_index("method").to_dict("index")
        ours, largest, chance = naming["hit_rate"]
        study.findings.append(
            f"The explanations name the true sensors at a hit rate of {ours:.2f}; the largest "
            f"z-score has {largest:.2f} and chance {chance:.2f}."
        )
    _describe_unused_truth(study, runs)


def _describe_leads(faults: pd.DataFrame) -> str:
    """Of the alarms that name a true sensor, where those are known."""
    named = "named_" * ("named_lead_days" in faults)
    leads, chances = faults[f"{named}lead_days"].dropna(), faults[f"chance_of_{named}lead"]
    text = f". Warned of with a true sensor among the first three: {len(leads)}" * bool(named)
    if len(leads):
        text += (
            f", a median of {leads.median():.1f} days ahead. Shifted in time, the same alarms "
            f"warn as early in {chances.mean():.0%} of the shifts"
        )
    return text


def _describe_unused_truth(study: Study, runs: Runs) -> None:
    if outside := sum(len(run.faults) - len(run.tested_faults) for run in runs.values()):
        study.findings.append(
            f"Not counted, for lying in the training period or outside the scored rows: "
            f"{counted(outside, 'known fault')}."
        )
    faults = [(run, fault) for run in runs.values() for fault in run.tested_faults]
    if unknown := sorted({name for run, f in faults if not run.causes(f) for name in f.sensors}):
        study.findings.append(
            f"The events name sensors that the model does not watch: {', '.join(unknown[:12])}."
        )
