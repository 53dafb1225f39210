"""Name the set of faults whose typical spectra are nearest, be it a known set or a new one.

Powers add, so in dB two faults together look like the larger of the two at each point. That gives
a prototype for each union of known sets, although no recording of it exists. Distance discounts
whatever varies among recordings with the same faults: speed, mounting and severity.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.ndimage import uniform_filter1d
from sklearn.utils.extmath import randomized_svd

MOST_SETS = 1000
DIRECTIONS = 48  # of variation within a set; weaker ones are lost in the shrinkage anyway
RIPPLE_BANDS = 25  # the floor's ripple is its departure from the mean of this many bands
GAIN_DB = 2.0  # how much remounting a sensor changes its level
LEAST_VARIANCE = 0.5  # dB²
SPEED_SPREAD = 0.003  # a variance of log speed, below which a trend with speed is mostly noise


@dataclass(frozen=True)
class Prototypes:
    sets: np.ndarray  # (known sets, faults), boolean
    means: np.ndarray  # (known sets, features), at the reference speed
    slope: np.ndarray  # dB per unit of log speed
    log_rpm: float
    floors: np.ndarray  # (axes, bands): the features that are the floor
    weights: np.ndarray  # of the features, and then of the floor's ripple
    directions: np.ndarray  # each scaled by the root of the share that is removed along it
    novelty: float

    @classmethod
    def fit(
        cls,
        features: np.ndarray,
        rpm: np.ndarray,
        faults: np.ndarray,
        layout: pd.DataFrame,
        shrinkage: float,
        novelty: float,
    ) -> "Prototypes":
        sets, member = np.unique(faults, axis=0, return_inverse=True)
        log_rpm = float(np.log(rpm).mean())
        values = np.column_stack([features, np.log(rpm) - log_rpm])
        centres = np.stack([values[member == n].mean(axis=0) for n in range(len(sets))])
        # The trend is taken within sets, so a fault that was run at its own speed is not erased.
        spread = values - centres[member]
        speed = spread[:, -1]
        slope = speed @ spread[:, :-1] / (speed @ speed + SPEED_SPREAD * len(speed))
        floors = np.flatnonzero(layout["spectrum"] == "floor").reshape(layout["axis"].nunique(), -1)
        means = centres[:, :-1] - np.outer(centres[:, -1], slope)
        # A sensor that is mounted again reads higher or lower, whether or not the data show it.
        gains = GAIN_DB * np.array([np.isin(range(len(layout)), axis) for axis in floors])
        spread = (spread[:, :-1] - np.outer(speed, slope)) / np.sqrt(len(spread))
        extend = _with_ripple(len(layout), floors)
        spread = np.vstack([spread, gains]) @ extend
        kinds = np.append(layout["spectrum"].to_numpy(str), ["ripple"] * floors.size)
        weights = _weights((spread**2).sum(axis=0), (means @ extend).var(axis=0), kinds)
        spread *= weights
        _, sizes, directions = randomized_svd(
            spread, min(DIRECTIONS, *spread.shape), n_iter=3, random_state=0
        )
        noise = shrinkage * (spread**2).sum() + 1e-12
        directions *= np.sqrt(1 - np.sqrt(noise / (sizes**2 + noise)))[:, None]
        return cls(sets, means, slope, log_rpm, floors, weights, directions, novelty)

    @cached_property
    def candidates(self) -> tuple[np.ndarray, np.ndarray]:
        """The sets that can be named and their prototypes. The known ones come first."""
        found = {tuple(faults): mean for faults, mean in zip(self.sets, self.means, strict=True)}
        known = [(np.array(faults), mean) for faults, mean in found.items() if any(faults)]
        waiting = list(known)
        for faults, mean in waiting:  # it grows, so unions of fewer sets come first
            for more, other in known:
                if tuple(faults | more) not in found and len(found) < MOST_SETS:
                    waiting.append((faults | more, np.maximum(mean, other)))
                    found[tuple(faults | more)] = waiting[-1][1]
        return np.array(list(found), bool), np.array(list(found.values()))

    @cached_property
    def _weighing(self) -> sparse.csr_array:
        return _with_ripple(len(self.slope), self.floors) @ sparse.diags_array(self.weights)

    @cached_property
    def _goals(self) -> np.ndarray:
        return self.whiten(self.candidates[1] - self.means.mean(axis=0))

    def at_reference_speed(self, features: np.ndarray, rpm: np.ndarray) -> np.ndarray:
        return features - np.outer(np.log(rpm) - self.log_rpm, self.slope)

    def whiten(self, differences: np.ndarray) -> np.ndarray:
        """Into the space in which distance is Euclidean."""
        return self._discount(differences @ self._weighing)

    def unwhiten(self, gradients: np.ndarray) -> np.ndarray:
        """The transpose of `whiten`: a gradient in that space as one on the features."""
        return self._discount(gradients) @ self._weighing.T

    def _discount(self, rows: np.ndarray) -> np.ndarray:
        return rows - (rows @ self.directions.T) @ self.directions

    def distances(self, features: np.ndarray, rpm: np.ndarray) -> np.ndarray:
        """Squared, to each candidate."""
        centre, goals = self.means.mean(axis=0), self._goals
        rows = self.whiten(self.at_reference_speed(features, rpm) - centre)
        return (rows**2).sum(axis=1)[:, None] - 2 * rows @ goals.T + (goals**2).sum(axis=1)

    def nearest(self, distances: np.ndarray) -> np.ndarray:
        """A set that was never seen must fit clearly better than every known one."""
        new = np.arange(distances.shape[1]) >= len(self.sets)
        return (distances * (1 + self.novelty * new)).argmin(axis=1)

    def predict(self, features: np.ndarray, rpm: np.ndarray) -> np.ndarray:
        return self.candidates[0][self.nearest(self.distances(features, rpm))]


def _weights(within: np.ndarray, between: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """From each feature's variance within and between the sets."""
    alike = pd.Series(within).groupby(kinds)
    # A few recordings understate some variances by chance.
    variance = within + 0.3 * alike.transform("mean").to_numpy() + LEAST_VARIANCE
    # Or the many points that tell nothing would drown a fault that shows at one order.
    relevance = between / (between + variance)
    # Each kind of spectrum gets the same say, however many points it has.
    return relevance / np.sqrt(variance * alike.transform("size").to_numpy())


def _with_ripple(count: int, floors: np.ndarray) -> sparse.csr_array:
    """The matrix that appends the floor's ripple: resonances, free of overall level and tilt."""
    same = np.eye(floors.shape[1])
    ripple = sparse.csr_array(same - uniform_filter1d(same, RIPPLE_BANDS, axis=1, mode="nearest"))
    features = sparse.eye_array(count, format="csc")
    return sparse.hstack([features, *(features[:, axis] @ ripple for axis in floors)], "csr")
