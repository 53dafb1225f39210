"""The paper's six multi-label methods, fitted by scikit-multilearn and kept as plain arrays."""

import random
from dataclasses import dataclass
from math import perm
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestNeighbors
from skmultilearn.adapt import MLkNN
from skmultilearn.ensemble import RakelD, RakelO
from skmultilearn.problem_transform import BinaryRelevance, ClassifierChain, LabelPowerset

from faultlens.sampling import evenly

DENSE = [True, True]
MOST_COUNTED = 10_000  # training rows whose neighbours ML-kNN counts, to fill a table of 2(k + 1)


class Linear(BaseEstimator):
    """The base classifier: logistic regression that accepts a label that never changes."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_ = np.unique(y)
        self.weights_ = np.zeros((len(self.classes_), X.shape[1] + 1))
        if len(self.classes_) > 1:
            model = LogisticRegression(max_iter=300, tol=1e-3).fit(X, y)
            # Of two classes only the second has a score.
            self.weights_[-len(model.coef_) :] = np.column_stack([model.coef_, model.intercept_])
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[(X @ self.weights_[:, :-1].T + self.weights_[:, -1]).argmax(axis=1)]


class _CountingMLkNN(MLkNN):
    """The library's table of neighbour counts, without its Python loop over rows and labels."""

    def _compute_cond(self, X: np.ndarray, y: Any) -> tuple[np.ndarray, np.ndarray]:
        labels = y.toarray().astype(bool)
        rows = evenly(len(X), MOST_COUNTED)
        counts = labels[self.knn_.fit(X).kneighbors(X[rows], return_distance=False)].sum(axis=1)
        hits = counts[..., None] == np.arange(self.k + 1)
        present, absent = (
            (hits & (labels[rows] == state)[..., None]).sum(axis=0) + self.s
            for state in (True, False)
        )
        return present / present.sum(1, keepdims=True), absent / absent.sum(1, keepdims=True)


@dataclass(frozen=True)
class Voters:
    """Linear classifiers that each vote on some labels: any of the five methods with a base."""

    owner: np.ndarray  # (classes,): the voter of each class
    weights: np.ndarray  # (classes, features + labels + 1); a chain also reads earlier labels
    votes: np.ndarray  # (classes, labels): 1 for, -1 against, 0 for a label that is not its own

    def predict(self, codes: np.ndarray) -> np.ndarray:
        width = codes.shape[1]
        scores = codes @ self.weights[:, :width].T + self.weights[:, -1]
        tally = np.zeros((len(codes), self.votes.shape[1]), int)
        for voter in np.unique(self.owner):
            own = self.owner == voter
            chained = (tally > 0) @ self.weights[own, width:-1].T
            tally += self.votes[own][(scores[:, own] + chained).argmax(axis=1)]
        return tally > 0


@dataclass(frozen=True)
class Neighbours:
    """ML-kNN."""

    codes: np.ndarray
    labels: np.ndarray
    verdicts: np.ndarray  # (labels, k + 1): whether so many neighbours with a label prove it

    def predict(self, codes: np.ndarray) -> np.ndarray:
        search = NearestNeighbors(n_neighbors=self.verdicts.shape[1] - 1).fit(self.codes)
        counts = self.labels[search.kneighbors(codes, return_distance=False)].sum(axis=1)
        return self.verdicts[np.arange(len(self.verdicts)), counts]


def library_method(method: str, base: Any, labels: int, labelset: int, neighbours: int) -> Any:
    """scikit-multilearn's estimator, as the paper sets it up."""
    size = min(labelset, labels)
    if method == "ml_knn":
        return MLkNN(k=neighbours)
    if method == "rakel_d":
        return RakelD(base, size, DENSE)
    if method == "rakel_o":
        # Twice the labels is the advised number of models. The library draws one more than it is
        # asked for, and never ends if there are not that many.
        return RakelO(base, min(2 * labels, perm(labels, size)) - 1, size, DENSE)
    kinds = {"binary_relevance": BinaryRelevance, "classifier_chain": ClassifierChain}
    return (kinds | {"label_powerset": LabelPowerset})[method](base, DENSE)


def fit_seeded(estimator: Any, codes: np.ndarray, labels: np.ndarray, seed: int) -> Any:
    """RAkEL draws its label sets from Python's global generator."""
    state = random.getstate()
    random.seed(seed)
    try:
        estimator.fit(codes, labels.astype(int))
    finally:
        random.setstate(state)
    return estimator


def fit_method(
    method: str,
    codes: np.ndarray,
    labels: np.ndarray,
    seed: int,
    labelset: int = 3,
    neighbours: int = 3,
) -> Voters | Neighbours:
    if method == "ml_knn":
        knn = fit_seeded(_CountingMLkNN(k=min(neighbours, len(codes))), codes, labels, seed)
        present = knn._prior_prob_true[:, None] * knn._cond_prob_true
        absent = knn._prior_prob_false[:, None] * knn._cond_prob_false
        return Neighbours(codes, labels, present >= absent)
    count, width = labels.shape[1], codes.shape[1]
    estimator = library_method(method, Linear(), count, labelset, neighbours)
    owner, weights, votes = [], [], []
    for voter, (linear, own, sets) in enumerate(_parts(fit_seeded(estimator, codes, labels, seed))):
        for row, chosen in zip(linear.weights_, sets, strict=True):
            owner.append(voter)
            weights.append(
                np.concatenate([row[:-1], np.zeros(width + count + 1 - len(row)), row[-1:]])
            )
            votes.append(2 * np.isin(range(count), own[chosen]) - np.isin(range(count), own))
    return Voters(np.array(owner), np.array(weights), np.array(votes))


def _parts(fitted: Any) -> list[tuple[Linear, np.ndarray, list[list[int]]]]:
    """Each base classifier, its labels, and those among them that each of its classes means."""
    if isinstance(fitted, LabelPowerset):
        return [(fitted.classifier, np.arange(fitted._label_count), fitted.reverse_combinations_)]
    if isinstance(fitted, BinaryRelevance | ClassifierChain):
        return [
            (linear, np.array([label]), [[0] * int(state) for state in linear.classes_])
            for label, linear in enumerate(fitted.classifiers_)
        ]
    ensemble = fitted.classifier_ if isinstance(fitted, RakelD) else fitted.classifier
    return [
        (powerset.classifier, np.array(own, int), powerset.reverse_combinations_)
        for powerset, own in zip(ensemble.classifiers_, ensemble.partition_, strict=True)
    ]
