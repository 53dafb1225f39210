"""Bring a stored monitor of an earlier format up to date, so that it scores as it always did."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from faultlens.detect.timing import NO_MEMORY, Timing


def from_format_1(
    description: dict[str, Any], arrays: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Format 1 knew nothing of times, gaps, slack, a budget or hysteresis: each is switched off."""
    arrays = dict(arrays)
    for number, term in enumerate(description["terms"]):
        if term["detector"] == "residual":
            drift, last, stood, is_condition = (
                arrays[f"{number}.detector.{name}"]
                for name in ("drift", "last_inputs", "unchanged", "is_condition")
            )
            sensors = drift.shape[1]
            added = {
                "timing": np.array(Timing()),
                "support": 1,
                "profile": np.empty((0, sensors)),
                "spread": np.full(sensors, np.inf),
                "slack": np.zeros((2, 2, sensors)),
                "bridge": np.zeros(sensors),
                "trust": np.full((2, is_condition.sum()), np.inf),
                "last_values": np.array([last[-1], stood]),
                "last_read": np.zeros((2, 3, sensors)),
                "patience": np.inf,
                "peaks": np.empty(0),
                "days": 0.0,
                "drift": np.vstack([drift, np.zeros((3, sensors))]),
                "last_times": NO_MEMORY,
            }
            arrays |= {f"{number}.detector.{name}": value for name, value in added.items()}
    alarming = description["alarming"] | {"hysteresis": 1}
    return description | {"alarming": alarming, "step": None}, arrays
