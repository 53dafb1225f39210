"""Cleaning, roles, assets, the cache and the account of it all."""

import logging
import os

import numpy as np
import pandas as pd
import pytest

from faultlens.config.reading import Reading
from faultlens.errors import InputError
from faultlens.logs import read
from faultlens.logs.ingest import ingest

NAN = np.nan


def minutes(*rows, day=1):
    return [f"2024-01-{day:02} {n // 60 + 1:02}:{n % 60:02},{row}" for n, row in enumerate(rows)]


@pytest.fixture
def parsed(caplog):
    """The names of the files parsed since the last call."""
    caplog.set_level(logging.DEBUG, "faultlens.logs.digest")

    def parsed():
        names = {r.args[0].name for r in caplog.records if r.name == "faultlens.logs.digest"}
        caplog.clear()
        return names

    return parsed


def test_roles_groups_and_units(write, load):
    header = "time,RPM,Cyl 1 [°C],Cyl 2 [°C],LAT,hours,fault,note,dead,p"
    result = load(
        write(header, *minutes("70,300,310,59,1,0,a,,1 bar", "71,301,311,59,2,2,b,,2 bar")),
        conditions=" rpm ",
        context="lat",
        ignore="HOURS",
        truth="Fault",
        groups={"exhaust": "cyl * [°c]"},
        units={"rpm": "1/min"},
    )
    cylinders = ["Cyl 1 [°C]", "Cyl 2 [°C]"]
    assert result.quality["columns"] == {
        "sensors": [*cylinders, "p"],
        "conditions": ["RPM"],
        "context": ["LAT"],
        "truth": "fault",
        "groups": {"exhaust": cylinders},
        "units": {"RPM": "1/min", "p": "bar"} | dict.fromkeys(cylinders, "°C"),
    }
    assert result.quality["left_out"] == {"text": ["note"], "empty": ["dead"]}
    assert list(result.readings) == ["time", *cylinders, "p", "RPM", "LAT", "fault"]
    assert result.readings["fault"].tolist() == [0, 1]


def test_cleaning_comes_before_the_mean_and_running_after(write, load):
    rows = minutes(
        "10,80,0", "-9999,80,1", "500,80,0", "20,40,0", "1,80,0", "1,10,0", "Bad,10,0", "1,10,0"
    )
    result = load(
        write("time,a,rpm,fault", *rows),
        sensors="a",
        truth="fault",
        missing=[-9999, "bad"],
        limits={"a": [None, 100]},
        resample="4min",
        running={"rpm": {"above": 60}},
    )
    assert result.readings.drop(columns="time").to_dict("list") == {"a": [15], "fault": [1]}
    assert result.quality["rows"]["dropped"] == {"merged by resampling": 6, "not running": 1}
    figures = result.quality["sensors"]["a"]
    assert (figures["missing"], figures["beyond_limits"], figures["unreadable"]) == (1, 1, 0)


def test_first_record_of_each_hour_and_thin_days(write, load):
    time = pd.date_range("2024-01-01 00:10", periods=2 * (24 + 14), freq="30min")
    path = write("time,a", *(f"{t},{n}" for n, t in enumerate(time)))
    result = load(path, resample="1h", aggregate="first", min_rows_per_day=15)
    assert result.readings["a"].tolist() == list(range(0, 48, 2))
    assert result.quality["rows"]["dropped"] == {
        "merged by resampling": 38,
        "day with too few rows": 14,
    }


@pytest.mark.parametrize(("rule", "kept"), [("mean", 3), ("first", 1), ("last", 6)])
@pytest.mark.parametrize("resample", [None, "1h"])
def test_duplicates(write, load, rule, kept, resample):
    files = [
        write("time,a", *minutes(1), *minutes(2), name="1.csv"),
        write("time,a", *minutes(6), name="2.csv"),
    ]
    result = load(*files, duplicates=rule, resample=resample)
    assert result.readings["a"].tolist() == [kept]
    assert result.quality["duplicates"] == {"rows": 2, "conflicting_stamps": 1}


def test_files_with_different_columns_are_joined(write, load):
    files = [
        write("time,a", *minutes(1, 2), name="1.csv"),
        write("time,b", *minutes(3), name="2.csv"),
    ]
    result = load(*files, write(name="3.csv"), duplicates="error")
    np.testing.assert_array_equal(result.readings[["a", "b"]], [[1, 3], [2, NAN]])
    assert result.quality["duplicates"]["rows"] == 0
    assert "Absent from some files: a (1 file), b (1 file)." in result.quality["notes"]
    assert "Skipped for having no rows: 3.csv." in result.quality["notes"]


