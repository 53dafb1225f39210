"""What training does with the faults that an events file lists. Their `sensors` are inputs."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from faultlens.detect.timing import seconds
from faultlens.logs.truth import Fault

# The run-up to a dated breakdown may take no more than this share of a history.
LONGEST_RUN_UP = 1 / 6


def without(history: pd.DataFrame, faults: Sequence[Fault], rolling: bool = False) -> pd.DataFrame:
    """`history` with the readings that show a known fault taken out."""
    first, last = history.index[[0, -1]]
    for fault in faults:
        if fault.end > last and (rolling or not fault.onset_known):
            continue  # nobody knew of it yet, and a warning must not profit from hindsight
        during = fault.covers(history.index)
        if not fault.onset_known:
            during &= history.index >= fault.end - LONGEST_RUN_UP * (last - first)
        if during.any():
            history = history.copy()
            history.loc[during, fault.sensors or history.columns] = np.nan
    return history


def repairs(history: pd.DataFrame, faults: Sequence[Fault]) -> dict[str, float]:
    """When, in seconds, each input's last fault within the history ended."""
    first, last = history.index[[0, -1]]
    return {
        name: float(seconds(pd.Index([fault.end]))[0])
        for fault in sorted(faults, key=lambda fault: fault.end)
        if first < fault.end < last
        for name in fault.sensors or history.columns
    }
