"""Read a table of separate, labelled rows, with the same table and number reading as the logs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import faultlens.logs.checks as checks
import faultlens.logs.conventions as conventions
from faultlens.config.labelled import Labelled
from faultlens.config.reading import Reading
from faultlens.errors import InputError
from faultlens.logs.columns import assign_roles, check_names
from faultlens.logs.header import kind_of
from faultlens.logs.health import examine
from faultlens.logs.ingest import NoRows
from faultlens.logs.layout import Layout, to_read
from faultlens.logs.names import counted, key, listed, matching
from faultlens.logs.numbers import NATIVE
from faultlens.logs.quality import reader_choices, write_notes
from faultlens.logs.records import read_records
from faultlens.logs.rows import labels
from faultlens.logs.sources import sources_of
from faultlens.logs.spelling import one_spelling
from faultlens.logs.stamps import PLAIN_TIME_NAMES, TIME_NAME, epoch_unit
from faultlens.logs.tables import Table, open_table
from faultlens.logs.tally import Tally

ROW_NAMES = (*PLAIN_TIME_NAMES, "date", "id", "index", "row")
IDENTIFIER = re.compile(r"(?:[\W_](?i:id)|[a-z]I[dD])$")
LEAST_TO_SEE_COUNTING = 20
MOSTLY = 0.9


@dataclass
class LabelledTable:
    """The sound rows of all files, in order."""

    readings: pd.DataFrame
    rows: pd.DataFrame  # line and label; file, asset and group where there are such
    quality: dict[str, Any]
    tally: Tally


class _WholeRows(Layout):
    """Looks at all cells, so that a labelled row without readings is not taken for empty."""

    @property
    def columns(self) -> list[str]:
        return list(self.table.names)


def read_table(
    files: Mapping[str, Sequence[Path]], reading: Reading, named: Labelled, *, new: bool = False
) -> LabelledTable:
    """`files` are by asset. A `new` table, which is to be classified, may lack any column."""
    roles = {"label": named.label, "group": named.group, "asset": reading.asset}
    wanted = {role: name for role, name in roles.items() if name}
    # Counting the rows stands in for a clock.
    settings = reading.model_copy(
        update={"interval": timedelta(seconds=1), "time": None, "asset": None}
    )
    surveys, owners = [], []
    for asset, paths in files.items():
        for source in sources_of(paths):
            table, sample = open_table(source, reading.model_copy(update={"time": [named.label]}))
            if any(sample.values()):
                apart = matching([*wanted.values(), *(reading.time or [])], table.names)
                rest = [name for name in table.names if name not in apart]
                values = tuple(to_read(rest, settings, table.unnamed))
                text = tuple(name for name in values if kind_of(sample[name]) not in ("number", ""))
                whole = _WholeRows(table, values=values, text=text)
                surveys.append(conventions.survey(whole, sample, settings))
                owners.append(asset)
    if not surveys:
        everything = [str(path) for paths in files.values() for path in paths]
        raise NoRows(f"{listed(everything)}: empty, or a header without rows.")
    layouts = conventions.settled(surveys, None, settings)
    tally, parts, rows = Tally(), [], []
    for asset, layout in zip(owners, layouts, strict=True):
        cells = _cells(layout.table, wanted, new)
        if asset:
            cells["asset"] = asset
        if len(layouts) > 1:
            cells["file"] = layout.table.source.name
        tallies: dict[str, Tally] = {}
        for _, records in read_records([layout], settings, tallies) if layout.values else []:
            parts.append(pd.DataFrame(records.values.T, columns=records.names))
            rows.append(cells.loc[records.lines].reset_index())
        for part in tallies.values():
            tally.add(part)
    if not parts:
        raise checks.nothing_read(layouts, tally)
    checks.mostly_sound(tally, assets=1)
    about = pd.concat(rows, ignore_index=True).astype({"label": "str"})
    for role in about.columns.intersection(list(wanted)):
        names = about[role].str.replace(rf"^(-?[\d.]+){NATIVE}$", r"\1", regex=True)
        about[role] = one_spelling(names)
    if not new:
        check_names(list(tally.spelling.values()), settings)
    return _assemble(pd.concat(parts, ignore_index=True), about, tally, layouts, settings)


def _cells(table: Table, wanted: dict[str, str], optional: bool) -> pd.DataFrame:
    """The text of the label, group and asset columns, by line."""
    columns = {
        role: table.column(name, role)
        for role, name in wanted.items()
        if not optional or matching([name], table.names)
    }
    parts = [
        pd.DataFrame(
            {r: labels(chunk.cells[n], table, chunk.lines).to_list() for r, n in columns.items()},
            index=pd.Index(chunk.lines, name="line"),
            dtype="str",
        )
        for chunk in table.chunks(list(columns.values()))
    ]
    cells = pd.concat(parts)
    return cells if "label" in cells else cells.assign(label=None)


def _assemble(
    values: pd.DataFrame,
    rows: pd.DataFrame,
    tally: Tally,
    layouts: Sequence[Layout],
    settings: Reading,
) -> LabelledTable:
    columns = assign_roles(tally, settings)
    readings = pd.DataFrame({name: values[key(name)] for name in columns.kept})
    # In a table sorted by class, a row number or a time would give the label away.
    asked_for = {key(name) for name in settings.sensors or []}
    numbering = [
        name
        for name in columns.sensors
        if key(name) not in asked_for and _numbers_rows(name, readings[name].dropna().to_numpy())
    ]
    columns.sensors = [name for name in columns.sensors if name not in numbering]
    if not columns.sensors:
        raise InputError(f"No column is left to model: {listed(numbering)} only numbers the rows.")
    order = np.arange(len(rows))
    sensors = {n: examine(n, order, readings[n].to_numpy(), tally) for n in columns.kept}
    for figures in sensors.values():  # these two flags presume one unbroken recording
        figures["flags"] = [flag for flag in figures["flags"] if flag not in ("stuck", "counter")]
        figures["stuck"] = None
    quality: dict[str, Any] = {
        "files": len(layouts),
        "rows": {"read": tally.read, "kept": len(rows), "dropped": dict(tally.dropped)},
        "complete_rows": len(rows),
        "damaged": tally.damaged(),
        "columns": {r: getattr(columns, r) for r in ("sensors", "conditions", "groups", "units")},
        "left_out": {"text": columns.text, "empty": columns.empty, "numbering": numbering},
        "reader": reader_choices(layouts),
        "sensors": sensors,
    }
    quality["notes"] = notes = write_notes(quality, columns, tally)
    if numbering:
        notes.append(f"Left out for numbering or timing the rows: {listed(numbering)}.")
    if unlabelled := int(rows["label"].isna().sum()):
        notes.append(
            f"Without a label, so classified but not learned: {counted(unlabelled, 'row')}."
        )
    return LabelledTable(readings[columns.kept], rows, quality, tally)


def _numbers_rows(name: str, values: np.ndarray) -> bool:
    """Whether a column is a row number, an identifier or a time, even in a shuffled table."""
    if key(name) in ROW_NAMES:
        return True
    if len(values) <= LEAST_TO_SEE_COUNTING:
        return False
    if any(map(TIME_NAME.search, re.split(r"[\W_]+", name))) and epoch_unit(f"{values.min():f}"):
        return True
    if (values % 1 == 0).all() and (
        IDENTIFIER.search(name) or (np.diff(np.sort(values)) == 1).mean() > MOSTLY
    ):
        return True
    # It moves one way at every row, or by one fixed step apart from a few restarts.
    steps = np.diff(values)
    usual = np.median(steps)
    return bool(usual and ((steps * usual > 0).all() or np.isclose(steps, usual).mean() > MOSTLY))
