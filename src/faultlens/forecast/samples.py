"""Scaled windows with the values that followed them: what a forecaster learns from."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from faultlens.clock import TICK
from faultlens.config.base import spell
from faultlens.errors import InputError
from faultlens.forecast.windows import Grid, Windows
from faultlens.sampling import evenly
from faultlens.scaling import Scaling

LEAST_WINDOWS = {"training": 30, "validation": 5}


@dataclass(frozen=True)
class Framing:
    """A forecaster's inputs and target, each scaled by its training mean and standard deviation."""

    grid: Grid
    target: str
    inputs: list[str]
    means: dict[str, float]
    scales: dict[str, float]

    @classmethod
    def of(cls, training: pd.DataFrame, grid: Grid, target: str, inputs: list[str]) -> Self:
        means, scales = Scaling.of(training[list(dict.fromkeys([target, *inputs]))], "standard")
        return cls(grid, target, inputs, means.to_dict(), scales.to_dict())

    @property
    def own(self) -> int | None:
        """The target's place among the inputs."""
        return self.inputs.index(self.target) if self.target in self.inputs else None

    def windows(self, readings: pd.DataFrame, first: int | None = None) -> Windows:
        means, scales = (pd.Series(by_name)[self.inputs] for by_name in (self.means, self.scales))
        return Windows((readings[self.inputs] - means) / scales, self.grid, first)

    def in_units(self, scaled: np.ndarray, name: str | None = None) -> np.ndarray:
        """Undo the scaling of the target, or of another sensor."""
        name = name or self.target
        return scaled.astype(float) * self.scales[name] + self.means[name]


class Samples:
    """The windows of a training and a validation part, numbered through."""

    def __init__(
        self, framing: Framing, training: pd.DataFrame, validation: pd.DataFrame, most: int
    ) -> None:
        self.framing, target = framing, framing.target
        # Each part is windowed alone, so no window and no target reaches across a boundary.
        self.parts = framing.windows(training), framing.windows(validation)
        actual = [
            w.actual(p[target]) for w, p in zip(self.parts, (training, validation), strict=True)
        ]
        self.targets = (np.concatenate(actual) - framing.means[target]) / framing.scales[target]
        self.training = _usable(actual[0], most, "training", training, framing)
        self.validation = _usable(actual[1], most // 4, "validation", validation, framing)
        self.validation += len(self.parts[0])

    def __getitem__(self, numbers: np.ndarray) -> np.ndarray:
        """Windows. Those of the training part must come first."""
        later = numbers - len(self.parts[0])
        if later[-1] < 0:
            return self.parts[0][numbers]
        return np.concatenate([self.parts[0][numbers[later < 0]], self.parts[1][later[later >= 0]]])

    @property
    def judging(self) -> np.ndarray:
        """The validation windows, led by training windows with outcomes beyond all of theirs.

        Faults are rare, and a validation part without one would favour the model that ignores
        them. Those added are thinned to the rate at which validation would have held them.
        """
        held, outcomes = self.targets[self.validation], self.targets[self.training]
        beyond = ((outcomes > np.nanmax(held)) | (outcomes < np.nanmin(held))).any(axis=1)
        every = max(len(self.training) // len(self.validation), 1)
        return np.concatenate([self.training[beyond][::every], self.validation])


def _usable(
    actual: np.ndarray, most: int, part: str, rows: pd.DataFrame, framing: Framing
) -> np.ndarray:
    known = np.isfinite(actual)
    count, grid = known.sum(axis=0).min(), framing.grid
    if count < LEAST_WINDOWS[part]:
        raise InputError(
            f"The {part} part ({len(rows):,} rows from {rows.index[0]} to {rows.index[-1]}) has "
            f"{count} windows of {spell(grid.window)} with a reading of '{framing.target}' "
            f"{spell(grid.horizons[known.sum(axis=0).argmin()] * TICK)} later, and needs "
            f"{LEAST_WINDOWS[part]}. Use a longer log, a shorter 'window' or 'horizon', or a "
            f"larger '{part.removesuffix('ing')}_share'."
        )
    usable = np.flatnonzero(known.any(axis=1))
    return usable[evenly(len(usable), most)]
