"""The recommended detector: how far each sensor is from its expected value, against its habit.

A sensor's *level* is compared with what the operating conditions alone predict, which catches
sensors that go wrong together. Its *relation* is compared with what the conditions and the other
sensors predict, which is far sharper and ignores load and weather. Both are judged row by row
and as a mean, beside the size of the relation's scatter and the time since the value changed.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from faultlens.detect.gaussian import Gaussian, imputed
from faultlens.detect.limits import BLOCKS, habitual_limit, stuck_limit, trailing_mean, usual_spread

WINDOW = 10  # rows averaged: a large deviation shows at once, a small one by lasting
LAGS = (4, 16)  # temperatures follow the load of the last rows, not only the present one
# The least limit of each check, in standard deviations of one row's deviation.
LEAST_LIMITS = np.array([[5.0], [5.0], [2.0], [2.0], [3.0]])
FOLDS = BLOCKS // 2


class Verdict(NamedTuple):
    """For each row and input."""

    ratios: np.ndarray  # its deviation as a multiple of its limit
    expected: np.ndarray
    stuck: np.ndarray  # whether it has stood still for too long


@dataclass(frozen=True)
class Residual:
    """The model, and what it remembers of the rows that it saw last."""

    is_condition: np.ndarray
    center: np.ndarray
    scale: np.ndarray
    knots: np.ndarray  # (knots, conditions)
    mean: np.ndarray
    covariance: np.ndarray
    limits: np.ndarray  # (checks, sensors): level, relation, their means, the scatter
    stuck_rows: np.ndarray  # how long each sensor may stay at one value
    rate: float  # at which the offsets follow slow drift

    drift: np.ndarray  # see `reconstruct`
    last_inputs: np.ndarray  # (rows, inputs)
    last_deviations: np.ndarray  # (level and relation, rows, sensors)
    unchanged: np.ndarray  # the rows for which each sensor has kept its value

    @classmethod
    def fit(cls, X: np.ndarray, is_condition: np.ndarray, follow_drift: bool = True) -> Self:
        """Fit to rows in time order. They may hold NaN, and faults in a small part of the time."""
        center, scale, floor = _scaling(X)
        conditions = ((X - center) / scale)[:, is_condition]
        bends = [0.2, 0.5, 0.8] if len(X) >= 300 * conditions.shape[1] else []
        knots = np.nanquantile(conditions, bends, axis=0) if conditions.size else np.empty((0, 0))
        design = _design((X - center) / scale, is_condition, knots)
        sensors = int((~is_condition).sum())
        floor = np.pad(floor[~is_condition], (0, design.shape[1] - sensors), constant_values=1e-4)

        # Wild values would ruin even a first fit, so they go before any model is consulted.
        clean = design.copy()
        clean[np.abs(design) > np.maximum(habitual_limit(design), 5 * np.sqrt(floor))] = np.nan
        *_, ratios = _calibrated(design, clean, sensors, floor)
        # A fault in the history stands out to the folds that did not see it. Learn without it.
        clean[:, :sensors][ratios > 1] = np.nan
        model, limits, _ = _calibrated(design, clean, sensors, floor)
        fresh = cls(
            *(is_condition, center, scale, knots, model.mean, model.covariance, limits),
            stuck_rows=stuck_limit(_unchanged(X, np.zeros(X.shape[1]))[:, ~is_condition]),
            rate=follow_drift / (len(X) / 2),
            drift=np.zeros((3, sensors)),
            last_inputs=np.full((max(LAGS), X.shape[1]), np.nan),
            last_deviations=np.zeros((2, WINDOW, sensors)),
            unchanged=np.zeros(X.shape[1]),
        )
        return fresh.judge(X)[1]

    def score(self, X: np.ndarray) -> np.ndarray:
        """The largest deviation of any sensor, as a multiple of that sensor's limit."""
        return self.judge(X)[0].ratios.max(axis=1)

    def judge(self, X: np.ndarray) -> tuple[Verdict, Self]:
        """The verdict on rows that follow those seen last, and the detector that has seen them."""
        sensors, seen = ~self.is_condition, len(self.last_inputs)
        inputs = np.vstack([self.last_inputs, X])
        design = _design((inputs - self.center) / self.scale, self.is_condition, self.knots)[seen:]
        drift = self.drift.copy()
        model = Gaussian(self.mean, self.covariance, drift.shape[1])
        level, gap, relation = model.deviations(design, self.limits, drift, float(self.rate))
        deviations = np.concatenate([self.last_deviations, [level, relation]], axis=1)
        by_level, by_relation = (
            part[WINDOW:] for part in _ratios(deviations[0], deviations[1], self.limits)
        )
        unchanged = _unchanged(inputs[seen - 1 :], self.unchanged)

        ratios, expected = np.zeros(X.shape), X.copy()
        by_standstill = unchanged[1:, sensors] / self.stuck_rows
        ratios[:, sensors] = np.max([by_level, by_relation, by_standstill], axis=0)
        off = np.where(by_level > by_relation.clip(1), level, gap)
        expected[:, sensors] -= off * self.scale[sensors]
        stuck = np.zeros(X.shape, bool)
        stuck[:, sensors] = by_standstill > 1
        return Verdict(ratios, expected, stuck), replace(
            self,
            drift=drift,
            last_inputs=inputs[-seen:],
            last_deviations=deviations[:, -WINDOW:],
            unchanged=unchanged[-1],
        )


