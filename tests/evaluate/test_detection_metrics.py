from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import f1_score, precision_score, recall_score

from faultlens.config.variants import Variant
from faultlens.detect.features import Features
from faultlens.detect.monitor import Monitor, Term
from faultlens.evaluate.detection.faults import false_alarms, fault_table
from faultlens.evaluate.detection.naming import naming_table
from faultlens.evaluate.detection.rows import row_metrics
from faultlens.evaluate.detection.run import Run
from faultlens.evaluate.detection.warning_tables import selection_table
from faultlens.evaluate.study import Study
from faultlens.evaluate.thinning import thinned
from faultlens.evaluate.variants import compare_variants
from faultlens.explain.alarms import Explanation
from faultlens.logs.truth import combined, events_from_column, faults_of

TIMES = pd.date_range("2020-01-01", periods=24 * 210, freq="h", unit="us")
SENSORS = list("abcd")


def day(number):
    return TIMES[0] + pd.Timedelta(days=number)


def faults(*events):
    return faults_of(combined([pd.DataFrame(events)]), timedelta(days=60))


def run_with(alarms, known):
    """Trained on ten days. `alarms` are (first day, hours, sensor, score)."""
    parts = pd.DataFrame(0.0, TIMES, SENSORS)
    for first, hours, sensor, score in alarms:
        parts.loc[day(first) : day(first) + pd.Timedelta(hours=hours - 1), sensor] = score
    score = parts.sum(axis=1)
    scores = pd.DataFrame({"score": score, "threshold": 0.0, "alarm": score > 0})
    features = Features({name: [name] for name in SENSORS}, [], dict.fromkeys(SENSORS, ""))
    monitor = Monitor(features, [Term(None, None, TIMES[0], TIMES[239], 240, "")])
    readings = pd.DataFrame(np.random.default_rng(0).normal(size=parts.shape), TIMES, SENSORS)
    readings.loc[day(10) :, "d"] += 50
    quality = {"interval_seconds": 3600, "columns": {"groups": {"pair": ["a", "b"]}}}
    return Run(
        readings,
        quality,
        monitor,
        scores,
        Explanation(parts, readings, score * 0, parts * 0),
        known,
    )


def test_row_metrics_are_scikit_learns_on_the_rows_whose_truth_is_known():
    rng = np.random.default_rng(0)
    alarm, truth = rng.random(500) < 0.3, (rng.random(500) < 0.2).astype(float)
    ours = row_metrics(alarm, np.where(np.arange(500) < 100, np.nan, truth))
    alarm, truth = alarm[100:], truth[100:] > 0
    assert ours == pytest.approx(
        {"f1": f1_score(truth, alarm), "precision": precision_score(truth, alarm)}
        | {
            "recall": recall_score(truth, alarm),
            "false_alarm_rate": 1 - recall_score(~truth, ~alarm),
        }
    )


def test_a_truth_column_becomes_events_that_cover_exactly_its_rows():
    column = pd.Series(np.random.default_rng(0).random(200) < 0.5, TIMES[:200], name="bad")
    column.iloc[[0, -1]] = True
    known = faults_of(combined([events_from_column(column)]), timedelta(days=60))
    assert run_with([], known).truth(column.index).tolist() == column.tolist()


def test_a_dated_breakdown_gets_a_window_and_entries_days_apart_are_one():
    first, second = faults(
        {"start": day(100), "label": "bearing", "sensors": "a"},
        {"start": day(101), "label": "generator", "sensors": "b"},
        {"start": day(150)},
    )
    assert (first.begin, first.failure, first.end) == (
        day(40),
        day(100),
        day(102) - pd.Timedelta("1us"),
    )
    assert (first.label, first.sensors, second.begin) == ("bearing;generator", ["a", "b"], day(90))


def test_lead_time_runs_from_when_an_alarm_has_lasted_and_naming_needs_the_right_sensor():
    alarms = [(5, 9, "c", 1), (20, 9, "c", 1), (30, 2, "c", 1), (95, 5, "a", 1)]
    alarms += [(110, 7, "c", 1), (130, 7, "a", 1)]
    runs = {"": run_with(alarms, faults({"start": day(150), "sensors": "a"}))}
    row = fault_table(runs, timedelta(hours=6)).iloc[0]
    assert (row["lead_days"], row["named_lead_days"]) == pytest.approx((40 - 5 / 24, 20 - 5 / 24))
    # One short alarm, moved anywhere in 200 days, is at least as early in 40 of them.
    assert row["chance_of_named_lead"] == pytest.approx(40 / 200, abs=0.01)
    # The one in training, the short one and those in the window are not false alarms.
    assert false_alarms(runs, timedelta(hours=6)) == pytest.approx(
        {"false_alarms": 1, "healthy_days": 139, "false_alarms_per_30_days": 30 / 139}, rel=1e-3
    )


