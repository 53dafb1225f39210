"""Cut recordings into a model's inputs: an array for each turn, or spectra of several turns."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from faultlens.config.compound import FEWEST_TURNS, USUAL_TURNS, Cutting
from faultlens.errors import InputError
from faultlens.vibration.recording import Recording, order_of
from faultlens.vibration.rotations import folded
from faultlens.vibration.sheet import Entry
from faultlens.vibration.spectra import Grid, spectra


@dataclass(frozen=True)
class Cutter:
    """A model keeps this, to cut new recordings as those that it was trained on."""

    channels: list[str]  # as the files name them
    axes: list[str]  # as the results do
    shape: tuple[int, int]
    grid: Grid | None  # None for arrays

    @classmethod
    def suiting(cls, catalogue: dict[str, Any], settings: Cutting) -> Self:
        """It follows the recordings' lengths, rates and speeds, and never their signals."""
        grid = None
        if settings.inputs == "spectra":
            found = pd.DataFrame(catalogue["recordings"])
            rates = found["sample_rate"]
            # Each rate has its own anti-alias filter, whose slope must not pass for a fault.
            top = float(rates.min() / 2 * (1 if rates.max() < 1.01 * rates.min() else 0.8))
            turns = int(np.clip(found["turns"].median() // 3, FEWEST_TURNS, USUAL_TURNS))
            order = int(top / (found["rpm"].max() / 60) / 1.05) - 2
            grid = Grid(settings.turns or turns, top, max(min(order, settings.max_order), 1))
        return cls(catalogue["channels"], catalogue["axes"], settings.shape, grid)

    @classmethod
    def restored(cls, plain: dict[str, Any]) -> Self:
        """The inverse of `dataclasses.asdict`."""
        grid = Grid(**plain["grid"]) if plain["grid"] else None
        return cls(plain["channels"], plain["axes"], tuple(plain["shape"]), grid)

    @property
    def turns(self) -> int:
        """In each segment."""
        return self.grid.turns if self.grid else 1

    def layout(self) -> pd.DataFrame:
        assert self.grid
        return self.grid.layout(self.axes)

    def signal(self, entry: Entry, recording: Recording) -> np.ndarray:
        order = order_of(self.channels, recording.names, entry.path)
        return recording.signal if order == sorted(order) else recording.signal[:, order]

    def cut(self, entry: Entry, recording: Recording) -> tuple[np.ndarray, pd.DataFrame]:
        """The inputs, and a row about each: file, segment, labels, group, rpm, level and rate."""
        signal = self.signal(entry, recording)
        starts, rate = recording.starts, recording.sample_rate
        if recording.turns < self.turns:
            raise InputError(
                f"{entry.path} is too short: it has {recording.turns} turns, and a spectrum takes "
                f"{self.turns} (`turns`)."
            )
        if not self.grid:
            values, rpm = folded(signal, starts, self.shape), 60 * rate / np.diff(starts)
        elif rate < 1.98 * self.grid.top_hertz:
            raise InputError(
                f"{entry.path} is sampled at {rate:g} Hz, and the model needs at least "
                f"{2 * self.grid.top_hertz:g}."
            )
        else:
            values, rpm = spectra(signal, starts, rate, recording.tracked, self.grid)
        bounds = starts[:: self.turns].astype(int)
        energy = np.add.reduceat(np.einsum("ij,ij->i", signal, signal)[: bounds[-1]], bounds[:-1])
        rows = {"file": entry.file, "segment": np.arange(len(values)), "labels": entry.labels}
        level = 10 * np.log10(energy / np.diff(bounds) + 1e-30)
        about = {"group": entry.group, "rpm": rpm, "level": level, "sample_rate": rate}
        return values, pd.DataFrame(rows | about)


@dataclass(frozen=True)
class Segments:
    """The inputs of all recordings."""

    values: np.ndarray
    rows: pd.DataFrame
    cutter: Cutter
    healthy: str  # the label of a healthy machine
    reader: dict[str, Any]  # how the recordings were read
