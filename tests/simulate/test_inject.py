from functools import cache

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from faultlens.config.injection import PRESETS, Injection
from faultlens.config.simulation import Engine
from faultlens.errors import InputError
from faultlens.logs.site import Site
from faultlens.simulate.inject import inject
from faultlens.simulate.logger import true_values

STEP = pd.Timedelta("10min")
GROUPS = {"pair": ["b*"]}


@pytest.fixture
def readings():
    """Five runs of 200 rows, with a standstill after each."""
    slots = np.arange(2000)
    time = pd.Timestamp("2024-01-01") + STEP * slots[slots % 400 < 200]
    values = np.random.default_rng(0).normal([10, 0, 0, 5], [2, 1, 4, 1], (1000, 4))
    columns = ["a", "b1", "b2", "flow [m3/h]"]
    return pd.DataFrame({"time": time} | dict(zip(columns, values.T, strict=True)))


@cache
def engine(days):
    log = pd.DataFrame(true_values(Engine(days=days), 0))
    log.index = pd.date_range("2019-07-01", periods=len(log), freq="1min", name="time")
    log = log.resample(STEP).mean()
    return log[(log["SPEED"] > 6) & (log["ME1_RPM"] > 70)].reset_index()


def add(readings, seed=0, **fault):
    settings = Injection.model_validate([{"label": "fault"} | fault])
    return inject(readings, settings, GROUPS, seed)


def rows_of(readings, event):
    return readings["time"].between(event.start, event.end)


def assert_truthful(readings, changed, events):
    """The events name exactly the changed cells, and neither overlap nor span a gap."""
    claimed = pd.DataFrame(False, readings.index, readings.columns)
    for event in events.itertuples():
        rows, sensors = rows_of(readings, event), event.sensors.split(";")
        assert not claimed[rows].any(axis=None)
        assert event.end - event.start == (rows.sum() - 1) * STEP
        assert readings.loc[rows, sensors].iloc[[0, -1]].notna().all(axis=None)
        claimed.loc[rows, sensors] = True
    pd.testing.assert_frame_equal(changed.isna(), readings.isna())
    pd.testing.assert_frame_equal(
        (changed != readings) & readings.notna(), claimed & readings.notna()
    )


@pytest.mark.parametrize("shape", ["step", "ramp", "plateau", "bump"])
def test_events_are_the_changed_cells_even_among_missing_values(readings, shape):
    readings.loc[::3, "a"] = np.nan
    readings.index = readings.index[::-1]
    original = readings.copy()
    changed, events = add(readings, shifts={"a": 3}, sigmas={"pair": -2}, shape=shape, count=30)
    assert len(events) == 30
    assert_truthful(readings, changed, events)
    pd.testing.assert_frame_equal(readings, original)


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ("step", [1, 1, 1, 1, 1]),
        ("ramp", [0.2, 0.4, 0.6, 0.8, 1]),
        ("plateau", [5 / 6, 1, 1, 1, 5 / 6]),
        ("bump", [0.5, 0.75**0.5, 1, 0.75**0.5, 0.5]),
    ],
)
def test_shapes(readings, shape, expected):
    changed, _ = add(readings, shifts={"flow [m3/h]": -2}, shape=shape, duration="50min")
    added = (changed - readings)["flow [m3/h]"]
    np.testing.assert_allclose(added[added != 0], -2 * np.array(expected))


def test_sigmas_ignore_outliers_and_rank_the_sensors(readings):
    readings.loc[:9, "a"] = 1e6
    changed, events = add(readings, sigmas={"a": 3}, shifts={"b*": 4})
    assert (changed - readings)["a"].max() == pytest.approx(3 * 2, rel=0.1)
    assert events["sensors"].tolist() == ["b1;a;b2"]


def test_a_coarse_sensor_falls_back_on_its_standard_deviation(readings):
    readings["a"] = (np.arange(1000) % 10 == 0).astype("float32")
    changed, _ = add(readings, sigmas={"a": 2})
    assert (changed - readings)["a"].max() == pytest.approx(2 * 0.3, rel=0.01)
    assert changed["a"].dtype == "float32"


def test_pick_draws_a_member_for_each_event(readings):
    changed, events = add(readings, shifts={"pair": 1}, pick=1, count=20)
    assert set(events["sensors"]) == {"b1", "b2"}
    assert_truthful(readings, changed, events)


