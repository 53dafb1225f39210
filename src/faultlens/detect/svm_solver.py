"""Fit a One-Class SVM: minimize a·Ka / 2 over weights a in [0, 1] that add up to nu × rows.

The problem, the choice of pairs (Fan, Chen and Lin, 2005) and the stopping rule are libsvm's. But
libsvm computes a column of K at a time and must keep them all. Here the most violating rows are
solved for together, and their columns are computed in tiles, used once and dropped.
"""

from itertools import product

import numpy as np
from numba import njit

TOLERANCE = 1e-3
WORKING_SET = 1024
_TILE = 256  # the side of a square of K that stays in the processor's cache


def solve(X: np.ndarray, nu: float, gamma: float) -> tuple[np.ndarray, float, np.ndarray]:
    """Each row's weight, the level of the boundary, and each row's own level (Ka)."""
    kernel = _Kernel(X, gamma)
    # Support vectors lie on the outside, so the farthest rows are a good start.
    weights = np.empty(len(X))
    weights[np.argsort(-kernel.sizes, kind="stable")] = (nu * len(X) - np.arange(len(X))).clip(0, 1)
    levels = kernel.times(weights)
    while True:
        rising, falling = np.flatnonzero(weights < 1), np.flatnonzero(weights > 0)
        lowest, highest = levels[rising].min(), levels[falling].max()
        if not highest - lowest >= TOLERANCE:
            break
        chosen = np.union1d(_least(rising, levels), _least(falling, -levels))
        solved, change = weights[chosen], np.zeros(len(X))
        gap = max(TOLERANCE / 2, (highest - lowest) / 100)
        _exchange(kernel.between(chosen, chosen), solved, levels[chosen], gap)
        change[chosen], weights[chosen] = solved - weights[chosen], solved
        levels += kernel.times(change)
    free = (weights > 0) & (weights < 1)
    return weights, float(levels[free].mean() if free.any() else (lowest + highest) / 2), levels


class _Kernel:
    """K, whose exponents are one product: -|x - y|² = (2x, -|x|², -1) · (y, 1, |y|²)."""

    def __init__(self, X: np.ndarray, gamma: float) -> None:
        self.X = X = (X - np.median(X, axis=0)) * np.sqrt(gamma)
        self.sizes, ones = np.square(X).sum(axis=1), np.ones(len(X))
        self.left = np.column_stack([2 * X, -self.sizes, -ones])
        self.right = np.column_stack([X, ones, self.sizes])
        self.cancels = self.sizes.max() > 1e8  # as on unscaled readings

    def between(self, rows: np.ndarray | slice, columns: np.ndarray) -> np.ndarray:
        if self.cancels:
            from scipy.spatial.distance import cdist

            exponents = -cdist(self.X[rows], self.X[columns], "sqeuclidean")
        else:
            exponents = self.left[rows] @ self.right[columns].T
        # Below -700 the result is subnormal, which is slow.
        return np.exp(exponents.clip(-700, 0, out=exponents), out=exponents)

    def times(self, weights: np.ndarray) -> np.ndarray:
        used, total = np.flatnonzero(weights), np.zeros(len(weights))
        for rows, columns in product(_tiles(len(total)), _tiles(len(used))):
            total[rows] += self.between(rows, used[columns]) @ weights[used[columns]]
        return total


def _tiles(count: int) -> list[slice]:
    return [slice(start, start + _TILE) for start in range(0, count, _TILE)]


def _least(rows: np.ndarray, values: np.ndarray) -> np.ndarray:
    half = min(WORKING_SET // 2, len(rows))
    return rows[np.argpartition(values[rows], half - 1)[:half]]


@njit(cache=True, error_model="numpy")
def _exchange(kernel: np.ndarray, weights: np.ndarray, levels: np.ndarray, gap: float) -> None:
    """Move weight from high rows to low ones, in place, until no such pair is `gap` apart."""
    for _ in range(20 * len(weights)):
        low, lowest = -1, np.inf
        for s in range(len(weights)):
            if levels[s] < lowest and weights[s] < 1:
                low, lowest = s, levels[s]
        high, gain, widest = -1, 0.0, 0.0
        for s in range(len(weights)):
            apart = levels[s] - lowest if weights[s] > 0 else 0.0
            widest = max(widest, apart)
            curvature = max(1 - kernel[low, s], 1e-12)
            if apart * abs(apart) > gain * curvature:
                high, gain = s, apart * apart / curvature
        if widest < gap:
            return
        room = 1 - weights[low]
        step = (levels[high] - lowest) / (2 * max(1 - kernel[low, high], 1e-12))
        step = min(step, room, weights[high])
        weights[low] = 1.0 if step == room else weights[low] + step
        weights[high] -= step
        for s in range(len(weights)):
            levels[s] += step * (kernel[low, s] - kernel[high, s])
