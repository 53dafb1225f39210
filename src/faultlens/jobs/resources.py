"""The threads, memory, time and GPUs that a job asks for, from the size of what it reads."""

import math
from collections.abc import Callable, Iterable
from datetime import timedelta
from pathlib import Path
from typing import Any

from faultlens.config.furnace import Furnace
from faultlens.config.recordings import Pump
from faultlens.config.simulation import Engine, Radar
from faultlens.jobs.plan import Plan
from faultlens.logs.files import COMPRESSED, PARQUET, WORKBOOKS

# A megabyte of these holds as many readings as several megabytes of text.
PACKED, PACKING = (*COMPRESSED, *PARQUET, *WORKBOOKS, ".zip"), 4
MB_PER_THREAD = 100
NETWORKS = {"conv", "lstm", "dnn_last", "dnn_flat", "dnn", "mlp", "auto", "arrays"}


class Needs:
    """Each method returns a function for a rule's `threads` or `resources`.

    A job's size is that of its inputs, in megabytes. With `raw`, it is that of the raw files.
    """

    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    def scaled(
        self, least: int, per_mb: float, raw: bool = False, most: float = math.inf
    ) -> Callable[..., int]:
        """`least`, and `per_mb` more for each megabyte. Each new attempt asks for twice as much."""

        def of(wildcards: Any, input: Iterable[str], attempt: int) -> int:
            first = min(least + per_mb * self._size(wildcards, input, raw), most)
            return math.ceil(first * 2 ** (attempt - 1))

        return of

    def threads(self, most: int, raw: bool = False) -> Callable[..., int]:
        """One thread for a small job, since two such jobs side by side get more done."""
        return lambda wildcards, input: min(
            most, 1 + int(self._size(wildcards, input, raw) / MB_PER_THREAD)
        )

    def gpus(self, setting: str) -> Callable[[Any], int | None]:
        """The config's `gpus`, if the analysis's `setting` makes the job train a network."""

        def of(wildcards: Any) -> int | None:
            chosen = getattr(self.plan.variant(wildcards).settings, setting)
            trains = NETWORKS.intersection([chosen] if isinstance(chosen, str) else chosen)
            return (self.plan.config.gpus or None) if trains else None

        return of

    def _size(self, wildcards: Any, input: Iterable[str], raw: bool) -> float:
        if not raw:
            return _megabytes(map(Path, input))
        name = self.plan.dataset_of(wildcards)
        if machine := self.plan.config.datasets[name].simulate:
            return _simulated_megabytes(machine)
        if name in self.plan.sheets or not wildcards.get("shard"):
            return _megabytes(self.plan.raw_files(name))
        assets = self.plan.shards[name][wildcards.shard]
        return _megabytes(file for files in assets.values() for file in files)


def _megabytes(paths: Iterable[Path]) -> float:
    files = (file for path in paths for file in (path, *path.rglob("*")) if file.is_file())
    return (
        sum(f.stat().st_size * (PACKING if f.suffix.lower() in PACKED else 1) for f in files) / 1e6
    )


def _simulated_megabytes(machine: Engine | Radar | Pump | Furnace) -> float:
    """Roughly what the simulator's export would take as text, or a recording as it is."""
    match machine:
        case Engine():
            return timedelta(days=machine.days) / machine.interval * machine.sensors * 6e-6
        case Radar():
            return (machine.end - machine.start).days * 0.002
        case Pump():
            seconds = sum(machine.turns * 60 / speed for speed in machine.speeds)
            return 9 * machine.recordings * seconds * machine.sample_rate * 8e-6
        case Furnace():
            return 330 * machine.size
