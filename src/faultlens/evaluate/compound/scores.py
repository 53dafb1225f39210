"""Scores of predicted sets of labels."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from faultlens.classify.labelsets import indicators
from faultlens.evaluate.metrics import rates


def multilabel_scores(pairs: pd.DataFrame, labels: Sequence[str]) -> dict[str, float]:
    """From `actual` and `predicted`. Precision, recall and F1 are means over the samples, as in
    the paper's Eq. 1 to 3; their `weighted_` forms are means over the labels, by support."""
    actual, predicted, counts = _distinct(pairs, labels)
    right, true, named = (rows.sum(axis=1) for rows in (actual & predicted, actual, predicted))
    by_sample = rates(right, true, named) | {
        "hamming_loss": (actual != predicted).mean(axis=1),
        "subset_accuracy": (actual == predicted).all(axis=1),
    }
    each = label_scores(pairs, labels)
    return {name: float(np.average(v, weights=counts)) for name, v in by_sample.items()} | {
        f"weighted_{name}": float(np.average(each[name], weights=each["support"]))
        for name in ("precision", "recall", "f1")
    }


def label_scores(pairs: pd.DataFrame, labels: Sequence[str]) -> pd.DataFrame:
    actual, predicted, counts = _distinct(pairs, labels)
    right, true, named = (counts @ rows for rows in (actual & predicted, actual, predicted))
    return pd.DataFrame({"label": labels, "support": true} | rates(right, true, named))


def verdicts(predictions: pd.DataFrame) -> pd.DataFrame:
    """For each file: the set that most of its segments were given, and the share that agree."""
    counts = predictions.groupby(["file", "predicted"], sort=False).size().rename("votes")
    table = counts.reset_index()
    table["segments"] = table.groupby("file")["votes"].transform("sum")
    table = table.loc[table.groupby("file", sort=False)["votes"].idxmax()]
    return table.assign(agreement=table.pop("votes") / table["segments"]).reset_index(drop=True)


def _distinct(pairs: pd.DataFrame, labels: Sequence[str]) -> tuple[np.ndarray, ...]:
    counts = pairs.groupby(["actual", "predicted"]).size()
    sides = (indicators(counts.index.get_level_values(side), labels) for side in (0, 1))
    return (*sides, counts.to_numpy())
