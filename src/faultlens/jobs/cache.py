"""Spare the unchanged assets of a shared job, and keep the cache from growing without bound."""

import logging
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from faultlens.atomic import PART, replacing
from faultlens.hashing import content_hash, digest
from faultlens.jobs.job import CACHE, cache_folder, remove
from faultlens.jobs.shard import INDEX, Shard

Work = Callable[[str, Path], None]
logger = logging.getLogger(__name__)


def unless_unchanged(job: Any, work: Work) -> Work:
    """`work` for `Shard.fill`, but an asset whose inputs are as before gets its earlier result.

    `work` may use the job's params, the asset's own part of each shard, and other inputs whole.
    """
    shards = [Shard(path) for path in job.input if Path(path, INDEX).is_file()]
    if all(len(shard.errors) < 2 for shard in shards):
        return work
    others = [_contents(Path(path)) for path in job.input if not Path(path, INDEX).is_file()]

    def spared(asset: str, folder: Path) -> None:
        own = [_contents(shard[asset]) for shard in shards]
        kept = cache_folder(job) / f"{digest([asset, list(job.params), others, own], 32)}.zip"
        try:
            with ZipFile(kept) as archive:
                archive.extractall(folder)
            logger.info("%s: unchanged", asset)
        except (FileNotFoundError, BadZipFile):
            remove(folder)
            folder.mkdir()
            work(asset, folder)
            with replacing(kept) as part, ZipFile(part, "w", strict_timestamps=False) as archive:
                for path in folder.rglob("*"):
                    archive.write(path, path.relative_to(folder))

    return spared


def _contents(path: Path) -> dict[str, str]:
    files = (file for file in (path, *path.rglob("*")) if file.is_file())
    return {str(file.relative_to(path)): content_hash(file) for file in files}


def prune(codes: Mapping[str, str], most_bytes: float) -> int:
    """Remove what other code or a killed job left, and then the least recently used entries.

    `codes` is each rule's present hash. Returns the bytes that had to go for lack of room.
    """
    entries = []
    for folder in CACHE.glob("*"):
        if not (named := re.fullmatch(r"(\w+)-([0-9a-f]{12})", folder.name)):
            continue
        if codes.get(named[1], named[2]) != named[2]:
            remove(folder)
        for file in [path for path in folder.rglob("*") if path.is_file()]:
            if file.suffix == PART or ".thread-" in file.name:  # the second is joblib's
                file.unlink()
            elif file.suffix in (".pkl", ".pt", ".zip"):
                status = file.stat()
                entries.append((max(status.st_atime, status.st_mtime), status.st_size, file))
    total = evicted = 0
    for _, size, file in sorted(entries, reverse=True):
        total += size
        if total > most_bytes:
            evicted += size
            remove(file.parent if file.name == "output.pkl" else file)
    return evicted
