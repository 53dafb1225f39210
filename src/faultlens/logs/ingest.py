"""From a dataset's raw files to one table of readings per asset, with an account of every row."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import faultlens.logs.bins as bins
import faultlens.logs.checks as checks
import faultlens.logs.conventions as conventions
from faultlens.clock import TICK, typical_step, written, written_offset
from faultlens.config.reading import Reading
from faultlens.errors import InputError
from faultlens.logs.columns import assign_roles, check_names
from faultlens.logs.digest import Digest, digest_all, disjoint_bins, fingerprint
from faultlens.logs.health import examine
from faultlens.logs.layout import Layout, lay_out
from faultlens.logs.names import key, listed, matching
from faultlens.logs.offsets import fitting_zone
from faultlens.logs.preparation import to_keep
from faultlens.logs.quality import coverage, find_gaps, reader_choices, write_notes
from faultlens.logs.records import NOBODY
from faultlens.logs.sources import Source, sources_of
from faultlens.logs.tables import open_table
from faultlens.logs.tally import Tally
from faultlens.logs.work import cached, each

logger = logging.getLogger(__name__)


class NoRows(InputError):
    """All the files are empty, or hold only a header."""


@dataclass
class Ingested:
    """One asset's data."""

    readings: pd.DataFrame
    """`time`, sorted and unique, then sensors, conditions, context and truth as floats."""
    quality: dict[str, Any]
    """The account of the ingestion, ready for JSON."""


def ingest(
    files: Sequence[Path],
    settings: Reading,
    *,
    cache: Path | None = None,
    siblings: Iterable[Path] = (),
) -> dict[str, Ingested | InputError]:
    """The readings by value of the `asset` column, or under "" if there is none.

    An unusable asset of such a column gives its error in place of readings. `siblings` are the
    dataset's other files, which are opened only if these leave the date order open.
    """
    layouts, notes = layouts_of(sources_of(files), siblings, settings, cache)
    digests = digest_all(layouts, settings, cache)
    assets = sorted({asset for digest in digests for asset in digest.tallies} - {NOBODY})
    tallies = {asset: _tally(digests, asset) for asset in assets or [""]}
    if not any(digest.bins for digest in digests):
        raise checks.nothing_read(layouts, next(iter(tallies.values())))
    check_names(
        list({k: n for t in tallies.values() for k, n in t.spelling.items()}.values()), settings
    )
    results: dict[str, Ingested | InputError] = {}
    for asset, tally in tallies.items():
        try:
            parts = disjoint_bins(digests, asset, settings, cache)
            checks.mostly_sound(tally, assets=len(tallies))
            results[asset] = result = _assemble(parts, tally, layouts, settings)
            if not settings.date_order and layouts[0].date_order:
                checks.days_follow(result.readings["time"].to_numpy(), layouts[0])
            result.quality["notes"] += notes + checks.uneven_files(digests, asset, result.quality)
        except InputError as error:
            if not settings.asset:
                raise
            results[asset] = error
    return results


def layouts_of(
    sources: Sequence[Source], siblings: Iterable[Path], settings: Reading, cache: Path | None
) -> tuple[list[Layout], list[str]]:
    """How to read each file that has rows, and notes on the choices made."""
    if not sources:
        raise InputError("There are no files to read.")
    depends = fingerprint(settings), settings.date_order, settings.decimal

    def survey(source: Source) -> conventions.Survey | None:
        return cached(cache, partial(_survey, source, settings), "survey", source, depends)

    def dates(layout: Layout) -> conventions.Votes:
        return cached(cache, partial(conventions.scan_dates, layout), "dates", layout)

    def further() -> Iterator[conventions.Votes]:
        open_files = [s.layout for s in surveys if s.day_and_month]
        yield from map(dates, open_files)
        for path in siblings if open_files else ():
            with suppress(InputError):  # a sibling's faults are for its own job to report
                others = filter(None, map(survey, sources_of([path])))
                yield from (dates(other.layout) for other in others if other.day_and_month)

    found = dict(zip(sources, each(survey, sources), strict=True))
    surveys = [survey for survey in found.values() if survey]
    empty = [str(source) for source, survey in found.items() if not survey]
    if not surveys:
        raise NoRows(f"{listed(empty)}: empty, or a header without rows.")
    notes = [f"Skipped for having no rows: {listed([Path(e).name for e in empty])}."] * bool(empty)
    if empty:
        logger.warning(notes[0])
    order: str | None = settings.date_order
    if order is None:
        order, proved = conventions.date_order(surveys, further())
        if order and not proved:
            notes.append("Dates with points were read day first; `date_order` can change that.")
    if (long := next((s.layout for s in surveys if s.layout.tag), None)) and not settings.tag:
        notes.append(f"Read as a long table: '{long.tag}' names the sensor of '{long.values[0]}'.")
    return conventions.settled(surveys, order, settings), notes


