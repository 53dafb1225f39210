import shutil
from pathlib import Path

import pandas as pd
import pytest

import faultlens
from faultlens.cli import main
from faultlens.errors import InputError
from faultlens.jobs.shard import folder_name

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
    with pytest.raises(InputError, match="does not tell which asset"):
        faultlens.score(fleet, kit.write(days["T1"], Path("T10.csv")))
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
