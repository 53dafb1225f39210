"""What the stamps say about a row: how lately the machine started."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from faultlens.clock import ticks

DAY = 86_400.0
WARM_UP = (2.0, 8.0, 32.0)  # time constants, in rows
BREAK = 1.5  # typical steps between two rows
LEAST_BREAKS = 24
PAUSE = 12  # typical steps between two rows, that end an alarm and count as a stop and a start
SETTLING = 1800.0
NO_MEMORY = np.array([np.nan, -np.inf, 0.0, -np.inf])


def seconds(times: pd.Index) -> np.ndarray:
    return ticks(times) / 1e6


class Timing(NamedTuple):
    """How a model reads times. All are in seconds."""

    step: float = np.inf
    warm_ups: float = 0  # how many of `WARM_UP`
    settling: float = 0

    @classmethod
    def fit(cls, times: np.ndarray, settling: float | None) -> Self:
        """Use the terms that the history has enough examples of."""
        step = float(np.median(np.diff(times)))
        warm_ups = len(WARM_UP) * int(np.sum(np.diff(times) > BREAK * step) >= LEAST_BREAKS)
        if settling is None:
            settling = min(max(SETTLING, step), _usual_run(times, step) // (10 * step) * step)
        return cls(step, warm_ups, settling)

    def read(
        self, times: np.ndarray, memory: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows' terms, whether each is still settling, and the memory for the next rows.

        That holds the last time, the end and length of the last break, and when settling ends.
        """
        again = times[0] <= memory[0]  # the history itself is being scored
        last, resumed, length, ready = NO_MEMORY if again else memory
        gaps = np.nan_to_num(np.diff(times, prepend=last))
        breaks = np.where(gaps > BREAK * self.step, np.arange(len(times)), -1)
        # Gaps of one length in a row are a slower logger, and no stops.
        stops = gaps > PAUSE * np.append(length * (resumed == last), gaps[:-1]).clip(self.step)
        latest = np.maximum.accumulate(breaks)
        resumed, length = np.append(times, resumed)[latest], np.append(gaps, length)[latest]
        terms = []
        for lag in np.multiply(WARM_UP[: int(self.warm_ups)], self.step):
            terms.append(-np.expm1(-length / lag) * np.exp((resumed - times) / lag))
        # A machine that stood for a minute has not cooled down.
        waits = np.where(stops, times + gaps.clip(max=self.settling), ready)
        ready = np.maximum.accumulate(np.maximum(waits, ready))
        memory = np.array([times[-1], resumed[-1], length[-1], ready[-1]])
        return np.reshape(terms, (len(terms), len(times))).T, times < ready, memory

    def waiting_out(self, times: np.ndarray, deviations: np.ndarray) -> Self:
        """Settle for half as long again as most starts of the history stayed unusual."""
        if len(_runs(times, self.step)) == 1:
            return self
        sizes = np.nan_to_num(np.abs(deviations))
        largest = (sizes / np.quantile(sizes, 0.7, axis=0).clip(0.01)).max(axis=1)
        unusual = largest > max(5, np.quantile(largest, 0.85))
        quiet = np.convolve(unusual, np.ones(3))[2:] == 0
        quiet &= ~self.read(times, NO_MEMORY)[1]
        waits = [np.append(quiet[rows], True).argmax() for rows in _runs(times, self.step)[1:]]
        wait = self.step * float(np.quantile(waits, 2 / 3, method="lower"))
        if wait <= self.settling + self.step:
            return self
        return self._replace(settling=min(1.5 * wait, _usual_run(times, self.step) / 2))


def _runs(times: np.ndarray, step: float) -> list[np.ndarray]:
    return np.split(np.arange(len(times)), np.flatnonzero(np.diff(times) > PAUSE * step) + 1)


def _usual_run(times: np.ndarray, step: float) -> float:
    return float(np.median([len(rows) for rows in _runs(times, step)])) * step
