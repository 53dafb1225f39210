"""A `model/` folder: one model, or one for each asset."""

import re
from collections.abc import Collection, Mapping
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from faultlens.config.base import nearest
from faultlens.config.reading import Reading
from faultlens.errors import InputError
from faultlens.jobs.shard import folder_name
from faultlens.logs.names import key, listed
from faultlens.logs.reader import problems
from faultlens.stored import ANNEX, intact, read_description


class Models:
    """A damaged model of a fleet is an error only for its own asset."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        inner = sorted(path for path in folder.glob("*") if _is_model(path))
        self.is_fleet = bool(inner) and not _is_model(folder)
        if not _is_model(folder) and (not inner or folder / "model" in inner):
            deeper = [*folder.glob("model"), *sorted(folder.glob("**/analyses/*/model"))]
            hint = f"Did you mean {listed([str(path) for path in deeper], 4)}?"
            usual = "`faultlens run` stores one in results/analyses/<name>/model."
            raise InputError(f"{folder} holds no model. {hint if deeper else usual}")
        self.folders: dict[str, Path] = {}
        self.descriptions: dict[str, dict[str, Any]] = {}
        errors = []
        for path in inner if self.is_fleet else [folder]:
            name = path.name if self.is_fleet else ""
            try:
                description = read_description(path)
                name = description.get(ANNEX, {}).get("asset") or name
                self.descriptions[name] = description
            except InputError as error:
                errors.append(error)
            self.folders[name] = path
        if not self.descriptions:
            raise errors[0]
        name, self.description = next(iter(self.descriptions.items()))
        self.first = self.folders[name]
        self.kind: str = self.description["model"]
        # One model for any asset, such as a diagnosis
        self.is_shared = "" in self.folders

    def own_name(self, asset: str) -> str:
        """The model's spelling of an asset's name."""
        if self.is_shared:
            return asset
        if name := _among(asset, self.folders):
            return name
        hint = nearest(asset, self.folders)
        raise InputError(f"{self.folder} has no model for the asset '{asset}'. {hint}")

    def path(self, asset: str) -> Path:
        """Of an asset's model, by its `own_name`."""
        known = self.folders
        return known[""] if self.is_shared else known.get(asset) or known[folder_name(asset)]

    def owner(self, file: Path) -> str:
        """The one asset that a file's path names: as one of its parts, or else within its name."""
        if not (self.is_fleet or self.is_shared):
            return next(iter(self.folders))
        pooled = self.description.get(ANNEX, {}).get("assets", [])
        known = pooled if self.is_shared else self.folders
        parts = {file.name.partition(".")[0], file.stem, *file.parent.parts}
        whole = {_among(part, known) for part in parts} - {""}
        # A bare number in a file's name is more likely a part of its date.
        words = {
            name for name in known if re.search(r"[^\W\d_]", name) and _within(name, file.name)
        }
        words = {name for name in words if not any(_within(name, o) for o in words - {name})}
        named = whole & parts or whole or words
        if len(named) == 1 or (self.is_shared and not named):
            return min(named, default="")
        raise InputError(
            f"Its path does not tell which asset it belongs to ({listed(sorted(named or known))}). "
            "Give a pattern such as 'logs/{asset}/*.csv', or --asset NAME."
        )


def settings_of(folder: Path, changes: Mapping[str, Any]) -> Reading:
    """A model's reader settings, for files that come after its own."""
    description = read_description(folder)
    with intact(folder):
        stored = description["reader" if description["model"] == "compound model" else "reading"]
        stored = Reading(**stored.get("reading", stored)).model_dump(mode="json")
    if (period := stored["period"]) and period[1]:
        # Its end was to keep out a clock gone wild, or later files that are now wanted.
        coming = (date.today() + timedelta(days=366)).isoformat()
        stored["period"] = period[0], max(period[1], coming)
    try:
        return Reading(**stored | dict(changes))
    except ValidationError as error:
        raise problems(error) from None


def _is_model(folder: Path) -> bool:
    return any((folder / name).exists() for name in ("model.json", "arrays.npz"))


def _among(asset: str, known: Collection[str]) -> str:
    """Format 1 did not record an asset's name, so an odd one is known only by its folder."""
    if asset in known or folder_name(asset) in known:
        return asset
    alike = [name for name in known if key(name) == key(asset)]
    return alike[0] if len(alike) == 1 else ""


def _within(name: str, text: str) -> bool:
    return bool(re.search(rf"(?<![^\W_]){re.escape(key(name))}(?![^\W_])", key(text)))
