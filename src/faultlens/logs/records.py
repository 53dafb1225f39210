"""Stream a file as records: on the dataset's clock, a column per sensor, and cleaned."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from faultlens.clock import EPOCH, TICK, written
from faultlens.config.base import to_clock
from faultlens.config.reading import Reading
from faultlens.errors import InputError
from faultlens.logs.layout import Layout, to_read
from faultlens.logs.names import key, matching
from faultlens.logs.offsets import sightings
from faultlens.logs.rows import UNREADABLE, Rows, labels, parse_rows
from faultlens.logs.sentinels import declared_values, looks_like_sentinel, suspects
from faultlens.logs.stamps import NO_TIME
from faultlens.logs.tables import BLOCK_CELLS, EMPTY, MAX_COLUMNS, Chunk, Table
from faultlens.logs.tally import Tally
from faultlens.logs.times import instants, unfold
from faultlens.logs.work import ahead

MAX_ASSETS = 1000
SKIPPED_HOUR, REPEATED_HOUR = "time skipped by daylight saving", "time repeated by daylight saving"
OUTSIDE, OTHER_TAG, NO_ASSET = "outside the period", "tag not used", "no asset name"
NOBODY = "\0"  # the tally of rows whose asset is unknown


@dataclass
class Records:
    """Readings in the file's order. Stamps may repeat."""

    table: Table
    names: list[str]  # as keys
    time: np.ndarray
    lines: np.ndarray
    values: np.ndarray  # names x records

    def where(self, mask: np.ndarray) -> "Records":
        """The records in a mask."""
        return Records(
            self.table, self.names, self.time[mask], self.lines[mask], self.values[:, mask]
        )


def read_records(
    layouts: Sequence[Layout], settings: Reading, tallies: dict[str, Tally], only: str | None = None
) -> Iterator[tuple[str, Records]]:
    """Each asset's records, or `only` one's, a chunk at a time. Fills in `tallies`."""
    streams: dict[str, _Stream] = {}
    for layout in layouts:
        for chunk in ahead(layout.table.chunks(layout.columns)):
            for asset, part in _by_asset(chunk, layout, tallies.setdefault(NOBODY, Tally())):
                if only in (None, asset):
                    if asset not in streams:
                        streams[asset] = _Stream(settings, tallies.setdefault(asset, Tally()))
                    yield from ((asset, r) for r in streams[asset].feed(part, layout))
        for asset, stream in streams.items():
            yield from ((asset, records) for records in stream.flush(layout))


def _by_asset(chunk: Chunk, layout: Layout, nobody: Tally) -> Iterator[tuple[str, Chunk]]:
    for reason, lines in chunk.dropped.items():
        nobody.read += len(lines)
        nobody.drop(reason, layout.table, lines, damage=reason != EMPTY)
    if layout.asset is None:
        yield from [("", chunk)] if len(chunk.lines) else []
        return
    names = (
        labels(chunk.cells[layout.asset], layout.table, chunk.lines)
        .alias("asset")
        .to_frame()
        .with_row_index()
    )
    groups = names.group_by("asset", maintain_order=True).agg("index")
    if len(groups) > MAX_ASSETS:
        raise InputError(
            f"{layout.table.source}: the `asset` column '{layout.asset}' has more than "
            f"{MAX_ASSETS:,} different values, which is the limit. Does it name machines?"
        )
    for asset, rows in zip(groups["asset"], groups["index"], strict=True):
        if asset is None or key(asset) == key(layout.asset):
            nobody.read += len(rows)
            nobody.drop(NO_ASSET, layout.table, chunk.lines[rows.to_numpy()])
        else:
            yield asset, Chunk(chunk.cells[rows], chunk.lines[rows.to_numpy()])


