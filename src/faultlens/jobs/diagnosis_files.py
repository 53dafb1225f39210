"""Write and read the samples that the diagnosis jobs share."""

from pathlib import Path
from typing import Any

from faultlens.classify.samples import Samples
from faultlens.jobs.files import read_json, read_tables, write_json, write_tables
from faultlens.jobs.shard import inside


def save_samples(samples: Samples, reading: dict[str, Any], folder: Path) -> None:
    write_tables({name: getattr(samples, name) for name in ("features", "rows", "cases")}, folder)
    write_json({"notes": samples.notes, "conditions": samples.conditions}, folder / "about.json")
    write_json(reading, folder / "reading.json")


def load_samples(shard: str) -> Samples:
    return Samples(**read_tables(inside(shard)), **read_json(inside(shard) / "about.json"))
