"""Scores of a multi-class prediction. `unknown` is no class: it is an error for any row."""

import numpy as np
import pandas as pd

from faultlens.evaluate.metrics import rates

CONFIDENCE_BINS = 10


def class_scores(actual: pd.Series, predicted: pd.Series) -> pd.DataFrame:
    """Precision, recall and F1 of each class that occurs."""
    labels = pd.Index(sorted(actual.unique()), name="label")
    truth, named = labels.get_indexer(actual), labels.get_indexer(predicted)
    counted = truth[truth == named], truth, named[named >= 0]
    right, rows, calls = (np.bincount(numbers, minlength=len(labels)) for numbers in counted)
    return pd.DataFrame(rates(right, rows, calls) | {"rows": rows}, labels)


def summary(actual: pd.Series, predicted: pd.Series) -> dict[str, float]:
    table = class_scores(actual, predicted)
    return {
        "macro_f1": table["f1"].mean(),
        "weighted_f1": np.average(table["f1"], weights=table["rows"]),
        "accuracy": (actual == predicted).mean(),
        "balanced_accuracy": table["recall"].mean(),
    }


def weighted(actual: pd.Series, predicted: pd.Series, by: pd.Series) -> dict[str, float]:
    """Means with each class weighted by its count in `by`: `predicted` in the paper's Eq. 11."""
    table = class_scores(actual, predicted)
    weights = by.value_counts(normalize=True).reindex(table.index, fill_value=0)
    precision, recall, f1 = (table[name] @ weights for name in ("precision", "recall", "f1"))
    accuracy = (actual == predicted).mean()
    return {"precision": precision, "accuracy": accuracy, "recall": recall, "f_measure": f1}


def majority(actual: pd.Series, folds: pd.Series) -> pd.Series:
    """For each row, the commonest class of the other folds."""
    return folds.map({fold: actual[folds != fold].mode()[0] for fold in folds.unique()})


def chance(actual: pd.Series) -> dict[str, float]:
    """What guessing in the classes' own proportions scores, in the long run."""
    shares = actual.value_counts(normalize=True)
    even, lucky = 1 / len(shares), (shares**2).sum()
    return {"macro_f1": even, "weighted_f1": lucky, "accuracy": lucky, "balanced_accuracy": even}


def reliability(actual: pd.Series, predictions: pd.DataFrame) -> pd.DataFrame:
    """How often the likeliest class is right, by its probability."""
    shares = predictions.filter(regex="^p_")
    confidence = shares.max(axis=1)
    rows = pd.DataFrame({"confidence": confidence, "right": shares.idxmax(axis=1) == "p_" + actual})
    bins = rows.groupby((confidence * CONFIDENCE_BINS).clip(upper=CONFIDENCE_BINS - 1).astype(int))
    return bins.mean().assign(rows=bins.size()).reset_index(drop=True)


def calibration(actual: pd.Series, predictions: pd.DataFrame) -> dict[str, float]:
    table, shares = reliability(actual, predictions), predictions.filter(regex="^p_")
    truth = ("p_" + actual).to_numpy()[:, None] == shares.columns.to_numpy()
    gaps = (table["confidence"] - table["right"]).abs()
    return {
        "calibration_error": np.average(gaps, weights=table["rows"]),
        "brier": np.square(shares.to_numpy() - truth).sum(1).mean(),
    }