class _Stream:
    """One asset's rows, and what must be remembered from chunk to chunk."""

    def __init__(self, settings: Reading, tally: Tally) -> None:
        self.settings, self.tally = settings, tally
        self.tags: dict[str, int] = {}
        self.latest: dict[int, int] = {}  # the last stamp seen, by tag
        self.counted = 0  # rows so far, which is the clock of logs without times
        self.held: Rows | None = None
        self.missing: np.ndarray | None = None

    def feed(self, chunk: Chunk, layout: Layout) -> Iterator[Records]:
        """The records of a chunk, unless it ends within a repeated hour."""
        self.tally.read += len(chunk.lines)
        if self.missing is None:
            self.missing = declared_values(self.settings.missing, pl.Float32 in chunk.cells.dtypes)
            self._take_names(layout)
        rows = parse_rows(chunk, layout, self.settings, self.tally, self.tags)
        self.held = rows = rows if self.held is None else self.held.then(rows)
        if zone := self.settings.timezone:
            early, late = instants(rows.time[-1:], zone)
            if ((early != late) & ~rows.utc[-1:]).any():
                return
        yield from self._release(layout)

    def flush(self, layout: Layout) -> Iterator[Records]:
        """End the file."""
        yield from self._release(layout)
        self.missing = None

    def _take_names(self, layout: Layout) -> None:
        table = layout.table
        for name in table.names:
            self.tally.spelling.setdefault(key(name), name)
        if not layout.tag:
            for name, unit in zip(table.names, table.units, strict=False):
                if unit.strip("-"):
                    self.tally.units.setdefault(key(name), unit)

    def _release(self, layout: Layout) -> Iterator[Records]:
        rows, self.held = self.held, None
        if rows is None or not len(rows.time):
            return
        rows = self._on_clock(rows, layout.table)
        if not len(rows.time):
            return
        self._watch_clock(rows, layout.table)
        if layout.tag:
            parts = self._widened(rows, layout.table)
        else:
            names = [key(name) for name in layout.values]
            parts = iter([Records(layout.table, names, rows.time, rows.lines, rows.values)])
        for records in parts:
            self._clean(records)
            yield records

    def _on_clock(self, rows: Rows, table: Table) -> Rows:
        settings, tally = self.settings, self.tally
        if settings.interval:
            numbers = np.arange(self.counted, self.counted + len(rows.time))
            rows.time, self.counted = numbers * (settings.interval // TICK), numbers[-1] + 1
        elif settings.timezone and not rows.utc.all():
            early, late = (
                np.where(rows.utc, rows.time, t) for t in instants(rows.time, settings.timezone)
            )
            rows.time = early.copy()
            for tag in np.unique(rows.tags[early != late]):
                series = (rows.tags == tag) & (early != NO_TIME)
                rows.time[series] = unfold(early[series], late[series])
            tally.drop(SKIPPED_HOUR, table, rows.lines[early == NO_TIME])
            tally.drop(
                REPEATED_HOUR, table, rows.lines[(rows.time == NO_TIME) & (early != NO_TIME)]
            )
        for clock, on_it in (("utc", rows.utc), ("local", ~rows.utc)):
            if on_it.any():
                tally.examples.setdefault(clock, table.place(rows.lines[on_it.argmax()]))
        keep = rows.time != NO_TIME
        for bound, beyond in zip(settings.period or (), (np.less, np.greater_equal), strict=False):
            if bound is not None:
                time = rows.time if bound.tzinfo or settings.timezone else rows.time + rows.offsets
                outside = keep & beyond(time, (to_clock(bound, settings.timezone) - EPOCH) // TICK)
                tally.drop(OUTSIDE, table, rows.lines[outside], damage=False)
                keep &= ~outside
        if (fixed := keep & rows.utc).any():
            tally.offsets |= sightings(rows.time[fixed], rows.offsets[fixed])
        return rows.where(keep)

    def _watch_clock(self, rows: Rows, table: Table) -> None:
        ends = rows.time.argmin(), rows.time.argmax()
        self.tally.span([(int(rows.time[end]), table.place(rows.lines[end])) for end in ends])
        order = np.argsort(rows.tags, kind="stable")
        for series in np.split(order, np.flatnonzero(np.diff(rows.tags[order])) + 1):
            tag, time = int(rows.tags[series[0]]), rows.time[series]
            steps = np.diff(time, prepend=self.latest.get(tag, time[0]))
            self.latest[tag] = time[-1]
            self.tally.forward += int(np.count_nonzero(steps > 0))
            if len(back := np.flatnonzero(steps < 0)):
                self.tally.backward += len(back)
                place = table.place(rows.lines[series[back[0]]])
                self.tally.examples.setdefault("backward", f"{place} ({written(time[back[0]])})")

    def _widened(self, rows: Rows, table: Table) -> Iterator[Records]:
        """A record per stamp of a long table, and a further one for each tag that repeats."""
        if len(self.tags) > MAX_COLUMNS:
            raise InputError(
                f"{table.source} has more than {MAX_COLUMNS:,} tags, which is the limit."
            )
        names = to_read(self.tags, self.settings)
        column = np.full(len(self.tags), -1)
        column[[self.tags[name] for name in names]] = np.arange(len(names))
        self.tally.drop(OTHER_TAG, table, rows.lines[column[rows.tags] < 0], damage=False)
        rows = rows.where(column[rows.tags] >= 0)
        if not len(rows.time):
            return
        order = np.lexsort((rows.tags, rows.time))
        time, columns, position = rows.time[order], column[rows.tags[order]], np.arange(len(order))
        new_time = np.append(True, np.diff(time) != 0)
        new_cell = new_time | np.append(True, np.diff(columns) != 0)
        repeat = position - np.maximum.accumulate(position * new_cell)
        depth = np.maximum.reduceat(repeat, np.flatnonzero(new_time)) + 1
        record = (np.cumsum(depth) - depth)[np.cumsum(new_time) - 1] + repeat
        self.tally.joined += len(order) - int(depth.sum())
        times, size = np.repeat(time[new_time], depth), 4 * BLOCK_CELLS // len(names)
        for start in range(0, len(times), size):  # tags with their own stamps make it sparse
            inside = (record >= start) & (record < start + size)
            part = times[start : start + size]
            values, lines = np.full((len(names), len(part)), np.nan), np.zeros(len(part), int)
            values[columns[inside], record[inside] - start] = rows.values[0, order[inside]]
            lines[record[inside] - start] = rows.lines[order[inside]]
            yield Records(table, names, part, lines, values)

    def _clean(self, records: Records) -> None:
        """Blank what is no reading, and count it."""
        assert self.missing is not None
        names, values, cells = records.names, records.values, self.tally.cells

        def blank(index: int, mask: np.ndarray, fate: str) -> None:
            if count := int(np.count_nonzero(mask)):
                values[index, mask] = np.nan
                cells[names[index], fate] += count

        # A column's extremes show whether there is anything to look for in it.
        lows, highs = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
        for index in np.flatnonzero(highs == UNREADABLE).tolist():
            blank(index, values[index] == UNREADABLE, "unreadable")
        for value in self.missing:
            for index in np.flatnonzero((lows <= value) & (value <= highs)).tolist():
                blank(index, values[index] == value, "missing")
        for pattern, (low, high) in self.settings.limits.items():
            low, high = -np.inf if low is None else low, np.inf if high is None else high
            for index in map(names.index, matching([pattern], names)):
                if lows[index] < low or highs[index] > high:
                    blank(index, (values[index] < low) | (values[index] > high), "beyond_limits")
        extremes = zip(names, lows.tolist(), highs.tolist(), strict=True)
        for index, (name, lowest, highest) in enumerate(extremes):
            cells[name, "read"] += int(np.count_nonzero(~np.isnan(values[index])))
            if highest == UNREADABLE or looks_like_sentinel(lowest) or looks_like_sentinel(highest):
                self.tally.suspects.update({(name, v): n for v, n in suspects(values[index])})
            if name == key(self.settings.truth or ""):
                values[index] = np.abs(np.sign(values[index]))
