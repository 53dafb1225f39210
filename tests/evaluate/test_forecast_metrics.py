"""Triggers, warnings and Eq. 14, on cases small enough to count by hand."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from faultlens.config.forecast import Alarming
from faultlens.evaluate.forecast.collection import collect
from faultlens.evaluate.forecast.crossings import chance_of_warning, judge_alarms, judge_crossings
from faultlens.evaluate.forecast.masks import mask_scores, overlaps, papers_protocol
from faultlens.forecast.triggers import crossings, triggers

HOURS = pd.date_range("2024-01-01", periods=100, freq="1h")
PAUSE = timedelta(hours=2)


def series(values, usual=0.0):
    return pd.Series(values, dtype=float).reindex(range(100), fill_value=usual).to_numpy()


def test_each_trigger_fires_on_its_own_condition():
    predicted = np.array([50, 50, 80, 90, 101, 60, 45, -1])
    rows = pd.DataFrame({"issued": HOURS[:8], "horizon": "1h", "predicted": predicted})
    found = triggers(rows, Alarming(limit=100, lower_limit=0, rise=0.5), median=50)
    assert found["trigger"].tolist() == ["", "", "rise", "", "limit", "rise", "", "limit"]
    assert found["side"].tolist() == [0, 0, 1, 0, 1, -1, 0, -1]
    rows = rows.assign(low=predicted - 15, high=predicted + 15)
    for alarm_on, raised in (("band", [3, 4]), ("forecast", [4])):
        found = triggers(rows, Alarming(limit=100, alarm_on=alarm_on), median=50)
        assert np.flatnonzero(found["side"]).tolist() == raised


def test_only_an_alarm_before_a_crossing_and_on_its_side_is_a_warning():
    target = pd.Series(series({10: 2, 12: 3, 30: 2, 50: -2, 80: 2}), HOURS)
    faults = crossings(target, Alarming(limit=1, lower_limit=-1), PAUSE)
    assert faults["peak"].tolist() == [3, 2, -2, 2]
    sides = series({7: 1, 8: 1, 30: 1, 48: 1, 60: 1, 99: 1})
    forecasts = pd.DataFrame({"issued": HOURS, "side": sides}).drop(range(75, 80))

    judged = judge_crossings(faults, forecasts, PAUSE)
    np.testing.assert_array_equal(judged["lead_hours"], [3, np.nan, np.nan, np.nan])
    assert judged["foreseeable"].tolist() == [True, True, True, False]
    # The second is late but true, and the log ends before the last can be judged.
    alarms = judge_alarms(faults, forecasts, PAUSE)
    assert alarms["false"].tolist() == [False, False, True, True, False]
    assert chance_of_warning(forecasts, PAUSE) == pytest.approx((5 + 4 + 4 + 4 + 1) / 95)


def test_precision_and_recall_count_time_and_only_the_faults_own_pre_symptoms():
    faults = pd.DataFrame({"onset": HOURS[[12]], "end": HOURS[[13]], "side": 1})
    moments = pd.DataFrame({"id": 1, "issued": HOURS[[10]], "end": HOURS[[11]], "side": 1})
    edges = {"start": HOURS[0:10:2].repeat(2), "end": HOURS[2:12:2].repeat(2)}
    cells = pd.DataFrame({"id": 1, "sensor": [*"ab"] * 5, "free": True} | edges)
    cells["marked"] = cells.index.isin([2, 4, 9])
    cells["by_gradients"] = cells["by_deviation"] = cells.index.isin([0, 1, 9])
    events = pd.DataFrame(
        {"start": HOURS[[3, 9, 1]], "end": HOURS[[5, 10, 2]], "sensors": ["a;b", "b", "a"]}
        | {"label": ["pre-symptom", "harmless excursion", "pre-symptom"]}
        | {"failure": [HOURS[12], pd.NaT, HOURS[70]]}
    )
    overlap = overlaps(faults, moments, cells, events, timedelta(hours=1), PAUSE).assign(asset="")
    scores = mask_scores(overlap).set_index("method")[["precision", "recall"]]
    assert scores.loc["mask"].tolist() == [3 / 6, 3 / 6]
    assert scores.loc["largest deviation"].tolist() == [0, 0]
    assert scores.loc["chance"].tolist() == pytest.approx([6 / 20, 6 / 20])
    assert papers_protocol(overlap, seed=0).to_dict() == {"a": 0.75, "b": 0}


def test_the_collected_table_8_has_a_row_for_each_analysis():
    errors = pd.DataFrame({"horizon": "1h", "method": ["LSTM", "ridge"], "rmse": 1.0})
    studies = {
        "one": {"table8_prediction_error": errors.assign(scaled_mse=[1, 2], paper_mse=[0.5, None])},
        "two": {"errors": errors.assign(scaled_mse=[4, 3])},
        "failed": {},
    }
    table = collect(studies)["table8_prediction_error"].set_index("analysis")
    assert table["lowest"].to_dict() == {"one": "LSTM", "two": "ridge"}
    assert table["paper LSTM"]["one"] == 0.5
