"""The One-Class SVM with an RBF kernel, held as plain arrays."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

BACKGROUND_ROWS = 50
_KERNEL_ENTRIES = 1 << 17  # rows x support vectors evaluated at once: 1 MB


@dataclass(frozen=True, eq=False)
class Svm:
    """f(x) = sum over s of coefficients[s] exp(-gamma |x - support_vectors[s]|²) + intercept."""

    support_vectors: np.ndarray
    coefficients: np.ndarray
    intercept: float
    gamma: float
    background: np.ndarray  # the training rows that an explanation compares a row with

    @classmethod
    def fit(cls, X: np.ndarray, *, nu: float, gamma: float, seed: int) -> tuple[Self, np.ndarray]:
        """A One-Class SVM, and the scores of X. The seed only draws the background."""
        from faultlens.detect.svm_solver import solve  # numba

        weights, boundary, levels = solve(X, nu, gamma)
        drawn = np.sort(np.random.default_rng(seed).permutation(len(X))[:BACKGROUND_ROWS])
        model = cls(X[weights > 0], weights[weights > 0], -boundary, float(gamma), X[drawn])
        return model, boundary - levels

    @classmethod
    def from_sklearn(cls, svm: Any, background: np.ndarray) -> Self:
        """Copy a fitted scikit-learn SVM that has an RBF kernel and one decision function."""
        return cls(
            support_vectors=_dense(svm.support_vectors_),
            coefficients=_dense(svm.dual_coef_).ravel(),
            intercept=float(svm.intercept_[0]),
            # The only place where scikit-learn keeps the number that "scale" or "auto" became.
            gamma=float(svm._gamma),
            background=_dense(background),
        )

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        """f(x) for each row: negative outside the learned region."""
        from scipy.spatial.distance import cdist

        # Differences, not the expansion into dot products: that one cancels on unscaled readings,
        # and its last digits depend on which rows are scored together.
        result = np.empty(len(X))
        step = max(1, _KERNEL_ENTRIES // max(1, len(self.coefficients)))
        for start in range(0, len(X), step):
            kernel = cdist(X[start : start + step], self.support_vectors, "sqeuclidean")
            with np.errstate(over="ignore", under="ignore"):
                kernel *= -self.gamma
                np.exp(kernel, out=kernel)
                kernel *= self.coefficients
            result[start : start + step] = kernel.sum(axis=1)
        return result + self.intercept

    def score(self, X: np.ndarray) -> np.ndarray:
        """Minus the decision function: positive outside the learned region."""
        return -self.decision_function(X)


def _dense(matrix: Any) -> np.ndarray:
    return np.array(matrix.toarray() if hasattr(matrix, "toarray") else matrix, dtype=np.float64)
