"""The rows that a diagnosis learns from, wherever their labels came from."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from faultlens.config.diagnosis import Labelling
from faultlens.errors import InputError
from faultlens.logs.choice import sensors_named
from faultlens.logs.names import listed

NO_CASE = -1
MOST_CLASSES = 100
LEAST_ROWS = 10


@dataclass
class Samples:
    """Every input row, in order. Those with a label are learned from and tested on."""

    features: pd.DataFrame
    rows: pd.DataFrame
    """`label` and `case`, with `time` or `line`; `truth` where the faults' onsets are known."""
    cases: pd.DataFrame = field(default_factory=pd.DataFrame)
    """By case of a maintenance log: its `label`, and its `sensors` joined by `;`."""
    notes: list[str] = field(default_factory=list)
    conditions: list[str] = field(default_factory=list)
    """Features that are never blamed."""

    @property
    def labelled(self) -> np.ndarray:
        """The positions of the rows with a label."""
        return np.flatnonzero(self.rows["label"].notna())

    def part(self, positions: np.ndarray) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
        """The features, labels and cases of some rows."""
        rows = self.rows.iloc[positions]
        return self.features.iloc[positions], rows["label"].to_numpy(str), rows["case"].to_numpy()

    def check(self) -> None:
        """Refuse labels from which nothing can be learned."""
        counts = self.rows["label"].value_counts()
        if len(counts) < 2:
            found = f"only '{counts.index[0]}'" if len(counts) else "none"
            raise InputError(f"A diagnosis needs at least two classes, and the rows have {found}.")
        if counts.sum() < LEAST_ROWS:
            raise InputError(f"Only {counts.sum()} rows have a label; it takes {LEAST_ROWS}.")
        if len(counts) > MOST_CLASSES or counts.median() < 2 < len(counts) - 2:
            raise InputError(
                f"There are {len(counts):,} different labels in {counts.sum():,} rows "
                f"({listed(list(counts.index), 4)}). They must name classes, at most "
                f"{MOST_CLASSES}, and not measurements or free text."
            )


def chosen_features(quality: dict[str, Any], settings: Labelling) -> tuple[list[str], list[str]]:
    """The input columns, and the counters that were left out of them."""
    columns = quality["columns"]
    names = [*columns["sensors"], *columns["conditions"]]
    if settings.sensors is None:
        counters = [name for name in names if "counter" in quality["sensors"][name]["flags"]]
        counters = [] if settings.keep_counters else counters
        return [name for name in names if name not in counters], counters
    chosen = sensors_named("sensors", settings.sensors, names, columns["groups"])
    return [name for name in names if name in chosen or name in columns["conditions"]], []


def table_samples(
    readings: pd.DataFrame, rows: pd.DataFrame, quality: dict[str, Any], settings: Labelling
) -> Samples:
    """The samples of a labelled table. Its groups are the cases."""
    case = pd.factorize(rows["group"])[0] if "group" in rows else NO_CASE
    features, conditions = chosen_features(quality, settings)[0], quality["columns"]["conditions"]
    samples = Samples(readings[features], rows.assign(case=case), conditions=conditions)
    samples.check()
    return samples
