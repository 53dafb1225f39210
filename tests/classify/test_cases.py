import numpy as np
import pandas as pd
import pytest

from faultlens.classify.cases import joined, log_samples
from faultlens.config.diagnosis import Labelling
from faultlens.errors import InputError

TIMES = pd.date_range("2024-01-01", periods=600, freq="1h", name="time", unit="us")


@pytest.fixture
def log():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(600, 3)), TIMES, list("abc"))


def label(log, *events, assets=("",), zone=None, **settings):
    quality = {
        "columns": {"sensors": list(log), "conditions": [], "groups": {}},
        "sensors": {name: {"flags": []} for name in log},
    }
    blank = dict.fromkeys(["start", "end", "failure"], pd.NaT) | {"sensors": "", "asset": ""}
    table = pd.DataFrame([blank | event for event in events])
    table = table.astype(dict.fromkeys(["start", "end", "failure"], "datetime64[us]"))
    return log_samples(dict.fromkeys(assets, (log, quality)), table, Labelling(**settings), zone)


def hours(samples, name):
    return TIMES.get_indexer(samples.rows["time"][samples.rows["label"] == name]).tolist()


def test_a_breakdown_is_cropped_back_to_the_last_pause_or_the_window(log):
    events = {"start": TIMES[100], "label": "seal"}, {"start": TIMES[300], "label": "Fan"}
    samples = label(log.drop(TIMES[90:95]), *events, lead_window="10h", margin="20h")
    assert hours(samples, "seal") == list(range(95, 101))
    assert hours(samples, "Fan") == list(range(291, 301))
    assert hours(samples, "normal") == [*range(80), *range(121, 280), *range(321, 600)]


def test_a_known_span_is_taken_as_it_is_and_an_earlier_fault_keeps_its_rows(log):
    span = {"start": TIMES[50], "end": TIMES[55], "label": "seal"}
    samples = label(log, span, {"failure": TIMES[60], "label": "fan"}, lead_window="8h")
    assert hours(samples, "seal") == list(range(50, 56))
    assert hours(samples, "fan") == list(range(56, 61))


def test_the_day_of_a_dated_breakdown_is_not_normal_in_any_zone(log):
    event = {"start": TIMES[87], "label": "fan"}  # midnight in Tokyo
    samples = label(log, event, zone="Asia/Tokyo", lead_window="5h", margin="2h")
    assert min(hour for hour in hours(samples, "normal") if hour > 87) == 87 + 24 + 3


def test_a_harmless_excursion_is_normal(log):
    harmless = {"start": TIMES[50], "end": TIMES[55], "label": "harmless excursion"}
    samples = label(log, harmless, {"start": TIMES[300], "label": "fan"})
    assert hours(samples, "normal")[:100] == list(range(100))


def test_an_event_labels_only_its_own_asset(log):
    samples = label(log, {"start": TIMES[99], "label": "fan", "asset": "B"}, assets="AB")
    assert set(samples.rows["asset"][samples.rows["label"] == "fan"]) == {"B"}
    assert len(samples.rows) == 1200


@pytest.mark.parametrize(("most", "learned"), [(30_000, 600 - 27), (400, 400)])
def test_the_outlier_factor_labels_only_the_rows_that_depart(log, monkeypatch, most, learned):
    monkeypatch.setattr("faultlens.classify.cases.MOST_FAULT_FREE", most)
    log.loc[TIMES[296:301], "b"] += 9
    event = {"start": TIMES[294], "failure": TIMES[300], "label": "fan", "sensors": "B"}
    samples = label(log, event, labelling="lof", lead_window="10h", outlier_cut=0.002)
    assert hours(samples, "fan") == list(range(296, 301))
    assert hours(samples, "normal") == list(range(291, 296))
    assert (samples.rows["truth"] == "fan").sum() == 7
    assert samples.cases["sensors"].tolist() == ["b"]
    assert f"learned {learned} fault-free rows" in samples.notes[0]


def test_a_slower_export_sets_the_rate_but_a_dead_sensor_does_not(log):
    slow, dead = log.copy(), log.copy()
    slow.loc[np.arange(600) % 10 > 0, "c"] = np.nan
    dead.loc[TIMES[100:], "c"] = np.nan
    assert joined(slow).index.equals(TIMES[::10])
    assert len(joined(dead)) == 600
    slow.loc[TIMES[::10], ["a", "b"]] = np.nan
    with pytest.raises(InputError, match="`resample`"):
        joined(slow)


def test_events_outside_the_log_are_refused_with_both_periods(log):
    with pytest.raises(InputError, match=r"from 2023-05-01.*the log from 2024-01-01"):
        label(log, {"start": pd.Timestamp("2023-05-01"), "label": "fan"})


def test_a_maintenance_logs_spellings_make_no_new_class(log):
    names = ["Bearing", "bearing.", "Bearing", "2", "2.0", "Normal"]
    events = [{"start": TIMES[50 + 90 * n], "label": name} for n, name in enumerate(names)]
    assert set(label(log, *events).rows["label"].dropna()) == {"Bearing", "2", "normal"}


def test_the_day_of_a_breakdown_without_a_time_is_not_fault_free(log):
    samples = label(log, {"start": pd.Timestamp("2024-01-06"), "label": "fan"}, lead_window="4h")
    assert hours(samples, "fan") == list(range(117, 121))
    assert hours(samples, "normal") == [*range(116), *range(149, 600)]
    assert "no time of day" in samples.notes[0]