def _survey(source: Source, settings: Reading) -> conventions.Survey | None:
    table, sample = open_table(source, settings)
    if not any(sample.values()):
        return None
    return conventions.survey(lay_out(table, sample, settings), sample, settings)


def _tally(digests: Sequence[Digest], asset: str) -> Tally:
    """An asset's counts. Rows too damaged to have an asset count against each."""
    total = Tally()
    for digest in digests:
        for owner, tally in digest.tallies.items():
            if owner in (asset, NOBODY):
                total.add(tally)
    return total


def _assemble(
    parts: Sequence[bins.Bins], tally: Tally, layouts: Sequence[Layout], settings: Reading
) -> Ingested:
    if not parts:
        raise checks.nothing_read(layouts, tally)
    checks.one_clock(tally, settings)
    columns = assign_roles(tally, settings)
    filters = matching(settings.running, tally.spelling.values())
    names = list(dict.fromkeys([*columns.kept, *filters]))
    time, values = bins.merge(parts, [key(name) for name in names], settings)
    records, stamps, repeats, conflicts = np.sum([p.counts.sum(1) for p in parts], 0).tolist()
    checks.one_row_per_stamp(conflicts / stamps, time, layouts[0], settings)
    step = settings.resample // TICK if settings.resample else typical_step(time)
    checks.no_strays(time, step, tally)
    dropped = {
        **tally.dropped,
        "joined to other columns of its stamp": tally.joined + records - stamps - repeats,
        "duplicate stamp": repeats,
        "merged by resampling": stamps - len(time),
    }
    by_name = dict(zip(names, values, strict=True))
    keep = to_keep(time, by_name, columns.sensors + columns.conditions, settings, dropped)
    dropped = {reason: count for reason, count in dropped.items() if count}
    measured = [name for name in columns.kept if name != columns.truth]
    quality = {
        "files": len(layouts),
        "rows": {"read": tally.read, "kept": int(keep.sum()), "dropped": dropped},
        "complete_rows": int(
            np.all([~np.isnan(by_name[n]) for n in columns.sensors], 0)[keep].sum()
        ),
        "damaged": tally.damaged(),
        "columns": {
            role: getattr(columns, role)
            for role in ("sensors", "conditions", "context", "truth", "groups", "units")
        },
        "left_out": {"text": columns.text, "empty": columns.empty},
        "reader": reader_choices(layouts),
        "clock": tally.clock(settings.timezone),
        "utc_offsets": [*map(written_offset, sorted({offset for _, offset in tally.offsets}))],
        "fitting_zone": None if settings.timezone else fitting_zone(tally.offsets),
        "start": written(time[keep][0]),
        "end": written(time[keep][-1]),
        "interval_seconds": step / 1e6,
        "logged_every_seconds": (bins.raw_step(parts) if settings.resample else step) / 1e6,
        "duplicates": {"rows": repeats, "conflicting_stamps": conflicts},
        "backward_steps": min(tally.backward, tally.forward),  # a log may be newest first
        # Gaps and coverage describe the logger, so they come before the filters.
        **find_gaps(time, step),
        "coverage": coverage(time, {name: by_name[name] for name in measured}, step),
        "sensors": {
            name: examine(name, time[keep], by_name[name][keep], tally) for name in measured
        },
    }
    quality["notes"] = write_notes(quality, columns, tally)
    if tally.places:
        logger.warning(" ".join(quality["notes"][:2]))
    else:
        logger.info(quality["notes"][0])
    if columns.truth:
        by_name[columns.truth][:] = by_name[columns.truth] > 0
    kept = values[: len(columns.kept)]
    kept = kept if keep.all() else kept.compress(keep, axis=1)
    readings = pd.DataFrame(kept.T, columns=columns.kept, copy=False)
    readings.insert(0, "time", time[keep].astype("datetime64[us]"))
    return Ingested(readings, quality)