def test_the_seed_decides_the_places(readings):
    first, again, other = (add(readings, seed, shifts={"a": 1}, count=3)[1] for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.parametrize(
    ("after", "zone"),
    [
        (0.6, None),
        ("2024-01-09 08:00", None),
        ("2024-01-08 22:00", "Pacific/Honolulu"),
        ("2024-01-09 17:00", "Asia/Seoul"),
    ],
)
def test_nothing_changes_before_after(readings, after, zone):
    fault = {"label": "late", "shifts": {"a": 1}, "count": 12}
    changed, events = inject(
        readings, Injection(faults=[fault], after=after), {}, 0, site=Site(zone)
    )
    assert changed[:600].equals(readings[:600])
    assert readings["time"][600] <= events["start"].min() <= readings["time"][799]


def test_when_restricts_the_places(readings):
    _, events = add(readings, shifts={"a": 1}, when={"b1": {"above": 0}}, duration="30min", count=9)
    for event in events.itertuples():
        assert (readings.loc[rows_of(readings, event), "b1"] > 0).all()


@pytest.mark.parametrize(("near", "edge", "row"), [("start", "start", 0), ("stop", "end", 199)])
def test_events_gather_near_standstills(readings, near, edge, row):
    _, events = add(readings, shifts={"a": 1}, near=near, count=3)
    in_run = np.flatnonzero(readings["time"].isin(events[edge])) % 200
    assert np.abs(in_run - row).max() < 45


def test_within_keeps_a_shifted_sensor_inside_its_bounds(readings):
    changed, events = add(readings, shifts={"a": -50}, within={"a": {"above": 5}}, count=10)
    assert ((changed["a"] > 5) == (readings["a"] > 5)).all()
    assert_truthful(readings, changed, events)


def test_an_uneven_logger_is_not_all_gaps(readings):
    readings["time"] = pd.to_datetime(np.cumsum(np.resize([1, 1, 2], 1000)), unit="s")
    changed, _ = add(readings, shifts={"a": 1}, duration="1min")
    assert (changed["a"] != readings["a"]).sum() == 60


@pytest.mark.parametrize("days", [20, 120])
def test_the_engine_patterns_cover_one_percent_and_keep_the_engine_running(days):
    log, settings = engine(days), Injection.model_validate("engine_patterns")
    changed, events = inject(log, settings, Engine().reading()["groups"], 0)
    assert_truthful(log, changed, events)
    assert (events["label"].value_counts().reindex(list(PRESETS)) >= 2).all()
    single = events["label"] == "hot_cylinder"
    assert events["sensors"][single].str.fullmatch(r"ME1_CYL\d_EXH_GAS_OUTLET_TEMP").all()
    rows = sum(rows_of(log, event).sum() for event in events[~single].itertuples())
    assert rows / len(log) == pytest.approx(0.01, abs=0.002)
    assert changed["ME1_RPM"].min() > 70


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"shifts": {"flow [m3]": 1}}, r"Did you mean 'flow \[m3/h\]'"),
        ({"shifts": {"a": 1}, "when": {"pari": {"above": 0}}}, "Did you mean 'pair'"),
        ({"shifts": {"a": 1}, "duration": "2D"}, "needs 288 rows without a gap"),
        ({"shifts": {"a": 1}, "duration": "30D"}, "too short"),
        ({"shifts": {"a": 1}, "after": "2030-01-01"}, "0 meet `after`"),
        ({"shifts": {"a": 1e-30}}, "too small"),
        ({"sigmas": {"stuck": 1}}, "never varies"),
        ({"shifts": {"dead": 1}}, "no readings"),
    ],
)
def test_a_fault_that_cannot_be_added_says_why(readings, fault, message):
    with pytest.raises(InputError, match=message):
        add(readings.assign(stuck=0.1, dead=np.nan), **fault)


@pytest.mark.parametrize("rows", [0, 1])
def test_a_log_of_no_length_is_refused(readings, rows):
    with pytest.raises(InputError, match="too short"):
        add(readings[:rows], shifts={"a": 1})


def test_presets_can_be_overridden_and_survive_a_round_trip():
    settings = Injection.model_validate(["overcooling", {"preset": "hot_cylinder", "count": 7}])
    assert [(f.label, f.count) for f in settings.faults] == [
        ("overcooling", 2),
        ("hot_cylinder", 7),
    ]
    assert Injection.model_validate_json(settings.model_dump_json()) == settings


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ("engine_pattern", "Did you mean 'engine_patterns'"),
        ([{"preset": "engine_patterns"}], "several faults"),
        ([{"preset": "overcooling", "cuont": 2}], "Did you mean 'count'"),
        ([{"label": "nothing"}], "needs `shifts` or `sigmas`"),
        ([], "at least 1"),
    ],
)
def test_a_bad_section_is_refused(section, message):
    with pytest.raises(ValidationError, match=message):
        Injection.model_validate(section)
