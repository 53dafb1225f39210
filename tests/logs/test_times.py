import time
from datetime import datetime

import pandas as pd
import pytest

from faultlens.config.base import to_clock
from faultlens.errors import InputError
from faultlens.logs import read
from faultlens.logs.site import Site


def local_log(utc, zone):
    return ["time,a", *(f"{t:%F %T},{t.timestamp()}" for t in utc.tz_convert(zone))]


@pytest.mark.parametrize("zone", ["Europe/Oslo", "America/New_York", "Australia/Lord_Howe"])
@pytest.mark.parametrize("step", ["1h", "20min"])
@pytest.mark.parametrize("newest_first", [False, True])
def test_daylight_saving_for_a_year(write, load, zone, step, newest_first):
    utc = pd.date_range("2023-03-01", "2023-11-10", freq=step, tz="UTC")
    if zone.endswith("Howe"):  # half an hour is repeated, which only frequent rows can show
        utc = pd.date_range("2023-03-30", "2023-04-04", freq="10min", tz="UTC")
    result = load(write(*local_log(utc[::-1] if newest_first else utc, zone)), timezone=zone)
    assert result.readings["time"].tolist() == utc.tz_localize(None).tolist()
    assert result.readings["a"].tolist() == [t.timestamp() for t in utc]
    assert (result.quality["clock"], result.quality["backward_steps"]) == ("UTC", 0)


def test_a_repeated_hour_that_spans_blocks(write, load, small_blocks):
    utc = pd.date_range("2023-10-28 23:00", "2023-10-29 03:00", freq="30s", tz="UTC")
    result = load(write(*local_log(utc, "Europe/Oslo")), timezone="Europe/Oslo")
    assert result.readings["time"].tolist() == utc.tz_localize(None).tolist()


def test_a_repeated_hour_in_a_long_table(write, load):
    utc = pd.date_range("2023-10-28 23:00", periods=9, freq="30min", tz="UTC")
    rows = [
        f"{t:%F %T},{tag},{n}" for n, t in enumerate(utc.tz_convert("Europe/Oslo")) for tag in "xy"
    ]
    readings = load(write("time,tag,value", *rows), timezone="Europe/Oslo").readings
    assert readings["x"].tolist() == readings["y"].tolist() == list(range(9))


def test_times_that_cannot_be_placed_are_counted(write, load):
    clocks = ["03-26 01:30", "03-26 02:30", "03-26 03:30", "10-29 01:00"]
    clocks += [
        "10-29 02:40",
        "10-29 02:10",
        "10-29 02:50",
        "10-29 02:20",
        "10-29 04:00",
        "10-29 05:00",
    ]
    result = load(write("time,a", *(f"2023-{clock},1" for clock in clocks)), timezone="Europe/Oslo")
    assert result.quality["rows"]["dropped"] == {
        "time skipped by daylight saving": 1,
        "time repeated by daylight saving": 4,
    }


def test_the_machines_zone_does_not_matter(write, monkeypatch):
    files = [
        write("time,a", f"{cell},1", name=f"{n}.csv")
        for n, cell in enumerate(["1704067200", "2024-01-01 00:00", "2024-01-01T09:00+09"])
    ]
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "America/Denver")
        time.tzset()
        found = [read(file).index[0] for file in files]
    time.tzset()
    assert found == [datetime(2024, 1, 1)] * 3


@pytest.mark.parametrize(
    ("cell", "meant"),
    [
        ("2024-01-31 24:00", "2024-02-01"),
        ("31.01.2024 10:00:01,25", "2024-01-31 10:00:01.25"),
        ("31.1.24 9.05", "2024-01-31 09:05"),
        ("Jan 31, 2024 12:05 am", "2024-01-31 00:05"),
        ("31JAN2024:10:00:00", "2024-01-31 10:00"),
        ("2024-01-31 10:00:00 UTC", "2024-01-31 10:00"),
        ("2024-01-31 10:00:00 -0330", "2024-01-31 13:30"),
        ("2024-01-31T10:00:00.123456789Z", "2024-01-31 10:00:00.123456"),
        ("20240131T100000Z", "2024-01-31 10:00"),
        ("20240131", "2024-01-31"),
        ("1706695200.25", "2024-01-31 10:00:00.25"),
        ("1706695200000000000", "2024-01-31 10:00"),
        ("01.02.2024", "2024-02-01"),
        ("03/03/2024", "2024-03-03"),
    ],
)
def test_stamp(write, cell, meant):
    assert read(write("time;a", f"{cell};1")).index.tolist() == [pd.Timestamp(meant)]


