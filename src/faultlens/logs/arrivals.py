"""Read one new file with a stored model's settings, whichever of the columns it has."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

import faultlens.logs.bins as bins
import faultlens.logs.checks as checks
from faultlens.clock import typical_step
from faultlens.config.reading import Reading
from faultlens.errors import InputError
from faultlens.logs.digest import MAX_CELLS
from faultlens.logs.ingest import NoRows, layouts_of
from faultlens.logs.layout import Layout, OpenQuestion
from faultlens.logs.names import counted, key, listed, matching
from faultlens.logs.preparation import by_interval
from faultlens.logs.quality import reasons
from faultlens.logs.records import NOBODY, OTHER_TAG, Records, read_records
from faultlens.logs.rows import HEADER
from faultlens.logs.sources import sources_of
from faultlens.logs.tables import EMPTY
from faultlens.logs.tally import Tally

DIALECT = ("encoding", "separator", "decimal")


@dataclass
class Arrival:
    """One asset's rows in one file: cleaned, but neither resampled nor filtered."""

    records: list[Records]
    rows: pd.DataFrame  # one for each stamp, with the columns named by `key`
    tally: Tally
    long: bool  # a tag without readings is simply absent from a long table


def losses(tally: Tally, names: list[str]) -> list[str]:
    """Notes on the rows that were left out, and on cells of these columns that hold no number."""
    dropped = {why: n for why, n in tally.dropped.items() if why not in (EMPTY, HEADER, OTHER_TAG)}
    first = f" The first is line {tally.places[0][2]}." if tally.places else ""
    notes = [f"Rows left out: {reasons(dropped)}.{first}"] * bool(dropped)
    if hit := {name: n for name in names if (n := tally.cells[key(name), "unreadable"])}:
        cells = counted(sum(hit.values()), "cell")
        notes.append(f"{cells} could not be read as numbers, in {listed(list(hit))}.")
    return notes


def read_arrival(
    file: Path, settings: Reading, needs: list[str], renames: Mapping[str, str]
) -> dict[str, Arrival | InputError]:
    """By value of the `asset` column, or under "". `renames` maps a file's names to the model's.

    The stored dialect is partly what was detected in training. So where the columns that the model
    `needs` do not come out whole, the file's own dialect is tried.
    """
    try:
        found = _read(file, settings, renames)
    except NoRows:
        raise
    except InputError as error:
        try:
            return _read_afresh(file, settings, renames)
        except InputError as second:
            # Only a file that was understood so far can raise a question.
            further = isinstance(second, OpenQuestion) and not isinstance(error, OpenQuestion)
            raise (second if further else error) from None
    if flaws := _flaws(found, needs):
        with suppress(InputError):
            if _flaws(again := _read_afresh(file, settings, renames), needs) < flaws:
                return again
    return found


def _read_afresh(
    file: Path, settings: Reading, renames: Mapping[str, str]
) -> dict[str, Arrival | InputError]:
    afresh = settings.model_copy(update=dict.fromkeys(DIALECT))
    try:
        return _read(file, afresh, renames)
    except OpenQuestion as question:
        # Every number is like 1.234, with the mark that was the decimal one in training.
        if (question.setting, question.choices[:1]) != ("decimal", [settings.decimal]):
            raise
        return _read(file, afresh.model_copy(update={"decimal": settings.decimal}), renames)


def _flaws(found: Mapping[str, Arrival | InputError], needs: list[str]) -> int:
    return sum(
        isinstance(one, InputError)
        or key(name) not in one.rows
        or bool(one.tally.cells[key(name), "unreadable"])
        for one in found.values()
        for name in needs
    )


def under_old_names(settings: Reading, renames: Mapping[str, str]) -> Reading:
    """The settings for a file in which some columns have other names."""
    old = {key(new): name for name, new in renames.items()}
    limits = {
        name: bounds
        for pattern, bounds in settings.limits.items()
        for name, new in renames.items()
        if matching([pattern], [new])
    }
    return settings.model_copy(
        update={
            "context": [*settings.context, *renames],
            "limits": settings.limits | limits,
            "time": settings.time and [old.get(key(name), name) for name in settings.time],
            "asset": settings.asset and old.get(key(settings.asset), settings.asset),
        }
    )


def _read(
    file: Path, settings: Reading, renames: Mapping[str, str]
) -> dict[str, Arrival | InputError]:
    settings = under_old_names(settings, renames).model_copy(update={"resample": None})
    layouts, _ = layouts_of(sources_of([file]), [], settings, None)
    new = {key(name): key(to) for name, to in renames.items()}
    tallies: dict[str, Tally] = {}
    records: dict[str, list[Records]] = {}
    cells = 0
    for asset, part in read_records(layouts, settings, tallies):
        names = [new.get(name, name) for name in part.names]
        if twice := [to for to in renames.values() if names.count(key(to)) > 1]:
            raise InputError(f"{file} has '{twice[0]}' already, so no column can be renamed to it.")
        records.setdefault(asset, []).append(replace(part, names=names))
        if (cells := cells + part.values.size) > MAX_CELLS:
            raise InputError(f"{file} holds more than {MAX_CELLS:,} values. Split it by time.")
    torn = tallies.pop(NOBODY, Tally())
    if not tallies:
        raise checks.nothing_read(layouts, torn)
    found: dict[str, Arrival | InputError] = {}
    for asset, tally in tallies.items():
        tally.add(torn)
        try:
            found[asset] = _checked(records.get(asset, []), tally, len(tallies), layouts, settings)
        except InputError as error:
            if not settings.asset:
                raise
            found[asset] = error
    return found


def _checked(
    records: list[Records], tally: Tally, assets: int, layouts: list[Layout], settings: Reading
) -> Arrival:
    if not records:
        raise checks.nothing_read(layouts, tally)
    checks.mostly_sound(tally, assets)
    checks.one_clock(tally, settings)
    totals = bins.collapse(records, settings)
    time, rows = totals.span[0], by_interval(totals, settings)
    checks.one_row_per_stamp(totals.counts[bins.CONFLICTS].mean(), time, layouts[0], settings)
    checks.no_strays(time, typical_step(time), tally)
    return Arrival(records, rows, tally, long=any(layout.tag for layout in layouts))
