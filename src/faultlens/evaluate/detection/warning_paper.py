"""The tables and figure data of "Outlier Detection Method for Equipment Onboard Merchant Vessels"
(Oki, Yamada and Onoda, 2023), with the paper's numbers beside ours."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from faultlens.config.detection import Detection, EarlyWarning
from faultlens.config.variants import Variant
from faultlens.evaluate.detection.overview import DETECTORS, key_figures
from faultlens.evaluate.detection.run import Run, Runs
from faultlens.evaluate.detection.timelines import shown_assets
from faultlens.evaluate.detection.warning_claims import judge_claims
from faultlens.evaluate.detection.warning_tables import (
    defect_rows,
    defect_table,
    month_before,
    month_before_table,
    selection_table,
    sensor_table,
)
from faultlens.evaluate.study import Study, beside, paper_numbers
from faultlens.evaluate.thinning import thinned
from faultlens.stacking import stack

MOST_TICKS = 20_000


def warning_study(
    study: Study,
    results: list[tuple[Variant[Detection], Runs]],
    has_truth: bool,
    paper: Mapping[str, pd.DataFrame],
) -> None:
    """`results` holds the main variant first, and the paper's comparisons among the rest."""
    (first, main), settings = results[0], results[0][0].settings
    assert isinstance(settings, EarlyWarning)
    changes = settings.comparisons()

    def runs_with(change: dict[str, Any]) -> Runs:
        wanted = settings.varied(change | {"explain": "all"})
        return next(
            runs
            for variant, runs in results
            if variant.seed == first.seed and variant.settings.varied({"explain": "all"}) == wanted
        )

    mt, *svms = map(runs_with, changes)
    grid = dict(zip(settings.gammas, svms, strict=False))
    name = DETECTORS[settings.detector][0]
    study.tables["table1_sensors"] = sensor_table(main)
    varied = [settings, *map(settings.varied, changes)]
    study.tables["detectors"] = (
        pd.DataFrame(
            {"detector": DETECTORS[s.detector][0]}
            | ({"scaler": s.scaler, "gamma": s.gamma} if s.detector == "svm" else {})
            | key_figures(runs, s, has_truth)
            for s, runs in zip(varied, [main, mt, *svms], strict=True)
            if runs
        )
        .drop(columns=["tested_rows", "precision", "recall", "healthy_days"], errors="ignore")
        .drop_duplicates()
        .dropna(axis=1, how="all")
    )
    cuts = {f"MT > {limit:g}": _at_threshold(mt, limit) for limit in settings.mt_thresholds}
    study.tables["thresholds"] = (
        pd.DataFrame(
            {"detector": label, "alarm_rate_in_month_before": _rate_before(runs)}
            | key_figures(runs, settings, has_truth)
            for label, runs in (cuts | {name: main}).items()
            if runs
        )
        .filter(regex="^(detector|alarm_rate|faults_found|median_lead|chance|false_alarm)")
        .dropna(axis=1, how="all")
    )

    if defect_rows(main):
        selection = selection_table(grid)
        study.tables["table2_gamma_selection"] = selection.merge(
            paper["warning_table2"], "left", "gamma"
        )
        study.metrics["selected_gamma"] = next(
            iter(selection["gamma"][selection["selected"]]), None
        )
        attribution = beside(defect_table(main, mt), paper["warning_table3"])
        study.tables["table3_defect_attribution"] = attribution
        counts = month_before_table(main, mt, name)
        study.tables["table4_month_before"] = counts.merge(
            paper["warning_table4"], "left", "method"
        )
    else:
        study.findings.append("Tables 2 to 4 need a dated failure, and the scored span has none.")
    terms = next(iter(main.values())).monitor.terms
    numbers = {
        "rows after preprocessing": sum(len(run.readings) for run in main.values()),
        "sensors": len(terms[0].fit.columns),
        "models per asset": len(terms),
        "training rows per model": np.median([term.rows for term in terms]),
        "test rows per model": len(next(iter(main.values())).scores) / len(terms),
    }
    study.tables["paper_numbers"] = paper_numbers(numbers, paper["warning_numbers"])
    _figure_data(study, main, mt, grid, cuts | {name: main})
    study.figure_notes["nu"] = settings.nu
    if settings.detector == "svm":  # the claims are about nothing else
        judge_claims(study, settings, name)


def _at_threshold(runs: Runs, limit: float) -> Runs:
    def cut(scores: pd.DataFrame) -> pd.DataFrame:
        return scores.assign(threshold=limit, alarm=scores["score"] > limit)

    return {a: replace(run, scores=cut(run.scores), explanation=None) for a, run in runs.items()}


def _rate_before(runs: Runs) -> float:
    alarms = [
        runs[asset].scores["alarm"][month_before(runs[asset].scores.index, row)]
        for asset, _, row in defect_rows(runs)
    ]
    return pd.concat(alarms).mean() if alarms else np.nan


def _ticks(run: Run) -> pd.DataFrame:
    """The detected rows. Of a long log, one in each stretch that has any."""
    stretch = run.scores.index.searchsorted(run.ids.index) * MOST_TICKS // max(len(run.scores), 1)
    return run.ids[np.diff(stretch, prepend=-1) > 0].reset_index()


def _figure_data(
    study: Study, main: Runs, mt: Runs, grid: dict[float, Runs], detectors: dict[str, Runs]
) -> None:
    assets, defects = shown_assets(main), defect_rows(main)

    def marked(frames: dict[str, pd.DataFrame], column: str) -> pd.DataFrame:
        """Few enough rows to draw, always with the defects' among them."""
        kept = {}
        for asset, frame in frames.items():
            frame = frame.assign(defect=frame.index.isin([t for a, _, t in defects if a == asset]))
            parts = frame.groupby("alarm") if "alarm" in frame else [(False, frame)]
            drawn = [time for _, part in parts for time in thinned(part, column).index]
            kept[asset] = frame[frame.index.isin(drawn) | frame["defect"]]
        return stack({asset: frame.reset_index(names="time") for asset, frame in kept.items()})

    watched = {}
    for asset in assets:
        run = main[asset]
        failed = [c for fault in run.tested_faults for c in run.causes(fault)]
        blamed = run.explained.contributions[run.monitor.features.sensors].sum()
        sensor = blamed[failed or blamed.index].idxmax()
        watched[asset] = run.inputs[sensor].to_frame("value").assign(sensor=sensor)
    study.figure_data["failed_sensor"] = marked(watched, "value")
    for key, runs in {"mt": mt, **{f"svm_{gamma:g}": runs for gamma, runs in grid.items()}}.items():
        if scores := {asset: runs[asset].scores for asset in assets if asset in runs}:
            study.figure_data[f"scores_{key}"] = marked(scores, "score")
    study.figure_data["detections"] = pd.concat(
        stack({a: _ticks(runs[a]) for a in assets if a in runs}).assign(detector=label)
        for label, runs in detectors.items()
        if set(runs) & set(assets)
    )
    study.figure_notes |= {"gammas": list(grid), "detectors": list(detectors)}
