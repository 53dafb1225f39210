"""The checks that each sensor faces, over several time scales.

Limits have a row for each check: the level and the relation in one row, their means over the
first window, the scatter, and then the two means over each longer window.
"""

import numpy as np

from faultlens.detect.limits import CELLS, trailing_mean

WINDOW = 10  # rows averaged: a large deviation shows at once, a small one by lasting
LONGER = 4  # each further window is this many of the one before
SCATTER = 4  # its row among the limits


def memory(limits: np.ndarray) -> int:
    """The rows that the longest window holds."""
    return WINDOW * LONGER ** ((len(limits) - SCATTER - 1) // 2)


def means(rows: np.ndarray, windows: int) -> list[np.ndarray]:
    """Trailing means over ever longer windows."""
    found = [trailing_mean(rows, WINDOW)]
    for scale in range(windows - 1):
        found.append(trailing_mean(found[-1], LONGER, stride=WINDOW * LONGER**scale))
    return found


def ratios(deviations: np.ndarray, limits: np.ndarray, support: int) -> np.ndarray:
    """The largest multiple of a limit among the level's checks, and among the relation's."""
    largest, size = np.empty_like(deviations), max(CELLS // deviations.shape[2], 1000)
    for start in range(0, deviations.shape[1], size):
        seen = min(start, memory(limits))
        part = _ratios(deviations[:, start - seen : start + size], limits, support)
        largest[:, start : start + size] = part[:, seen:]
    return largest


def _ratios(deviations: np.ndarray, limits: np.ndarray, support: int) -> np.ndarray:
    largest = np.fmax(np.abs(deviations) / limits[:2, None], 0)
    # An alarm must end with its cause. So rows that alarm by themselves hardly enter the means,
    # and a mean counts only as far as the newest rows support it.
    moderate = np.where(largest.max(axis=0) > 2, 0.0, deviations)
    signed = np.delete(limits, SCATTER, axis=0)
    for view, rows, own in [
        (0, moderate[0], signed[2::2]),
        (1, moderate[1], signed[3::2]),
        # Frequent spikes are scatter, but one alone must not be.
        (1, np.minimum(np.abs(deviations[1]), support * limits[1]), limits[SCATTER, None]),
    ]:
        newer = newest = trailing_mean(rows, support)
        for mean, limit in zip(means(rows, len(own)), own, strict=True):
            side = np.sign(mean)
            size = np.minimum(np.abs(mean), 2 * np.minimum(side * newer, side * newest))
            np.fmax(largest[view], size / limit, out=largest[view])
            newer = mean
    return largest
