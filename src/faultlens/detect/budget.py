"""From a budget of false alarms to a threshold, by the scores of held-out rows."""

import numpy as np

from faultlens.detect.limits import lasting

STRETCHES = 40
DEFAULT_BUDGET = 1.0  # false alarms per 30 days
LOWEST, HIGHEST = 0.25, 4.0
# Ten histories' worth of quiet is the most that one history can vouch for.
FARTHEST = 10


def peaks(scores: np.ndarray) -> np.ndarray:
    """The highest score that lasted, in each stretch of the history."""
    stretches = np.array_split(lasting(scores), min(STRETCHES, len(scores)))
    return np.array([stretch.max() for stretch in stretches])


def budgeted(peaks: np.ndarray, days: float, budget: float | None) -> float:
    """The threshold that is passed `budget` times in 30 days. Without one it is at least 1.

    Peaks follow a Gumbel law. It is fitted to two middle quantiles, so that faults in the history
    do not raise the threshold.
    """
    if not len(peaks):
        return 1.0
    shares = np.array([0.25, 0.65])
    scale, location = np.polyfit(-np.log(-np.log(shares)), np.quantile(peaks, shares), 1)
    allowed = max((budget or DEFAULT_BUDGET) * days / 30, 1 / FARTHEST)
    threshold = location + scale * np.log(len(peaks) / allowed)
    return float(np.clip(threshold, LOWEST if budget else 1, HIGHEST))
