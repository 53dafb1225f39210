"""Learn normal behaviour from a history that may hold faults, and limits from held-out parts."""

import warnings
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from faultlens.detect import checks
from faultlens.detect.gaussian import Gaussian, imputed
from faultlens.detect.limits import (
    BLOCKS,
    HABITUAL,
    by_columns,
    caution,
    habitual_limit,
    usual_level,
    usual_spread,
)
from faultlens.errors import InputError

# The least limit of each check, in standard deviations of one row's deviation.
LEAST_LIMITS = np.array([5.0, 5.0, 2.0, 2.0, 3.0, 1.3, 1.3])[:, None]
VIEWS = [0, 1, 0, 1, 1, 0, 1]  # whether each check looks at the level or at the relation
FOLDS = BLOCKS // 2
LONG_HISTORY = 320  # rows, from which the longer window is used


class Calibration(NamedTuple):
    model: Gaussian
    limits: np.ndarray
    held_out: np.ndarray  # (level and relation, rows, sensors), by fits that did not see the row


def scaling(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's centre and scale, and the scaled variance below which it cannot be trusted."""
    center = np.nanmedian(X, axis=0)
    steps = (np.diff(np.unique(column[np.isfinite(column)])) for column in X.T)
    # A sensor that never moved has no known resolution: allow it 3% of its level.
    step = np.array(
        [s.min() if len(s) else 0.03 * abs(c) or 0.3 for s, c in zip(steps, center, strict=True)]
    )
    scale = np.maximum(usual_spread(X - center), step)
    return center, scale, np.maximum((step / scale) ** 2 / 12, 1e-4)


def calibrate(
    design: np.ndarray, terms: np.ndarray, wild: np.ndarray, floor: np.ndarray, days: float
) -> Calibration:
    """`design` has the sensors, whose least variance is `floor`, and then the conditions.

    `terms` are further conditions, of a size of about 1. The sensors' `wild` cells are not learned.
    """
    sensors = len(floor)
    floor = np.pad(floor, (0, design.shape[1] - sensors), constant_values=1e-4)
    floor = np.append(floor, (terms**2).mean(axis=0) / 100 + 1e-9)
    design = np.hstack([design, terms]) if terms.size else design
    clean = design.copy()
    clean[:, :sensors][wild] = np.nan
    trimmed = _trimmed(clean, sensors, floor)
    _, limits, held_out = _calibrated(design, trimmed, sensors, floor, days, sceptical=True)
    # A fault in the history stands out from the other stretches. Learn without it.
    faulty = checks.ratios(held_out, limits, support=3).max(axis=0) > 1
    clean[:, :sensors][faulty] = np.nan
    del held_out, trimmed
    return _calibrated(design, clean, sensors, floor, days, sceptical=False)


def _trimmed(clean: np.ndarray, sensors: int, floor: np.ndarray) -> np.ndarray:
    """`clean` without each sensor's oddest stretches, for a fit that a long fault cannot bend."""
    stretch = np.arange(len(clean)) * 2 * BLOCKS // len(clean)
    sample = slice(None, None, 1 + len(clean) // (20 * clean.shape[1] + 1000))
    rows, members = clean[sample], np.eye(2 * BLOCKS)[:, stretch[sample]]
    worst = np.zeros((2 * BLOCKS, sensors), bool)
    for _ in range(3):
        kept = rows.copy()
        kept[:, :sensors][worst[stretch[sample]]] = np.nan
        model = Gaussian.fit(imputed(kept, floor), sensors, floor)
        relation = (np.nan_to_num(rows - model.mean) @ np.linalg.inv(model.covariance))[:, :sensors]
        views = np.array([model.levels(rows), relation + 0 * rows[:, :sensors]])
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # empty stretches
            means = members @ np.nan_to_num(views) / (members @ np.isfinite(views))
            sizes = np.abs(means - np.nanmedian(means, axis=1, keepdims=True))
            odd = np.nan_to_num(sizes / np.nanmedian(sizes, axis=1, keepdims=True).clip(1e-9))
        odd = odd.max(axis=0)
        worst = odd > np.quantile(odd, HABITUAL, axis=0).clip(4)
    trimmed = clean.copy()
    trimmed[:, :sensors][worst[stretch]] = np.nan
    return trimmed


def _calibrated(
    design: np.ndarray,
    clean: np.ndarray,
    sensors: int,
    floor: np.ndarray,
    days: float,
    sceptical: bool,
) -> Calibration:
    """A `sceptical` one trusts neither the fits' means nor their spreads, which a fault shifts."""
    useful = np.flatnonzero(np.isfinite(clean[:, :sensors]).any(axis=1))
    if len(useful) < 2 * BLOCKS:
        raise InputError(
            "Too few training rows are left after each start's 'settling'. Shorten it."
        )
    filled = imputed(clean[useful], floor)
    model = Gaussian.fit(filled, sensors, floor)
    edges = [0, *(part[0] for part in np.array_split(useful, FOLDS)[1:]), len(design)]
    folds = [
        (
            slice(start, stop),
            Gaussian.fit(filled[(useful < start) | (useful >= stop)], sensors, floor),
        )
        for start, stop in pairwise(edges)
    ]
    del filled
    windows = 1 + (len(design) >= LONG_HISTORY)
    spreads = np.array([model.level_spread, np.ones(sensors)])
    limits = (LEAST_LIMITS * spreads[VIEWS])[: 3 + 2 * windows]
    held_out = level, relation = np.empty((2, len(design), sensors))
    for rows, fold in folds:
        level[rows] = fold.levels(design[rows])
    if sceptical:
        _recentre(level, limits, 0, np.sqrt(floor[:sensors]))
    reached = [_widen(limits[:, part], 0, rows, days) for part, rows in by_columns(level)]
    for rows, fold in folds:
        relation[rows] = fold.deviations(design[rows], limits).relation
    if sceptical:
        least = np.sqrt(floor * np.diag(np.linalg.inv(model.covariance)))[:sensors]
        _recentre(relation, limits, 1, least)
    for part, values in by_columns(relation):
        reached.append(_widen(own := limits[:, part], 1, values, days))
        scatter = habitual_limit(checks.means(np.abs(values), 1)[0], 0)
        # A steady shift also raises the mean size, and must not trip this check before its own.
        # Nor must a single spike.
        own[checks.SCATTER] = np.max(
            [own[checks.SCATTER], scatter, own[3] + 1, 0.3 * own[1] + 2], axis=0
        )
    # Where any sensor has shown a small lasting shift, such shifts are no news in the others.
    limits[checks.SCATTER + 1 :] *= max(1, 1.5 * max(reached))
    return Calibration(model, limits, held_out)


def _recentre(rows: np.ndarray, limits: np.ndarray, view: int, least: np.ndarray) -> None:
    """Take a view's centre and its least limits from the typical stretch, in place."""
    rows -= usual_level(rows)
    own = np.equal(VIEWS, view)[: len(limits)]
    limits[own] = LEAST_LIMITS[: len(limits)][own] * np.maximum(usual_spread(rows), least)


def _widen(limits: np.ndarray, view: int, rows: np.ndarray, days: float) -> float:
    """Raise a view's limits to its habit, in place. Return how near its last check comes."""
    signed = [check for check in range(len(limits)) if check != checks.SCATTER][view::2]
    means = checks.means(rows, len(signed) - 1)
    cautions = [caution(rows, days), *[caution(means[0], days)] * len(means)]
    for check, values, factor in zip(signed, [rows, *means], cautions, strict=True):
        limits[check] = np.maximum(limits[check], habitual_limit(values, factor))
    return np.fmax.reduce(np.abs(means[-1]) / limits[signed[-1]], axis=None, initial=0)
