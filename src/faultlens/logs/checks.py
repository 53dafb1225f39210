"""Refuse a dataset that was parsed without error but cannot be what its owner meant."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from faultlens.clock import written
from faultlens.config.reading import Reading
from faultlens.errors import InputError
from faultlens.logs.digest import Digest
from faultlens.logs.layout import Layout, OpenQuestion
from faultlens.logs.names import counted, key, listed
from faultlens.logs.quality import reasons
from faultlens.logs.rows import BAD_TIME, GARBLED
from faultlens.logs.stamps import DAY
from faultlens.logs.tables import TORN
from faultlens.logs.tally import Tally

MAX_DAMAGED_SHARE = 0.5
MAX_CONFLICT_SHARE = 0.3
MAX_GAP_YEARS = 5


def nothing_read(layouts: Sequence[Layout], tally: Tally) -> InputError:
    """The error for files of which no row was usable."""
    files = listed([str(layout.table.source) for layout in layouts], 2)
    return InputError(
        f"No rows are left of {files}: {reasons(tally.dropped)}. {_remedy(tally)}".strip()
    )


def mostly_sound(tally: Tally, assets: int) -> None:
    """Damage to most rows means a wrong guess about the format, and the rest cannot be trusted."""
    # Each asset's tally holds all the torn rows, since they cannot be told apart.
    torn = tally.dropped[TORN]
    damaged = tally.dropped[BAD_TIME] + tally.dropped[GARBLED] + torn / assets
    if damaged > MAX_DAMAGED_SHARE * (tally.read - torn + torn / assets):
        raise InputError(
            f"Most of the {tally.read:,} rows cannot be read: {reasons(tally.dropped)}. "
            + _remedy(tally)
        )


def _remedy(tally: Tally) -> str:
    commonest = max(tally.dropped, key=tally.dropped.__getitem__, default="")
    if commonest == BAD_TIME:
        return (
            f"{tally.examples[BAD_TIME]} is not a time in a known form. Set `time` and "
            "`time_format`, or `interval` if the rows have no times."
        )
    for reason, file, line in tally.places:
        if reason == commonest:
            return (
                f"The first is {file}, line {line}. Check `separator`, `header_row` and `encoding`."
            )
    return ""


def one_clock(tally: Tally, settings: Reading) -> None:
    """Stamps with and without an offset can be ordered only if the zone is known."""
    if settings.timezone is None and {"utc", "local"} <= tally.examples.keys():
        raise OpenQuestion(
            f"{tally.examples['utc']} has a time in UTC or with an offset, but "
            f"{tally.examples['local']} has one without. Set `timezone` to the zone of the latter.",
            "timezone",
            ["UTC"],
        )


def one_row_per_stamp(share: float, time: np.ndarray, layout: Layout, settings: Reading) -> None:
    """If a large `share` of stamps have different readings, their mean may be meaningless."""
    if share <= MAX_CONFLICT_SHARE:
        return
    start = f"{layout.table.source}: {share:.0%} of the stamps have rows with different readings."
    if layout.dividers and not settings.asset:
        raise OpenQuestion(
            f"{start} If '{layout.dividers[0]}' names machines, set `asset` to it. If it names "
            f"sensors, set `tag` and `value`. To combine such rows, list {listed(layout.dividers)} "
            "under `ignore`.",
            "asset",
            layout.dividers,
        )
    daily = settings.resample and settings.resample.days
    if not (settings.time or daily or (time % DAY).any()) and len(layout.time) == 1:
        raise OpenQuestion(
            f"{start} '{layout.time[0]}' gives only the day. If another column holds the hour, "
            f"name both, as in `time: [{layout.time[0]}, hour]` with `time_format: '%Y-%m-%d %H'`. "
            f"To combine each day's rows, set `time: {layout.time[0]}`.",
            "time",
            layout.time,
        )


def no_strays(time: np.ndarray, step: int, tally: Tally) -> None:
    """One stamp from 1970 or 2099 would stretch every plot and time grid over decades."""
    steps = np.diff(time)
    gaps = np.flatnonzero(steps > max(MAX_GAP_YEARS * 365 * DAY, 100 * step))
    if not len(gaps):
        return
    main = max(np.split(time, gaps + 1), key=len)
    if len(main) < 0.75 * len(time) and steps.max() < 3 * MAX_GAP_YEARS * 365 * DAY:
        # Two real campaigns may lie years apart.
        return
    stamp, place = tally.extremes[0 if time[0] < main[0] else 1]
    period = written(main[0])[:4] + "-01-01", f"{int(written(main[-1])[:4]) + 1}-01-01"
    raise OpenQuestion(
        f"{place}: {written(stamp)} is more than {MAX_GAP_YEARS} years from the other stamps, and "
        f"implies a time grid of {(time[-1] - time[0]) // step:,} steps for {len(time):,} rows. "
        f"If the clock was wrong, set `period: [{', '.join(period)}]` to leave such rows out.",
        "period",
        period,
    )


def days_follow(time: np.ndarray, layout: Layout) -> None:
    """24/01/15 and 24/01/16 pass for day first, but then every day is in another year."""
    steps = np.diff(np.unique(time.astype("datetime64[D]"))).astype(int)
    if len(steps) and np.isin(steps, (365, 366)).mean() > 0.5 and len(time) > len(steps) + 1:
        raise OpenQuestion(
            f"{layout.table.source}: with `date_order: {layout.date_order}`, the days are a year "
            "apart. Set `date_order: year_first`, or else confirm that order.",
            "date_order",
            ["year_first", str(layout.date_order)],
        )


def uneven_files(digests: Sequence[Digest], asset: str, quality: dict[str, Any]) -> list[str]:
    """A note on sensors that some files lack, which is how a renamed column shows."""
    files = [digest.tallies[asset].spelling for digest in digests if asset in digest.tallies]
    absent = {name: sum(key(name) not in file for file in files) for name in quality["sensors"]}
    names = [f"{name} ({counted(count, 'file')})" for name, count in absent.items() if count]
    return [f"Absent from some files: {listed(names)}."] if names else []
