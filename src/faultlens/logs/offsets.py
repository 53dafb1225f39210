"""What the UTC offsets in a log's stamps say about its time zone."""

from collections.abc import Collection
from datetime import UTC
from zoneinfo import ZoneInfo, available_timezones

import numpy as np

from faultlens.clock import EPOCH, TICK

WEEK = 7 * 86_400_000_000
MOST_CHANGES = 100  # in one piece of a file; more are no daylight saving, and fit no zone anyway

Sighting = tuple[int, int]  # an instant and its offset, in microseconds


def sightings(time: np.ndarray, offsets: np.ndarray) -> set[Sighting]:
    """Of some stamps: one from each week, and those on either side of each change."""
    changes = np.flatnonzero(np.diff(offsets))[:MOST_CHANGES]
    weekly = np.unique(time // WEEK, return_index=True)[1]
    rows = np.concatenate([weekly, changes, changes + 1])
    return set(zip(time[rows].tolist(), offsets[rows].tolist(), strict=True))


def fitting_zone(seen: Collection[Sighting]) -> str | None:
    """A zone that changes its offset as the log does, if it does. All such agree on its rows."""
    if len({offset for _, offset in seen}) < 2:
        return None
    moments = [((EPOCH + time * TICK).replace(tzinfo=UTC), offset * TICK) for time, offset in seen]
    for zone in map(ZoneInfo, sorted(available_timezones())):
        if all(moment.astimezone(zone).utcoffset() == offset for moment, offset in moments):
            return zone.key
    return None
