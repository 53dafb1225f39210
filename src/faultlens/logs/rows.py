"""Turn a chunk of cells into times and numbers, leaving out the rows that are damaged."""

from dataclasses import dataclass, fields

import numpy as np
import polars as pl

from faultlens.config.reading import Reading
from faultlens.errors import InputError
from faultlens.logs.layout import Layout, OpenQuestion
from faultlens.logs.names import key
from faultlens.logs.numbers import GARBAGE, Numbers, as_floats, end_to_end, is_typed, parse_numbers
from faultlens.logs.stamps import NO_TIME, ORDERS, as_text, order_of, parse_stamps, stamp_cells
from faultlens.logs.tables import EMPTY, Chunk, Table
from faultlens.logs.tally import Tally

GARBLED, BAD_TIME, HEADER = "garbled row", "unreadable time", "repeated header"
NO_TAG = "no tag name"
LARGEST = 1e300  # beyond it lie infinity and its stand-ins, whose sum would overflow
UNREADABLE = np.inf  # marks a cell until it is counted


@dataclass
class Rows:
    """Parsed rows, along the last axis of each array."""

    time: np.ndarray
    utc: np.ndarray
    offsets: np.ndarray
    lines: np.ndarray
    tags: np.ndarray  # numbers that stand for a long table's tags; zeros in a wide table
    values: np.ndarray  # columns x rows

    def where(self, mask: np.ndarray) -> "Rows":
        """The rows in a mask."""
        if mask.all():
            return self
        return Rows(*(getattr(self, f.name).compress(mask, axis=-1) for f in fields(self)))

    def then(self, later: "Rows") -> "Rows":
        """These rows, followed by others."""
        pairs = ((getattr(self, f.name), getattr(later, f.name)) for f in fields(self))
        return Rows(*(np.concatenate(pair, axis=-1) for pair in pairs))


def labels(cells: pl.Series, table: Table, lines: np.ndarray) -> pl.Series:
    """The names in a column of assets or tags; null where a cell is empty or garbled."""
    text = as_text(cells).str.replace_all(r"\s{2,}|[^\S ]", " ")
    garbled = text.str.contains(GARBAGE).fill_null(False)
    # Damage does not repeat itself. A name that does is beyond the bytes that told the encoding.
    undecoded = text.filter(garbled & text.str.contains("\ufffd", literal=True))
    if len(repeated := undecoded.filter(undecoded.is_duplicated())):
        raise OpenQuestion(
            f"{table.place(lines[(text == repeated[0]).arg_true()[0]])}: '{repeated[0]}' is not "
            f"{table.encoding}, as the start of the file is. Set `encoding`, perhaps to cp1252.",
            "encoding",
            ["cp1252"],
        )
    return text.set((text == "") | garbled, None)


def whole_labels(cells: pl.Series, table: Table, lines: np.ndarray) -> pl.Series:
    """For a list in which an empty cell has a meaning, so that a garbled one must not pass."""
    texts = labels(cells, table, lines)
    if len(garbled := (texts.is_null() & (as_text(cells) != "")).arg_true()):
        raise InputError(
            f"{table.place(lines[garbled[0]])}: {cells[garbled[0]]!r} holds control characters."
        )
    return texts


def parse_rows(
    chunk: Chunk, layout: Layout, settings: Reading, tally: Tally, tags: dict[str, int]
) -> Rows:
    """The chunk's sound rows. `tags` numbers the tags by their `key`, and grows."""
    count = len(chunk.lines)
    values, garbled = _values(chunk, layout, settings, tally)
    time, offsets, wide = np.zeros((3, count), int)
    rows = Rows(time, np.zeros(count, bool), offsets, chunk.lines, wide, values)
    if layout.time:
        cells = stamp_cells(chunk.cells, layout.time)
        stamps = parse_stamps(cells, layout.date_order, layout.time_format)
        rows.time, rows.utc, rows.offsets = stamps.micros, stamps.utc, stamps.offsets
        untimed = rows.time == NO_TIME
    else:
        untimed = ~np.isfinite(values).any(axis=0)
    lost = _drop_untimed(chunk, untimed, layout, tally) if untimed.any() else untimed
    if layout.tag:
        rows.tags = _tag_numbers(chunk, ~lost, layout, tally, tags)
        tally.drop(NO_TAG, layout.table, chunk.lines[(rows.tags < 0) & ~lost])
        lost |= rows.tags < 0
    tally.drop(GARBLED, layout.table, chunk.lines[garbled & ~lost])
    return rows.where(~(garbled | lost))


