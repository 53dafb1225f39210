"""Read a list of known faults, with the same table and time reading as the logs."""

from collections.abc import Mapping, Sequence
from datetime import UTC
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from faultlens.clock import EPOCH, TICK
from faultlens.config.base import nearest
from faultlens.config.reading import Events, Reading
from faultlens.errors import InputError
from faultlens.logs.conventions import DATES, order_from, scan
from faultlens.logs.layout import time_format_of
from faultlens.logs.names import key, matching
from faultlens.logs.numbers import NO_READING
from faultlens.logs.rows import whole_labels
from faultlens.logs.site import Site
from faultlens.logs.sources import sources_of
from faultlens.logs.stamps import DAY, NO_TIME, as_text, has_clock, parse_stamps
from faultlens.logs.tables import Table, open_list
from faultlens.logs.times import instants

TIMES = ("start", "end", "failure")
TEXTS = ("asset", "label", "sensors")


def read_events(
    files: Sequence[Path], settings: Events, reading: Reading, site: Site | None = None
) -> pd.DataFrame:
    """The events in the files' order: start, end, failure, asset, label and sensors.

    Times are on the clock of the readings, and NaT where not given. `sensors` is joined by `;`.
    Without a `site`, the logs are in the `timezone` of `reading`, or else in UTC.
    """
    first = settings.columns.get("start") or settings.columns.get("failure") or "start"
    tables = [open_list(source, first, "start,end,label")[0] for source in sources_of(files)]
    columns = {table: _columns(table, settings) for table in tables if table.names}
    order = _date_order(columns, settings, reading)
    empty = {name: np.zeros(0, int if name in TIMES else object) for name in TIMES + TEXTS}
    site = site or Site(reading.timezone, ("+00:00",))
    parts = [empty, *(_read(table, names, order, site) for table, names in columns.items())]
    found = {name: np.concatenate([part[name] for part in parts]) for name in empty}
    assets = {key(theirs): ours for theirs, ours in settings.assets.items()}
    found["asset"] = np.array([assets.get(key(name), name) for name in found["asset"]], object)
    for row, label in enumerate(found["label"]):
        given = [name.strip() for name in found["sensors"][row].split(";") if name.strip()]
        usual = [
            n for k, names in settings.sensors.items() if matching([k], [label]) for n in names
        ]
        found["sensors"][row] = ";".join(dict.fromkeys(given or usual))
    times = {name: found[name].astype("datetime64[us]") for name in TIMES}
    return pd.DataFrame(times | {name: pd.Series(found[name], dtype="str") for name in TEXTS})


class EventList:
    """The events of `files`, read with `events` and `reading` given as plain data."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        files = [Path(file) for file in settings["files"]]
        events = Events(**settings["events"] or {"files": []})
        self._read = cache(partial(read_events, files, events, Reading(**settings["reading"])))
        self.assets = self._read(None)["asset"]

    def of(self, asset: str, site: Site) -> pd.DataFrame:
        """On the asset's own clock. An event without an asset concerns every asset."""
        owner = self.assets.map(key)
        own = owner.isin(["", key(asset)]) | (asset == "" and owner.nunique() == 1)
        return self._read(site if own.any() else None)[own]


def _columns(table: Table, settings: Events) -> dict[str, str]:
    """The file's name for each column that it has."""
    named = {role: table.column(name, f"columns.{role}") for role, name in settings.columns.items()}
    own = {key(name): name for name in table.names if name not in named.values()}
    columns = {role: own[role] for role in TIMES + TEXTS if role in own} | named
    if "start" not in columns and "failure" not in columns:
        raise InputError(
            f"{table.source} has no column 'start' or 'failure'. Name one with "
            f"`columns: {{start: ...}}`. {nearest('start', table.names)}"
        )
    return {str(role): name for role, name in columns.items()}


def _date_order(
    columns: dict[Table, dict[str, str]], settings: Events, reading: Reading
) -> str | None:
    if settings.date_order:
        return settings.date_order
    votes = [
        scan(table, [names[role] for role in TIMES if role in names], DATES)
        for table, names in columns.items()
    ]
    if reading.date_order and not any(vote.winner for vote in votes):
        return reading.date_order
    return order_from(votes)[0]


def _read(
    table: Table, columns: dict[str, str], order: str | None, site: Site
) -> dict[str, np.ndarray]:
    chunks = list(table.whole_chunks(list(columns.values())))
    lines = np.array([line for chunk in chunks for line in chunk.lines], int)
    found = {}
    for role in TIMES + TEXTS:
        cells = pl.Series([None] * len(lines), dtype=pl.String)
        if role in columns and chunks:
            cells = pl.concat([chunk.cells[columns[role]] for chunk in chunks])
        if role in TIMES:
            found[role] = _times(cells, role, table, lines, order, site)
        else:
            found[role] = whole_labels(cells, table, lines).fill_null("").to_numpy()
    start, end, failure = (found[role] for role in TIMES)
    dated = (start != NO_TIME) | (failure != NO_TIME)
    filled = (end != NO_TIME) | np.any([found[role] != "" for role in TEXTS], axis=0)
    for wrong, problem in (
        (filled & ~dated, "has no start"),
        ((end != NO_TIME) & (end < start), "ends before it starts"),
        ((failure != NO_TIME) & (failure < start), "fails before its start"),
    ):
        if wrong.any():
            raise InputError(f"{table.place(lines[wrong][0])}: the event {problem}.")
    return {role: values[dated] for role, values in found.items()}


def _times(
    cells: pl.Series, role: str, table: Table, lines: np.ndarray, order: str | None, site: Site
) -> np.ndarray:
    text = as_text(cells).fill_null("")
    unit = time_format_of(text.to_list(), Reading())
    stamps = parse_stamps(cells, order, unit)
    time, given = stamps.micros.copy(), ~text.str.contains(NO_READING).to_numpy()
    if role == "end" and unit is None:
        time[(time != NO_TIME) & ~np.array([has_clock(cell) for cell in text], bool)] += DAY - 1
    if site.timezone:  # an event that may mean either pass of a repeated hour covers both
        local = (time != NO_TIME) & ~stamps.utc
        time[local] = instants(time[local], site.timezone)[role == "end"]
    else:
        for row in np.flatnonzero(time != NO_TIME).tolist():
            moment = (EPOCH + int(time[row]) * TICK).replace(
                tzinfo=UTC if stamps.utc[row] else None
            )
            placed = site.place(moment, f"{table.place(lines[row])}: '{text[row]}'")
            time[row] = (placed - EPOCH) // TICK
    if len(bad := np.flatnonzero(given & (time == NO_TIME))):
        raise InputError(
            f"{table.place(lines[bad[0]])}: the {role} '{text[int(bad[0])]}' is not a time that "
            "exists. Write it as 2020-01-31 14:00, or check `date_order`."
        )
    return time
