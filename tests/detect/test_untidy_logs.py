"""The residual detector on logs with gaps, odd stamps, broken instruments and long faults."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from faultlens.errors import InputError
from faultlens.explain.alarms import alarm_sensors, number_alarms
from faultlens.explain.scores import explain_scores
from faultlens.logs.truth import Fault

LOAD = {"conditions": ["load"]}
MONTHLY = {"retrain_every": "1MS", "train_until": "2020-03-01"}


def alarm(monitor, readings):
    return monitor.score(readings)[0]["alarm"]


def named(monitor, readings):
    ids = number_alarms(monitor.score(readings)[0], pd.Timedelta("1h"))
    return alarm_sensors(ids, explain_scores(monitor, readings, ids.index), readings, [*readings])


@pytest.mark.parametrize("every", [2, 6])
def test_a_sensor_that_reports_in_few_rows_keeps_one_alarm_up_also_in_pieces(fit, machine, every):
    readings = machine()
    readings.iloc[1800:2100, 2] += 3
    readings.iloc[1500, 2] += 3  # one odd reading is no alarm
    readings.iloc[np.arange(2400) % every > 0, 2] = np.nan
    monitor = fit(readings)
    whole, _ = monitor.score(readings)
    assert whole["alarm"][1815:2095].all()
    assert whole["alarm"].sum() < 310
    (cause,) = named(monitor, readings).itertuples()
    assert (cause.sensor, cause.kind) == ("other", "level")
    assert cause.observed - cause.expected == pytest.approx(3, abs=0.5)
    pieces, state = [], None
    for stop in (1803, 1804, 1807, 1808, 1811, 2101, None):
        scores, state = monitor.score(readings[:stop], state)
        pieces.append(scores)
    assert_frame_equal(pd.concat(pieces), whole, check_exact=True, check_freq=False)


def test_a_stuck_sensor_with_dropouts_is_found(fit, machine):
    readings = machine()
    readings.iloc[1800:2100, 2] = 5.0
    readings.iloc[::7, 2] = np.nan
    assert alarm(fit(readings), readings)[1850:2095].all()


@pytest.mark.parametrize("stamps", ["slower", "bursts"])
def test_gaps_that_recur_are_no_stops(fit, machine, stamps):
    readings, row = machine(), np.arange(2400)
    seconds = row + 14 * (row - 1500).clip(0) if stamps == "slower" else row // 3 * 3600 + row % 3
    readings.index = readings.index[0] + pd.to_timedelta(seconds, "s")
    readings.iloc[1800:2100, 2] += 3
    assert alarm(fit(readings), readings)[1805:2100].all()


def test_a_settling_time_that_leaves_nothing_is_refused(fit, machine):
    readings = machine()[np.arange(2400) % 24 < 4][3:]
    with pytest.raises(InputError, match="settling"):
        fit(readings, settling="6h")


@pytest.mark.parametrize("settings", [{}, LOAD])
@pytest.mark.parametrize("rows", [slice(450, 630), slice(0, 300), slice(900, 1200)])
def test_a_long_fault_in_training_does_not_blind_its_sensor(fit, machine, rows, settings):
    readings = machine(seed=1)
    readings.iloc[rows, 4] += 30
    readings.iloc[2000:2100, 4] += 30
    assert alarm(fit(readings, **settings), readings)[2005:2100].all()


def test_a_rare_speed_is_no_fault_and_a_broken_load_sensor_blames_nobody(fit):
    rng, row = np.random.default_rng(0), np.arange(2400)
    load = np.where(row // 24 % 30 < 3, 90, 50.0)
    readings = pd.DataFrame(
        {"load": load, "oil": 30 + 0.3 * load, "current": 0.5 * load},
        pd.date_range("2020-01-01", periods=2400, freq="h"),
    ) + rng.normal(0, 0.3, (2400, 3))
    readings.iloc[[700, 1700], 0] = 32767
    readings.iloc[2100:2300, 0] = 50.0  # stuck, while the machine speeds up
    assert not alarm(fit(readings, **LOAD), readings).any()


@pytest.mark.parametrize("rows", [50, 300])
def test_a_condition_that_was_logged_late_raises_no_alarm(fit, machine, rows):
    readings = machine()
    readings.iloc[: 1200 - rows, 0] = np.nan
    assert not alarm(fit(readings, **LOAD), readings).any()


def test_an_absurd_reading_is_blamed_alone(fit, machine):
    readings = machine()
    readings.iloc[2000:2020, 4] = 3.4e38
    assert named(fit(readings), readings)["sensor"].tolist() == ["cyl2"]


def test_frequent_spikes_raise_an_alarm(fit, machine):
    readings = machine()
    readings.iloc[1800:2100:3, 2] += 5
    assert alarm(fit(readings), readings)[1815:2095].all()


def test_retraining_learns_neither_a_dead_sensor_nor_a_fault_that_was_mended(fit, machine):
    dead, mended = machine(6000), machine(6000)
    dead.iloc[2000:, 2] = 5.0
    assert alarm(fit(dead, **MONTHLY), dead)[dead.index[2040] :].all()
    mended.iloc[1500:4000, 2] += np.linspace(0, 4, 2500)
    mended.iloc[5500:5600, 2] += 1.5
    assert alarm(fit(mended, **MONTHLY), mended)[mended.index[5505] : mended.index[5599]].all()


def test_an_event_gives_no_hindsight_and_excuses_no_later_fault(fit, machine):
    readings = machine(6000)
    readings.iloc[4700:, 2] += 3
    blind = fit(readings, **MONTHLY).score(readings)[0]
    later = Fault("", *readings.index[[1000, 4400, 4400]], True, ["oil"])
    told = fit(readings, faults=[replace(later, sensors=[])], **MONTHLY).score(readings)[0]
    assert_frame_equal(told[:"2020-07-31"], blind[:"2020-07-31"])
    brief = Fault("", *readings.index[[4380, 4400, 4400]], True, [])
    assert alarm(fit(readings, faults=[brief], **MONTHLY), readings)[readings.index[4705] :].all()


def test_events_that_leave_no_rows_skip_a_month_or_are_named(fit, machine):
    readings = machine()
    january = Fault("", *readings.index[[0, 730, 730]], True, [])
    assert fit(readings, faults=[january], retrain_every="1MS").terms[0].start.month == 3
    with pytest.raises(InputError, match="exclude_events"):
        fit(readings, faults=[january], train_rows=700)
