import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import faultlens
from faultlens.cli import main
from faultlens.errors import InputError
from faultlens.jobs.shard import folder_name
from faultlens.stored import write_annex

ASSETS = ["T1", "T1 b", "터빈"]


@pytest.fixture(scope="module")
def fleet(kit, tmp_path_factory):
    """Each asset runs at its own pressure, so another's model would alarm."""
    folder = tmp_path_factory.mktemp("fleet")
    for n, asset in enumerate(ASSETS):
        past = kit.pump("2024-03-01", 4).eval(f"pressure = pressure + 2 * {n}")
        kit.train(past, folder / folder_name(asset), asset)
    return folder


@pytest.fixture
def days(kit):
    return {
        asset: kit.pump("2024-03-05", 1, seed=n).eval(f"pressure = pressure + 2 * {n}")
        for n, asset in enumerate(ASSETS)
    }


@pytest.mark.parametrize(
    ("stored", "given"),
    [("new/{}/a.csv", "new"), ("new/2024_{}.csv", "new/*.csv"), ("x{}y.csv", "x{asset}y.csv")],
)
def test_each_file_goes_to_the_model_that_its_path_names(kit, fleet, days, stored, given):
    for asset, day in days.items():
        kit.write(day, Path(stored.format(asset)))
    result = faultlens.score(fleet, given)
    assert result.scores["asset"].value_counts().to_dict() == dict.fromkeys(ASSETS, 144)
    assert result.status == "quiet"


def test_bad_files_and_a_damaged_model_cost_the_others_nothing(kit, fleet, days, capsys):
    shutil.copytree(fleet, "model")
    Path("model/T1/arrays.npz").write_bytes(b"PK")
    days["터빈"].iloc[50:70, 1] += 6
    for asset, day in days.items():
        kit.write(day, Path(f"new/{asset}/a.csv"))
    Path("new/T1 b/a.csv").write_bytes(bytes(range(256)))
    kit.write(days["T1"], Path("new/T2/a.csv"))
    assert main(["score", "model", "new/{asset}/*.csv", "-o", "out"]) == 1
    shown = capsys.readouterr()
    assert "Alarm 1 on 터빈" in shown.out
    assert [line.split()[1] for line in shown.err.splitlines()] == ["T1,", "T1", "T2,"]
    assert "no model for the asset 'T2'" in shown.err
    assert set(pd.read_parquet("out/scores.parquet")["asset"]) == {"터빈"}


def test_a_file_of_no_known_asset_is_not_guessed(kit, fleet, days):
    for name in ("T10.csv", "터빈/T1.csv"):
        with pytest.raises(InputError, match="does not tell which asset"):
            faultlens.score(fleet, kit.write(days["T1"], Path(name)))
    assert faultlens.score(fleet, days["T1 b"], asset="t1 B").status == "quiet"


def test_an_asset_column_serves_the_fleet_or_one_of_its_models(kit, days):
    for n, asset in enumerate(ASSETS[:2]):
        past = kit.pump("2024-03-01", 4).eval(f"pressure = pressure + 2 * {n}").assign(unit=asset)
        kit.train(past, Path("model", folder_name(asset)), asset, asset_column="unit")
    table = pd.concat(days, names=["unit"]).reset_index("unit")
    with pytest.raises(InputError, match="no model for the asset '터빈'") as caught:
        faultlens.score("model", table)
    assert caught.value.result.scores["asset"].unique().tolist() == ASSETS[:2]
    assert not caught.value.result.alarm
    assert faultlens.score("model/T1", table).scores["asset"].tolist() == ["T1"] * 144


def test_a_fleet_of_format_1_is_known_by_its_folders(kit):
    stored = kit.format_1.parents[1] / "detect" / "format1"
    for asset in ASSETS:
        shutil.copytree(stored / "mahalanobis", Path("model", folder_name(asset)))
        kit.write(pd.read_csv(stored / "scores.csv", index_col=0), Path(f"new/{asset}/a.csv"))
    assert faultlens.score("model", "new").scores["asset"].unique().tolist() == ASSETS


def test_a_diagnosis_that_serves_a_fleet_keeps_its_assets_logs_apart(kit):
    model = Path(shutil.copytree(kit.format_1 / "classifier", "model"))
    description = json.loads((model / "model.json").read_bytes())
    description["reading"]["named"]["label"] = None  # as if it had learned from logs
    (model / "model.json").write_text(json.dumps(description))
    write_annex(model, {"assets": ["A", "B"], "sensors": {}}, {})
    times = pd.date_range("2024-01-01", periods=5, freq="h", name="time")
    for asset, temp in (("A", 60), ("B", 68)):
        log = pd.DataFrame({"temp": temp, "pressure": 5, "noise": 20}, times)
        result = faultlens.score(model, kit.write(log, Path(f"{asset}/a.csv")), "out")
    found = result.predictions.groupby("asset")["predicted"].agg(set)
    assert found.to_dict() == {"A": {"ok"}, "B": {"wear"}}
    assert repr(result).startswith("B: wear in 5 rows")
