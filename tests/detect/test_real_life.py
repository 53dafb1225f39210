"""The residual detector with starts, daily cycles, repairs, growing faults and a budget."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from faultlens.config.detection import Alarming
from faultlens.detect.known import without
from faultlens.explain.alarms import alarm_sensors, number_alarms
from faultlens.explain.scores import explain_scores
from faultlens.logs.truth import Fault

MONTHLY = {"retrain_every": "1MS", "train_until": "2020-07-01"}


def alarm(monitor, readings):
    return monitor.score(readings)[0]["alarm"]


def voyages(count, seed=0):
    """Runs of 20 hours of minutes. The oil starts 30 degrees cold."""
    rng = np.random.default_rng(seed)
    minutes = np.arange(1200)
    runs = [
        pd.DataFrame(
            {"oil": 60 - 30 * np.exp(-minutes / 25), "air": 30.0},
            pd.Timestamp("2020-01-01") + pd.to_timedelta(n * 2111 + minutes, "min"),
        )
        for n in range(count)
    ]
    log = pd.concat(runs)
    return log + rng.normal(0, 0.3, log.shape)


@pytest.mark.parametrize("starts", [3, 30])
def test_a_cold_start_is_no_alarm_and_the_same_cold_later_is(fit, starts):
    readings = voyages(starts + 2)
    readings.iloc[-300:-250, 0] -= 15
    monitor = fit(readings, train_rows=1200 * starts)
    rows = np.flatnonzero(alarm(monitor, readings)[1200 * starts :])
    assert set(range(2105, 2150)) <= set(rows) <= set(range(2100, 2156))


def test_a_given_settling_time_covers_a_start_that_the_history_lacks(fit):
    readings = voyages(2)[200:]
    assert alarm(fit(readings, train_rows=1000), readings).any()
    assert not alarm(fit(readings, train_rows=1000, settling="3h"), readings).any()


def test_starts_and_the_hour_carry_over_from_one_piece_to_the_next(fit):
    readings = voyages(32)
    monitor, state, pieces = fit(readings, train_rows=36_000), None, []
    for start, stop in [(0, 36_000), (36_000, 36_005), (36_005, 37_250), (37_250, None)]:
        scores, state = monitor.score(readings.iloc[start:stop], state)
        pieces.append(scores)
    assert_frame_equal(pd.concat(pieces), monitor.score(readings)[0], check_exact=True)


def test_the_hour_sharpens_what_is_expected_but_a_holiday_is_no_fault(fit, machine):
    readings = machine()[["other"]]
    readings["other"] += 3 * np.sin(2 * np.pi * readings.index.hour / 24)
    readings.loc["2020-03-10"] = machine()[["other"]].loc["2020-03-10"] - 3
    readings.loc["2020-03-20 13:00":"2020-03-20 18:00"] += 40
    monitor = fit(readings)
    found = alarm(monitor, readings)
    assert set(found.index[found].date) == {pd.Timestamp("2020-03-20").date()}
    expected = explain_scores(monitor, readings, readings.index).expected["other"]
    assert expected["2020-03-20 18:00"] == pytest.approx(2, abs=0.3)


def test_a_shift_within_the_noise_is_found_by_lasting(fit, machine):
    readings = machine()[["other"]]
    readings.iloc[2000:2200] += 0.19
    found = alarm(fit(readings), readings)
    assert found[2050:2200].mean() > 0.9
    assert not found[:2000].any()
    assert not found[2215:].any()


def test_a_drift_that_levels_off_is_let_go_and_one_that_grows_is_not(fit, machine):
    ramp = np.arange(-700, 5300).clip(0) / 1500
    for drift, last in ((ramp.clip(max=0.7), False), (ramp * 2, True)):
        readings = machine(6000)
        readings["other"] += drift * 2
        found = alarm(fit(readings, train_rows=600), readings)
        assert found.any()
        assert found[-500:].mean() == last


@pytest.mark.parametrize("per_month", [0.3, 1, 5])
def test_retraining_does_not_learn_a_growing_fault(fit, machine, per_month):
    readings = machine(7300)
    months = ((readings.index - pd.Timestamp("2020-07-10")) / pd.Timedelta("30D")).to_numpy()
    readings["other"] += per_month * months.clip(0)
    found = alarm(fit(readings, **MONTHLY), readings)
    assert not found[:"2020-07-09"].any()
    assert found["2020-08-15":].all()


@pytest.mark.parametrize(
    ("step", "logged", "accepted"), [(-0.3, False, True), (-3, False, False), (-3, True, True)]
)
def test_retraining_accepts_a_steady_change_if_it_is_small_or_a_logged_repair(
    fit, machine, step, logged, accepted
):
    readings, day = machine(6500), pd.Timestamp("2020-07-10")
    readings.loc[day:"2020-09-10", "other"] += step  # then it returns to its old level
    readings.loc["2020-08-20":"2020-08-21", "other"] += 1 - step
    repair = Fault("", day - pd.Timedelta("1D"), day, day, True, ["other"])
    monitor = fit(readings, faults=[repair] * logged, **MONTHLY)
    found = alarm(monitor, readings)
    assert found["2020-07-11":"2020-07-31"].mean() > 0.9
    assert found["2020-08-02":"2020-08-19"].mean() == (not accepted)
    assert found["2020-08-20 06:00":"2020-08-21"].all()
    assert not found["2020-09-12":].any()
    shift = monitor.terms[1].fit.detector.accepted_shifts[2]
    assert shift == pytest.approx(step * logged, abs=0.4)


def test_a_harmless_side_raises_no_alarm_and_the_other_does(fit, machine):
    readings = machine()
    readings.iloc[1800:1850, 4] -= 40
    readings.iloc[2000:2050, 4] += 40
    rows = np.flatnonzero(alarm(fit(readings, harmless={"cyl*": "below"}), readings))
    assert set(range(2003, 2050)) <= set(rows) <= set(range(2000, 2056))


def test_a_listed_fault_that_fills_half_of_the_history_is_not_learned(fit, machine):
    readings = machine()
    readings.iloc[200:900, 2] += 1
    readings.iloc[2000:2100, 2] += 1
    fault = Fault("", *readings.index[[200, 899, 899]], True, [])
    assert not alarm(fit(readings), readings)[2000:].any()
    assert alarm(fit(readings, faults=[fault]), readings)[2005:2100].all()


def test_a_breakdown_leaves_training_only_once_it_has_happened(machine):
    history = machine(1200)
    before = pd.Timedelta("60D")
    past, future = history.index[1000], history.index[-1] + pd.Timedelta("1D")
    faults = [Fault("", t - before, t, t, False, [s]) for t, s in ((past, "oil"), (future, "load"))]
    gone = without(history, faults).isna()
    assert gone.sum().to_dict() == dict.fromkeys(history, 0) | {"oil": 200}
    assert gone["oil"][:past].iloc[-200:].all()


def test_a_larger_budget_is_spent_and_not_overrun(fit):
    rng, days = np.random.default_rng(0), 360
    times = pd.date_range("2020", periods=days * 144, freq="10min")
    bursts = np.repeat(rng.standard_t(6, (days * 24, 3)), 6, axis=0)
    readings = pd.DataFrame(bursts + rng.normal(size=bursts.shape), times, list("abc"))
    monitor = fit(readings)
    for budget, least, most in ((None, 0, 1), (2, 0.7, 3), (5, 2, 7.5)):
        found = alarm(replace(monitor, alarming=Alarming(false_alarm_budget=budget)), readings)
        rises = np.diff(found[len(found) // 2 :].to_numpy(int)).clip(0).sum()
        assert least <= rises / 6 <= most


def test_an_alarm_says_whether_a_sensor_is_off_scatters_or_is_stuck(fit, machine):
    readings = machine()
    readings.iloc[1500:1560, 2] += 2
    readings.iloc[1800:1900, 2] += np.random.default_rng(1).normal(0, 1, 100)
    readings.iloc[2100:2200, 4] = readings.iloc[2099, 4]
    monitor = fit(readings)
    ids = number_alarms(monitor.score(readings)[0], pd.Timedelta("1h"))
    named = alarm_sensors(ids, explain_scores(monitor, readings, ids.index), readings, [*readings])
    assert named.groupby("id")[["sensor", "kind"]].first().to_numpy().tolist() == [
        ["other", "level"],
        ["other", "scatter"],
        ["cyl2", "stuck"],
    ]


@pytest.mark.parametrize("detector", ["residual", "mahalanobis"])
def test_an_alarm_does_not_outlive_a_stop_in_which_its_cause_was_mended(fit, machine, detector):
    readings = machine()
    readings.iloc[1950:2000, 2] += 3
    readings = readings.drop(readings.index[2000:2100])
    monitor = fit(readings, detector=detector)
    before, state = monitor.score(readings[:2000])
    assert before["alarm"].iloc[-1]
    assert not monitor.score(readings, state)[0]["alarm"][:10].any()
    assert not alarm(monitor, readings)[2000:2010].any()
