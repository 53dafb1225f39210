"""What training does with the faults that an events file lists."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from faultlens.detect.timing import seconds

# The run-up to a dated breakdown may take no more than this share of a history.
LONGEST_RUN_UP = 1 / 6


class KnownFault(NamedTuple):
    begin: pd.Timestamp
    end: pd.Timestamp
    onset_known: bool
    inputs: list[str]  # that show it; none if that is not known


def without(
    history: pd.DataFrame, faults: Sequence[KnownFault], rolling: bool = False
) -> pd.DataFrame:
    """`history` with the readings that show a known fault taken out."""
    first, last = history.index[[0, -1]]
    for begin, end, onset_known, inputs in faults:
        if end > last and (rolling or not onset_known):
            continue  # nobody knew of it yet, and a warning must not profit from hindsight
        if not onset_known:
            begin = max(begin, end - LONGEST_RUN_UP * (last - first))
        if (during := (history.index >= begin) & (history.index <= end)).any():
            history = history.copy()
            history.loc[during, inputs or history.columns] = np.nan
    return history


def repairs(history: pd.DataFrame, faults: Sequence[KnownFault]) -> dict[str, float]:
    """When, in seconds, each input's last fault within the history ended."""
    first, last = history.index[[0, -1]]
    return {
        name: float(seconds(pd.Index([fault.end]))[0])
        for fault in sorted(faults, key=lambda fault: fault.end)
        if first < fault.end < last
        for name in fault.inputs or history.columns
    }
