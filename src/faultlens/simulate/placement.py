"""Choose the rows of injected events."""

from datetime import datetime, timedelta
from math import ceil

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from faultlens.config.injection import Fault
from faultlens.logs.site import Site

Rows = NDArray[np.bool_]

STANDSTILL = timedelta(hours=12).total_seconds()
NEAR = timedelta(hours=1).total_seconds()  # a place this much further off is e times less likely
ELBOW_ROOM = 12  # rows between events where possible, so that each can raise an alarm of its own


class Timeline:
    """The rows of a log, its gaps, and the rows that events have taken."""

    def __init__(self, time: pd.Series, site: Site) -> None:
        self.time, self.site = time, site
        self.seconds = (time - time.iloc[0]).dt.total_seconds().to_numpy()
        self.pauses = np.diff(self.seconds)
        steps = self.pauses[self.pauses > 0]
        self.step = float(np.median(steps))
        # Measured against the longer steps, so that an uneven logger is not all gaps.
        long_step = min(np.quantile(steps, 0.9, method="lower"), 2 * self.step)
        self.gaps = self.pauses > 1.5 * long_step
        self.taken = np.zeros(len(time), dtype=bool)

    def lengths(self, fault: Fault) -> list[int]:
        """The number of rows in each of the fault's events."""
        length = max(1, round(fault.duration.total_seconds() / self.step))
        if fault.share is None:
            return [length] * fault.count
        total = max(fault.count, round(fault.share * len(self.time)))
        count = max(fault.count, ceil(total / length))
        return [(total + event) // count for event in range(count)]

    def since(self, after: float | datetime) -> Rows:
        """The rows from a time on, or after a share of all rows."""
        if not isinstance(after, datetime):
            return np.arange(len(self.time)) >= after * len(self.time)
        return (self.time >= self.site.place(after, f"`after` ({after})")).to_numpy()

    def unbroken(self, length: int, allowed: Rows) -> Rows:
        """The rows at which `length` `allowed` rows without a gap begin."""
        return (_count(~allowed, length) == 0) & (_count(self.gaps, length - 1) == 0)

    def take(
        self, length: int, allowed: Rows, ends: Rows, near: str | None, rng: np.random.Generator
    ) -> slice | None:
        """Reserve `length` unbroken `allowed` rows whose first and last are among `ends`."""
        if length > len(self.time):
            return None
        fits = self.unbroken(length, allowed)
        fits &= ends[: len(fits)] & ends[length - 1 :]
        for margin in (ELBOW_ROOM, 1):
            free = _count(np.pad(self.taken, margin), length + 2 * margin) == 0
            if len(firsts := np.flatnonzero(fits & free)):
                # Gumbel noise makes the largest score a draw in proportion to exp(score).
                score = rng.gumbel(size=len(firsts)) - self._distance(firsts, length, near) / NEAR
                first = int(firsts[score.argmax()])
                self.taken[first : first + length] = True
                return slice(first, first + length)
        return None

    def _distance(self, firsts: NDArray[np.intp], length: int, near: str | None) -> np.ndarray:
        """Seconds from the last start, or to the next stop."""
        if near is None:
            return np.zeros(len(firsts))
        stops = np.flatnonzero(self.gaps & (self.pauses >= STANDSTILL))
        # The log's own ends are no start and stop; placed this far off, they are the last resort.
        span = self.seconds[-1]
        if near == "start":
            starts = np.append(-span, self.seconds[stops + 1])
            begin = self.seconds[firsts]
            return begin - starts[np.searchsorted(starts, begin, side="right") - 1]
        halts = np.append(self.seconds[stops], 2 * span)
        end = self.seconds[firsts + length - 1]
        return halts[np.searchsorted(halts, end)] - end


def _count(flags: Rows, window: int) -> NDArray[np.int64]:
    """How many flags are set in each window of consecutive rows."""
    total = np.append(0, np.cumsum(flags))
    return total[window:] - total[: len(total) - window]