def _values(
    chunk: Chunk, layout: Layout, settings: Reading, tally: Tally
) -> tuple[np.ndarray, np.ndarray]:
    """The value columns as a matrix, and the rows in which one is garbled."""
    count, columns = len(chunk.lines), [chunk.cells[name] for name in layout.values]
    texts = [column for column in columns if not is_typed(column)]
    cells = end_to_end(texts)
    words = [word for word in settings.missing if isinstance(word, str)]
    numbers = parse_numbers(cells, layout.decimal, settings.thousands, words)
    values = numbers.values.reshape(len(texts), count)
    if len(texts) < len(columns):
        parsed, values = iter(values), np.empty((len(columns), count))
        for index, column in enumerate(columns):
            values[index] = as_floats(column) if is_typed(column) else next(parsed)
    values[np.abs(values) > LARGEST] = np.nan
    index_of = np.flatnonzero([not is_typed(column) for column in columns])
    values[index_of[numbers.unreadable // count], numbers.unreadable % count] = UNREADABLE

    def describe(position: int) -> str:
        place = layout.table.place(chunk.lines[position % count])
        return f"{place}: {cells[int(position)].strip()[:40]!r}"

    if len(numbers.doubtful):
        raise OpenQuestion(
            f"{describe(numbers.doubtful[0])} may have a decimal mark or a thousands mark, and "
            "the file has both decimal points and decimal commas. Set `thousands` to that mark, "
            'or to "" if numbers are never grouped.',
            "thousands",
            ["", "," if layout.decimal == "." else "."],
        )
    for position in numbers.unreadable[np.diff(numbers.unreadable // count, prepend=-1) > 0]:
        tally.examples.setdefault(f"cell {key(texts[position // count].name)}", describe(position))
    if not layout.tag:
        _take_units(numbers, [column.name for column in texts], count, layout, tally)
    # Free text may hold anything, so only a column of numbers can show that a row is garbled.
    telling = np.array([column.name not in layout.text for column in texts], bool)
    garbled = np.zeros(count, bool)
    garbled[numbers.garbled[telling[numbers.garbled // count]] % count] = True
    return values, garbled


def _take_units(
    numbers: Numbers, names: list[str], count: int, layout: Layout, tally: Tally
) -> None:
    if numbers.units is None:
        return
    for index, unit in (
        numbers.units.select(pl.col("at") // count, "unit").unique().sort("*").rows()
    ):
        known = tally.examples.setdefault(f"unit {key(names[index])}", unit)
        if known != unit:
            raise InputError(
                f"{layout.table.source}: '{names[index]}' holds values in both {known} and "
                f"{unit}. Export it in one unit, or list it under `ignore`."
            )
        tally.units.setdefault(key(names[index]), unit)


def _drop_untimed(chunk: Chunk, suspect: np.ndarray, layout: Layout, tally: Tally) -> np.ndarray:
    """Tell empty rows and repeated headers from damage. Returns the rows left out."""
    table, lines = layout.table, chunk.lines[suspect]
    cells = chunk.cells.filter(suspect)
    text = pl.DataFrame(
        {
            f"c{n}": as_text(column).fill_null("").str.to_lowercase()
            for n, column in enumerate(cells)
        }
    )
    own = {name: pl.col(f"c{n}") for n, name in enumerate(cells.columns)}
    names = [name.lower() for name in table.names]
    empty, named, same = (
        text.select(pl.sum_horizontal(tests)).to_series().to_numpy()
        for tests in (
            [cell == "" for cell in own.values()],
            [cell.is_in(names) for cell in own.values()],
            [(cell == name.lower()) | ~cell.is_in(names) for name, cell in own.items()],
        )
    )
    empty, header = empty == text.width, 2 * named > text.width
    if (changed := header & (same < text.width)).any():
        raise InputError(
            f"{table.place(lines[changed][0])} is a second header, with the columns in another "
            "order. Split the file there."
        )
    bad = ~(empty | header) & bool(layout.time)
    tally.drop(EMPTY, table, lines[empty], damage=False)
    tally.drop(HEADER, table, lines[header], damage=False)
    tally.drop(BAD_TIME, table, lines[bad])
    if bad.any():
        _check_times(stamp_cells(cells.filter(bad), layout.time), lines[bad], layout, tally)
    dropped = suspect.copy()
    dropped[suspect] = empty | header | bad
    return dropped


def _check_times(cells: pl.Series, lines: np.ndarray, layout: Layout, tally: Tally) -> None:
    text = as_text(cells).fill_null("")
    tally.examples.setdefault(BAD_TIME, f"{layout.table.place(lines[0])}: {text[0][:40]!r}")
    if layout.date_order in ORDERS and not layout.time_format:
        other = next(order for order in ORDERS if order != layout.date_order)
        # One such date may be damage. Several mean that the others were misread.
        contrary = [row for row, cell in enumerate(text.head(1000)) if order_of(cell) == other]
        if len(contrary) > 2:
            theirs, ours = (order.replace("_", " ") for order in (other, layout.date_order))
            raise InputError(
                f"{layout.table.place(lines[contrary[0]])}: '{text[contrary[0]]}' is {theirs}, but "
                f"the dataset is read {ours}. Correct `date_order`, or export all files alike."
            )


def _tag_numbers(
    chunk: Chunk, sound: np.ndarray, layout: Layout, tally: Tally, tags: dict[str, int]
) -> np.ndarray:
    assert layout.tag
    names = labels(chunk.cells[layout.tag], layout.table, chunk.lines)
    firsts = np.flatnonzero(sound)[names.filter(sound).arg_unique().to_numpy()]
    numbers = {}
    for row in firsts.tolist():
        if (name := names[row]) is not None:
            numbers[name] = tags.setdefault(key(name), len(tags))
            tally.spelling.setdefault(key(name), name)
            if layout.tag_unit and (unit := chunk.cells[layout.tag_unit][row]):
                tally.units.setdefault(key(name), str(unit).strip())
    if not numbers:
        return np.full(len(names), -1)
    return names.replace_strict(numbers, default=-1, return_dtype=pl.Int64).to_numpy()
