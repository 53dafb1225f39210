"""Faults that stand when a model is retrained, and must not be learned as normal."""

import numpy as np
import pandas as pd

from faultlens.detect import acceptance
from faultlens.detect.fit import Fit
from faultlens.detect.residual import Residual
from faultlens.detect.timing import seconds
from faultlens.logs.truth import Fault

MATURE = 28  # days of history, without which a model's alarms say more about it than the machine


def suspected(fit: Fit, rows: pd.DataFrame, ongoing: set[str]) -> list[Fault]:
    """The spans in which `fit` finds a sensor stuck, or beyond its limit and going further, up to
    the end of `rows`; and the rest of such a fault that was `ongoing` at their start."""
    if not isinstance(fit.detector, Residual) or fit.detector.days < MATURE or rows.empty:
        return []
    X = fit.inputs(rows)
    verdict, _ = fit.detector.judge(X, seconds(rows.index))
    gaps, found = np.abs(X - verdict.expected), []
    for i, name in enumerate(fit.columns):
        read = np.flatnonzero(np.isfinite(gaps[:, i]))
        beyond = verdict.ratios[:, i] > 1
        span = read[acceptance.onset(beyond[read]) :] if len(read) else read
        first, _, last = np.array_split(span, 3)
        if len(last) > 1 and beyond[last].mean() > 0.5:
            # An old fault grows little, relative to its size.
            least = 1 if name in ongoing else acceptance.GROWTH
            grows = gaps[last, i].mean() > least * gaps[first, i].mean()
            if grows or verdict.stuck[last, i].mean() > 0.5:
                found.append(_fault(name, rows.index[span[0] :]))
        elif name in ongoing and beyond.any():
            found.append(_fault(name, rows.index[: np.flatnonzero(beyond)[-1] + 1]))
    return found


def _fault(sensor: str, during: pd.Index) -> Fault:
    return Fault("suspected", during[0], during[-1], during[-1], True, [sensor])
