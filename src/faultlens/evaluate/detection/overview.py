"""The evaluation that every detection analysis gets, whatever its kind and recipe."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from faultlens.config.detection import Detection
from faultlens.evaluate.detection.faults import false_alarms, fault_table
from faultlens.evaluate.detection.rows import pooled, row_metrics
from faultlens.evaluate.detection.run import Runs
from faultlens.evaluate.detection.timelines import fault_spans, shown_assets, timeline
from faultlens.evaluate.study import Study
from faultlens.logs.names import counted

DETECTORS = {
    "residual": ("residual detector", "multiples of the sensor's limit"),
    "forest": ("isolation forest", "splits fewer than usual"),
    "svm": ("One-Class SVM", "minus the decision function"),
    "mahalanobis": ("MT method", "D²/M"),
}


def key_figures(runs: Runs, settings: Detection, has_truth: bool) -> dict[str, Any]:
    """The figures by which variants are compared."""
    rows = pooled(runs)
    figures = {
        "alarms": sum(len(run.alarms) for run in runs.values()),
        "tested_rows": len(rows),
        "alarm_rate": rows["alarm"].mean(),
    }
    if not has_truth:
        return figures
    faults = fault_table(runs, settings.sustained)
    figures |= row_metrics(rows["alarm"].to_numpy(), rows["truth"].to_numpy())
    figures |= {"faults": len(faults), "faults_found": int(faults.get("found", np.zeros(0)).sum())}
    if len(faults) and settings.retrain_every:
        figures["median_lead_days"] = faults["lead_days"].dropna().median()
        figures["chance_of_lead"] = faults["chance_of_lead"].mean()
    return figures | false_alarms(runs, settings.sustained)


def describe_model(study: Study, runs: Runs, settings: Detection) -> None:
    """What was trained on what, what it could not use, and how exact the explanations are."""
    name, unit = DETECTORS[settings.detector]
    models = pd.DataFrame(
        {"asset": asset, "scores_from": term.start, "trained_from": term.trained_from}
        | {"trained_to": term.trained_to, "rows": term.rows, "inputs": len(term.fit.columns)}
        | {"threshold": term.fit.threshold(run.monitor.alarming)}
        for asset, run in runs.items()
        for term in run.monitor.terms
    )
    study.tables["models"] = models.dropna(axis=1, how="all")
    first = models.iloc[0]
    until = runs[first["asset"]].clock.local(first["trained_to"])
    if settings.retrain_every:
        every = settings.retrain_every
        every = counted(int(every[:-2]), "month") if every.endswith("MS") else every
        training = f"was retrained at intervals of {every}: {counted(len(models), 'model')}"
        training += f". Scores begin after {until:%d %b %Y}"
    elif all(run.in_sample for run in runs.values()):
        training = "was trained on all rows, so every figure below is in sample"
    elif len(runs) > 1:
        training = f"was trained on each asset's first rows ({models['rows'].median():,.0f})"
    else:
        training = f"was trained on the {first['rows']:,} rows up to {until:%d %b %Y %H:%M}"
    study.findings.append(f"The {name} {training}.")
    chosen = settings.retrain_every or settings.train_until or settings.train_rows
    if not chosen and settings.train_share < 1:
        study.findings[-1] += (
            f" That is the first {settings.train_share:.0%} of the log; set train_until to the "
            "end of a period known to be healthy."
        )

    residual, bases = 0.0, []
    for run in runs.values():
        contributions, _, base, _ = run.explained
        left = run.scores["score"][base.index] - base - contributions.sum(axis=1)
        residual = max(residual, left.abs().to_numpy().max(initial=0))
        bases.append(base)
    _describe_accepted(study, runs)
    unscored = _describe_blind_spots(study, runs)
    study.metrics |= {
        "detector": settings.detector,
        "assets": len(runs),
        "models": len(models),
        "in_sample": all(run.in_sample for run in runs.values()),
        "unscored_rows": unscored,
        "explanation": {"unit": unit, "mean_base_value": pd.concat(bases).mean()}
        | {"largest_additivity_residual": residual},
    }


def _describe_accepted(study: Study, runs: Runs) -> None:
    """An alarm that ends because a change was accepted must not pass for a recovery."""
    for asset, run in runs.items():
        told: set[str] = set()
        for term in run.monitor.terms:
            shifts = getattr(term.fit.detector, "accepted_shifts", [])
            for name, shift in zip(term.fit.columns, shifts, strict=False):
                if shift and name not in told:
                    told.add(name)
                    size = f"{float(f'{abs(shift):.2g}'):g} {run.monitor.features.units[name]}"
                    study.findings.append(
                        f"{f'{asset}: ' * bool(asset)}{name} has settled up to {size.strip()} "
                        f"{'lower' if shift < 0 else 'higher'} than before. After "
                        f"{run.clock.local(term.trained_to):%d %b %Y} that counts as normal."
                    )
                    study.lead(study.findings[-1])


def _describe_blind_spots(study: Study, runs: Runs) -> int:
    """Silence is no sign of health where nothing was watched. Returns the rows not scored."""
    unscored, lacking, unused, silent = 0, Counter[str](), set(), []
    settling = 0
    for asset, run in runs.items():
        terms, owner = run.monitor.terms, f"{asset}: " * bool(asset)
        skipped = run.inputs.loc[terms[0].start :].drop(run.scores.index)
        settling += int((run.scores["score"] == 0).sum()) * hasattr(terms[0].fit.detector, "timing")
        unscored += len(skipped)
        lacking.update(skipped.filter(terms[-1].fit.columns).isna().sum().to_dict())
        unused |= {owner + c for term in terms for c in run.inputs if c not in term.fit.columns}
        for name, column in run.inputs.items():
            rows = np.flatnonzero(column.notna())
            # It has been absent for longer than ever before.
            if len(rows) and len(column) - rows[-1] > max(20, np.diff(rows).max(initial=0)):
                silent.append(
                    f"{owner}{name} after {run.clock.local(column.index[rows[-1]]):%d %b %Y %H:%M}"
                )
    if unscored:
        study.findings.append(
            f"Not scored for missing readings, mostly of {lacking.most_common(1)[0][0]}: "
            f"{counted(unscored, 'row')}."
        )
    if settling:
        study.findings.append(
            f"Not judged while settling after a start: {counted(settling, 'row')}."
        )
    if silent:
        study.findings.append(f"No more readings of {', '.join(silent[:8])}.")
        study.lead(study.findings[-1])
    if unused:
        names = ", ".join(sorted(unused)[:20])
        study.findings.append(f"Not watched, for too few readings during training: {names}.")
    return unscored


def describe_alarms(study: Study, runs: Runs, settings: Detection) -> None:
    """How many alarms there are, and the data for the figure of the timeline."""
    count = sum(len(run.alarms) for run in runs.values())
    alarmed = sum(len(run.ids) for run in runs.values())
    scored = sum(len(run.scores) for run in runs.values())
    summary = f"{counted(count, 'alarm')}, on {alarmed:,} of {scored:,} scored rows."
    study.findings.insert(0, summary if count else f"No alarm in {scored:,} scored rows.")
    assets = shown_assets(runs)
    study.figure_data |= {"timeline": timeline(runs, assets), "faults": fault_spans(runs, assets)}
    units = {k: unit for run in runs.values() for k, unit in run.monitor.features.units.items()}
    study.figure_notes |= {
        "units": {k: u for r in runs.values() for k, u in r.quality["columns"]["units"].items()}
        | units,
        "score_unit": DETECTORS[settings.detector][1],
        "log_scores": settings.detector in ("residual", "mahalanobis"),
        "clock": next(iter(runs.values())).quality["clock"],
    }
