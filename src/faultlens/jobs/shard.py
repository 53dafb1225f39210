"""A job's output folder: a subfolder per asset, and what went wrong with any of them."""

import errno
import json
import logging
import re
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from faultlens.errors import InputError
from faultlens.hashing import digest

INDEX = "assets.json"
# These are the machine's fault and not the asset's, so they must not be stored as its result.
PASSING = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.ENOMEM, errno.EMFILE, errno.EIO)

logger = logging.getLogger(__name__)


def folder_name(asset: str) -> str:
    """A name that is safe and distinct on any file system, whatever the asset is called."""
    if re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}", asset):
        return asset
    return f"{re.sub(r'[^A-Za-z0-9]+', '_', asset)[:40]}.{digest(asset)}".lstrip(".")


class Shard:
    """The assets that share a job. A bad asset is data: its error travels on to the report."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)

    def __getitem__(self, asset: str) -> Path:
        # Always hashed here, since T1 and t1 are one folder on some file systems.
        return self.path / folder_name(f"{asset} ")

    @property
    def errors(self) -> dict[str, str | None]:
        """Each asset's error, or None."""
        return json.loads((self.path / INDEX).read_bytes())

    def fill(self, assets: Mapping[str, str | None], work: Callable[[str, Path], None]) -> None:
        """Call `work(asset, folder)` for each asset that has no error yet."""
        errors = dict(assets)
        self.path.mkdir(parents=True, exist_ok=True)
        for asset in [asset for asset, error in assets.items() if error is None]:
            self[asset].mkdir()
            try:
                work(asset, self[asset])
            except InputError as error:
                if getattr(error.__cause__ or error.__context__, "errno", None) in PASSING:
                    raise
                logger.error("%s: %s", asset or self.path, error)
                errors[asset] = str(error)
            except (ArithmeticError, LookupError, ValueError) as error:  # its data found a bug
                logger.exception("%s", asset or self.path)
                errors[asset] = f"faultlens failed on these data, and its log says where: {error!r}"
        (self.path / INDEX).write_text(json.dumps(errors))


def sound_assets(paths: Iterable[str]) -> dict[str, Path]:
    """The folders of the assets without an error in any number of shards, sorted by asset."""
    shards = [Shard(path) for path in paths]
    found = {a: shard[a] for shard in shards for a, error in shard.errors.items() if not error}
    return dict(sorted(found.items()))


def failed_assets(paths: Iterable[str]) -> dict[str, str]:
    """The errors in any number of shards, by asset."""
    return {a: error for path in paths for a, error in Shard(path).errors.items() if error}


def inside(shard: str) -> Path:
    """The folder of a job that works on a whole dataset, as the one asset ""."""
    return Shard(shard)[""]


def produce(output: str, inputs: Sequence[str], work: Callable[[Path], None]) -> None:
    """Do such a job's work, or hand on the error of an earlier job to the report."""
    Shard(output).fill({"": failed_assets(inputs).get("")}, lambda _, folder: work(folder))


def copy_models(folders: Mapping[str, Path], models: Path) -> dict[str, Path]:
    """Copy each asset's `model` to its place among an analysis's, and return those places."""
    models.mkdir()
    places = {asset: models / folder_name(asset) if asset else models for asset in folders}
    for asset, place in places.items():
        shutil.copytree(folders[asset] / "model", place, dirs_exist_ok=True)
    return places