def test_bad_cells_do_not_cost_a_column(write, load):
    result = load(write("time,a,b", *minutes(*["I/O timeout,1"] * 200, *["2.5,1"] * 50)))
    assert result.readings["a"].sum() == 125
    assert result.quality["sensors"]["a"]["unreadable"] == 200


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("−1,5", -1.5),
        ("(1,5)", -1.5),
        ("1,5-", -1.5),
        ("1 234,5", 1234.5),
        ("1.234", 1234),
        ("1'234,5", 1234.5),
        ("+1,5E3", 1500),
        ("１２", 12),
        ("45%", 45),
        ("ON", 1),
        ("1,2,3", NAN),
        ("12 34", NAN),
        ("inf", NAN),
    ],
)
def test_number(write, cell, value):
    frame = read(write("time;a;b", f"2024-01-01;{cell};0,5", "2024-01-02;1;2,5"))
    np.testing.assert_equal(frame["a"].iloc[0], value)


def test_a_decimal_comma_that_shows_late_or_in_another_file(write):
    rows = [row.replace(",", ";") for row in minutes(*[1] * 300)]
    late = write("time;a", *rows, "2024-01-02;2,5", name="late.csv")
    assert read([late, write("time;a", "2024-01-03;1,234")])["a"].tolist()[-2:] == [2.5, 1.234]


@pytest.mark.parametrize(
    "head",
    [
        ["Time zone,Europe/Oslo,", "", "when,a b,c"],
        ["time,a b,c", "stamp,furlongs,widgets"],
        ["sep=,", "time,a b,c"],
        ["# logger 7", "#time,a b,c"],
        ["Report,,", "2024-01-05,,", ",,", "time,a b,c", "UTC,bar,°C"],
        ['time,"a\nb",c'],
        ['"TOA5","station","CR1000"', "TIMESTAMP,a b,c", "TS,mV,degC", ",Avg,Smp"],
    ],
)
def test_header(write, head):
    frame = read(write(*head, *minutes("1,2", "3,4", "5,6")))
    assert frame.to_dict("list") == {"a b": [1, 3, 5], "c": [2, 4, 6]}


def test_other_shapes_of_table(write):
    aligned = write(
        "date        time   a     b", "2024-01-01  10:00  1.5   2", "2024-01-01  10:01  2.5  13"
    )
    assert read(aligned).to_dict("list") == {"a": [1.5, 2.5], "b": [2, 13]}
    numbered = write(
        ",time,101,101", *(f"{n},{row}" for n, row in enumerate(minutes("1,2", "3,4")))
    )
    assert read(numbered).to_dict("list") == {"101": [1, 3], "101 (2)": [2, 4]}
    assert read(write("time,a", *[","] * 300, *minutes(4)))["a"].tolist() == [4]
    joined = write("time,a", *minutes(1), "time,a", *minutes(2, day=2))
    assert read(joined).attrs["quality"]["rows"]["dropped"] == {"repeated header": 1}
    assert list(read(write("time,value,state", *minutes("1,ok", "2,bad")))) == ["value"]
    assert list(read(write("time,value,signal", *minutes("1,1", "2,2")))) == ["value", "signal"]


def test_line_ends_may_mix(write):
    lines = [
        line + end
        for line, end in zip(["time,a", *minutes(1, 2, 3)], ["\r\n", "\r", "\n", "\r"], strict=True)
    ]
    assert read(write("".join(lines).encode())).attrs["quality"]["rows"] == {
        "read": 3,
        "kept": 3,
        "dropped": {},
    }


def test_a_trailing_separator_hides_no_lost_or_extra_cell(write, load):
    result = load(write("time,a,b", *minutes("1,2,", "2,", "1,2,", "1,9,2", "1,2,")))
    assert result.readings[["a", "b"]].values.tolist() == [[1, 2]] * 3
    assert sorted(row["line"] for row in result.quality["damaged"]) == [3, 5]


def test_long_table_with_its_own_names(write, load):
    rows = minutes("x,1,bar", "y,5,K", "X,3,bar", "z,0,m")
    result = load(
        write("when,what,how much,unit", *rows),
        tag="what",
        value="how much",
        sensors=["x", "y"],
        resample="1h",
    )
    assert result.readings[["x", "y"]].values.tolist() == [[2, 5]]
    assert result.quality["columns"]["units"] == {"x": "bar", "y": "K"}
    assert result.quality["rows"]["dropped"] == {"tag not used": 1, "merged by resampling": 2}


def test_tags_that_differ_by_a_final_full_stop_are_one_sensor(write, load):
    first = write("time,tag,value", *minutes("Oil temp.,1", "Oil temp,2"))
    later = write("time,tag,value", "2024-06-01 00:00,Oil temp,3", name="later.csv")
    readings = load(first, later).readings
    assert readings.drop(columns="time").to_dict("list") == {"Oil temp.": [1, 2, 3]}


