"""A fitted diagnosis: from readings to probabilities and a verdict, and to disk and back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pandas as pd
from scipy.special import softmax

from faultlens.classify.forms import Form
from faultlens.classify.novelty import Novelty
from faultlens.classify.preparation import Preparation
from faultlens.stored import arrays_of, part_from, read_model, write_model

KIND = "classifier"
UNKNOWN = "unknown"
FLOOR = 1e-3  # a forest's vote of 0 does not mean impossible


def tempered(probabilities: np.ndarray, sharpness: float, offsets: Any = 0) -> np.ndarray:
    """Temperature scaling. A `sharpness` above 1 makes a model surer; none changes its ranking."""
    return softmax(sharpness * np.log(probabilities + FLOOR) + offsets, axis=1)


@dataclass(frozen=True)
class Blend:
    """How several models' probabilities become one calibrated set."""

    weights: np.ndarray
    sharpness: np.ndarray  # of each member, and last of their mean
    offsets: np.ndarray  # by class: gives thinned classes their true share back

    def __call__(self, members: list[np.ndarray]) -> np.ndarray:
        parts = zip(members, self.weights, self.sharpness[:-1], strict=True)
        mean = np.sum([weight * tempered(part, own) for part, weight, own in parts], axis=0)
        return tempered(mean, self.sharpness[-1], self.offsets)


@dataclass(frozen=True)
class Classifier:
    """Classifies each row on its own. Without a `blend` it has one member, taken as it is."""

    labels: list[str]
    prepare: Preparation
    members: dict[str, Form]
    blend: Blend | None = None
    novelty: Novelty | None = None
    reading: dict[str, Any] = field(default_factory=dict)  # how to read files like the dataset's

    @property
    def weights(self) -> dict[str, float]:
        shares = self.blend.weights.tolist() if self.blend else [1.0]
        return dict(zip(self.members, shares, strict=True))

    def probabilities(self, scaled: np.ndarray) -> np.ndarray:
        members = [form(scaled) for form in self.members.values()]
        return self.blend(members) if self.blend else members[0]

    def predict(self, table: pd.DataFrame) -> pd.DataFrame:
        """`predicted`, then `novelty` if the model can say unknown, then `p_<label>`."""
        scaled = self.prepare(table)
        shares = self.probabilities(scaled)
        result = pd.DataFrame({"predicted": np.array(self.labels)[shares.argmax(1)]}, table.index)
        if self.novelty:
            blank = table[self.prepare.names.tolist()].isna().all(axis=1)
            result["novelty"] = np.where(blank, np.nan, self.novelty(scaled))
            result["predicted"] = result["predicted"].mask(refused(result), UNKNOWN)
        return result.join(pd.DataFrame(shares, table.index, [f"p_{name}" for name in self.labels]))


def refused(predictions: pd.DataFrame) -> pd.Series:
    """The rows that were too unfamiliar to name. A class may be called `unknown` too."""
    if "novelty" not in predictions:
        return pd.Series(False, predictions.index)
    return ~(predictions["novelty"] <= 1)


def save(model: Classifier, folder: Path) -> None:
    parts = {"prepare": model.prepare, "blend": model.blend, "novelty": model.novelty}
    description = {
        "labels": model.labels,
        "features": model.prepare.names.tolist(),
        "members": {name: type(form).__name__ for name, form in model.members.items()},
        "reading": model.reading,
    }
    write_model(folder, KIND, description, arrays_of(parts | model.members))


def load(folder: Path | str) -> Classifier:
    return read_model(folder, KIND, _build)


def _build(description: dict[str, Any], arrays: Mapping[str, Any]) -> Classifier:
    forms = {form.__name__: form for form in get_args(Form)}
    return Classifier(
        description["labels"],
        part_from(arrays, "prepare", Preparation),
        {
            name: part_from(arrays, name, forms[form])
            for name, form in description["members"].items()
        },
        part_from(arrays, "blend", Blend) if "blend.weights" in arrays else None,
        part_from(arrays, "novelty", Novelty) if "novelty.rows" in arrays else None,
        description["reading"],
    )
