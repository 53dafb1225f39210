"""Reduce records to intervals, a chunk at a time, and merge the chunks exactly.

Without resampling an interval is one microsecond, so the same code sorts and deduplicates.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from faultlens.clock import TICK, written
from faultlens.config.reading import Reading
from faultlens.errors import InputError
from faultlens.logs.records import Records

RECORDS, STAMPS, REPEATS, CONFLICTS = range(4)
DIGITS = 13


@dataclass
class Bins:
    """Totals by interval, along the last axis of each array."""

    names: list[str]
    span: np.ndarray  # the first and the last stamp
    counts: np.ndarray  # records, distinct stamps, repeated readings, stamps whose readings differ
    totals: np.ndarray  # names x intervals
    weights: np.ndarray  # the number of readings in each total

    def where(self, mask: np.ndarray) -> "Bins":
        """The intervals in a mask."""
        if mask.all():
            return self
        arrays = self.span, self.counts, self.totals, self.weights
        return Bins(self.names, *(array[:, mask] for array in arrays))


def label(time: np.ndarray, settings: Reading) -> np.ndarray:
    """The start of each stamp's interval. Intervals count from 1970, so they never move."""
    return time - time % (settings.resample // TICK) if settings.resample else time


def collapse(parts: Sequence[Records], settings: Reading) -> Bins:
    """Sort records, settle repeated stamps and total each interval."""
    names = list(dict.fromkeys(name for part in parts for name in part.names))
    time = np.concatenate([part.time for part in parts])
    values = parts[0].values
    if len(parts) > 1:
        values = np.stack([_column([(p.names, p.values) for p in parts], n, np.nan) for n in names])
    counts = None
    if (np.diff(time) <= 0).any():
        order = np.argsort(time, kind="stable")
        time, values = time[order], values.take(order, axis=1)
        starts = _starts(time)
        if len(starts) < len(time):
            values, counts = _one_per_stamp(values, starts, settings.duplicates)
            time = time[starts]
            if settings.duplicates == "error" and counts[CONFLICTS].any():
                raise _duplicate(parts, time[counts[CONFLICTS].argmax()])
    return by_label(names, time, values, counts, settings)


def by_label(
    names: list[str],
    time: np.ndarray,
    values: np.ndarray,
    counts: np.ndarray | None,
    settings: Reading,
) -> Bins:
    """Total each interval of rising stamps. Without `counts`, each stamp is one record."""
    if counts is None:
        counts = np.zeros((4, len(time)), np.int32)
        counts[[RECORDS, STAMPS]] = 1
    starts = _starts(label(time, settings))
    absent = np.isnan(values)
    totals, weights = _total(np.where(absent, 0, values), ~absent, starts, settings.aggregate)
    span = np.stack([time[starts], time[np.append(starts[1:], len(time)) - 1]])
    return Bins(
        names, span, np.add.reduceat(counts, starts, axis=1, dtype=np.int32), totals, weights
    )


def contested(parts: Sequence[Bins], settings: Reading) -> np.ndarray:
    """The intervals in which chunks interleave, so that their totals may count a stamp twice."""
    first, last = np.concatenate([part.span for part in parts], axis=1)
    order = np.argsort(first, kind="stable")
    first, reach = first[order], np.maximum.accumulate(last[order])
    return np.unique(label(first[1:][first[1:] <= reach[:-1]], settings))


def merge(
    parts: Sequence[Bins], names: Sequence[str], settings: Reading
) -> tuple[np.ndarray, np.ndarray]:
    """The intervals of chunks that do not interleave, and their readings (names x intervals)."""
    first = np.concatenate([part.span[0] for part in parts])
    order = np.argsort(first, kind="stable")
    time = label(first[order], settings)
    starts = _starts(time)
    values = np.full((len(names), len(starts)), np.nan)
    for row, name in zip(values, names, strict=True):
        totals = _column([(p.names, p.totals) for p in parts], name, 0)[None, order]
        weights = _column([(p.names, p.weights) for p in parts], name, 0)[None, order]
        (total,), (weight,) = _total(totals, weights, starts, settings.aggregate)
        np.divide(total, weight, out=row, where=weight > 0)
        row[weight > 1] = _rounded(row[weight > 1])
    return time[starts], values


def raw_step(parts: Sequence[Bins]) -> float:
    """About the usual step between the stamps that went into the intervals, in microseconds."""
    first, last = np.concatenate([part.span for part in parts], axis=1)
    steps = np.concatenate([part.counts[STAMPS] for part in parts]) - 1
    if 2 * np.count_nonzero(steps) > len(steps):
        return float(np.median((last - first)[steps > 0] / steps[steps > 0]))
    return float(np.median(np.diff(np.sort(first)))) if len(first) > 1 else 0.0


def _starts(sorted_values: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.append(True, np.diff(sorted_values) != 0))


def _column(parts: list[tuple[list[str], np.ndarray]], name: str, absent: float) -> np.ndarray:
    return np.concatenate(
        [
            matrix[names.index(name)] if name in names else np.full(matrix.shape[1], absent)
            for names, matrix in parts
        ]
    )


def _total(
    values: np.ndarray, weights: np.ndarray, starts: np.ndarray, how: str
) -> tuple[np.ndarray, np.ndarray]:
    """Each group's sum and count, or its first or last reading and whether it has one."""
    size = values.shape[1]
    if len(starts) == size:
        return values, weights
    if how == "mean":
        return np.add.reduceat(values, starts, 1), np.add.reduceat(weights, starts, 1, np.int32)
    pick, none = (np.maximum, -1) if how == "last" else (np.minimum, size)
    chosen = pick.reduceat(np.where(weights, np.arange(size), none), starts, 1)
    found = chosen != none
    return np.where(found, np.take_along_axis(values, chosen % size, 1), 0), found


def _one_per_stamp(
    values: np.ndarray, starts: np.ndarray, how: str
) -> tuple[np.ndarray, np.ndarray]:
    present = ~np.isnan(values)
    low, high = np.fmin.reduceat(values, starts, 1), np.fmax.reduceat(values, starts, 1)
    totals, weights = _total(np.where(present, values, 0), present, starts, how)
    differ = low < high
    sizes = np.diff(starts, append=values.shape[1])
    # Records that fill different columns of one stamp complement each other, and repeat nothing.
    repeats = np.add.reduceat(present, starts, 1, np.int32).max(axis=0, initial=1) - 1
    counts = np.stack([sizes, np.ones_like(sizes), repeats, differ.any(axis=0)])
    return np.divide(totals, weights, out=low, where=differ), counts


def _rounded(means: np.ndarray) -> np.ndarray:
    """Remove the noise of summing, which would make a constant sensor seem to move."""
    with np.errstate(divide="ignore"):
        places = np.clip(DIGITS - 1 - np.floor(np.log10(np.abs(means))), 0, 300)
    scale = 10.0**places
    return np.round(means * scale) / scale


def _duplicate(parts: Sequence[Records], stamp: int) -> InputError:
    places = [part.table.place(line) for part in parts for line in part.lines[part.time == stamp]]
    return InputError(
        f"{' and '.join(places[:3])} hold different readings for {written(stamp)}. "
        "Set `duplicates` to mean, first or last to accept that."
    )
