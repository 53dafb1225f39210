"""The LNG carrier, and the forecast paper's failure behaviours."""

import numpy as np
import pandas as pd
import pytest

from faultlens.config.injection import Injection
from faultlens.config.scenarios import BEHAVIOURS, FAULT, HARMLESS, PRE_SYMPTOM
from faultlens.config.simulation import Engine
from faultlens.errors import InputError
from faultlens.logs.reader import read
from faultlens.simulate.export import write_logs
from faultlens.simulate.inject import inject
from faultlens.simulate.logger import true_values
from faultlens.simulate.scenarios import excursion

TABLE_4 = {
    "mean": [274.41, 202.45, 131.19, 317.82, 80.17, 77.39],
    "median": [294.25, 210.47, 144.73, 336.84, 79.00, 76.68],
    "std": [60.05, 42.30, 34.63, 69.32, 6.01, 2.07],
}
WINDOW_HOURS = [3.5, 12, 12, 12, 12, 12, 30, 30, 30, 30, 30, 12]
HOUR = pd.Timedelta("1h")


@pytest.fixture(scope="module")
def healthy():
    """Sixty days at five minutes, with a stop every ten days and some missing cells."""
    rng = np.random.default_rng(0)
    slots = np.arange(60 * 288)
    slots = slots[slots % 2880 < 2700]
    load = np.sin(slots / 200)
    columns = {"exhaust": 300 + 10 * load, "turbine": 200 + 5 * load, "valve": 80 - 2 * load}
    log = pd.DataFrame(columns | {"other": 0.0}) + rng.normal(0, 0.5, (len(slots), 4))
    log = log.mask(rng.random(log.shape) < 0.002)
    log.insert(0, "time", pd.Timestamp("2023-01-01") + slots * pd.Timedelta("5min"))
    return log


def stage(log, **settings):
    given = {"target": "exhaust", "limit": 600, "sensors": ["turbine", "valve"]} | settings
    return inject(log, Injection(scenarios=given), {}, 0)


def test_the_lng_carrier_has_the_levels_of_table_4():
    log = pd.DataFrame(true_values(Engine(ship="lng"), 0))
    assert log.shape == (212 * 1440 + 1, 76)
    for figure, tolerance in (("mean", 0.04), ("median", 0.04), ("std", 0.15)):
        assert list(log.iloc[:, :6].agg(figure)) == pytest.approx(TABLE_4[figure], rel=tolerance)
    running = log[log["ME(S) RPM"] > 0].iloc[:, :6]
    assert 0.9 < len(running) / len(log) < 0.97
    assert np.sign(running.corr().iloc[0, 1:]).tolist() == [1, 1, 1, -1, -1]


def test_the_lng_export_reads_back_without_its_glitches_and_stops(tmp_path):
    machine = Engine(ship="lng", days=4, glitches=0.01)
    write_logs(machine, 0, tmp_path)
    log, truth = read(tmp_path / "logs", **machine.reading()), true_values(machine, 0)
    assert list(log) == list(truth)
    assert log["ME(S) RPM"].min() > 0
    assert log.isna().any().drop("ME(S) RPM").all()
    assert all(log[name].max() < 1.05 * values.max() + 1 for name, values in truth.items())


@pytest.mark.parametrize("behaviour", BEHAVIOURS)
def test_each_fault_follows_two_pre_symptoms_that_fit_the_papers_window(healthy, behaviour):
    changed, events = stage(healthy, behaviour=behaviour, noise=0)
    horizon = pd.Timedelta(BEHAVIOURS[behaviour]["horizon"])
    faults, signs = (events[events["label"] == label] for label in (FAULT, PRE_SYMPTOM))
    assert len(faults) >= 15
    for fault in faults.itertuples():
        own = signs[signs["failure"] == fault.failure]
        assert len(own) == 2
        assert own["end"].max() <= fault.start - horizon
        assert own["start"].min() >= fault.end - horizon - WINDOW_HOURS[behaviour - 1] * HOUR
    assert signs["failure"].isna().any() == (8 <= behaviour <= 11)
    leads = signs.groupby("failure")["end"].max().to_numpy() - faults["start"].to_numpy()
    assert (len(set(leads)) > 1) == (behaviour in (10, 11))

    # The events are the whole truth: no other cell changed, and only faults pass the limit.
    before, after = healthy.set_index("time"), changed.set_index("time")
    truth = pd.DataFrame(False, before.index, before.columns)
    for event in events.itertuples():
        truth.loc[event.start : event.end, event.sensors.split(";")] = True
    assert ((after - before).abs() > 0).equals(truth & before.notna())
    beyond = after.index[after["exhaust"] > 600]
    assert {faults["start"].searchsorted(t, "right") for t in beyond} == {
        *range(1, len(faults) + 1)
    }
    assert all((faults["start"].le(t) & faults["end"].ge(t)).any() for t in beyond)


def test_sensors_move_with_their_correlation_and_a_limit_may_lie_below(healthy):
    for limit, sign in ((600, 1), (100, -1)):
        changed, _ = stage(healthy, limit=limit)
        shift = (changed - healthy).drop(columns="time").sum()
        assert np.sign(shift).tolist() == [sign, sign, -sign, 0]


@pytest.mark.parametrize("behaviour", [5, 10])
def test_half_of_the_scenarios_are_healthy_and_none_spans_a_gap(healthy, behaviour):
    broken = healthy.drop(index=healthy.index[::270])
    _, events = stage(broken, behaviour=behaviour)
    assert (events["label"] == FAULT).sum() == pytest.approx(len(broken) / (36 * 12) / 2, abs=2)
    spans = events.groupby("failure").agg({"start": "min", "end": "max"})
    rows = broken["time"].searchsorted(spans["end"]) - broken["time"].searchsorted(spans["start"])
    assert (spans["end"] - spans["start"] == rows * pd.Timedelta("5min")).all()


def test_noise_reaches_every_sensor_and_moves_no_event(healthy):
    (plain, events), (noisy, same) = (stage(healthy, behaviour=n) for n in (5, 6))
    assert events.equals(same)
    added = (noisy - plain).drop(columns="time").std() / healthy.drop(columns="time").std()
    assert list(added) == pytest.approx([0.3] * 4, rel=0.05)


def test_harmless_excursions_are_as_large_as_pre_symptoms_and_in_one_sensor(healthy):
    changed, events = stage(healthy, behaviour=12, noise=0)
    added = (changed["turbine"] - healthy["turbine"]).set_axis(healthy["time"])
    own = events[events["sensors"].str.contains("turbine")]
    peaks = own.assign(peak=[added[e.start : e.end].max() for e in own.itertuples()])
    sizes = peaks.groupby("label")["peak"].mean()
    assert sizes[HARMLESS] == pytest.approx(sizes[PRE_SYMPTOM], rel=0.1)
    assert not events[events["label"] == HARMLESS]["sensors"].str.contains(";").any()


def test_the_shapes_differ_in_how_they_rise():
    vertical, linear, exponential = (
        excursion(s, 59) for s in ("vertical", "linear", "exponential")
    )
    assert (vertical == 1).all()
    assert np.diff(linear[:20]) == pytest.approx(0.05)
    assert np.diff(np.log(np.diff(exponential[:20]))) == pytest.approx(0.15)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"target": "exhuast"}, "Did you mean 'exhaust'"),
        ({"horizon": "30D"}, "too short for `scenarios`"),
        ({"symptom": "1min"}, "shorter than the log's step of 5min"),
    ],
)
def test_impossible_scenarios_are_refused(healthy, settings, message):
    with pytest.raises(InputError, match=message):
        stage(healthy, **settings)
