"""The scalers that the detectors, forecasters and classifiers share."""

from typing import NamedTuple, Self

import pandas as pd

TAIL = 0.01


class Scaling(NamedTuple):
    """By column: scaled = (reading - centre) / scale."""

    centre: pd.Series
    scale: pd.Series

    @classmethod
    def of(cls, training: pd.DataFrame, scaler: str) -> Self:
        """`none`, `minmax`, `standard` or `robust`. A constant column is only shifted."""
        low, high = training.min(), training.max()
        if scaler == "none":
            return cls(pd.Series(0.0, training.columns), pd.Series(1.0, training.columns))
        if scaler == "minmax":
            centre, scale = low, high - low
        elif scaler == "standard":
            centre, scale = training.mean(), training.std()
        else:  # one undeclared -9999 would otherwise squeeze all real readings into a point
            floor = training.quantile(TAIL, interpolation="higher")
            ceiling = training.quantile(1 - TAIL, interpolation="lower")
            tame = training.clip(floor, ceiling, axis=1)
            centre, scale = tame.mean(), tame.std().where(ceiling > floor, training.std())
        return cls(centre, scale.where(high > low, 1.0))
