"""Text, workbook and Parquet files as one thing: named columns, read a chunk at a time."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import polars as pl

from faultlens.config.base import nearest
from faultlens.config.reading import Reading
from faultlens.errors import InputError
from faultlens.logs.delimited import blocks, detect_encoding, detect_separator, whole_lines
from faultlens.logs.files import PARQUET, WORKBOOKS
from faultlens.logs.header import Header, find_header
from faultlens.logs.names import key
from faultlens.logs.sources import Source
from faultlens.logs.stamps import TIME_NAME, as_text
from faultlens.logs.work import ahead
from faultlens.logs.workbooks import read_sheet

MAX_COLUMNS = 5000
HEAD_ROWS = 120
HEAD_BYTES = 1 << 18
BLOCK_BYTES = 8 << 20
BLOCK_CELLS = 1 << 20
TORN, EMPTY = "torn row", "empty row"
ROW_INDEX = re.compile(r"Unnamed: 0|__index_level_\d+__")

Sample = dict[str, list[str]]


class _NoHeader(InputError):
    """No row of names fits the rows below it."""


@dataclass
class Chunk:
    """Some of a table's rows: text, or whatever types Parquet holds."""

    cells: pl.DataFrame
    lines: np.ndarray
    dropped: dict[str, np.ndarray] = field(default_factory=dict)  # lines, by reason


@dataclass(frozen=True)
class Table:
    """A source, and what is needed to read its rows."""

    source: Source
    names: tuple[str, ...] = ()
    units: tuple[str, ...] = ()
    unnamed: tuple[str, ...] = ()  # the row index that pandas or R wrote, which is no sensor
    first_line: int = 1
    width: int = 0
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    typed: tuple[str, ...] = ()  # Parquet columns that hold something other than text

    def place(self, line: int) -> str:
        """The file and the line, for a message."""
        return f"{self.source}, {'line' if self.separator else 'row'} {line}"

    def column(self, name: str, setting: str) -> str:
        """This table's spelling of a column that a setting names."""
        if found := [own for own in self.names if key(own) == key(name)]:
            return found[0]
        hint = nearest(name, self.names)
        raise InputError(f"{self.source} has no column '{name}' (`{setting}`). {hint}")

    def chunks(self, columns: Sequence[str]) -> Iterator[Chunk]:
        """The rows of some columns, in the file's order."""
        columns = list(dict.fromkeys(columns or self.names[:1]))
        if self.separator:
            return _text_chunks(self, columns)
        return (_sheet_chunks if self.sheet else _parquet_chunks)(self, columns)

    def whole_chunks(self, columns: Sequence[str]) -> Iterator[Chunk]:
        """For a list of events or recordings, in which a lost row would change every score."""
        for chunk in self.chunks(columns):
            if len(torn := chunk.dropped.get(TORN, chunk.lines[:0])):
                raise InputError(
                    f"{self.place(torn[0])} does not have the header's {len(self.names)} cells. "
                    f"Put quotes around any cell that holds {self.separator!r}."
                )
            yield chunk


def open_table(source: Source, settings: Reading) -> tuple[Table, Sample]:
    """A table and the text of its first rows. An empty file gives a table without names."""
    if source.size == 0:
        return Table(source), {}
    if source.suffix in PARQUET:
        return _open_parquet(source)
    encoding = separator = sheet = None
    if source.suffix in WORKBOOKS:
        sheet, cells = read_sheet(source, settings.sheet)
        rows = [[c.strip() for c in row] for row in cells.head(HEAD_ROWS).fill_null("").rows()]
        lines = list(range(1, len(rows) + 1))
    else:
        encoding = settings.encoding or detect_encoding(source)
        head = next(whole_lines(source, encoding, HEAD_BYTES), b"")
        separator = settings.separator or detect_separator(head)
        block = next(blocks(source, encoding, separator, HEAD_BYTES), None)
        limit = HEAD_ROWS + (settings.header_row or 0)
        rows, lines = (block.rows(limit), block.lines[:limit].tolist()) if block else ([], [])
    if len(rows) < HEAD_ROWS and not any(map(any, rows)):
        return Table(source), {}
    _check_width(source, max(map(len, rows)) - 1)
    header = _header(source, rows, lines, settings)
    names, unnamed = _distinct(header.names)
    first_line = lines[header.start] if header.start < len(lines) else lines[-1] + 1
    units = tuple(unit.strip("[]() ") for unit in header.units)
    table = Table(
        source, names, units, unnamed, first_line, header.width, encoding, separator, sheet
    )
    body = [row for row in rows[header.start :] if any(row)]
    whole = [row for row in body if len(row) == header.width]
    if len(body) > 1 and not whole:
        raise _NoHeader(
            f"{table.place(first_line)} has {len(body[0])} cells, but the header has "
            f"{len(names)}. Check `separator` and `header_row`."
        )
    if not whole:  # empty rows may fill the head, and must not pass for the whole file
        later = (
            row for chunk in table.chunks(names) for row in chunk.cells.fill_null("").iter_rows()
        )
        whole = [[cell.strip() for cell in row] for row in islice(filter(any, later), HEAD_ROWS)]
    columns = zip(*whole, strict=True) if whole else [()] * len(names)
    return table, dict(zip(names, map(list, columns), strict=False))


def open_list(source: Source, column: str, example: str) -> tuple[Table, Sample]:
    """A list of events or recordings. No logger wrote it, so the dataset's dialect does not apply.

    `column` helps to find the header, and `example` shows one.
    """
    try:
        return open_table(source, Reading(time=[column]))
    except _NoHeader:
        raise InputError(
            f"{source} needs a row of column names, such as {example}, and as many cells in each "
            "row below it."
        ) from None