def test_shapes_may_mix_but_nonsense_is_counted(write, load):
    good = [
        "2024-01-31",
        "2024-01-31 00:10",
        "2024-01-31T00:20:00.5",
        " 2024-01-31 00:30:00",
        "2024-01-31 00:40",
    ]
    bad = ["2024-02-31 00:00", "24-01-31 00:5x", "2024-01-31 25:00", ""]
    result = load(write("time,a", *(f"{cell},1" for cell in good + bad)))
    assert result.readings["time"].tolist() == [pd.Timestamp(cell) for cell in good]
    assert result.quality["rows"]["dropped"] == {"unreadable time": 4}


def test_one_date_anywhere_settles_the_order(write, load):
    early = write("time,a", "01/02/2024 10:00,1", name="early.csv")
    hours = pd.date_range("2024-03-01", "2024-03-13", freq="h")  # the proof is in the last row
    late = write("time,a", *(f"{t:%m/%d/%Y %H:%M},1" for t in hours), name="late.csv")
    for result in (load(early, late), load(early, siblings=[write(name="empty.csv"), late])):
        assert result.readings["time"][0] == datetime(2024, 1, 2, 10)
    assert load(early, **result.quality["reader"]).readings.equals(result.readings)


def test_rows_without_times_are_counted_through_the_files(write, load):
    files = [write("a,b", "1,2", "", "3,4", name="1.csv"), write("b,a", "6,5", name="2.csv")]
    readings = load(*files, interval="5min").readings
    assert readings["time"].dt.minute.tolist() == [0, 5, 10]
    assert readings["a"].tolist() == [1, 3, 5]


@pytest.mark.parametrize(
    ("moment", "zone", "hour"),
    [
        ("12:00", None, 12),
        ("12:00", "Europe/Oslo", 10),
        ("12:00+09:00", "Europe/Oslo", 3),
        ("12:00Z", None, 12),
    ],
)
def test_to_clock(moment, zone, hour):
    assert to_clock(datetime.fromisoformat(f"2024-07-01 {moment}"), zone) == datetime(
        2024, 7, 1, hour
    )


@pytest.mark.parametrize(
    ("stamps", "offsets"),
    [
        (["2024-03-31 01:00"], []),
        (["1711843200", "1711843260"], ["+00:00"]),
        (["2024-03-31T01:00:00Z", "2024-03-31 02:00 UTC"], ["+00:00"]),
        (["2024-03-31 01:00-0330", "2024-03-31T02:00:00.5-03:30"], ["-03:30"]),
        (["2024-03-31 01:00+01", "31.03.2024 03:00 GMT+02:00"], ["+01:00", "+02:00"]),
    ],
)
def test_the_stamps_offsets_are_recorded(write, load, stamps, offsets):
    assert load(write("time,a", *(f"{s},1" for s in stamps))).quality["utc_offsets"] == offsets


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_period_is_on_each_stamps_wall_clock(tmp_path, load, suffix):
    times = pd.date_range("2024-03-29", "2024-04-03", freq="h", tz="Europe/Oslo")
    path = tmp_path / f"log.{suffix}"
    getattr(pd.DataFrame({"time": times, "a": 1.0}), f"to_{suffix}")(path, index=False)
    quality = load(path, period=["2024-03-30", "2024-04-02"]).quality
    assert (quality["start"], quality["end"]) == ("2024-03-29 23:00:00", "2024-04-01 21:00:00")
    assert quality["utc_offsets"] == ["+01:00", "+02:00"]


def test_a_setting_with_an_offset_has_no_place_beside_logs_without_a_zone():
    with pytest.raises(InputError, match=r"`after` is in UTC.*Set `timezone`"):
        Site().place(datetime.fromisoformat("2024-07-01 12:00+09:00"), "`after`")


@pytest.mark.parametrize("zone", ["Europe/Oslo", "America/Chicago", "Australia/Lord_Howe"])
def test_a_written_time_follows_the_offsets_of_a_log_with_daylight_saving(write, load, zone):
    times = pd.date_range("2023-01-01", "2024-06-01", freq="h", tz=zone)
    site = Site.of(None, load(write("time,a", *(f"{t.isoformat()},1" for t in times))).quality)
    for moment in times[(times.hour == 0) | (times.hour == 4)]:
        wall_clock = moment.tz_localize(None).to_pydatetime()
        assert site.place(wall_clock, "") == moment.tz_convert(None)


def test_a_written_time_is_refused_beside_offsets_that_fit_no_zone(write, load):
    log = write("time,a", "2024-07-01 12:00+09:00,1", "2024-07-02 12:00-03:00,1")
    with pytest.raises(InputError, match=r"fit no zone \(-03:00, \+09:00\). Set `timezone`"):
        Site.of(None, load(log).quality).place(datetime(2024, 7, 1), "`after`")
