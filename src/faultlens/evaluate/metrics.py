"""The measures that several kinds share."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd


def ratio(part: float, whole: float) -> float:
    """NaN where there is nothing to divide by."""
    return part / whole if whole else float("nan")


def rates(right: np.ndarray, true: np.ndarray, named: np.ndarray) -> dict[str, np.ndarray]:
    """Precision, recall and F1, from counts. Naming nothing scores 0."""
    return {
        "precision": right / np.maximum(named, 1),
        "recall": right / np.maximum(true, 1),
        "f1": 2 * right / np.maximum(true + named, 1),
    }


def ranking_scores(
    weights: Mapping[str, pd.Series], causes: list[str], sensors: int
) -> list[dict[str, Any]]:
    """How well each method's weights of the sensors find the true ones. Chance comes last."""
    scores = {}
    for method, own in weights.items():
        true = own.sort_values(ascending=False, kind="stable").index.isin(causes)
        scores[method] = true[: len(causes)].mean(), float(true[0])
    scores["chance"] = (len(causes) / sensors,) * 2
    return [{"method": m, "hit_rate": h, "first_is_true": f} for m, (h, f) in scores.items()]


def method_means(rows: Any, counted: str) -> pd.DataFrame:
    """Each `method`'s means over some rows, whose number goes under `counted`."""
    if not len(rows):
        return pd.DataFrame()
    by_method = pd.DataFrame(rows).groupby("method", sort=False)
    return by_method.mean().assign(**{counted: by_method.size()}).reset_index()
