"""A model on disk: `model.json` and plain arrays. Loading executes nothing from the files."""

import hashlib
import io
import json
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar
from zipfile import BadZipFile

import numpy as np

from faultlens import __version__
from faultlens.errors import InputError

FORMAT = 2
Model = TypeVar("Model")
Arrays = dict[str, Any]

ANNEX = "annex"
LIBRARIES = ("pandas", "scipy", "torch", "xgboost", "lightgbm")  # recorded where they were used


def write_model(
    folder: Path, kind: str, description: dict[str, Any], arrays: Mapping[str, Any]
) -> None:
    """`description` holds plain data and times."""
    versions = {"faultlens": __version__}
    versions |= {name: version(name) for name in ("numpy", "scikit-learn")}
    versions |= {name: sys.modules[name].__version__ for name in LIBRARIES if name in sys.modules}
    _write(folder, {"format": FORMAT, "model": kind, "versions": versions} | description, arrays)


def read_model(
    folder: Path | str, kind: str, build: Callable[[dict[str, Any], Mapping[str, Any]], Model]
) -> Model:
    """Call `build` with the description and the arrays that `write_model` was given."""
    description = read_description(folder := Path(folder))
    if description["model"] != kind:
        raise InputError(f"{folder} holds a {description['model']}, not a {kind}.")
    with intact(folder):
        return build(description, _arrays(folder, description, annexed=False))


def read_description(folder: Path) -> dict[str, Any]:
    """`model.json`, if it is as it was written and this version can read it."""
    with intact(folder):
        description: dict[str, Any] = json.loads((folder / "model.json").read_bytes())
        if description["format"] > FORMAT:
            raise InputError(
                f"The model in {folder} has format {description['format']}, and this version of "
                f"faultlens reads up to {FORMAT}. Upgrade faultlens."
            )
        # Format 1 did not always have this checksum.
        sealed = "sha256" in description or description["format"] > 1
        if sealed and description.get("sha256") != _seal(description):
            raise ValueError("model.json was changed after it was written")
        if not isinstance(description["model"], str):
            raise TypeError("it is of no known kind")
        return description


def write_annex(folder: Path, facts: dict[str, Any], arrays: Mapping[str, Any]) -> None:
    """Add to a stored model what is known of its data. That leaves its `identity` as it is."""
    description = read_description(folder)
    annex = {ANNEX: facts | {"of": identity(description)}}
    annexed = {f"{ANNEX}/{name}": array for name, array in arrays.items()}
    _write(folder, description | annex, _arrays(folder, description, annexed=False) | annexed)


def read_annex(folder: Path) -> tuple[dict[str, Any], Arrays]:
    """What `write_annex` was given. Both are empty if it was not called.

    The arrays of an older format are left out: they are a scoring state, which nothing migrates.
    """
    description = read_description(folder)
    with intact(folder):
        arrays = _arrays(folder, description, annexed=True)
        return description.get(ANNEX, {}), arrays if description["format"] == FORMAT else {}


def identity(description: dict[str, Any]) -> str:
    """The same for two stored models only if they score alike."""
    return str(description[ANNEX]["of"]) if ANNEX in description else _seal(description)


def arrays_of(parts: Mapping[str, Any]) -> Arrays:
    """The fields of some dataclasses, as `<part>.<field>`. A part may be None."""
    return {
        f"{name}.{field.name}": getattr(part, field.name)
        for name, part in parts.items()
        if part is not None
        for field in fields(part)
    }


def part_from(arrays: Mapping[str, Any], name: str, kind: Any) -> Any:
    """One of the dataclasses that `arrays_of` was given."""
    return kind(**{field.name: arrays[f"{name}.{field.name}"] for field in fields(kind)})


def pack(arrays: Mapping[str, Any]) -> bytes:
    np.savez_compressed(content := io.BytesIO(), allow_pickle=False, **arrays)
    return content.getvalue()


def unpack(content: bytes) -> Arrays:
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        return {name: arrays[name][()] for name in arrays}


def _write(folder: Path, description: dict[str, Any], arrays: Mapping[str, Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "arrays.npz").write_bytes(content := pack(arrays))
    plain = json.loads(json.dumps(description, default=str))
    plain["arrays_sha256"] = hashlib.sha256(content).hexdigest()
    text = json.dumps(plain | {"sha256": _seal(plain)}, indent=1, ensure_ascii=False)
    (folder / "model.json").write_text(text + "\n", encoding="utf-8")


def _seal(description: dict[str, Any]) -> str:
    """Of the content and not the bytes, since version control may change the line ends."""
    content = {name: value for name, value in description.items() if name != "sha256"}
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def _arrays(folder: Path, description: dict[str, Any], annexed: bool) -> Arrays:
    content = (folder / "arrays.npz").read_bytes()
    if description["arrays_sha256"] != hashlib.sha256(content).hexdigest():
        raise ValueError("arrays.npz does not match its checksum")
    return {
        name.removeprefix(f"{ANNEX}/"): array
        for name, array in unpack(content).items()
        if name.startswith(f"{ANNEX}/") == annexed
    }


@contextmanager
def intact(folder: Path) -> Iterator[None]:
    """Put down to damage whatever goes wrong in making sense of the model in `folder`."""
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, LookupError, TypeError, AttributeError, BadZipFile) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        cause = (
            f"model.json is not JSON ({error})"
            if isinstance(error, json.JSONDecodeError)
            else cause
        )
        raise InputError(
            f"{folder} holds no model, or a damaged one: {cause}. Copy it again, or train anew."
        ) from error
