"""Read time stamps. The shape of a cell gives a format, and polars applies it to the column."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from faultlens.errors import InputError

NO_TIME = np.iinfo(np.int64).min  # NaT, as microseconds
EARLIEST, LATEST = np.array(["1800", "2260"], "datetime64[us]").view(np.int64)
MINUTE, DAY = 60_000_000, 86_400_000_000
MAX_SHAPES = 200
ORDERS = ("day_first", "month_first")
PLAIN_TIME_NAMES = ("time", "timestamp", "time_stamp", "datetime", "date_time", "date time")
TIME_NAME = re.compile(
    r"(?i)time|date|stamp|epoch|unix|zeit|datum|fecha|hora|heure|^(?:t|ts|dt|utc)$"
)
# Each as (microseconds in a unit, the value at the start of 1970).
UNITS = {
    "epoch_s": (1e6, 0),
    "epoch_ms": (1e3, 0),
    "epoch_us": (1.0, 0),
    "epoch_ns": (1e-3, 0),
    "excel": (float(DAY), 25_569),
}
EPOCH_SECONDS = 3e8, 2e9  # 1979 to 2033; beyond that, 2024010112 would pass for one

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]*"
_WEEKDAY = r"^(?i:mon|tue|wed|thu|fri|sat|sun)[A-Za-z]*,? "
_END_OF_DAY = r"([T ])24(:00(?::00)?(?:$|[Z+ -]))"  # meters end a day at 24:00
_CLOCK = (
    r"\d{1,2}(?P<c>[:.])\d{1,2}(?P<seconds>(?P=c)\d{1,2}(?P<fraction>[.,:]\d{1,9})?)?"
    r"(?P<half> ?(?i:[ap]m))?"
)
_ZONE = r"(?P<zone> ?(?:Z|(?:UTC|GMT)?[+-]\d\d(?::?\d\d)?|UTC|GMT))?"
_DATES = {
    r"\d{4}(?P<a>[-/.])\d{1,2}(?P<b>[-/.])\d{1,2}": "%Y{a}%m{b}%d",
    r"\d{1,2}(?P<a>[-/.])\d{1,2}(?P<b>(?P=a))(?P<year>\d{4}|\d\d)": "",
    rf"\d{{1,2}}(?P<a>\.? |[-/.]?){_MONTH}(?P<b>,? |[-/.]?)(?P<year>\d{{4}}|\d\d)": "%d{a}%B{b}{Y}",
    rf"{_MONTH}(?P<a>[-/ ])\d{{1,2}}(?P<b>,? |[-/])(?P<year>\d{{4}}|\d\d)": "%B{a}%d{b}{Y}",
    r"(?:19|20)\d{6}(?=[T _]\d\d?:)": "%Y%m%d",
}
_SHAPES = [
    (re.compile(rf"{date}(?:(?P<join>T|_|-|:|,? +|, ?){_CLOCK})?{_ZONE}"), pattern)
    for date, pattern in _DATES.items()
]
_COMPACT = re.compile(
    r"(?:19|20)\d\d(?:0\d|1[0-2])[0-3]\d(?:(?P<join>[T _-]?)\d{4}(?P<seconds>\d\d)?)?(?P<zone>Z)?"
)
_ANY_DATE = re.compile(
    rf"'?(?:[A-Za-z]+,? )?(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d\d(?:\d\d)?"
    rf"|\d\d?[-/. ]*{_MONTH}[-/., ]*\d\d(?:\d\d)?|{_MONTH}[-/ ]\d\d?[-/, ]+\d\d(?:\d\d)?"
    r"|(?:19|20)\d{6}(?=[T _]\d))(?:$|[TZ _,:'-])"
)
_ANY_CLOCK = re.compile(r"\d\d?:\d\d?(?::\d\d?(?:[.,]\d+)?)?(?: ?(?i:[ap]m))?" + _ZONE)
OPEN_DATE = r"^[ ']*(?:[A-Za-z]+,? )?([0-9]{1,2})[-/.]([0-9]{1,2})[-/.][0-9]{2}"
_OPEN_DATE = re.compile(OPEN_DATE)


@dataclass
class Stamps:
    """A column of times."""

    micros: np.ndarray  # since 1970; NO_TIME where unreadable
    utc: np.ndarray  # where the cell itself fixed the instant, as an offset does
    offsets: np.ndarray  # there, how far its wall clock is ahead of UTC; in microseconds


def is_date(cell: str) -> bool:
    """Whether a cell starts with a date."""
    return bool(_ANY_DATE.match(cell))


def is_clock(cell: str) -> bool:
    """Whether a cell is a time of day."""
    return bool(_ANY_CLOCK.fullmatch(cell))


def is_compact(cell: str) -> bool:
    """Whether a number can be a date such as 20240131 or 20240131143000."""
    return bool(_COMPACT.fullmatch(cell))


def has_clock(cell: str) -> bool:
    """Whether a stamp gives a time of day, and not a date alone."""
    return bool(re.search(r"\d:\d|\d[T _]\d\d(?:\.?\d\d){1,2}Z?$|^\d{12,14}$", cell))


def epoch_unit(cell: str) -> str | None:
    """The unit in which a number is a recent Unix time, if any."""
    if re.fullmatch(r"\d+(?:[.,]\d+)?(?:e\+?\d+)?", cell):
        for unit, (micros, zero) in UNITS.items():
            seconds = float(cell.replace(",", ".")) * micros / 1e6
            if not zero and EPOCH_SECONDS[0] < seconds < EPOCH_SECONDS[1]:
                return unit
    return None


def as_text(cells: pl.Series) -> pl.Series:
    """Cells of any type as text without padding."""
    cells = cells.alias("")  # polars would take a name such as * or ^a$ for a pattern
    if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Duration):
        return pl.Series(cells.name, [None] * len(cells), pl.String)
    if cells.dtype.is_float():
        return cells.cast(pl.String).str.strip_suffix(".0")
    return cells.cast(pl.String).str.strip_chars()


def stamp_cells(cells: pl.DataFrame, columns: tuple[str, ...]) -> pl.Series:
    """The time column, or the date and time columns joined."""
    if len(columns) == 1:
        return cells[columns[0]].alias("")
    date, *rest = (as_text(cells[name]) for name in columns)
    date = date.str.replace(r"[ T]00:00:00(\.0+)?$", "")
    for part in rest:
        date = date + " " + part
    return date


def order_of(cell: str) -> str | None:
    """The only order in which a date can be read; else `either`, or `same` as for 03/03."""
    if match := _OPEN_DATE.match(cell):
        a, b = int(match[1]), int(match[2])
        if 0 < min(a, b) <= 12 < max(a, b) <= 31:
            return ORDERS[b > a]
        if 0 < min(a, b) <= max(a, b) <= 12:
            return "same" if a == b else "either"
    return None


def parse_stamps(cells: pl.Series, order: str | None, time_format: str | None) -> Stamps:
    """Read a column of times. A cell that fits no format in full is left unread."""
    offsets = np.zeros(len(cells), int)
    if cells.dtype in (pl.Datetime, pl.Date):
        zoned, micros = getattr(cells.dtype, "time_zone", None) is not None, _micros(cells)
        offsets = _micros(cells.dt.replace_time_zone(None)) - micros if zoned else offsets
        return Stamps(micros, np.full(len(cells), zoned), offsets)
    if time_format in UNITS:
        unix = np.full(len(cells), time_format != "excel")
        return Stamps(_from_numbers(cells, time_format), unix, offsets)
    text = cells if cells.dtype == pl.String else as_text(cells)
    stamps = Stamps(np.full(len(text), NO_TIME), np.zeros(len(text), bool), offsets)
    rows, next_day = np.arange(len(text)), np.zeros(len(text), int)
    tried: set[str] = set()
    examples = [text[len(text) // 2] or ""] if len(text) else []
    for _ in range(2):  # most columns have one shape, so the rest is looked at only if need be
        patterns = [time_format] if time_format else [_format_of(c, order) for c in examples]
        for pattern in dict.fromkeys(patterns):
            if pattern and pattern not in tried and len(rows):
                micros = _apply(text, pattern)
                read = micros != NO_TIME
                stamps.micros[rows[read]] = micros[read] + next_day[rows[read]]
                stamps.utc[rows[read]] = bool(re.search(r"%[#:]?z|%s|Z$|UTC$|GMT$", pattern))
                if pattern.endswith("z"):
                    offsets[rows[read]] = _offsets(text.filter(read))
                tried.add(pattern)
                if read.all():
                    return stamps
                rows, text = rows[~read], text.filter(~read)
        text, tried = text.str.strip_chars(), set()
        if not time_format:
            text = text.str.strip_chars("'").str.replace(_WEEKDAY, "").str.replace_all(r"\s+", " ")
            if (midnight := text.str.contains(_END_OF_DAY).fill_null(False).to_numpy()).any():
                next_day[rows[midnight]] = DAY
                text = text.str.replace(_END_OF_DAY, "${1}00${2}")
            examples = _commonest_shapes(text)
    return stamps


def _offsets(text: pl.Series) -> np.ndarray:
    """The UTC offsets with which some stamps end."""
    ends = text.str.tail(6)
    found = {}
    for end in ends.unique():
        if match := re.search(r"([+-])(\d\d):?(\d\d)?$", end):
            found[end] = int(f"{match[1]}1") * (60 * int(match[2]) + int(match[3] or 0)) * MINUTE
    return ends.replace_strict(found, default=0, return_dtype=pl.Int64).to_numpy()


def _commonest_shapes(text: pl.Series) -> list[str]:
    cells = text.drop_nulls().alias("cell").to_frame()
    shape = pl.col("cell").str.replace_all(r"\d", "0").alias("shape")
    shapes = cells.group_by(shape, maintain_order=True).agg(pl.col("cell").first(), pl.len())
    return (
        shapes.sort("len", descending=True, maintain_order=True)["cell"].head(MAX_SHAPES).to_list()
    )


def _format_of(cell: str, order: str | None) -> str | None:
    if match := _COMPACT.fullmatch(cell):
        clock = (
            "" if match["join"] is None else f"{match['join']}%H%M{'%S' * bool(match['seconds'])}"
        )
        return f"%Y%m%d{clock}{match['zone'] or ''}"
    for shape, pattern in _SHAPES:
        if match := shape.fullmatch(cell):
            parts = match.groupdict("")
            year = "%y" if len(parts.get("year", "")) == 2 else "%Y"
            if not pattern:
                pattern = "%m{a}%d{b}{Y}" if order == "month_first" else "%d{a}%m{b}{Y}"
                if order == "year_first":
                    pattern = "%y{a}%m{b}%d"
            zone = re.sub(r"[+-].*", "%#z", parts["zone"])
            return pattern.format(Y=year, **parts) + _clock_format(parts) + zone
    return None


def _clock_format(parts: dict[str, str]) -> str:
    if not parts["c"]:
        return ""
    pattern = f"{parts['join']}{'%I' if parts['half'] else '%H'}{parts['c']}%M"
    if parts["seconds"]:
        pattern += f"{parts['c']}%S"
    if parts["fraction"]:
        pattern += "%.f" if parts["fraction"][0] == "." else f"{parts['fraction'][0]}%f"
    return pattern + (f"{parts['half'][:-2]}%p" if parts["half"] else "")


def _apply(text: pl.Series, pattern: str) -> np.ndarray:
    # Python's %f is a fraction of any length. polars has that only after a point.
    if fraction := re.search(r"%S([.,:])%f", pattern):
        text = text.str.replace(rf"(\d\d?[:.]\d\d[:.]\d\d)[{fraction[1]}](\d)", "${1}.${2}")
        pattern = pattern.replace(fraction[0], "%S%.f")
    if re.search("%[HI]", pattern) and "%M" not in pattern:  # polars wants both or neither
        text, pattern = text + " 00", pattern + " %M"
    try:
        micros = _micros(text.str.to_datetime(pattern, time_unit="us", strict=False, cache=False))
    except pl.exceptions.PolarsError as error:
        raise InputError(f"`time_format` '{pattern}' cannot be used: {error}") from error
    return _credible(micros)


def _micros(times: pl.Series) -> np.ndarray:
    return times.to_numpy().astype("datetime64[us]").view(np.int64)  # in UTC, if there is a zone


def _credible(micros: np.ndarray) -> np.ndarray:
    """%Y accepts the 24 of 01/02/24 as the year 24, and a torn year likewise."""
    return np.where((micros >= EARLIEST) & (micros < LATEST), micros, NO_TIME)


def _from_numbers(cells: pl.Series, unit: str) -> np.ndarray:
    if not cells.dtype.is_numeric():
        cells = as_text(cells).str.replace(",", ".", literal=True)
    micros, zero = UNITS[unit]
    scaled = (cells.cast(pl.Float64, strict=False) - zero) * micros
    if unit == "excel":  # a serial day is exact to a millisecond at best
        scaled = (scaled / 1000).round() * 1000
    return _credible(scaled.round().cast(pl.Int64, strict=False).fill_null(NO_TIME).to_numpy())
