"""From records to the rows that a model sees: one for each interval, while the machine runs."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

import faultlens.logs.bins as bins
from faultlens.config.reading import Reading
from faultlens.errors import InputError
from faultlens.logs.columns import measured
from faultlens.logs.names import matching
from faultlens.logs.times import local_days


def by_interval(totals: bins.Bins, settings: Reading) -> pd.DataFrame:
    """A row for each stamp, or for each interval of `resample`. The columns are named by `key`."""
    time, values = bins.merge([totals], totals.names, settings)
    index = pd.DatetimeIndex(time.astype("datetime64[us]"), name="time")
    return pd.DataFrame(values.T, index, totals.names)


def resampled(rows: pd.DataFrame, settings: Reading) -> pd.DataFrame:
    """What `by_interval` gives for the records behind rows that have a stamp each."""
    if not settings.resample or rows.empty:
        return rows
    totals = bins.by_label(list(rows), rows.index.asi8, rows.to_numpy().T, None, settings)
    return by_interval(totals, settings)


def kept(rows: pd.DataFrame, settings: Reading) -> pd.DataFrame:
    """Those of `by_interval`'s rows that pass the filters. It is an error if none does."""
    values = {name: column.to_numpy() for name, column in rows.items()}
    return rows[to_keep(rows.index.asi8, values, measured(list(values), settings), settings, {})]


def to_keep(
    time: np.ndarray,
    values: dict[str, np.ndarray],
    sensors: Iterable[str],
    settings: Reading,
    dropped: dict[str, int],
) -> np.ndarray:
    """The rows to keep. Adds the others to `dropped`."""
    keep = np.ones(len(time), bool)

    def require(holds: np.ndarray, reason: str, cause: str) -> None:
        dropped[reason] = dropped.get(reason, 0) + int((keep & ~holds).sum())
        keep[~holds] = False
        if not keep.any():
            raise InputError(f"No rows are left: {cause}.")

    filled = np.zeros(len(time), bool)
    for name in sensors:
        filled |= ~np.isnan(values[name])
    require(filled, "no readings", "no sensor has a reading")
    if least := settings.min_rows_per_day:
        day = np.unique(local_days(time, settings.timezone), return_inverse=True)[1]
        rows = np.bincount(day, keep)
        cause = f"`min_rows_per_day` is {least}, but the fullest day has {rows.max():.0f}"
        require(rows[day] >= least, "day with too few rows", cause)
    for pattern, bounds in settings.running.items():
        # An asset may lack a column that the dataset has.
        for name in matching([pattern], values) or [pattern]:
            column = values.get(name, np.full(len(time), np.nan))
            low, high = np.fmin.reduce(column[keep]), np.fmax.reduce(column[keep])
            seen = "has no readings" if np.isnan(low) else f"lies between {low:g} and {high:g}"
            for word, holds in (("above", np.greater), ("below", np.less)):
                if (bound := getattr(bounds, word)) is not None:
                    cause = f"`running` wants {name} {word} {bound:g}, but it {seen}"
                    require(holds(column, bound), "not running", cause)
    return keep
