"""What is named before it is scored, and what is simply a fault."""

import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import faultlens
from faultlens.cli import main
from faultlens.config.detection import Training
from faultlens.errors import InputError
from faultlens.logs import read


@pytest.fixture
def day(kit):
    return kit.pump("2024-03-11", 1, seed=1)


def test_a_renamed_sensor_is_named_with_its_remedy(kit, model, day, capsys):
    file = kit.write(day.rename(columns={"bearing": "Bearing temp", "oil": " OIL"}), Path("a.csv"))
    command = ["score", str(model), str(file), "-o", "out"]
    assert main(command) == 1
    assert "add --rename 'Bearing temp=bearing'" in capsys.readouterr().err
    assert not kit.tables(Path("out"))
    assert main([*command, "--rename", "Bearing temp=bearing"]) == 0
    assert_frame_equal(
        kit.tables(Path("out"))["scores.parquet"], faultlens.score(model, day).scores
    )


def test_a_missing_sensor_may_be_allowed_and_a_silent_one_is_noted(model, day):
    without = faultlens.score(model, day.drop(columns="oil"), allow="missing")
    silent = faultlens.score(model, day.assign(oil=np.nan))
    assert without.notes == ["the frame: 'oil' is missing."]
    assert silent.notes == ["the frame: No readings of oil."]
    assert_frame_equal(without.scores, silent.scores)


def test_a_dead_logger_is_an_error(model, day):
    with pytest.raises(InputError, match="no reading of any sensor"):
        faultlens.score(model, day * np.nan)


def test_a_new_sentinel_alarms_until_it_is_declared(kit, model, day, capsys):
    day.iloc[100:, 2] = -9999
    command = ["score", str(model), str(kit.write(day, Path("a.csv"))), "-o", "out"]
    assert main(command) == 3
    remedy = shlex.split(capsys.readouterr().err.partition(" add ")[2].strip(".\n"))
    assert main(command + remedy) == 0
    assert pd.read_csv("out/alarms.csv").empty


def test_columns_that_only_the_settings_name_may_go(kit, day):
    past = kit.pump("2024-03-01", 10).assign(flag=0, lat=60)
    settings = {"ignore": "flag", "context": "lat", "limits": {"lat": [0, 90], "oil": [0, 200]}}
    period = ["2024-01-01", "2024-03-11"]
    model = kit.train(past, Path("model"), units={"lat": "°"}, period=period, **settings)
    day.iloc[50:60, 2] = 9000
    result = faultlens.score(model, day.rename(columns={"oil": "lube"}), rename={"lube": "oil"})
    assert (result.status, len(result.scores)) == ("quiet", 144)


@pytest.mark.parametrize("step", ["1min", "1h"])
def test_another_sampling_rate_is_refused(kit, model, step):
    with pytest.raises(InputError, match=f"come every {step}, and came every 10min"):
        faultlens.score(model, kit.pump("2024-03-11", 1, step=step))


def test_gaps_are_no_other_rate_and_resampling_bridges_a_finer_one(kit, model, day):
    assert not faultlens.score(model, day.sample(frac=0.75, random_state=0)).notes
    hourly = kit.train(kit.pump("2024-03-01", 10), Path("model"), resample="1h")
    (note,) = faultlens.score(hourly, kit.pump("2024-03-11", 1, step="1min")).notes
    assert "every 1min, and came every 10min" in note
    with pytest.raises(InputError, match="every 2h, and came every 1h"):
        faultlens.score(hourly, day[::12])


@pytest.mark.parametrize("after_a_day", [False, True])
@pytest.mark.parametrize(
    ("sensor", "factor", "offset", "words"),
    [
        ("bearing", 1.8, 32, "°F for °C"),
        ("oil", 1, 273.15, "K for °C"),
        ("pressure", 100, 0, "kPa for bar"),
        ("pressure", 14.5, 0, "psi for bar"),
        ("flow", 0.001, 0, "1/1,000 as much"),
    ],
)
def test_a_change_of_units_is_refused(kit, model, day, after_a_day, sensor, factor, offset, words):
    if after_a_day:
        faultlens.score(model, day, "out")
    changed = kit.pump("2024-03-12", 1, seed=2)
    both = [sensor, *["oil"] * (offset == 32)]  # one alone might be a fault
    changed[both] = changed[both] * factor + offset
    with pytest.raises(InputError, match=f"'{sensor}' reads .*{words}"):
        faultlens.score(model, changed, "out")
    assert words in faultlens.score(model, changed, "out", allow="units").notes[0]


@pytest.mark.parametrize(
    ("sensor", "fault"),
    [
        ("bearing", lambda x: x + 80),  # as far as °F would take it
        ("pressure", lambda x: x + 495),
        ("pressure", lambda x: 0 * x + 500),
        ("pressure", lambda x: 0 * x),
        ("pressure", lambda x: 2 * x),
        ("pressure", lambda x: x * np.geomspace(1, 100, len(x))),
        ("flow", lambda x: np.random.default_rng(0).normal(1, 3, len(x))),
    ],
)
def test_a_fault_is_not_taken_for_a_change_of_units(model, day, sensor, fault):
    result = faultlens.score(model, day.assign(**{sensor: fault(day[sensor])}))
    assert (result.alarms["sensors"][0].split(";")[0], result.notes) == (sensor, [])


