"""Thin out rows where more of them would cost time and teach nothing."""

import numpy as np


def evenly(count: int, most: int) -> np.ndarray:
    """At most `most` evenly spaced positions among `count`, from the first to the last."""
    return np.linspace(0, count - 1, min(most, count), dtype=int)
