"""Split a monitor's scores among its inputs. Higher always means more anomalous."""

import numpy as np
import pandas as pd

from faultlens.detect.fit import Fit
from faultlens.detect.forest import Forest
from faultlens.detect.mahalanobis import Mahalanobis
from faultlens.detect.monitor import Monitor, State
from faultlens.detect.residual import RARE, Residual
from faultlens.detect.svm import Svm
from faultlens.detect.timing import seconds
from faultlens.explain.alarms import Explanation
from faultlens.explain.forest import forest_shap
from faultlens.explain.mahalanobis import mahalanobis_shap
from faultlens.explain.rbf import rbf_shap


def explain_scores(
    monitor: Monitor, readings: pd.DataFrame, times: pd.DatetimeIndex, state: State | None = None
) -> Explanation:
    """Explain the scores that `monitor.score(readings, state)` gives at `times`.

    An input that a fit left out contributes nothing.
    """
    inputs = pd.Index(monitor.features.sources)
    shape = len(times), len(inputs)
    contributions, expected = np.zeros(shape), np.full(shape, np.nan)
    base, stuck = np.zeros(len(times)), np.zeros(shape, bool)
    for fit, rows in monitor.passes(readings, state):
        wanted = rows.index.isin(times)
        if wanted.any():
            at = times.get_indexer(rows.index[wanted])
            cells = np.ix_(at, inputs.get_indexer(fit.columns))
            contributions[cells], expected[cells], base[at], stuck[cells] = _explain(
                fit, rows, wanted, fit.threshold(monitor.alarming)
            )
    return Explanation(
        pd.DataFrame(contributions, times, inputs),
        pd.DataFrame(expected, times, inputs),
        pd.Series(base, times),
        pd.DataFrame(stuck, times, inputs),
    )


def _explain(
    fit: Fit, rows: pd.DataFrame, wanted: np.ndarray, threshold: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray | float, np.ndarray | bool]:
    detector, X = fit.detector, fit.inputs(rows)
    if isinstance(detector, Residual):
        verdict, _ = detector.judge(X, seconds(rows.index))
        ratios, expected, stuck, rarity = (part[wanted] for part in verdict)
        limit = threshold if 0 < threshold < 1 else 1  # or a faint alarm would name every sensor
        return _by_excess(ratios / limit, rarity) * limit, expected, 0.0, stuck
    X = X[wanted]
    typical = np.broadcast_to(fit.typical, X.shape)
    if isinstance(detector, Forest):
        path = forest_shap(detector, X)
        return -path.values, typical, detector.normalizer - path.base_values, False
    if isinstance(detector, Svm):
        decision = rbf_shap(detector, X, detector.background)
        return -decision.values, typical, -decision.base_values, False
    assert isinstance(detector, Mahalanobis)
    return mahalanobis_shap(detector, X).values, typical, 0.0, False


def _by_excess(ratios: np.ndarray, rarity: np.ndarray) -> np.ndarray:
    """Share the largest ratio out: next to nothing below the limit, and by its logarithm above.

    Sensors that move together may each stay within a limit that its own spikes have widened. So,
    as far as no single sensor stands out, a rare level counts as much as a limit reached.
    """
    largest = ratios.max(axis=1, keepdims=True)
    second = np.sort(ratios, axis=1)[:, -2:-1].max(axis=1, keepdims=True, initial=1)
    shared = second / np.maximum(largest, second)
    excess, rare = (np.square(np.square(part.clip(max=1e50))) for part in (ratios, rarity / RARE))
    alone, together = (
        weights / weights.sum(axis=1, keepdims=True).clip(1e-300)
        for weights in (np.log1p(excess), np.log1p(excess + rare))
    )
    return (alone + shared * (together - alone)) * largest
