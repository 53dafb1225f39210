"""How well rankings of sensors find the true ones."""

from collections.abc import Mapping
from typing import Any

import pandas as pd


def ranking_scores(
    weights: Mapping[str, pd.Series], causes: list[str], sensors: int
) -> list[dict[str, Any]]:
    """A row for each method's weights of the sensors, and a last one for chance."""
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
