"""Evaluate a detection analysis: its alarms, their quality, and the paper's study if asked for."""

from collections.abc import Mapping

import pandas as pd

from faultlens.config.detection import Anomaly, Detection
from faultlens.config.variants import Variant
from faultlens.evaluate.detection.alarm_tables import alarm_tables
from faultlens.evaluate.detection.anomaly_paper import anomaly_study
from faultlens.evaluate.detection.board import detection_board
from faultlens.evaluate.detection.judgement import judge, leaders
from faultlens.evaluate.detection.overview import describe_alarms, describe_model, key_figures
from faultlens.evaluate.detection.run import Runs
from faultlens.evaluate.detection.warning_paper import warning_study
from faultlens.evaluate.study import Study
from faultlens.evaluate.variants import compare_variants


def evaluate(
    results: list[tuple[Variant[Detection], Runs]],
    has_truth: bool,
    public: str | None,
    published: Mapping[str, pd.DataFrame],
) -> tuple[Study, pd.DataFrame, pd.DataFrame]:
    """The study, the alarms and their sensors. `results` holds the main variant first."""
    variant, runs = results[0]
    settings, study = variant.settings, Study()
    if not runs:
        study.metrics["assets"] = 0
        return study, *alarm_tables(runs)
    study.metrics |= key_figures(runs, settings, has_truth)
    describe_model(study, runs, settings)
    if has_truth:
        judge(study, runs, settings, leaders(published["leaderboards"], public, settings))
    repeats = [(v, runs) for v, runs in results if runs and v.swept is not None]
    if len(repeats) > 1:
        compare_variants(study, [(v, key_figures(r, v.settings, has_truth)) for v, r in repeats])
    clusters = None
    study.figure_notes["paper"] = settings.kind if settings.paper else None
    if settings.paper and isinstance(settings, Anomaly):
        clusters = anomaly_study(study, runs, settings, variant.seed, published)
    elif settings.paper:
        warning_study(study, results, has_truth, published)
    alarms, sensors = alarm_tables(runs, clusters)
    describe_alarms(study, runs, settings)
    detection_board(study, runs, settings, alarms, sensors)
    if len(alarms):
        study.tables = {"alarms": alarms} | study.tables
    return study, alarms, sensors
