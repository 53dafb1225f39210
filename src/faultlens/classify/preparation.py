"""Turn a table of readings into a classifier's inputs, with what the training rows showed."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from faultlens.config.diagnosis import Classifying
from faultlens.errors import InputError
from faultlens.scaling import Scaling

FARTHEST = 1e4  # in scaled units; a wilder value says no more, and would overflow a square
LINEAR_TO = 8.0


@dataclass(frozen=True)
class Preparation:
    """Keeps the useful columns, fills gaps with their medians, and scales them."""

    names: np.ndarray
    medians: np.ndarray
    centres: np.ndarray
    scales: np.ndarray
    linear_to: np.ndarray  # beyond it, scaled values grow only with their logarithm

    @classmethod
    def fit(
        cls, table: pd.DataFrame, settings: Classifying, labels: np.ndarray | None = None
    ) -> Self:
        """Constant columns go first, and then, given `labels`, the least correlated ones."""
        width = table.shape[1]
        keep = min(width - int(settings.drop_weakest * width), settings.most_features)
        table = table.loc[:, table.max() > table.min()]
        if table.columns.empty:
            raise InputError("Every feature is constant or empty in the rows to train on.")
        medians = table.median()
        table = pd.DataFrame(np.where(table.isna(), medians, table), columns=table.columns)
        if labels is not None and keep < table.shape[1]:
            # The correlation ratio is Pearson's correlation for a target that has classes.
            ratio = table.groupby(labels).transform("mean").var() / table.var()
            table = table.loc[:, ratio.rank(ascending=False, method="first") <= keep]
        centres, scales = Scaling.of(table, settings.scaler)
        linear_to = LINEAR_TO if settings.scaler == "robust" else FARTHEST
        figures = (np.array(part) for part in (medians[table.columns], centres, scales, linear_to))
        return cls(table.columns.to_numpy(str), *figures)

    def filled(self, table: pd.DataFrame) -> np.ndarray:
        """The kept columns in their own units."""
        if absent := [name for name in self.names.tolist() if name not in table]:
            raise InputError(f"The model needs columns that are absent: {', '.join(absent)}.")
        values = table[self.names.tolist()].to_numpy(float)
        return np.where(np.isfinite(values), values, self.medians)

    def scaled(self, values: np.ndarray) -> np.ndarray:
        scaled = ((values - self.centres) / self.scales).clip(-FARTHEST, FARTHEST)
        far = np.abs(scaled) > self.linear_to
        excess = np.abs(scaled[far]) - self.linear_to
        scaled[far] = np.copysign(self.linear_to + np.log1p(excess), scaled[far])
        return scaled

    def __call__(self, table: pd.DataFrame) -> np.ndarray:
        return self.scaled(self.filled(table))
