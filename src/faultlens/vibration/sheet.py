"""Read the sheet that lists the recordings."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from faultlens.config.base import nearest
from faultlens.config.reading import Reading
from faultlens.config.recordings import Column, Recordings
from faultlens.errors import InputError
from faultlens.logs.names import key
from faultlens.logs.numbers import NATIVE, NO_READING
from faultlens.logs.rows import whole_labels
from faultlens.logs.sources import sources_of
from faultlens.logs.tables import Sample, Table, open_list
from faultlens.vibration.cells import decimal_mark, numbers

NORMAL = "normal"
NUMBERS = ("sample_rate", "rpm", "pulses_per_rev")
SPEEDS = ("rpm", "rpm_channel", "tachometer")
SPELLINGS = {
    "file": "file|files|filename|path|filepath|recording",
    "labels": "labels?|faults?",
    "group": "groups?",
    "sample_rate": "sampl(?:e|ing)(?:rate|frequency)(?:hz)?|fs",
    "rpm": "rpm|speedrpm",
    "rpm_channel": "rpm(?:channel|column)",
    "tachometer": "tach(?:o|ometer)?(?:channel|column)?",
    "pulses_per_rev": "pulsesper(?:rev|revolution|turn)|ppr",
}


@dataclass(frozen=True)
class Entry:
    """A row of the sheet, with the dataset's defaults filled in."""

    file: str  # as the sheet has it
    path: str
    labels: str = ""  # sorted, and joined by ;
    group: str = ""
    sample_rate: float | None = None
    rpm: float | None = None
    rpm_channel: Column | None = None
    tachometer: Column | None = None
    pulses_per_rev: float | None = None


def read_sheets(
    files: Sequence[Path], settings: Recordings, base: Path | None = None
) -> list[Entry]:
    """The recordings in the sheets' order. Paths are relative to `base`, or else to the sheet."""
    entries: dict[str, Entry] = {}
    spellings: dict[str, str] = {}
    names: set[str] = set()
    for source in sources_of(files):
        table, sample = open_list(source, "file", "file,labels,rpm")
        rows = _rows(table, sample)
        known = {key(word) for _, row in rows for word in row.get("labels", "").split(";")} - {""}
        for line, row in rows:
            entry = _entry(row, table, line, settings, base or source.path.parent)
            if entry.path in entries:
                raise InputError(
                    f"{table.place(line)}: {entry.file} is listed twice, so it could be trained "
                    "and tested on. Give it one row, with its labels as a;b."
                )
            named = _labels(row.get("labels", ""), known, settings, spellings, table.place(line))
            group = spellings.setdefault(f"group {key(entry.group)}", entry.group)
            file = entry.path if entry.file in names else entry.file  # from another sheet
            names.add(file)
            entries[entry.path] = replace(entry, file=file, labels=named, group=group)
    if not entries:
        raise InputError(f"{files[0]} lists no recordings.")
    return list(entries.values())


def healthy_label(entries: Sequence[Entry], settings: Recordings) -> str | None:
    """The sheet's word for a healthy machine, if it has one."""
    normal = set(map(key, settings.normal))
    return next((entry.labels for entry in entries if key(entry.labels) in normal), None)


def _columns(table: Table) -> dict[str, str]:
    """The sheet's name for each column that it has."""
    columns = {
        role: name
        for name in reversed(table.names)
        for role, spelling in SPELLINGS.items()
        if re.fullmatch(spelling, re.sub(r"[\W_]", "", key(name)))
    }
    if "file" not in columns:
        hint = nearest("file", table.names) if table.names else "It is empty."
        raise InputError(f"{table.source} has no column 'file' that names the recordings. {hint}")
    return columns


def _rows(table: Table, sample: Sample) -> list[tuple[int, dict[str, Any]]]:
    """Each row's line, and its cells that are not empty."""
    columns = _columns(table)
    numeric = [name for role, name in columns.items() if role in NUMBERS]
    decimal = _decimal(table, sample, numeric)
    rows = []
    for chunk in table.whole_chunks(list(columns.values())):
        cells: dict[str, list[Any]] = {}
        for role, name in columns.items():
            if role in NUMBERS:
                values = numbers(chunk.cells[name], chunk.lines, table, decimal, None)
                cells[role] = [None if np.isnan(value) else float(value) for value in values]
            elif role == "file":  # its blanks are part of its name
                cells[role] = chunk.cells[name].cast(pl.String).str.strip_chars().to_list()
            else:
                cells[role] = whole_labels(chunk.cells[name], table, chunk.lines).to_list()
        for at, line in enumerate(chunk.lines):
            row = {role: column[at] for role, column in cells.items()}
            if row := {role: cell for role, cell in row.items() if cell not in (None, "")}:
                rows.append((int(line), row))
    return rows


def _decimal(table: Table, sample: Sample, columns: list[str]) -> str:
    """1,770 is in doubt in a log, but no machine of this kind turns at 1.77 rpm."""
    try:
        return decimal_mark(table, sample, columns, Reading())
    except InputError:
        return "." if any("," in cell for name in columns for cell in sample[name]) else ","


def _entry(row: dict[str, Any], table: Table, line: int, settings: Recordings, base: Path) -> Entry:
    if "file" not in row:
        raise InputError(f"{table.place(line)} names no file.")
    for role in NUMBERS:
        if not 0 < row.get(role, 1) < np.inf or (role == "pulses_per_rev" and row.get(role, 1) % 1):
            raise InputError(f"{table.place(line)}: {role} cannot be {row[role]:g}.")
    given = {role: row[role] for role in NUMBERS if role in row}
    for role in SPEEDS[1:]:
        if role in row and not re.match(NO_READING, row[role]):
            whole = re.fullmatch(rf"(\d+)(?:[.,]0*)?(?:{NATIVE})?", row[role])
            given[role] = int(whole[1]) if whole else row[role]
    defaults = settings.model_dump(include={*NUMBERS, *SPEEDS})
    values = defaults | given
    if all(values[role] is None for role in SPEEDS):
        raise InputError(
            f"{table.place(line)}: {row['file']} has no speed. Give it `rpm`, `rpm_channel` or "
            "`tachometer`."
        )
    written = Path(row["file"].replace("\\", "/")).expanduser()
    path = os.path.normpath(base / written)
    return Entry(row["file"], path, group=row.get("group", ""), **values)


def _words(cell: str, known: set[str]) -> Iterator[str]:
    """Other marks than ; join only labels that the sheet also has apart: "2,5 g" is one."""
    for word in cell.split(";"):
        parts = re.split(r"[,|+]", word)
        yield from map(str.strip, parts if known.issuperset(map(key, parts)) else [word])


def _is_blank(word: str) -> bool:
    """Unlike #N/A, "#2 bearing" is a name."""
    return bool(re.match(NO_READING, word)) and not re.match(r"#\s*\d", word)


def _labels(
    cell: str, known: set[str], settings: Recordings, spellings: dict[str, str], place: str
) -> str:
    """Labels that differ only in case are one, and so are all words for a healthy machine."""
    normal = set(map(key, settings.normal))
    words = [word for word in _words(cell, known) if key(word) in normal or not _is_blank(word)]
    found = {spellings.setdefault("" if key(w) in normal else key(w), w) for w in words}
    if len(found) > 1 and spellings.get("") in found:
        raise InputError(f"{place}: '{cell}' is both healthy and faulty.")
    return ";".join(sorted(found))
