import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn.ensemble import IsolationForest
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import OneClassSVM

from faultlens.config.detection import Alarming
from faultlens.detect.monitor import latch
from faultlens.detect.store import load, save
from faultlens.errors import InputError
from faultlens.explain.scores import explain_scores

DETECTORS = ["residual", "forest", "svm", "mahalanobis"]
SCHEDULES = [{}, {"retrain_every": "1MS"}]


@pytest.fixture
def faulty(machine):
    readings = machine()
    readings.iloc[2000:2030, 2] += 3
    readings.iloc[1430:1450] *= 1.5
    return readings.mask(np.random.default_rng(1).random(readings.shape) < 0.01)


@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize("detector", DETECTORS)
def test_a_stored_model_scores_a_log_in_pieces_as_it_does_whole(
    fit, faulty, tmp_path, detector, schedule
):
    monitor = fit(faulty, detector=detector, conditions=["load"], **schedule)
    whole, _ = monitor.score(faulty)
    save(monitor, tmp_path)
    stored, state, pieces = load(tmp_path), None, []
    for start, stop in [(0, 7), (7, 1441), (1400, 2001), (2001, 2002), (2002, 2002), (2002, None)]:
        scores, state = stored.score(faulty.iloc[start:stop], state)
        pieces.append(scores)
    assert_frame_equal(pd.concat(pieces), whole, check_exact=True, check_freq=False)
    assert whole["alarm"].any()


@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize("detector", DETECTORS)
def test_contributions_add_up_to_the_score_and_name_the_cause(fit, faulty, detector, schedule):
    monitor = fit(faulty, detector=detector, **schedule)
    scores, _ = monitor.score(faulty)
    contributions, expected, base, _ = explain_scores(monitor, faulty, scores.index)
    assert_allclose(base + contributions.sum(axis=1), scores["score"], atol=1e-9)
    during = slice(faulty.index[2000], faulty.index[2029])
    assert contributions[during].sum().idxmax() == "other"
    assert expected["other"][during].mean() == pytest.approx(5, abs=0.1)


@pytest.mark.parametrize("detector", DETECTORS)
def test_later_rows_change_no_score(fit, faulty, detector):
    scores = [
        fit(log, detector=detector, retrain_every="1MS").score(log)[0]
        for log in (faulty[:1700], faulty)
    ]
    assert_frame_equal(scores[0], scores[1][: len(scores[0])], check_exact=True)


def test_the_forests_cut_flags_the_rows_that_scikit_learn_does(fit, machine):
    readings = machine()
    monitor = fit(readings, detector="forest", train_share=1)
    scores, _ = replace(monitor, alarming=Alarming(cut=0.01, persistence=1)).score(readings)
    theirs = IsolationForest(contamination=0.01, random_state=0).fit_predict(readings.to_numpy())
    assert scores["alarm"].tolist() == (theirs < 0).tolist()
    assert scores["alarm"].sum() == 24


@pytest.mark.parametrize(
    ("name", "scaler"), [("minmax", MinMaxScaler), ("standard", StandardScaler)]
)
def test_the_svm_and_its_scaler_see_only_the_training_rows(fit, machine, name, scaler):
    readings = machine(600)
    scores, _ = fit(readings, detector="svm", scaler=name, train_rows=400).score(readings)
    X = scaler().fit(readings[:400]).transform(readings)
    assert_allclose(
        scores["score"], -OneClassSVM(nu=0.02, gamma=1).fit(X[:400]).decision_function(X), atol=2e-3
    )


def test_groups_are_averaged_only_on_request(fit, machine):
    readings, groups = machine(), {"cyl": ["cyl1", "cyl2", "cyl3"]}
    assert list(fit(readings, groups, sensors=["cyl"]).features.of(readings)) == groups["cyl"]
    averaged = fit(readings, groups, sensors=["OIL", "cyl*"], average_groups=True).features.of(
        readings
    )
    assert list(averaged) == ["oil", "cyl"]
    assert_allclose(averaged["cyl"], (readings["cyl1"] + readings["cyl2"] + readings["cyl3"]) / 3)


def test_unknown_and_absent_sensors_are_named(fit, machine):
    readings = machine()
    with pytest.raises(InputError, match=r"'oel'.*Did you mean 'oil'"):
        fit(readings, sensors=["oel"])
    with pytest.raises(InputError, match=r"lack 'oil'.*Did you mean 'oil2'"):
        fit(readings).score(readings.rename(columns={"oil": "oil2"}))


def test_an_alarm_rises_and_clears_only_after_enough_rows():
    rows = np.array(list("xx-xxxx---...x"))  # above the threshold, just under it, or well below
    flags, alarm, run = latch(rows == "x", rows != ".", rows == "", 3)
    assert "".join(".x"[flag] for flag in flags.tolist()) == ".....xxxxxxx.."
    assert (alarm, run) == (False, 1)


def test_a_damaged_or_newer_model_is_refused(fit, machine, tmp_path):
    with pytest.raises(InputError, match="no model"):
        load(tmp_path)
    save(fit(machine()), tmp_path)
    description = json.loads((tmp_path / "model.json").read_text())
    (tmp_path / "arrays.npz").write_bytes((tmp_path / "arrays.npz").read_bytes()[:-9])
    with pytest.raises(InputError, match="damaged"):
        load(tmp_path)
    (tmp_path / "model.json").write_text(json.dumps(description | {"format": 99}))
    with pytest.raises(InputError, match="Upgrade"):
        load(tmp_path)


def test_a_dead_sensor_that_stops_all_scoring_is_named(fit, machine):
    readings = machine()
    readings.iloc[1200:, 1] = np.nan
    monitor = fit(readings, detector="forest")
    with pytest.raises(InputError, match="lack of readings of oil"):
        monitor.require_scores(readings, monitor.score(readings)[0])


def test_the_svm_refuses_a_fit_that_would_take_hours(fit, machine):
    with pytest.raises(InputError, match=r"at most 110,000.*'resample'"):
        fit(machine(120_000), detector="svm", train_share=1)
