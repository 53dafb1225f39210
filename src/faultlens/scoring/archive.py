"""One asset's readings as they were logged, kept in pieces of whole days."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from faultlens.config.reading import Reading
from faultlens.logs.bins import label
from faultlens.logs.times import local_days
from faultlens.scoring.history import History

READINGS = "readings"
TIME = "Time"  # the other columns are named by `key`, which has no capitals
PIECE_ROWS = 6000  # about; a call scores its first piece again from the start


class Difference(NamedTuple):
    """The stamps at which new rows say something else than the archive."""

    added: pd.DatetimeIndex  # they bring a reading where there was none
    changed: pd.DatetimeIndex
    blank: pd.DatetimeIndex  # they lack a reading that the archive has

    @property
    def fresh(self) -> pd.DatetimeIndex:
        return self.added.union(self.changed)


def piece_days(step: timedelta) -> int:
    return max(PIECE_ROWS * step // timedelta(days=1), 1)


class Archive:
    """No interval of `resample` and no local day lies in two pieces. With 0 `days` there is one."""

    def __init__(self, history: History, settings: Reading, days: int) -> None:
        self.history, self.settings, self.days = history, settings, days

    def parts_of(self, times: Any) -> np.ndarray:
        micros = label(pd.DatetimeIndex(times).as_unit("us").asi8, self.settings)
        return local_days(micros, self.settings.timezone) // self.days if self.days else micros * 0

    def rows(self, first: int, last: int) -> pd.DataFrame:
        return stored_rows(self.history, first, last)

    def pieces(self, first: int) -> Iterator[tuple[int, pd.DataFrame]]:
        return ((n, self.rows(n, n)) for n in self.history.parts(READINGS) if n >= first)

    def around(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The pieces that `rows` fall in, and the one before."""
        first, last = self.parts_of(rows.index[[0, -1]]).tolist()
        return self.rows(first - 1, last)

    def add(self, rows: pd.DataFrame) -> Difference:
        """A new reading replaces an old one, and an empty cell does not."""
        found = []
        for part, new in rows.groupby(self.parts_of(rows.index)):
            known = self.rows(int(part), int(part))
            found.append(difference := compare(new, known))
            if len(difference.fresh):
                times, names = known.index.union(new.index), known.columns.union(new.columns, False)
                old, given = (frame.reindex(times, columns=names) for frame in (known, new))
                merged = pd.DataFrame(np.where(given.isna(), old, given), times, names, float)
                self.history.put(READINGS, merged.reset_index(names=TIME), int(part))
        return Difference(*(first.append(rest) for first, *rest in zip(*found, strict=True)))


def stored_rows(history: History, first: int, last: int) -> pd.DataFrame:
    rows = history.get(READINGS, first, last)
    return (
        rows.set_index(TIME)
        if len(rows)
        else pd.DataFrame(index=pd.DatetimeIndex([], dtype="M8[us]"))
    )


def compare(new: pd.DataFrame, known: pd.DataFrame) -> Difference:
    given, old = new.to_numpy(float), known.reindex_like(new).to_numpy(float)
    has, had = ~np.isnan(given), ~np.isnan(old)
    # Even a row without readings is news, since it may be the first of its day.
    added = (has & ~had).any(axis=1) | ~new.index.isin(known.index)
    changed = (has & had & ~np.isclose(given, old, rtol=1e-12, atol=0)).any(axis=1)
    return Difference(new.index[added], new.index[changed], new.index[(had & ~has).any(axis=1)])
