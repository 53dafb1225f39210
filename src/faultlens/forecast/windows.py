"""From readings to windows: pooled, on an even grid, and views of one array."""

from dataclasses import dataclass
from datetime import timedelta
from math import ceil, gcd
from typing import Self

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from faultlens.clock import TICK, ticks, typical_step
from faultlens.config.base import spell
from faultlens.config.forecast import Fitting
from faultlens.errors import InputError

HELD = 3  # steps for which a reading stands in for missing ones
SUCCESSIVE = 1.5  # usual intervals, beyond which a reading is missing between two others
LEAST_COVERAGE = 0.25  # of a window's steps, for a forecast to be issued


@dataclass(frozen=True)
class Grid:
    """When forecasts are issued, and what they read. Times are in microseconds."""

    anchor: int  # forecasts are issued a whole number of strides from here
    interval: int  # between rows
    pool: int  # rows in a step of a window
    steps: int
    stride: int  # rows between forecasts
    horizons: list[int]
    joined: bool  # rows count as consecutive, whatever lies between them
    target_interval: int  # between the target's readings, which may be rarer than the rows

    @classmethod
    def of(cls, times: pd.Index, settings: Fitting, measured: pd.Index | None = None) -> Self:
        """The grid for a log with these times. The target was `measured` at some, or at all."""
        clock = ticks(times)
        pauses, interval = np.diff(clock), typical_step(clock)
        rows, ahead = (span / TICK / interval for span in (settings.window, settings.horizon[0]))
        for key, given, least in (("window", rows, 2), ("horizon", ahead, 1)):
            if given < 0.95 * least:
                raise InputError(
                    f"The log has a row every {spell(interval * TICK)}, so '{key}' must be at "
                    f"least {spell(least * interval * TICK)}."
                )
        pool = ceil(round(rows) / settings.steps)
        if settings.stride:
            stride = max(round(settings.stride / TICK / interval), 1)
        else:
            stride = max(
                n for n in range(1, pool + 1) if not pool % n and (n == 1 or n <= ahead / 4)
            )
        horizons = [span // TICK for span in settings.horizon]
        # A logger's first stamp is often off its beat, so the anchor is one that keeps it.
        anchor = int(clock[np.argmax(pauses == interval)])
        steps = max(round(rows) // pool, 2)
        own = interval if measured is None or len(measured) < 2 else typical_step(ticks(measured))
        return cls(anchor, interval, pool, steps, stride, horizons, settings.gaps == "join", own)

    @property
    def row(self) -> timedelta:
        return self.interval * TICK

    @property
    def between_forecasts(self) -> timedelta:
        return self.stride * self.row

    @property
    def step(self) -> timedelta:
        return self.pool * self.row

    @property
    def window(self) -> timedelta:
        return self.steps * self.step

    @property
    def pause(self) -> timedelta:
        """How long an alarm, or a crossing of the limit, must be over before another begins."""
        return max(self.horizons[-1] * TICK, self.between_forecasts)

    @property
    def labels(self) -> list[str]:
        """The horizons as they are written in tables."""
        return [spell(horizon * TICK) for horizon in self.horizons]

    def actual(self, ends: np.ndarray, target: pd.Series) -> np.ndarray:
        """The target at each moment forecast: on the line between two successive readings, both
        later than the forecast, or else a reading less than half an interval away, or NaN.

        `ends`, when the forecasts were issued, and the index of `target` are in microseconds.
        """
        known = (target.interpolate() if self.joined else target).dropna()
        wanted, half = ends[:, None] + np.array(self.horizons), (self.interval - 1) // 2
        close = known.reindex(wanted.ravel(), method="nearest", tolerance=half)
        found = close.to_numpy().reshape(wanted.shape)
        if len(known) < 2:
            return found
        clock = known.index.to_numpy()
        later = np.searchsorted(clock, wanted).clip(1, len(clock) - 1)
        before, after = clock[later - 1], clock[later]
        between = (ends[:, None] < before) & (before < wanted) & (wanted < after)
        between &= after - before <= SUCCESSIVE * self.target_interval
        return np.where(between, np.interp(wanted, clock, known.to_numpy()), found)


class Windows:
    """Every window of some readings. Nothing outside those readings reaches any of them.

    A step holds the mean of its rows, and the newest step the latest reading. NaN is a gap.
    Indexing gives an array of (windows, steps, inputs), and only that is a copy.
    """

    def __init__(self, inputs: pd.DataFrame, grid: Grid, first: int | None = None) -> None:
        """`first` is the log's first time, if it began before `inputs`."""
        self.grid, self.times = grid, ticks(inputs.index)
        self.clock, anchor = self.times, grid.anchor
        if grid.joined:
            inputs = inputs.reset_index(drop=True).interpolate(limit_direction="both")
            self.clock, anchor, first = np.arange(1, len(inputs) + 1) * grid.interval, 0, None
        rows = gcd(grid.pool, grid.stride)
        width, per_step = rows * grid.interval, grid.pool // rows
        span = grid.steps * per_step
        cells, of_row = np.unique(-((anchor - self.clock) // width), return_inverse=True)
        # No window sees across a long gap, so it is shortened: a year at rest takes no memory.
        longest = span + (HELD + 1) * per_step
        places = np.cumsum(np.diff(cells, prepend=cells[:1] - longest).clip(max=longest))
        size = places.max(initial=longest) + 1

        self.pooled, self.latest = np.empty((2, size, inputs.shape[1]), np.float32)
        for column, (_, series) in enumerate(inputs.items()):
            known = np.isfinite(series.to_numpy(float))
            at, values = places[of_row[known]], series.to_numpy(float)[known]
            total, count = (
                np.convolve(np.bincount(at, weights, size), np.ones(per_step))[:size]
                for weights in (values, None)
            )
            self.pooled[:, column] = total / np.where(count, count, np.nan)
            last = np.diff(at, append=size) > 0
            self.latest[:, column] = np.nan
            self.latest[at[last], column] = values[last]
        self.pooled, self.latest = (
            pd.DataFrame(array).ffill(limit=HELD * per_step).to_numpy()
            for array in (self.pooled, self.latest)
        )
        self._view = sliding_window_view(self.pooled, span - per_step + 1, axis=0)[..., ::per_step]

        ends, logged = anchor + cells * width, np.bincount(places, minlength=size) > 0
        stepped = np.convolve(logged, np.ones(per_step))[:size] > 0
        steps_logged = sliding_window_view(stepped, span - per_step + 1)[:, ::per_step].sum(axis=1)
        begins = places - span + per_step
        opened = self.clock[:1] if first is None else first
        due = (cells % (grid.stride // rows) == 0) & (ends <= self.clock[-1:])
        due &= ends - span * width >= opened - grid.interval
        due &= steps_logged[begins] >= LEAST_COVERAGE * grid.steps
        due &= np.isfinite(self.latest[places]).any(axis=1)
        self._begins, self._places, self.ends = begins[due], places[due], ends[due]

    def __len__(self) -> int:
        return len(self.ends)

    def __getitem__(self, numbers: np.ndarray) -> np.ndarray:
        batch = np.ascontiguousarray(self._view[self._begins[numbers]].transpose(0, 2, 1))
        batch[:, -1] = self.latest[self._places[numbers]]
        return batch

    def moment(self, clock: np.ndarray) -> np.ndarray:
        """The time of day at a point of the grid. They differ where rows are joined."""
        if self.grid.joined and len(self.clock):
            row = (np.searchsorted(self.clock, clock, "right") - 1).clip(0)
            clock = self.times[row] + clock - self.clock[row]
        return clock.astype("datetime64[us]")

    @property
    def issued(self) -> np.ndarray:
        return self.moment(self.ends)

    @property
    def ahead(self) -> np.ndarray:
        """The points of the grid that are forecast, as (windows, horizons)."""
        return self.ends[:, None] + np.array(self.grid.horizons)

    def actual(self, target: pd.Series) -> np.ndarray:
        """The target at each moment forecast."""
        return self.grid.actual(self.ends, pd.Series(target.to_numpy(float), self.clock))

    def last_known(self, target: pd.Series) -> np.ndarray:
        """The target's latest reading as each forecast is issued."""
        return target.ffill().to_numpy(float)[np.searchsorted(self.clock, self.ends, "right") - 1]


def split(readings: pd.DataFrame, settings: Fitting) -> tuple[pd.DataFrame, ...]:
    """The training, validation and test rows, in the order of time."""
    share = settings.train_share + settings.validation_share
    test = round(share * len(readings))
    if settings.train_until:
        test = int(readings.index.searchsorted(settings.train_until))
    validation = round(test * settings.train_share / share)
    parts = readings.iloc[:validation], readings.iloc[validation:test], readings.iloc[test:]
    if min(map(len, parts)) < 2:
        span = f"{len(readings):,} rows, from {readings.index[0]} to {readings.index[-1]}"
        remedy = "Move 'train_until'" if settings.train_until else "Use a longer log"
        raise InputError(f"The log has {span}: too few to train, validate and test. {remedy}.")
    return parts
