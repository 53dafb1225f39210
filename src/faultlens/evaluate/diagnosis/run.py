"""What one variant of a diagnosis produced."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

import faultlens.evaluate.diagnosis.classes as classes
from faultlens.classify.samples import Samples
from faultlens.config.diagnosis import Diagnosis
from faultlens.config.variants import Variant


@dataclass(frozen=True)
class Outcome:
    """Out-of-fold predictions, indexed by the positions of the labelled rows."""

    variant: Variant[Diagnosis]
    samples: Samples
    predictions: pd.DataFrame
    grouped: pd.DataFrame | None  # the same under grouped folds, beside a random split
    blends: pd.DataFrame  # by fold, each member's weight

    @cached_property
    def actual(self) -> pd.Series:
        return self.samples.rows["label"].dropna()

    @cached_property
    def cases(self) -> pd.Series:
        return self.samples.rows["case"][self.actual.index]

    @cached_property
    def summary(self) -> dict[str, float]:
        return classes.summary(self.actual, self.predictions["predicted"])
