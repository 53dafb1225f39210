"""Bring a stored monitor of an earlier format up to date, so that it scores as it always did."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from faultlens.detect.timing import NO_MEMORY, Timing


def from_format_1(
    description: dict[str, Any], arrays: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Format 1 knew nothing of times, slack, a budget or hysteresis: each is switched off."""
    arrays = dict(arrays)
    for number, term in enumerate(description["terms"]):
        if term["detector"] == "residual":
            drift = arrays[f"{number}.detector.drift"]
            sensors = drift.shape[1]
            added = {
                "timing": np.array(Timing()),
                "support": 1,
                "profile": np.empty((0, sensors)),
                "spread": np.full(sensors, np.inf),
                "slack": np.zeros((2, 2, sensors)),
                "patience": np.inf,
                "peaks": np.empty(0),
                "days": 0.0,
                "drift": np.vstack([drift, np.zeros((3, sensors))]),
                "last_times": NO_MEMORY,
            }
            arrays |= {f"{number}.detector.{name}": value for name, value in added.items()}
    alarming = description["alarming"] | {"hysteresis": 1}
    return description | {"alarming": alarming, "step": None}, arrays
