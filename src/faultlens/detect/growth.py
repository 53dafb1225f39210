"""Faults that are still growing when a model is retrained, and must not be learned as normal."""

import numpy as np
import pandas as pd

from faultlens.detect import acceptance
from faultlens.detect.fit import Fit
from faultlens.detect.known import KnownFault
from faultlens.detect.residual import Residual
from faultlens.detect.timing import seconds

MATURE = 28  # days of history, without which a model's alarms say more about it than the machine
GROWTH = 1.05  # an old fault grows less, relative to its size, than a new one must


def growing(fit: Fit, rows: pd.DataFrame, earlier: list[KnownFault]) -> list[KnownFault]:
    """The sensors that `fit` finds beyond their limit at the end of `rows`, and further than
    when they first passed it. Those among the `earlier` ones keep their beginning."""
    if not isinstance(fit.detector, Residual) or fit.detector.days < MATURE or rows.empty:
        return []
    X = fit.inputs(rows)
    verdict, _ = fit.detector.judge(X, seconds(rows.index))
    gaps, beyond = np.nan_to_num(np.abs(X - verdict.expected)), verdict.ratios > 1
    begun, found = {fault.inputs[0]: fault.begin for fault in earlier}, []
    for i, name in enumerate(fit.columns):
        start = acceptance.onset(beyond[:, i])
        if len(rows) - start >= 6:
            first, _, last = np.array_split(np.arange(start, len(rows)), 3)
            least = GROWTH if name in begun else acceptance.GROWTH
            if (
                beyond[last, i].mean() > 0.5
                and gaps[last, i].mean() > least * gaps[first, i].mean()
            ):
                begin = begun.get(name, rows.index[start])
                found.append(KnownFault(begin, rows.index[-1], True, [name]))
    return found
