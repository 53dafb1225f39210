"""Keep few enough rows to draw, and among them every peak and trough."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

MOST_POINTS = 4000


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


def thinned(frame: pd.DataFrame, column: str) -> pd.DataFrame:
    """At most `MOST_POINTS` rows, among them the lowest and highest `column` of every stretch."""
    if len(frame) <= MOST_POINTS:
        return frame
    edges = bucket_edges(len(frame), [(0, len(frame), MOST_POINTS // 2)])
    return frame.iloc[extremes(frame[column].to_numpy(float), edges)]
