"""The lines of the report's plots: coarse over the whole log, and fine around the alarms.

The buckets are shared out, so that the page stays small however long the logs or large the fleet.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from faultlens.clock import ticks
from faultlens.detect.timing import PAUSE
from faultlens.evaluate.thinning import bucket_edges, extremes
from faultlens.evaluate.wording import Clock

# Buckets in all, and the least and most for one stretch. A bucket keeps two rows.
TIMELINES = 50_000, 200, 8_000
HISTORIES = 20_000, 20, 1_000  # a sensor's whole log
CLOSE_UPS = 60_000, 3, 200  # once for the foremost alarms, and once for all others
FOREMOST = 100
FIRST_SENSORS = 3  # of another alarm. Its further sensors keep only their extremes during it.
AROUND = 8_000  # for the alarms of one timeline, which is drawn whole and must stay quick


@dataclass(frozen=True)
class Watched:
    """One asset. Its frames are indexed by time, with a `value` and what that is set against."""

    clock: Clock
    timeline: pd.DataFrame
    sensor: Callable[[str], pd.DataFrame]
    last: pd.Timestamp  # the last moment that was judged
    alarm_rate: float
    readings: list[pd.Series]  # of the sensors that the model goes by; a frame would be a copy
    trained_to: pd.Timestamp | None = None


def board_lines(
    watched: Mapping[str, Watched], alarms: pd.DataFrame, sensors: pd.DataFrame
) -> pd.DataFrame:
    """Each asset's timeline, which has no `sensor`, and each sensor that an alarm of it names."""
    largest = alarms["size"].rank(ascending=False, method="first") <= FOREMOST
    latest = ~alarms.sort_values("end")["asset"].duplicated(keep="last")
    alarms = alarms.assign(foremost=largest | latest | alarms["lead"].notna())
    named = sensors[["id", "sensor"]].assign(place=sensors.groupby("id").cumcount())
    views = pd.concat([alarms.assign(place=0), named.merge(alarms)], ignore_index=True)
    fine = views[views["foremost"] | (views["place"] < FIRST_SENSORS)]
    shares = {group: _each(n, *CLOSE_UPS) for group, n in fine.value_counts("foremost").items()}
    views["buckets"] = fine["foremost"].map(shares).reindex(views.index, fill_value=0)
    around: dict[tuple[str, str | None], list[Any]] = {(asset, None): [] for asset in watched}
    for view in views.itertuples():
        key = view.asset, view.sensor if pd.notna(view.sensor) else None
        around.setdefault(key, []).append(view)
    lines = []
    for (asset, sensor), own in around.items():
        one = watched[asset]
        if sensor is None:
            frame, whole = one.timeline, _each(len(watched), *TIMELINES)
            own = [v._replace(buckets=min(v.buckets, AROUND // len(own))) for v in own]
        else:
            frame = one.sensor(sensor)
            frame = frame.dropna(subset="value") if frame["value"].count() else frame
            whole = _each(len(around) - len(watched), *HISTORIES)
        edges = bucket_edges(len(frame), [(0, len(frame), whole), *_stretches(frame.index, own)])
        lines.append(_thinned(frame, edges).assign(asset=asset, sensor=sensor))
    return pd.concat(lines, ignore_index=True)


def _each(count: int, budget: int, least: int, most: int) -> int:
    return min(max(budget // count, least), most)


def _stretches(times: pd.DatetimeIndex, views: list[Any]) -> Iterator[tuple[int, int, int]]:
    """An alarm has edges of its own, so that a greater peak beside it cannot hide its own."""
    for view in views:
        yield times.searchsorted(view.start), times.searchsorted(view.end, "right"), 1
        if view.buckets:
            first, after = times.searchsorted(view.since), times.searchsorted(view.until, "right")
            yield first, after, view.buckets


def _thinned(frame: pd.DataFrame, edges: np.ndarray) -> pd.DataFrame:
    """`paused` marks the rows before which the line is broken: most of that stretch has no data."""
    kept = np.union1d(extremes(frame["value"].to_numpy(), edges), [0, len(frame) - 1])
    if "reference" in frame:  # a forecast's peaks matter too, and a threshold's steps cost little
        kept = np.union1d(kept, extremes(frame["reference"].to_numpy(), edges[::4]))
    times = ticks(frame.index)
    steps = np.diff(times, prepend=times[0])
    idle = np.cumsum(steps * (steps > PAUSE * np.median(steps)))
    paused = np.r_[False, 2 * np.diff(idle[kept]) > np.diff(times[kept])]
    return frame.iloc[kept].reset_index(names="time").assign(paused=paused)
