"""The kind `diagnosis`. Each stage has its own section, so that only it reruns."""

from typing import Annotated, Any, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from faultlens.config.base import Duration, Names, OneOrMore, Settings
from faultlens.config.datasets import Dataset
from faultlens.config.recipes import BaseAnalysis

Learner = Literal[
    "dnn", "mlp", "xgb", "lgb", "rf", "knn", "svm", "dt", "lr", "nb", "extra_trees", "qda"
]
TABLE3: list[Learner] = ["dnn", "mlp", "xgb", "lgb", "rf", "knn", "svm", "dt", "lr", "nb"]
TABLE4: list[Learner] = ["dnn", "xgb", "knn", "svm", "dt", "nb", "lr"]


class Labelling(Settings):
    """Which columns are inputs, and how a maintenance log labels the rows of a log."""

    sensors: Names | None = None
    """The sensors or groups to use. `*` matches any text. Default: all of the dataset's."""
    keep_counters: bool = False
    """Use columns that only count up. They tell when a row was logged, and so hint at its label."""
    labelling: Literal["window", "lof"] = "window"
    """Label each fault's rows, beside fault-free ones; or only the outliers of its cycle."""
    lead_window: Duration | None = None
    """The longest cycle before a failure. Default: 24 sampling intervals."""
    pause: Duration | None = None
    """A longer gap in the readings ends a cycle. Default: 2.5 sampling intervals."""
    margin: Duration | None = None
    """How far from any fault a row counts as fault-free. Default: `lead_window`."""
    neighbours: PositiveInt = 20
    """The local outlier factor's neighbourhood."""
    outlier_cut: Annotated[float, Field(gt=0, le=0.5)] = 0.01
    """The share of fault-free rows that the local outlier factor would call outliers."""


class Classifying(Settings):
    """The classifier."""

    model: Learner | Literal["auto"] = "auto"
    """`auto` blends and calibrates the `candidates` that do best within the training rows."""
    candidates: Annotated[list[Learner], OneOrMore, Field(min_length=1)] = [
        "extra_trees",
        "qda",
        "lr",
    ]
    """What `auto` chooses from."""
    unknown_rate: Annotated[float, Field(ge=0, le=0.5)] = 0.002
    """With `auto`: the share of familiar rows that may be called `unknown`. 0 turns it off."""
    class_rows: Annotated[int, Field(ge=10)] = 4000
    """With `auto`: train on at most this many rows of a class, evenly spaced."""
    drop_weakest: Annotated[float, Field(ge=0, lt=1)] = 0
    """Drop this share of the features: those least correlated with the class."""
    most_features: PositiveInt = 500
    """Keep no more features than this, chosen in the same way."""
    scaler: Literal["robust", "minmax", "standard"] = "robust"
    """How the features are scaled. `robust` is `standard` with wild values drawn in."""
    trees: PositiveInt | None = None
    """The number of extra trees. Default: 1,000, falling to 300 for large tables."""
    widths: Annotated[list[PositiveInt], OneOrMore, Field(min_length=1)] = [256, 128, 64, 32]
    """The DNN's hidden layers. With its output layer that makes the paper's five."""
    learning_rate: PositiveFloat = 0.01
    """The step of the DNN's stochastic gradient descent, which has a momentum of 0.9."""
    batch: Annotated[int, Field(ge=4)] = 128
    """The DNN's batch size."""
    epochs: PositiveInt = 200
    """The most passes over the training rows, for the DNN and the MLP."""
    patience: PositiveInt = 10
    """The DNN and the MLP stop once so many epochs lower the validation loss by 0.001 or less."""


class Validating(Settings):
    """How the rows are split for out-of-sample predictions."""

    split: Literal["grouped", "random"] = "grouped"
    """Keep cases or groups whole, or else consecutive blocks of each class; or shuffle rows."""
    folds: Annotated[int, Field(ge=2, le=50)] = 5
    """The number of folds."""
    also_grouped: bool = False
    """With a `random` split, validate with grouped folds too, to show what the shuffle leaks."""


class Interpreting(Settings):
    """How much is explained."""

    explained_rows: PositiveInt = 12
    """Correctly predicted rows of each class that get SHAP values."""
    lime_rows: PositiveInt = 4
    """With `paper`: how many of those rows of each class LIME explains too."""
    lime_samples: Annotated[int, Field(ge=50)] = 5000
    """With `paper`: the perturbed copies behind each LIME explanation."""
    focus: str | None = None
    """With `paper`: the class of Figures 6 to 8. Default: an earth fault, or the 2nd largest."""


class Diagnosis(Interpreting, Validating, Classifying, Labelling, BaseAnalysis):
    """Learn to name the fault from one row, and say which features point to each fault."""

    STAGES = (Labelling, Classifying, Validating)
    RECIPES = {
        "recommended": {},
        "published": {"labelling": "lof", "margin": "24h", "keep_counters": True}
        # 15 of 218
        | {"model": "dnn", "scaler": "minmax", "drop_weakest": 0.069, "explained_rows": 60}
        | {"split": "random", "folds": 10, "also_grouped": True, "paper": True},
    }

    kind: Literal["diagnosis"]
    """The kind of analysis."""
    compare: Annotated[list[Learner], OneOrMore] = TABLE3
    """With `paper`: the classifiers of Table 3."""

    def comparisons(self) -> list[dict[str, Any]]:
        return [{"model": model} for model in self.compare] if self.paper else []


def mismatch(kind: str, dataset: Dataset) -> str | None:
    """Why a kind of analysis cannot run on a dataset, as far as labels decide it."""
    if kind != "diagnosis":
        return (
            "is a labelled table, which only `kind: diagnosis` can use." if dataset.label else None
        )
    if dataset.label or dataset.events or dataset.truth or dataset.inject:
        return None
    if dataset.simulate and dataset.simulate.has_events:
        return None
    return (
        "has nothing to learn faults from. Give it `label` (the column of classes) or `events` "
        "(a maintenance log)."
    )