def test_what_may_be_either_is_scored_and_named(kit, model, day):
    for change, words in (("pressure = 10 * pressure", "10 times"), ("oil = 1.8 * oil + 32", "°F")):
        result = faultlens.score(model, day.eval(change))
        assert (result.status, words in result.notes[0]) == ("alarm", True)

    day.loc["2024-03-11 12:00":, "pressure"] *= 100
    assert "from 2024-03-11 12:00:00" in faultlens.score(model, day, "out").notes[0]
    following = kit.pump("2024-03-12", 1).eval("pressure = 100 * pressure")
    result = faultlens.score(model, following, "out")
    assert (result.status, "kPa for bar" in result.notes[0]) == ("alarm", True)


def test_a_fault_that_outlasts_a_stop_is_still_no_change_of_units(kit, model, day):
    day["pressure"] *= np.geomspace(1, 100, len(day))
    faultlens.score(model, day[:-10], "out")
    following = kit.pump("2024-03-12", 1).eval("pressure = 100 * pressure")
    assert faultlens.score(model, following, "out").status == "alarm"


def test_another_rate_shows_even_if_the_rows_come_one_by_one(model, day):
    faultlens.score(model, day[:100], "out")
    with pytest.raises(InputError, match="come every 30min"):
        for row in range(102, 120, 3):
            faultlens.score(model, day[row : row + 1], "out")


def test_a_machine_at_rest_is_quiet_but_rows_that_cannot_be_scored_are_not(kit, day):
    training = Training(detector="mahalanobis", train_share=1)
    past = kit.pump("2024-03-01", 10)
    model = kit.train(past, Path("model"), training=training, running={"flow": {"above": 10}})
    resting = faultlens.score(model, day.assign(flow=0.0), "out")
    assert (resting.status, len(resting.scores), len(resting.alarms)) == ("quiet", 0, 0)
    assert "wants flow above 10" in resting.notes[0]
    assert len(faultlens.score(model, kit.pump("2024-03-20", 1), "out").scores) == 144
    with pytest.raises(InputError, match="144 rows could not be scored"):
        faultlens.score(model, day.assign(oil=np.nan))


def test_a_unit_that_the_file_states_is_believed(kit, day):
    past = kit.pump("2024-03-01", 10).rename(columns={"oil": "oil [°C]"})
    model = kit.train(past.assign(flow=past["flow"].astype(str) + " bar"), Path("model"))
    with pytest.raises(InputError, match=r"'oil \[°F\]' has another unit"):
        faultlens.score(model, day.rename(columns={"oil": "oil [°F]"}))
    day = day.rename(columns={"oil": "oil [°C]"})
    with pytest.raises(InputError, match="unit of 'flow' is psi, and was bar"):
        faultlens.score(model, day.assign(flow=day["flow"].astype(str) + " psi"))


def test_one_bad_file_in_a_folder_is_named_and_the_others_are_scored(kit, model, day):
    kit.write(day, Path("logs/a.csv"))
    kit.write(kit.pump("2024-03-12", 1).eval("oil = oil + 273.15"), Path("logs/b.csv"))
    Path("logs/c.csv").write_text("time,flow,bearing,oil,pressure\n")
    for _ in range(2):
        with pytest.raises(InputError, match=r"logs/b\.csv: Not scored") as caught:
            faultlens.score(model, "logs", "logs/out")
        assert len(caught.value.result.errors) == 1
        assert len(caught.value.result.scores) == 144


def test_a_file_may_be_saved_in_another_dialect(model, day):
    expected = faultlens.score(model, day).scores
    day.to_csv("a.csv", sep=";", float_format="%.3f")
    assert_frame_equal(faultlens.score(model, "a.csv").scores, expected)
    day.to_csv("a.csv", sep=";", decimal=",", encoding="utf-16", date_format="%d/%m/%Y %H:%M")
    with pytest.raises(InputError, match="--set date_order=day_first"):
        faultlens.score(model, "a.csv")
    assert main(["score", str(model), "a.csv", "-o", "out", "--set", "date_order=day_first"]) == 0
    assert_frame_equal(pd.read_parquet("out/scores.parquet"), expected)


def test_a_frame_is_read_like_a_file_whatever_its_clock(kit, day):
    settings = {"timezone": "Europe/Oslo", "resample": "30min", "missing": [-99]}
    model = kit.train(kit.pump("2024-03-01", 10), Path("model"), **settings)
    day.iloc[20:40, 1] = -99
    expected = faultlens.score(model, file := kit.write(day, Path("a.csv"))).scores
    assert expected["time"][0] == pd.Timestamp("2024-03-10 23:00")
    aware = day.tz_localize("Europe/Oslo").tz_convert("Asia/Tokyo")
    for frame in (day, day.reset_index(), aware, pd.read_csv(file), read(file, **settings)):
        assert_frame_equal(faultlens.score(model, frame).scores, expected)


def test_names_stay_text(kit, day, capsys):
    odd = '=1+1 "<b>/온도'
    model = kit.train(kit.pump("2024-03-01", 10).rename(columns={"oil": odd}), Path("model"))
    day.iloc[50:70, 2] += 5
    kit.write(day.rename(columns={"oil": odd}), Path("a.csv"))
    assert main(["score", str(model), "a.csv", "-o", "out", "--asset", "@../x", "--json"]) == 3
    (alarm,) = json.loads(capsys.readouterr().out)["alarms"]
    assert (alarm["asset"], alarm["sensors"][0]["sensor"]) == ("@../x", odd)
    written = pd.read_csv("out/alarms.csv")
    assert written[["asset", "sensors"]].to_numpy().tolist() == [["'@../x", f"'{odd}"]]
    assert sorted(path.name for path in Path().iterdir()) == ["a.csv", "model", "out"]
