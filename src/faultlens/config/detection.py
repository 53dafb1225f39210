"""The kinds `anomaly` and `warning`. Each stage has its own section, so that only it reruns."""

from datetime import timedelta
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from faultlens.config.base import Duration, Moment, Names, OneOrMore, Settings, Span
from faultlens.config.recipes import BaseAnalysis

Share = Annotated[float, Field(gt=0, le=1)]
Cut = Annotated[float, Field(gt=0, le=0.5)]
Detector = Literal["residual", "forest", "svm", "mahalanobis"]
Rival = Literal[Detector, "ecod", "pca", "knn"]
Scaler = Literal["none", "minmax", "standard"]


class Training(Settings):
    """What is fitted, and on which rows."""

    sensors: Names | None = None
    """The sensors or groups to model. `*` matches any text. Default: all of the dataset's."""
    conditions: Names | None = None
    """Model inputs that are never blamed. Default: the dataset's."""
    average_groups: bool = False
    """Replace each group of sensors by its mean."""
    detector: Detector = "residual"
    """Deviation from the expected value, isolation forest, One-Class SVM or the MT method."""
    follow_drift: bool = True
    """Let the `residual` detector accept changes that are slower than its training was long."""
    settling: Duration | None = None
    """How long after a start the `residual` detector waits. Default: learned from past starts."""
    accept_after: Duration | None = timedelta(days=14)
    """How long a small or post-repair change must have stood, without growing, to be accepted."""
    harmless: dict[str, Literal["above", "below"]] = {}
    """Sensors or groups whose deviation to one side raises no `residual` alarm."""
    exclude_events: bool = True
    """Keep the faults of the dataset's own `events` files out of training."""
    scaler: Scaler = "minmax"
    """How the `svm` detector's inputs are scaled. Its `gamma` depends on this."""
    trees: PositiveInt = 100
    """Trees in the forest."""
    max_samples: Annotated[int, Field(ge=2)] = 256
    """Rows drawn for each tree."""
    max_features: Share = 1.0
    """The share of sensors drawn for each tree."""
    nu: Annotated[float, Field(gt=0, lt=1)] = 0.02
    """The SVM's upper bound on the share of training rows outside its boundary."""
    gamma: PositiveFloat = 1.0
    """The SVM's RBF kernel coefficient."""
    train_until: Moment | None = None
    """Train on the rows before this time. With retraining: when the first model takes over."""
    train_rows: PositiveInt | None = None
    """Train on each asset's first rows."""
    train_share: Share = 0.5
    """Without `train_until` and `train_rows`, train on this first share of the rows."""
    retrain_every: Span | None = None
    """Fit a new model this often. `1MS` is each calendar month."""
    train_window: Span | None = None
    """Train on no more than this much history. `24MS` is 24 calendar months."""
    min_history: Duration | None = None
    """With retraining, the least history for a first model. Default: 14 days, or the window."""


class Alarming(Settings):
    """How scores become alarms."""

    threshold: float | None = None
    """The score to exceed. Default: 1 to 4 (`residual`), 0 (`svm`), 4 (`mahalanobis`), a 1% cut."""
    cut: Cut | None = None
    """Without `threshold`, place it so that this share of the training rows exceeds it."""
    false_alarm_budget: PositiveFloat | None = None
    """False alarms per 30 days that the `residual` detector may spend. Default: under 1."""
    persistence: PositiveInt = 3
    """Rows in a row above the threshold that raise an alarm, and below it that clear one."""
    hysteresis: Share = 0.8
    """The share of the threshold below which a `residual` alarm clears."""


class Explaining(Settings):
    """Which rows get contributions."""

    explain: Literal["all", "alarms"] = "all"
    """Explain every scored row, or only the alarmed ones."""


class Detection(Explaining, Alarming, Training, BaseAnalysis):
    """What `anomaly` and `warning` share."""

    STAGES = (Training, Alarming)

    compare: Annotated[list[Rival], OneOrMore] = []
    """Other detectors for the scoreboard. `ecod`, `pca` and `knn` need PyOD to be installed."""
    lead_window: Duration = timedelta(days=60)
    """How long before a failure of unknown onset an alarm counts as a warning of it."""
    sustained: Duration | None = None
    """When results are scored against known faults, count only alarms that last this long."""

    @model_validator(mode="after")
    def _trains_one_way(self) -> Self:
        if self.train_rows and (self.train_until or self.retrain_every):
            raise ValueError("'train_rows' cannot be combined with 'train_until' or retraining.")
        if self.false_alarm_budget and (self.cut or self.threshold is not None):
            raise ValueError("'false_alarm_budget' cannot be combined with 'threshold' or 'cut'.")
        for key in ("false_alarm_budget", "harmless", "settling"):
            if getattr(self, key) and self.detector != "residual" and not self.paper:
                raise ValueError(f"'{key}' needs `detector: residual`, not {self.detector}.")
        return self


class Anomaly(Detection):
    """Fit one model of normal behaviour, then find, explain and group the departures from it."""

    RECIPES = {
        "recommended": {},
        "published": {"detector": "forest", "average_groups": True, "train_share": 1.0}
        | {"cut": 0.01, "persistence": 1, "exclude_events": False, "paper": True},
    }

    kind: Literal["anomaly"]
    """The kind of analysis."""
    cuts: Annotated[list[Cut], OneOrMore] = [0.01, 0.03, 0.05]
    """With `paper`: the cuts to compare."""
    max_clusters: Annotated[int, Field(ge=2, le=20)] = 10
    """With `paper`: the largest number of clusters that the silhouette may choose."""
    roles: dict[Literal["latitude", "longitude", "speed", "rpm", "cooling", "oil"], str] = {}
    """With `paper`: the columns for Figures 1 and 15 to 19, if not named as in the paper."""


class EarlyWarning(Detection):
    """Retrain on a rolling window, and score each period with a model that has not seen it."""

    _ROLLING: ClassVar = {"retrain_every": "1MS", "train_window": "24MS", "sustained": "6h"}
    RECIPES = {
        "recommended": _ROLLING,
        "published": _ROLLING
        | {"detector": "svm", "persistence": 1, "exclude_events": False}
        | {"explain": "alarms", "paper": True},
    }

    kind: Literal["warning"]
    """The kind of analysis."""
    gammas: Annotated[list[PositiveFloat], OneOrMore] = [0.01, 0.1, 1, 10]
    """With `paper`: the SVM's γ grid."""
    scalers: Annotated[list[Scaler], OneOrMore] = ["minmax", "standard"]
    """With `paper`: the scalers to compare, at `gamma`."""
    mt_thresholds: Annotated[list[PositiveFloat], OneOrMore, Field(min_length=1)] = [4, 3, 2, 1]
    """With `paper`: the MT method's thresholds. The first raises its alarms."""

    def comparisons(self) -> list[dict[str, Any]]:
        if not self.paper:
            return []
        svm = {"detector": "svm", "threshold": None, "cut": None, "false_alarm_budget": None}
        return [
            {"detector": "mahalanobis", "threshold": self.mt_thresholds[0], "explain": "alarms"}
            | {"false_alarm_budget": None},
            *(svm | {"gamma": gamma} for gamma in self.gammas),
            *(svm | {"scaler": scaler} for scaler in self.scalers),
        ]
