"""Read a shard again when the other assets' files change, if it needed them for its date order.

A param may change only when the job is to rerun. So the job records the `version` that it was
given, and gets the same one until the files that it consulted are no longer as they were.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from faultlens.jobs.fingerprint import files_hash

RECORD = "siblings.json"  # beside the output, which Snakemake removes before it asks for the params


class Siblings:
    """All files of a fleet. It notices being iterated."""

    def __init__(self, files: Sequence[str]) -> None:
        self.files = [Path(file) for file in files]
        self.consulted: str | None = None

    def __iter__(self) -> Iterator[Path]:
        self.consulted = self.consulted or files_hash(self.files)
        return iter(self.files)

    def record(self, version: str, output: Path) -> None:
        if version or self.consulted:
            output.with_name(RECORD).write_text(json.dumps([version, self.consulted]))
        else:
            output.with_name(RECORD).unlink(missing_ok=True)


def version(output: Path, files: Sequence[Path]) -> str:
    """For the job that writes `output`. `files` are the fleet's."""
    try:
        given, consulted = json.loads(output.with_name(RECORD).read_bytes())
    except (FileNotFoundError, ValueError):
        return ""
    return str(given) if consulted is None or consulted == (now := files_hash(files)) else now
