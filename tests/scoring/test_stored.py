"""A model that is not as it was stored is refused, in words."""

import hashlib
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import faultlens
from faultlens.errors import InputError


def edit(change):
    def edited(path):
        path.write_text(json.dumps(change(json.loads(path.read_bytes()))))

    return edited


def cut(path):
    path.write_bytes(path.read_bytes()[:-40])


@pytest.mark.parametrize(
    ("file", "damage", "words"),
    [
        ("arrays.npz", cut, "does not match its checksum"),
        ("arrays.npz", Path.unlink, "damaged"),
        ("model.json", cut, "not JSON"),
        ("model.json", Path.unlink, "damaged"),
        ("model.json", edit(lambda d: [d]), "damaged"),
        ("model.json", edit(lambda d: d | {"alarming": {"threshold": 9}}), "was changed"),
        ("model.json", edit(lambda d: d | {"format": 99}), "Upgrade faultlens"),
    ],
)
def test_damage_is_named(kit, model, file, damage, words):
    damage(Path(shutil.copytree(model, "model"), file))
    with pytest.raises(InputError, match=words):
        faultlens.score("model", kit.pump("2024-03-11", 1))


@pytest.mark.parametrize(
    ("kind", "data"),
    [("forecaster", "pump.csv"), ("compound", "recordings.csv"), ("classifier", "rows.csv")],
)
def test_a_model_of_format_1_that_lacks_any_entry_is_refused(kit, kind, data):
    whole = json.loads((kit.format_1 / kind / "model.json").read_bytes())
    shutil.copytree(kit.format_1 / kind, "model")
    for name in set(whole) - {"versions", "features"}:  # these two only inform
        Path("model/model.json").write_text(json.dumps({k: whole[k] for k in whole if k != name}))
        with pytest.raises(InputError, match="damaged"):
            faultlens.score("model", kit.format_1 / data)


class Marker:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


def test_a_pickle_among_the_arrays_is_not_opened(kit):
    shutil.copytree(kit.format_1 / "classifier", "model")
    np.savez(content := io.BytesIO(), names=np.array([Marker()]))
    Path("model/arrays.npz").write_bytes(content.getvalue())
    checksum = hashlib.sha256(content.getvalue()).hexdigest()
    edit(lambda d: d | {"arrays_sha256": checksum})(Path("model/model.json"))
    with pytest.raises(InputError, match="damaged"):
        faultlens.score("model", kit.format_1 / "rows.csv")
    assert not Path("unpickled").exists()


def test_other_line_ends_are_no_damage_and_the_folder_above_gets_a_hint(kit, model):
    file = Path(shutil.copytree(model, "results/analyses/a/model"), "model.json")
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    day = kit.pump("2024-03-11", 1)
    assert faultlens.score(file.parent, day).status == "quiet"
    for folder in ("results", "results/analyses/a"):
        with pytest.raises(InputError, match="Did you mean results/analyses/a/model"):
            faultlens.score(folder, day)