def test_one_bad_asset_spares_the_others(write, load):
    path = write("time,unit,rpm", *minutes("7,80", "7,90"), *minutes("B,0", "B,0"), *minutes(",5"))
    settings = {"asset": "Unit", "running": {"rpm": {"above": 1}}}
    assert load(path, of="7", **settings).readings["rpm"].tolist() == [80, 90]
    results = ingest([path], Reading(**settings))
    assert list(results) == ["7", "B"]
    assert isinstance(results["B"], InputError)
    assert "running" in str(results["B"])


def test_single_precision_sentinels_and_constant_means(tmp_path, load):
    time = pd.date_range("2024-01-01", periods=1000, freq="7s")
    frame = pd.DataFrame({"a": np.float32([888.8, 1] * 500), "b": 0.1}, time)
    frame.to_parquet(tmp_path / "a.parquet")
    result = load(tmp_path / "a.parquet", missing=888.8, resample="10min")
    assert result.readings[["a", "b"]].drop_duplicates().values.tolist() == [[1, 0.1]]


def test_flags_gaps_and_coverage(tmp_path, load):
    rng, count = np.random.default_rng(0), 6000
    noise = rng.normal(50, 1, (3, count)).round(2)
    noise[1, 1000:1100] = 49.5
    noise[2, ::500], noise[2, 7::500] = -9999, -999
    frame = pd.DataFrame(
        {
            "sound": noise[0],
            "stuck": noise[1],
            "unplugged": noise[2],
            "slow": np.repeat(rng.normal(size=count // 200), 200),  # pauses twice as long, by habit
            "near 999": rng.integers(950, 1000, count),
            "constant": 7.0,
            "counter": np.arange(count) % 2500,
        },
        pd.date_range("2024-01-01", periods=count, freq="min"),
    )
    frame.iloc[np.r_[2000:3000, 0:2000, 3600:count]].to_csv(tmp_path / "a.csv")
    quality = load(tmp_path / "a.csv").quality
    assert {name: f["flags"] for name, f in quality["sensors"].items() if f["flags"]} == {
        "stuck": ["stuck"],
        "unplugged": ["sentinel"],
        "constant": ["constant"],
        "counter": ["counter"],
    }
    assert quality["sensors"]["stuck"]["stuck"]["start"] == str(frame.index[1000])
    assert [s["value"] for s in quality["sensors"]["unplugged"]["likely_sentinels"]] == [
        -9999,
        -999,
    ]
    assert quality["gaps"] == [
        {"start": str(frame.index[2999]), "end": str(frame.index[3600]), "seconds": 601 * 60}
    ]
    assert (quality["backward_steps"], quality["interval_seconds"]) == (1, 60)
    assert quality["coverage"]["share"]["sound"] == [1] * 150 + [0] * 30 + [1] * 120


@pytest.mark.parametrize("overlap", [False, True])
def test_a_new_day_does_not_parse_the_history(write, load, tmp_path, parsed, overlap):
    def day(n, value=1):
        return write(
            "time,a", *minutes(value, 3, day=n), *minutes(1, day=n + 1) * overlap, name=f"{n}.csv"
        )

    files, settings = [day(n) for n in (1, 2, 3)], {"cache": tmp_path / "cache", "resample": "1h"}
    load(*files, **settings)
    assert parsed() == {"1.csv", "2.csv", "3.csv"}
    files.append(day(4))
    cached = load(*files, **settings, units={"a": "bar"})
    assert parsed() == ({"3.csv", "4.csv"} if overlap else {"4.csv"})
    assert cached.readings.equals(load(*files, resample="1h").readings)

    before = files[0].stat()
    os.utime(day(1, value=5), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert load(*files, **settings).readings["a"][0] == 4
    assert load(*files, **settings, missing=5).readings["a"][0] == 3


@pytest.mark.filterwarnings("ignore")
def test_a_damaged_cache_is_filled_again(write, load, tmp_path):
    path, cache = write("time,a", *minutes(1, 2)), tmp_path / "cache"
    first = load(path, cache=cache)
    entries = list(cache.rglob("*.pkl"))
    for entry in entries:
        entry.write_bytes(entry.read_bytes()[:40])
    assert entries
    assert load(path, cache=cache).quality == first.quality


def test_the_most_specific_unit_wins_in_any_order(write, load):
    path = write("time,oil_temp,oil_temp_rate\n2020-01-01 00:00,1,2\n2020-01-01 00:01,3,4\n")
    units = [("oil_temp_rate", "K/s"), ("*temp*", "°C")]
    for order in (units, units[::-1]):
        found = load(path, units=dict(order)).quality["columns"]["units"]
        assert found == {"oil_temp": "°C", "oil_temp_rate": "K/s"}
