"""Keep few enough rows to draw, and among them every peak and trough."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

import numpy as np
import pandas as pd

MOST_POINTS = 4000
MOST_PANELS = 4
Rows = TypeVar("Rows", pd.DataFrame, pd.Series, np.ndarray)


def extremes(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The rows of the lowest and highest value from each edge to the next, the first being 0."""
    bucket = np.repeat(np.arange(len(edges)), np.diff(edges, append=len(values)))
    found = []
    for pick in (np.fmin, np.fmax):
        hits = np.flatnonzero(values == pick.reduceat(values, edges)[bucket])
        found.append(hits[np.diff(bucket[hits], prepend=-1) > 0])
    return np.union1d(*found)


def bucket_edges(rows: int, stretches: Iterable[tuple[int, int, int]]) -> np.ndarray:
    """Cut each stretch (first row, row after the last, buckets) evenly. Overlaps add up."""
    cuts = [np.linspace(a, b, min(buckets, b - a) + 1).round() for a, b, buckets in stretches]
    edges = np.unique(np.concatenate([[0], *cuts])).astype(int)
    return edges[edges < rows]


def thinned(frame: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """At most `MOST_POINTS` rows a column, among them its lowest and highest of every stretch."""
    if len(frame) <= MOST_POINTS:
        return frame
    edges = bucket_edges(len(frame), [(0, len(frame), MOST_POINTS // 2)])
    kept = [extremes(frame[column].to_numpy(float), edges) for column in columns]
    return frame.iloc[np.unique(np.concatenate(kept))]


def spaced(rows: Rows, most: int = MOST_POINTS) -> Rows:
    """Every row, or of more than `most` every second, third and so on."""
    return rows[:: len(rows) // most + 1]


def most_in_alarm(alarms: Mapping[str, pd.Series]) -> list[str]:
    """The assets that get a panel, given whether each of their rows is alarmed."""
    return sorted(sorted(alarms, key=lambda asset: -alarms[asset].mean())[:MOST_PANELS])
