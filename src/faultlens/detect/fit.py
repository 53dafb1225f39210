"""One detector fitted to one stretch of history, with the scaling that it expects."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from faultlens.config.detection import Alarming, Training
from faultlens.detect.budget import budgeted
from faultlens.detect.forest import Forest
from faultlens.detect.mahalanobis import Mahalanobis
from faultlens.detect.peers import PEERS, Peer
from faultlens.detect.residual import History, Residual
from faultlens.detect.schedule import MIN_ROWS
from faultlens.detect.svm import Svm
from faultlens.detect.timing import seconds
from faultlens.errors import InputError
from faultlens.scaling import Scaling

# Each is a dataclass of arrays and numbers, so that it is stored without pickling.
Detector = Residual | Forest | Svm | Mahalanobis | Peer
DETECTORS: dict[str, Any] = {
    "residual": Residual,
    "forest": Forest,
    "svm": Svm,
    "mahalanobis": Mahalanobis,
}
THRESHOLDS = {Svm: 0.0, Mahalanobis: 4.0}
DEFAULT_CUT = 0.01
QUANTILES = 10_001
MOST_SVM_ROWS = 110_000  # two years at ten minutes


@dataclass(frozen=True)
class Fit:
    """A detector, its input columns with their scaling, and its training scores' distribution."""

    columns: list[str]
    detector: Detector
    offset: np.ndarray
    divisor: np.ndarray
    typical: np.ndarray
    quantiles: np.ndarray

    def inputs(self, features: pd.DataFrame) -> np.ndarray:
        """The detector's own columns, scaled."""
        return (features[self.columns].to_numpy(float) - self.offset) / self.divisor

    def scorable(self, features: pd.DataFrame) -> np.ndarray:
        """Which rows can be scored: only the residual detector copes with missing values."""
        known = features[self.columns].notna().to_numpy()
        if isinstance(self.detector, Residual):
            return known[:, ~self.detector.is_condition].any(axis=1)
        return known.all(axis=1)

    def score(self, features: pd.DataFrame) -> tuple[np.ndarray, Self]:
        """Each row's score, or NaN if it cannot be scored, and the fit that has seen the rows."""
        usable, X = self.scorable(features), self.inputs(features)
        if isinstance(self.detector, Residual):  # it looks back, so it gets every row
            verdict, detector = self.detector.judge(X, seconds(features.index))
            scores = np.where(usable, verdict.ratios.max(axis=1), np.nan)
            return scores, replace(self, detector=detector)
        scores = np.full(len(X), np.nan)
        scores[usable] = self.detector.score(X[usable])
        return scores, self

    def threshold(self, alarming: Alarming) -> float:
        """The score that a row must exceed."""
        if alarming.threshold is not None:
            return alarming.threshold
        if alarming.cut is None and isinstance(own := self.detector, Residual):
            return budgeted(own.peaks, float(own.days), alarming.false_alarm_budget)
        if alarming.cut is None and type(self.detector) in THRESHOLDS:
            return THRESHOLDS[type(self.detector)]
        return float(np.quantile(self.quantiles, 1 - (alarming.cut or DEFAULT_CUT)))


def detector_settings(training: Training) -> dict[str, Any]:
    """The settings that the chosen detector reads. Others must not cost a new fit."""
    own = {
        "residual": {"follow_drift", "settling", "accept_after"},
        "forest": {"trees", "max_samples", "max_features"},
        "svm": {"scaler", "nu", "gamma"},
    }
    return training.model_dump(include={"detector", *own.get(training.detector, ())})


def fit_detector(
    features: pd.DataFrame,
    conditions: list[str],
    seed: int,
    detector: str,
    harmless: Mapping[str, int] | None = None,
    repaired: Mapping[str, float] | None = None,
    **settings: Any,
) -> Fit:
    """Fit to training rows in time order. Columns with too few readings are left out.

    `harmless` and `repaired` are by column, as in `History`.
    """
    least = MIN_ROWS if detector == "residual" else max(MIN_ROWS, len(features) / 2)
    # A condition that is mostly missing would have to be guessed from the sensors that it explains.
    needed = np.where(features.columns.isin(conditions), max(least, len(features) / 6), least)
    features = features.loc[:, features.count() >= needed]
    features = features.dropna(how="all" if detector == "residual" else "any")
    is_condition = features.columns.isin(conditions)
    if len(features) < MIN_ROWS or is_condition.all():
        raise InputError(
            f"Fewer than {MIN_ROWS} training rows hold enough readings for the {detector} "
            "detector. Set 'resample' to bring sensors with different stamps into one row, or "
            "'ignore' those that seldom report."
        )
    if detector == "svm" and len(features) > MOST_SVM_ROWS:
        raise InputError(
            f"The SVM's fitting time grows with the square of the rows, so it takes at most "
            f"{MOST_SVM_ROWS:,}, not {len(features):,}. Set 'resample' (the paper has 1h), shorten "
            "'train_window', or choose another 'detector'."
        )
    X = features.to_numpy(float)
    scaler = settings.pop("scaler", "standard" if detector in PEERS else "none")
    offset, divisor = (part.to_numpy(float) for part in Scaling.of(features, scaler))
    scaled = (X - offset) / divisor
    fitted: Any
    if detector == "residual":
        sides, repairs = (
            np.array([(known or {}).get(name, absent) for name in features])
            for known, absent in ((harmless, 0), (repaired, np.nan))
        )
        history = History(scaled, seconds(features.index), is_condition, sides, repairs)
        fitted, scores = Residual.fit(history, **settings)
    elif detector == "svm":
        fitted, scores = Svm.fit(scaled, seed=seed, **settings)
    elif detector in PEERS:
        fitted = Peer.fit(scaled, detector)
        scores = fitted.model.decision_scores_
    else:
        settings |= {} if detector == "mahalanobis" else {"seed": seed}
        fitted = DETECTORS[detector].fit(scaled, **settings)
        scores = fitted.score(scaled)
    quantiles = np.quantile(scores, np.linspace(0, 1, min(len(X), QUANTILES)))
    return Fit(list(features), fitted, offset, divisor, np.nanmedian(X, axis=0), quantiles)
