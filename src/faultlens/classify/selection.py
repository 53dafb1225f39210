"""Fit a classifier. With `model: auto`, choose, blend and calibrate within the given rows."""

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar

from faultlens.classify.classifier import Blend, Classifier, tempered
from faultlens.classify.folds import inner_folds
from faultlens.classify.learners import fit_learner
from faultlens.classify.novelty import Novelty
from faultlens.classify.preparation import Preparation
from faultlens.config.diagnosis import Classifying, Learner
from faultlens.sampling import evenly

INNER_FOLDS = 3
BLEND_STEPS = 6


def fit_classifier(
    table: pd.DataFrame, labels: np.ndarray, cases: np.ndarray, settings: Classifying, seed: int
) -> Classifier:
    """Everything is learned from these rows, and from nothing else."""
    names, classes = np.unique(labels, return_inverse=True)
    prepare = Preparation.fit(table, settings, classes)
    if settings.model != "auto":
        form = fit_learner(settings.model, prepare(table), classes, settings, seed)
        return Classifier(names.tolist(), prepare, {settings.model: form})
    kept = thinned(classes, settings.class_rows)
    offsets = np.log(np.bincount(classes) / np.bincount(classes[kept]))
    rows, classes = prepare(table.iloc[kept]), classes[kept]
    folds = inner_folds(classes, cases[kept], INNER_FOLDS)
    weights, sharpness = _choose(rows, classes, folds, settings, seed)
    rate = settings.unknown_rate
    return Classifier(
        names.tolist(),
        prepare,
        {name: fit_learner(name, rows, classes, settings, seed) for name in weights},
        Blend(np.array(list(weights.values())), np.array(sharpness), offsets),
        Novelty.fit(rows, classes, folds, rate, seed) if rate else None,
    )


def thinned(classes: np.ndarray, most: int) -> np.ndarray:
    """The positions of at most `most` evenly spaced rows of each class, in order."""
    members = (np.flatnonzero(classes == name) for name in np.unique(classes))
    return np.sort(np.concatenate([own[evenly(len(own), most)] for own in members]))


def _choose(
    rows: np.ndarray, classes: np.ndarray, folds: np.ndarray, settings: Classifying, seed: int
) -> tuple[dict[Learner, float], list[float]]:
    """Greedy ensemble selection (Caruana et al. 2004) on out-of-fold probabilities."""
    # A row whose class is absent from the other folds can tell no candidates apart.
    fair = pd.Series(folds).groupby(classes).transform("nunique").to_numpy() > 1
    if not fair.any():
        return {settings.candidates[0]: 1.0}, [1.0, 1.0]
    truth, own, calibrated = classes[fair], {}, {}
    for name in settings.candidates:
        held = _out_of_fold(name, rows, classes, folds, settings, seed)[fair]
        own[name] = _sharpness(held, truth)
        calibrated[name] = tempered(held, own[name])
    target, balance = np.eye(classes.max() + 1)[truth], 1 / np.bincount(truth)[truth]
    picks: list[Learner] = []

    def mean(names: list[Learner]) -> np.ndarray:
        return np.mean([calibrated[name] for name in names], axis=0)

    def brier(names: list[Learner]) -> float:
        """Each class counts alike, as in macro F1, which is too jumpy to choose by."""
        return float(np.square(mean(names) - target).sum(1) @ balance)

    for _ in range(BLEND_STEPS):
        picks.append(min(calibrated, key=lambda name: brier([*picks, name])))
    picks = min((picks[:count] for count in range(1, BLEND_STEPS + 1)), key=brier)
    weights = {name: picks.count(name) / len(picks) for name in picks}
    return weights, [*(own[name] for name in weights), _sharpness(mean(picks), truth)]


def _out_of_fold(
    name: Learner,
    rows: np.ndarray,
    classes: np.ndarray,
    folds: np.ndarray,
    settings: Classifying,
    seed: int,
) -> np.ndarray:
    held = np.zeros((len(rows), classes.max() + 1))
    for test in (folds == fold for fold in np.unique(folds)):
        present, numbers = np.unique(classes[~test], return_inverse=True)
        form = fit_learner(name, rows[~test], numbers, settings, seed, draft=True)
        held[np.ix_(test, present)] = form(rows[test])
    return held


def _sharpness(probabilities: np.ndarray, classes: np.ndarray) -> float:
    # As in Platt's method, n rows without an error promise no more than 1 error in n + 2.
    doubt = 1 / (len(classes) + 2)
    target = np.eye(probabilities.shape[1])[classes] * (1 - doubt) + doubt / probabilities.shape[1]

    def loss(sharpness: float) -> float:
        return -float((target * np.log(tempered(probabilities, sharpness))).sum())

    return float(minimize_scalar(loss, bounds=(0.05, 6), options={"xatol": 1e-3}).x)
