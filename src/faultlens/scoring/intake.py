"""Decide whether a new log may join an asset's archive."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import pandas as pd

import faultlens.scoring.checks as checks
from faultlens.config.reading import Reading
from faultlens.errors import InputError
from faultlens.logs.arrivals import Arrival, losses
from faultlens.logs.names import key, matching
from faultlens.logs.preparation import kept, resampled
from faultlens.scoring.archive import compare
from faultlens.scoring.checks import Doubt

FEW = 5  # rows


def as_named(rows: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """These columns of rows whose own are named by `key`. An absent one is empty."""
    return rows.reindex(columns=[key(name) for name in names]).set_axis(names, axis=1)


def doubts(
    arrival: Arrival,
    known: pd.DataFrame,
    beside: Sequence[pd.DataFrame],
    needs: list[str],
    profile: dict[str, Any],
    settings: Reading,
) -> Iterator[Doubt]:
    """`known` are accepted rows, and `beside` the other files', which may hold other sensors."""
    rows, tally = arrival.rows, arrival.tally
    yield from (Doubt("damage", text) for text in losses(tally, needs))
    yield from checks.other_clock(tally, profile, settings)
    wanted = list(dict.fromkeys([*needs, *settings.running]))
    first, last = rows.index[[0, -1]]
    absent = [name for name in wanted if not matching([name], rows)]
    elsewhere = {
        name
        for other in ([known, *beside] if absent else [])
        for name, count in other.loc[first:last].count().items()
        if count
    }
    missing = [name for name in absent if not matching([name], elsewhere)]
    if not arrival.long or len(missing) == len(wanted):
        yield from checks.missing_sensors(missing, wanted, tally)
    elif missing:
        yield from checks.silent_sensors(as_named(rows, missing))
    if not len(fresh := compare(rows, known).fresh):
        return
    own = [name for name in needs if name not in absent]
    if own and not rows.count().any():  # a dead logger must not pass for a quiet machine
        yield Doubt("missing", "It has no reading of any sensor.", "Check the logger")
    yield from checks.silent_sensors(news := as_named(rows.loc[fresh[0] :], own))
    yield from checks.new_sentinels(news, tally, settings)
    # A filter whose column lies in another file cannot be applied yet.
    running = {name: bounds for name, bounds in settings.running.items() if name not in absent}
    settings = settings.model_copy(update={"min_rows_per_day": None, "running": running})
    rows, before = (
        as_named(_seen(part, settings), own)
        for part in (rows.loc[fresh[0] :], known[known.index < fresh[0]])
    )
    # A file that is scored as it grows brings too few rows at a time to show their rate.
    recent = rows if len(rows) > FEW else pd.concat([before, rows]).tail(FEW + 1)
    yield from checks.other_rate(recent, fresh, profile, settings)
    yield from checks.other_units(rows, before, tally, profile, settings)


def _seen(rows: pd.DataFrame, settings: Reading) -> pd.DataFrame:
    with suppress(InputError):
        return kept(resampled(rows, settings), settings) if len(rows) else rows
    return rows[:0]
