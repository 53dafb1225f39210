"""Tables of separate rows, and recordings."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import faultlens
from faultlens.errors import InputError

HEADER, SOUND, WORN, LEAKY = "Temp,pressure,noise\n", "60,5,20\n", "68,5,20\n", "60,1,20\n"


def test_a_table_may_grow_be_corrected_or_give_way_to_another(kit):
    def call(*rows, name="today.csv"):
        Path(name).write_text(HEADER + "".join(rows))
        result = faultlens.score(kit.format_1 / "classifier", name, "out")
        return result.status, "".join(label[0] for label in result.predictions["predicted"])

    assert call(SOUND, SOUND) == ("quiet", "oo")
    assert call(SOUND, SOUND, WORN) == ("alarm", "oow")
    assert call(SOUND, SOUND, WORN, name="copy.csv") == ("quiet", "oow")
    assert call(SOUND, SOUND, LEAKY, name="copy.csv") == ("alarm", "ool")
    assert call(WORN, name="copy.csv") == ("alarm", "oolw")


def test_a_tables_missing_column_is_named_and_any_label_may_be_healthy(kit):
    model = kit.format_1 / "classifier"
    frame = pd.DataFrame({"temperature": [68.0], "pressure": [5.0], "noise": [20.0]})
    with pytest.raises(InputError, match="--rename temperature=temp"):
        faultlens.score(model, frame)
    result = faultlens.score(model, frame, rename={"temperature": "temp"}, healthy=["ok", "wear"])
    assert (result.status, result.predictions["predicted"].tolist()) == ("quiet", ["wear"])


def test_recordings_add_up_and_one_that_is_lost_is_named(kit):
    for name in ("sound.txt", "fan.txt"):
        shutil.copy(kit.format_1 / name, name)

    def call(*files, rate=1000):
        sheet = pd.DataFrame({"file": files, "sample_rate": rate, "rpm": 1500})
        return faultlens.score(kit.format_1 / "compound", sheet, "out")

    assert call("sound.txt").status == "quiet"
    with pytest.raises(InputError, match=r"lost\.txt") as caught:
        call("lost.txt", "sound.txt", "fan.txt")
    assert [one["file"] for one in caught.value.result.summary()["diagnoses"]] == ["fan.txt"]
    Path("fan.txt").touch()
    assert call("fan.txt").diagnoses["predicted"].tolist() == ["normal", "imbalance;loose"]
    assert "1100 Hz, and 1000 in training" in call("fan.txt", rate=1100).notes[0]
