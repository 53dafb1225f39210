import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML

from faultlens.logs.files import find_files
from faultlens.logs.starter import draft_config

ODD = ["a: b # c", "null", "1e3", 'say "x"', "{x}", "é\\n"]


@pytest.fixture
def drafted(tmp_path):
    """The one dataset's files and settings, after a check of the config's shape."""

    def drafted(*paths):
        folder = tmp_path / "project"
        config = YAML(typ="safe").load(draft_config([str(path) for path in paths], folder))
        ((name, settings),) = config["datasets"].items()
        assert config["analyses"] == {f"{name}_health": {"kind": "anomaly", "dataset": name}}
        assert settings["files"].startswith("..")
        return find_files([settings.pop("files")], folder)[""], settings

    return drafted


def test_the_draft_leaves_only_sensors(tmp_path, drafted, load):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        rng.normal(20, 1, (200, 4)), columns=["temp", "LAT", "tracking error", "p"]
    )
    frame[ODD] = rng.random((200, len(ODD))).cumsum(axis=0)
    frame["time"] = pd.date_range("2024-01-01", periods=200, freq="min")
    frame["Anomaly"], frame["alarmFlag"] = rng.integers(0, 2, (2, 200))
    frame.loc[::50, "p"] = -9999
    frame.to_csv(tmp_path / "Pump #1 [a].csv", index=False)
    files, settings = drafted(tmp_path / "Pump #1 [a].csv")
    assert settings == {
        "missing": [-9999],
        "truth": "Anomaly",
        "context": ["LAT"],
        "ignore": [*ODD, "alarmFlag"],
    }
    assert load(*files, **settings).quality["columns"]["sensors"] == ["temp", "tracking error", "p"]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["a,b", "1,5", "2,3"], {"interval": "1s"}),
        (["time,machine,a", "2024-01-01 10:00,A,1", "2024-01-01 10:00,B,2"], {"asset": "machine"}),
        (["time,a", "13/01/2024,1", "14/01/2024,2"], {"date_order": "day_first"}),
        (
            ["time,a", "1970-01-01,1", "2024-01-01,2", "2024-01-02,3", "2024-01-03,1"],
            {"period": ["2024-01-01", "2025-01-01"]},
        ),
    ],
)
def test_what_reading_needs_is_filled_in(write, drafted, lines, expected):
    assert drafted(write(*lines))[1] == expected


def test_an_ambiguity_is_put_to_the_user(write, drafted, tmp_path):
    path = write("time,a", "01/02/2024,1")
    assert drafted(path)[1] == {}
    assert "# date_order: month_first" in draft_config([str(path)], tmp_path)


@pytest.mark.parametrize("column", ["Fault type", "FDD"])
def test_a_table_of_classes_without_times_gets_a_diagnosis(write, tmp_path, column):
    rows = [f"{n * 7 % 5}.5,{n // 6},{['ok', 'worn'][n // 6]},lab,part {n}" for n in range(12)]
    path = write(f"a,fault code,{column},place,remark", *rows)
    config = YAML(typ="safe").load(draft_config([str(path)], tmp_path))
    ((name, settings),) = config["datasets"].items()
    assert settings == {"files": path.name, "label": column, "ignore": ["fault code"]}
    assert config["analyses"] == {f"{name}_causes": {"kind": "diagnosis", "dataset": name}}


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("{asset}/{day}.csv", "{asset}"),
        ("{day}/{asset}.csv", "*/{asset}.csv"),
        ("{day}_{asset}.csv", "*_{asset}.csv"),
        ("{asset}-{day}.csv", "{asset}-2024-01-*.csv"),
    ],
)
def test_several_machines_in_a_folder_are_told_apart(tmp_path, name, pattern):
    rng = np.random.default_rng(0)
    for asset in ("A", "B", "C"):
        for day in ("2024-01-01", "2024-01-02"):
            file = tmp_path / "logs" / name.format(asset=asset, day=day)
            file.parent.mkdir(parents=True, exist_ok=True)
            time = pd.date_range(day, periods=24, freq="h")
            pd.DataFrame({"time": time, "temp": rng.normal(size=24)}).to_csv(file, index=False)
    config = YAML(typ="safe").load(draft_config([str(tmp_path / "logs")], tmp_path))
    assert config["datasets"]["logs"]["files"] == f"logs/{pattern}"


def test_a_sheet_of_recordings_gets_a_compound_analysis(tmp_path):
    (tmp_path / "a.wav").touch()
    (sheet := tmp_path / "runs.csv").write_text("file,labels,rpm\na.wav,ok,900\nb.wav,worn,950\n")
    config = YAML(typ="safe").load(draft_config([str(sheet)], tmp_path))
    assert config["datasets"] == {"runs": {"recordings": "runs.csv"}}
    assert config["analyses"]["runs_faults"]["kind"] == "compound"


@pytest.mark.parametrize(("zone", "asked"), [("Europe/Oslo", True), ("UTC", False), (None, False)])
def test_the_draft_asks_for_the_zone_of_stamps_with_offsets(tmp_path, zone, asked):
    times = pd.date_range("2024-03-30", periods=50, freq="h", tz=zone)
    pd.DataFrame({"time": times, "a": np.sin(np.arange(50))}).to_csv(path := tmp_path / "a.csv")
    assert ("# timezone:" in draft_config([str(path)], tmp_path)) == asked
