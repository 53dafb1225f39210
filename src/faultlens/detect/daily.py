"""What is usual for the hour of the day.

It sharpens explanations and never raises an alarm: a holiday or a new shift plan is no fault.
"""

import numpy as np

from faultlens.detect.timing import DAY

HARMONICS = 4
LEAST_DAYS = 7


def fit_profile(levels: np.ndarray, times: np.ndarray, step: float) -> np.ndarray:
    """Each column's weights of the day's sines and cosines. Without a week of rows it has none."""
    enough = len(np.unique(times // DAY)) >= LEAST_DAYS
    waves = _waves(times, enough * min(HARMONICS, int(DAY / step / 4)))
    # The ridge keeps the fit from guessing at hours that the history lacks.
    gram = waves.T @ waves + np.eye(waves.shape[1]) * len(times) / 200
    return np.linalg.solve(gram, waves.T @ np.nan_to_num(levels))


def usual_for_the_hour(profile: np.ndarray, times: np.ndarray) -> np.ndarray:
    # Not BLAS, whose last digits depend on how many rows are scored together.
    return np.einsum("rw,ws->rs", _waves(times, len(profile) // 2), profile)


def _waves(times: np.ndarray, harmonics: int) -> np.ndarray:
    angles = np.outer(times % DAY / DAY, 2 * np.pi * np.arange(1, harmonics + 1))
    return np.hstack([np.sin(angles), np.cos(angles)])