def _header(source: Source, rows: list[list[str]], lines: list[int], settings: Reading) -> Header:
    at = None
    if settings.header_row is not None:
        at = int(np.searchsorted(lines, settings.header_row)) if settings.header_row else -1
    if any(map(any, rows)) and (header := find_header(rows, at, settings.time or [])):
        return header
    shown = next((row for row in rows if any(row)), [])
    raise _NoHeader(
        f"{source} has no row of column names that fits its rows; it starts with "
        f"{' | '.join(shown)[:80]!r}. Set `header_row` to the line with the names, or to 0 if "
        "there is none, and check `separator`."
    )


def _check_width(source: Source, width: int) -> None:
    if width > MAX_COLUMNS:
        raise InputError(f"{source} has more than {MAX_COLUMNS:,} columns, which is the limit.")


def _distinct(written: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    names: dict[str, str] = {}
    unnamed = []
    for number, text in enumerate(written, 1):
        stem = " ".join((text.lstrip("#") if number == 1 else text).split())
        stem = re.sub(r"^'(.+)'$", r"\1", stem)
        if ROW_INDEX.fullmatch(stem) or (not stem and number == 1 and any(written)):
            unnamed.append(stem := f"column {number}")
        stem = stem or f"column {number}"
        name, copy = stem, 1
        while key(name) in names:
            name = f"{stem} ({(copy := copy + 1)})"
        names[key(name)] = name
    return tuple(names.values()), tuple(unnamed)


def _text_chunks(table: Table, columns: list[str]) -> Iterator[Chunk]:
    assert table.encoding and table.separator
    # Cells beyond the names must be empty: a trailing separator could hide a shifted row.
    spare = list(range(len(table.names), table.width))
    position = {name: index for index, name in enumerate(table.names)}
    wanted = sorted({position[name] for name in columns}) + spare
    schema = {str(index): pl.String for index in range(table.width)}
    for block in ahead(blocks(table.source, table.encoding, table.separator, BLOCK_BYTES)):
        body = block.lines >= table.first_line
        whole = body & (block.widths() == table.width)
        damaged = np.flatnonzero(body & ~whole)
        padding = b" \t\r\0\x1a" + block.separator.encode()
        blank = np.array([not block.row(n).strip(padding) for n in damaged.tolist()], np.bool_)
        dropped = {EMPTY: block.lines[damaged[blank]], TORN: block.lines[damaged[~blank]]}
        if not len(lines := block.lines[whole]):
            cells = pl.DataFrame(schema=schema)
        else:
            cells = pl.read_csv(
                block.text if whole.all() else block.only(whole),
                has_header=False,
                separator=block.separator,
                quote_char=None,
                schema=schema,
                columns=wanted,
                raise_if_empty=False,
            )
        for index in spare:
            if (extra := cells[str(index)]).null_count() < len(extra):
                shifted = (extra.str.strip_chars().fill_null("") != "").to_numpy()
                dropped[TORN] = np.sort(np.append(dropped[TORN], lines[shifted]))
                cells, lines = cells.filter(~shifted), lines[~shifted]
        named = cells[[str(position[name]) for name in columns]]
        named.columns = columns
        yield Chunk(named, lines, dropped)


def _sheet_chunks(table: Table, columns: list[str]) -> Iterator[Chunk]:
    rows = read_sheet(table.source, table.sheet)[1].slice(table.first_line - 1)
    cells = pl.DataFrame({name: rows.to_series(table.names.index(name)) for name in columns})
    yield Chunk(cells, np.arange(len(rows)) + table.first_line)


@contextmanager
def _parquet(source: Source) -> Iterator[Any]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    content = source.whole()
    with (
        source.reading((pa.ArrowException, OSError), "Parquet"),
        pq.ParquetFile(io.BytesIO(content) if isinstance(content, bytes) else content) as file,
    ):
        yield file


def _open_parquet(source: Source) -> tuple[Table, Sample]:
    import pyarrow as pa

    with _parquet(source) as file:
        schema = file.schema_arrow
        _check_width(source, len(schema))
        names, unnamed = _distinct(schema.names)
        # Floats stand for themselves, which spares decoding a page of every unused sensor.
        sample: Sample = {name: ["0"] * min(1, file.metadata.num_rows) for name in names}
        telling = {
            column.name: name
            for column, name in zip(schema, names, strict=True)
            if not pa.types.is_nested(column.type)
            and not pa.types.is_float32(column.type)
            and not (pa.types.is_floating(column.type) and not TIME_NAME.search(name))
        }
        for batch in islice(file.iter_batches(HEAD_ROWS, columns=list(telling)), 1):
            for written, cells in zip(batch.schema.names, batch.columns, strict=True):
                sample[telling[written]] = as_text(pl.Series(cells)).fill_null("").to_list()
    text = re.compile("string|dictionary").search
    typed = [name for name, kind in zip(names, schema.types, strict=True) if not text(str(kind))]
    return Table(source, names, unnamed=unnamed, typed=tuple(typed)), sample


def _parquet_chunks(table: Table, columns: list[str]) -> Iterator[Chunk]:
    with _parquet(table.source) as file:
        written = dict(zip(table.names, file.schema_arrow.names, strict=True))
        rows, line = max(1000, BLOCK_CELLS // len(columns)), 1
        for batch in file.iter_batches(rows, columns=[written[name] for name in columns]):
            cells = pl.DataFrame({name: pl.Series(batch[written[name]]) for name in columns})
            yield Chunk(cells, np.arange(line, line + len(cells)))
            line += len(cells)