def _design(scaled: np.ndarray, is_condition: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """The sensors, then the conditions with their hinges and their recent means."""
    conditions = scaled[:, is_condition]
    hinges = [np.maximum(conditions - knot, 0) for knot in knots]
    lagged = [
        trailing_mean(conditions, lag) / trailing_mean(np.isfinite(conditions), lag).clip(1e-9)
        for lag in LAGS
    ]
    return np.hstack([scaled[:, ~is_condition], conditions, *hinges, *lagged])


def _unchanged(X: np.ndarray, before: np.ndarray) -> np.ndarray:
    """For how many rows each value has stood. `before` is that count for the first row."""
    row = np.arange(len(X))[:, None]
    changed = np.diff(X, axis=0, prepend=X[:1]) != 0
    return row - np.maximum.accumulate(np.where(changed & (row > 0), row, -before), axis=0)


def _ratios(
    level: np.ndarray, relation: np.ndarray, limits: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The largest multiple of a limit among the level's checks, and among the relation's."""
    largest = np.nan_to_num(np.abs([level, relation]) / limits[:2, None])
    # An alarm must end with its cause. So rows that alarm by themselves hardly enter the means,
    # and a mean counts only as far as the newest row supports it.
    moderate = np.where(largest.max(axis=0) > 2, 0.0, [level, relation])
    averaged = *moderate, np.minimum(np.abs(relation), limits[1])
    for view, rows, limit in zip((0, 1, 1), averaged, limits[2:], strict=True):
        mean = trailing_mean(rows, WINDOW)
        size = np.minimum(np.abs(mean), 2 * np.sign(mean) * rows)
        np.fmax(largest[view], size / limit, out=largest[view])
    return largest[0], largest[1]


def _calibrated(
    design: np.ndarray, clean: np.ndarray, sensors: int, floor: np.ndarray
) -> tuple[Gaussian, np.ndarray, np.ndarray]:
    """A fit to `clean`, limits from each stretch's deviations when it is held out, and the
    multiples of those limits that the rows then reach."""
    filled = imputed(clean, floor)
    model = Gaussian.fit(filled, sensors, floor)
    folds = [
        (design[rows], Gaussian.fit(np.delete(filled, rows, axis=0), sensors, floor))
        for rows in np.array_split(np.arange(len(design)), FOLDS)
    ]
    level = np.vstack([fold.levels(rows) for rows, fold in folds])
    spreads = np.array([model.level_spread, np.ones(sensors)])[[0, 1, 0, 1, 1]]
    least = LEAST_LIMITS * spreads
    first = np.vstack([np.maximum(habitual_limit(level), least[0]), least[1:]])
    relation = np.vstack(
        [fold.deviations(rows, first, np.zeros((3, sensors)), 0.0).relation for rows, fold in folds]
    )
    *signed, scatter = (trailing_mean(rows, WINDOW) for rows in (level, relation, abs(relation)))
    habits = [*map(habitual_limit, (level, relation, *signed)), habitual_limit(scatter, False)]
    limits = np.maximum(habits, least)
    return model, limits, np.maximum(*_ratios(level, relation, limits))


def _scaling(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's centre and scale, and the scaled variance below which it cannot be trusted."""
    center = np.nanmedian(X, axis=0)
    steps = [np.diff(np.unique(column[np.isfinite(column)])) for column in X.T]
    # A sensor that never moved has no known resolution: allow it 3% of its level.
    step = np.array(
        [s.min() if len(s) else 0.03 * abs(c) or 0.3 for s, c in zip(steps, center, strict=True)]
    )
    scale = np.maximum(usual_spread(X - center), step)
    return center, scale, np.maximum((step / scale) ** 2 / 12, 1e-4)
