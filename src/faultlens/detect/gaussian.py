"""A Gaussian over standardized sensors and a basis of the operating conditions."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from faultlens.detect.checks import SCATTER
from faultlens.detect.reconstruction import reconstruct


class Deviations(NamedTuple):
    """Observed minus expected for each row and sensor, and NaN where there is no reading."""

    level: np.ndarray  # expected from the conditions alone
    gap: np.ndarray  # expected from the conditions and the trustworthy sensors
    relation: np.ndarray  # that gap in its own standard deviations


@dataclass(frozen=True)
class Gaussian:
    """The first `sensors` variables are sensors, and the rest describe the conditions."""

    mean: np.ndarray
    covariance: np.ndarray
    sensors: int

    @classmethod
    def fit(cls, rows: np.ndarray, sensors: int, floor: np.ndarray) -> Self:
        """`rows` have no NaN. `floor` is each variable's least variance."""
        covariance = np.atleast_2d(np.cov(rows, rowvar=False))
        return cls(rows.mean(axis=0), covariance + np.diag(floor), sensors)

    @property
    def _slopes(self) -> np.ndarray:
        n = self.sensors
        return np.linalg.solve(self.covariance[n:, n:], self.covariance[n:, :n])

    @property
    def level_spread(self) -> np.ndarray:
        n = self.sensors
        return np.sqrt(np.diag(self.covariance[:n, :n] - self.covariance[:n, n:] @ self._slopes))

    def _explained(self, centred: np.ndarray) -> np.ndarray:
        # Not BLAS, whose last digits depend on how many rows are scored together.
        return np.einsum("rc,cs->rs", centred[:, self.sensors :], self._slopes, order="C")

    def levels(self, design: np.ndarray) -> np.ndarray:
        """What the conditions leave unexplained of each sensor."""
        centred = design - self.mean
        return centred[:, : self.sensors] - self._explained(centred)

    def deviations(
        self,
        design: np.ndarray,
        limits: np.ndarray,
        drift: np.ndarray | None = None,
        rate: float = 0.0,
        patience: float = 0.0,
    ) -> Deviations:
        """See `reconstruct`, which moves `drift` on."""
        n = self.sensors
        missing = np.isnan(design[:, :n])
        centred = np.ascontiguousarray(design - self.mean)
        level, gap, spread = reconstruct(
            centred,
            self._explained(centred),
            np.linalg.inv(self.covariance),
            self.level_spread,
            np.ascontiguousarray(np.delete(limits, SCATTER, axis=0)),
            no_drift(limits) if drift is None else drift,
            float(rate),
            float(patience),
        )
        gap = np.where(missing, np.nan, gap[:, :n])
        return Deviations(level, gap, gap / spread[:, :n])


def no_drift(limits: np.ndarray) -> np.ndarray:
    """What `reconstruct` remembers before its first row."""
    return np.zeros((len(limits) + 1, limits.shape[1]))


def imputed(design: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """`design` with each missing cell drawn from what the rest of its row allows.

    Expected values alone would make the sensors seem to agree better than they do.
    """
    missing = np.isnan(design)
    filled, rows = np.nan_to_num(design), missing.any(axis=1)
    known = ~rows if (~rows).sum() >= 10 * design.shape[1] else slice(None)
    noise = np.random.default_rng(0).standard_normal((rows.sum(), design.shape[1]))
    for _ in range(4 if rows.any() else 0):
        model, known = Gaussian.fit(filled[known], 0, floor), slice(None)
        # A free draw, corrected by what the row's known cells say of the difference
        draws = model.mean + noise @ np.linalg.cholesky(model.covariance).T
        none = np.empty((len(draws), 0)), np.linalg.inv(model.covariance), np.empty(0)
        centred = np.ascontiguousarray(design[rows] - draws)
        gaps = reconstruct(centred, *none, np.empty((4, 0)), np.empty((6, 0)), 0.0, 0.0)[1]
        filled[missing] = (draws - gaps)[missing[rows]]
    return filled