def test_a_named_lead_has_no_hindsight_and_an_endless_alarm_is_a_false_one():
    alarms = [(20, 24 * 150, "c", 1), (148, 48, "a", 1000)]
    runs = {"": run_with(alarms, faults({"start": day(150), "sensors": "a"}))}
    row = fault_table(runs, timedelta(hours=6)).iloc[0]
    assert (row["lead_days"], row["named_lead_days"]) == (60, 2)
    assert false_alarms(runs, timedelta(hours=6))["false_alarms"] == 2  # before and after


@pytest.mark.parametrize(("first", "hours", "false"), [(50, 33, 0), (50, 60, 1), (52, 4, 1)])
def test_the_brief_tail_of_a_true_alarm_is_no_false_one(first, hours, false):
    runs = {"": run_with([(first, hours, "a", 3)], faults({"start": day(50), "end": day(51)}))}
    assert false_alarms(runs, None)["false_alarms"] == false


def test_the_hit_rate_is_the_true_share_of_the_first_k():
    known = faults({"start": day(50), "end": day(51), "sensors": "pair"})
    table = naming_table({"": run_with([(50, 5, "a", 3), (50, 5, "c", 2), (50, 5, "b", 1)], known)})
    table = table.set_index("method")
    assert table.loc["contributions"].tolist() == [0.5, 1, 1]
    assert table.loc["chance", "hit_rate"] == 0.5
    assert table.loc["largest z-score", "first_is_true"] == 0


def test_table_2_counts_rows_between_six_tenths_and_all_of_the_defects_score():
    known = faults({"start": day(150)})
    defect = [(150, 1, "a", 10), (155, 2, "a", 7), (156, 4, "a", 11)]
    grid = {
        0.1: defect,
        1: [*defect, (140, 3, "a", 6), (141, 5, "a", 5.9)],
        10: [*defect, (140, 30, "a", 9), (50, 7, "a", 9)],
    }
    table = selection_table(
        {gamma: {"": run_with(alarms, known)} for gamma, alarms in grid.items()}
    )
    assert table.to_numpy().tolist() == [
        [0.1, 0, 3, 0, False],
        [1, 3, 3, 0, True],
        [10, 30, 3, 7, False],
    ]


def test_seeds_get_a_student_interval():
    study, values = Study(), [0.5, 0.7, 0.65]
    compare_variants(study, [(Variant("", n, None, {}), {"f1": f}) for n, f in enumerate(values)])
    interval = stats.ttest_1samp(values, 0).confidence_interval()
    assert study.tables["seed_intervals"].loc[0, ["low", "high"]].tolist() == pytest.approx(
        interval
    )


def test_thinning_loses_no_peak():
    frame = pd.DataFrame({"score": np.random.default_rng(0).normal(size=500_000)})
    frame.loc[[17, 250_001, 499_999], "score"] = [50, -60, 70]
    kept = thinned(frame, "score")
    assert len(kept) <= 4000
    assert {17, 250_001, 499_999} <= set(kept.index)


def test_a_harmless_excursion_is_no_fault():
    span = {"start": TIMES[10], "end": TIMES[20]}
    found = faults(span | {"label": "harmless excursion"}, span | {"label": "pre-symptom"})
    assert [fault.label for fault in found] == ["pre-symptom"]


def test_a_breakdown_that_has_only_its_date_lasts_that_day_on_site():
    midnight, morning = pd.Timestamp("2024-03-01 15:00"), pd.Timestamp("2024-04-01 00:00")  # UTC
    events = combined([pd.DataFrame({"start": [midnight, morning]})])
    dated, timed = faults_of(events, timedelta(days=7), "Asia/Tokyo")
    assert (dated.end.ceil("s"), timed.end) == (pd.Timestamp("2024-03-02 15:00"), morning)
