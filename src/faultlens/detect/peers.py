"""PyOD's detectors behind this package's interface, for the scoreboard only."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any, Self

import numpy as np

from faultlens.errors import InputError

PEERS = {"ecod": "ECOD", "pca": "PCA", "knn": "KNN"}


@dataclass(frozen=True)
class Peer:
    """It cannot be stored or explained."""

    model: Any
    varies: np.ndarray  # PCA divides by each direction's variance

    @classmethod
    def fit(cls, X: np.ndarray, name: str) -> Self:
        try:
            kind = getattr(import_module(f"pyod.models.{name}"), PEERS[name])
        except ImportError:
            raise InputError(f"Comparing with '{name}' needs PyOD: pip install pyod") from None
        varies = np.ptp(X, axis=0) > 0
        return cls(kind().fit(X[:, varies]), varies)

    def score(self, X: np.ndarray) -> np.ndarray:
        return self.model.decision_function(X[:, self.varies])
