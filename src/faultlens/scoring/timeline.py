"""One asset's log in an output folder: take in new rows, and score again from the first of them.

The results depend only on the model and on the archive, and not on how the rows got there.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any

import pandas as pd

import faultlens.logs.bins as bins
from faultlens import __version__
from faultlens.clock import TICK, on_site, typical_step
from faultlens.config.reading import Reading
from faultlens.errors import InputError
from faultlens.hashing import digest
from faultlens.logs.arrivals import Arrival
from faultlens.logs.names import counted
from faultlens.logs.preparation import by_interval, kept, resampled
from faultlens.scoring.archive import READINGS, Archive, Difference, piece_days
from faultlens.scoring.engine import Change, Engine
from faultlens.scoring.history import FIRST, History
from faultlens.scoring.intake import as_named, doubts
from faultlens.scoring.outcome import Options, Outcome
from faultlens.stored import FORMAT, Arrays, pack, read_annex, unpack

VERSION = f"{__version__} {FORMAT}"


class Timeline:
    def __init__(
        self, history: History, folder: Path, engine: Engine, settings: Reading, outcome: Outcome
    ) -> None:
        self.history, self.engine, self.settings, self.outcome = history, engine, settings, outcome
        self.asset = history.asset
        annex, self.handover = read_annex(folder)
        self.profile = annex or engine.guessed_profile()
        self.fresh = pd.DatetimeIndex([], dtype="M8[us]")
        self.about: dict[str, Any] | None = history.recall("log")

    @property
    def archive(self) -> Archive:
        assert self.about
        return Archive(self.history, self.settings, self.about["days"])

    def take(self, arrivals: Sequence[tuple[str, Arrival]], options: Options) -> set[str]:
        """Add the files that pass the checks to the archive, and return their names."""
        if self.settings.interval:
            arrivals = [(file, self._counted_on(file, arrival)) for file, arrival in arrivals]
        accepted: set[str] = set()
        beside = [arrival.rows for _, arrival in arrivals]
        previous = None
        for file, arrival in sorted(arrivals, key=lambda item: item[1].rows.index[0]):
            rows = arrival.rows
            known = self.archive.around(rows) if self.about else rows[:0]
            if previous is not None and len(earlier := previous[previous.index < rows.index[0]]):
                known = pd.concat([earlier[~earlier.index.isin(known.index)], known]).sort_index()
            found = doubts(arrival, known, beside, self.engine.needs, self.profile, self.settings)
            if self.outcome.admits(found, options, self.asset, file):
                accepted.add(file)
                previous = rows
        if accepted:
            unbinned = self.settings.model_copy(update={"resample": None})
            records = [part for file, one in arrivals if file in accepted for part in one.records]
            totals = bins.collapse(records, unbinned)
            if conflicts := int(totals.counts[bins.CONFLICTS].sum()):
                self.outcome.note(
                    f"Rows disagree at {counted(conflicts, 'stamp')}, and their "
                    f"{self.settings.duplicates} counts. If they are of several machines, tell "
                    "those apart, as in 'logs/{asset}/*.csv'.",
                    self.asset,
                )
            self.add(by_interval(totals, unbinned))
        return accepted

    def _counted_on(self, file: str, arrival: Arrival) -> Arrival:
        """Rows without times follow those given before. A file that has grown keeps its place."""
        assert self.settings.interval
        places = self.history.recall("places") or {}
        name = digest([Path(file).name, arrival.rows.iloc[0].tolist()])
        end = max((stop for _, stop in places.values()), default=0)
        start, stop = places.get(name, (end, end))
        step = self.settings.interval // TICK
        if (reach := start + int(arrival.rows.index.asi8[-1]) + step) > stop and stop < end:
            raise InputError(f"{file} has no times and has grown, but later rows follow it.")
        self.history.remember("places", places | {name: [start, max(stop, reach)]})
        records = [replace(part, time=part.time + start) for part in arrival.records]
        rows = arrival.rows.set_axis(arrival.rows.index + start * TICK)
        return replace(arrival, records=records, rows=rows)

    def add(self, rows: pd.DataFrame) -> None:
        """Archive rows without checking them."""
        if not self.about:
            own = typical_step(resampled(rows, self.settings).index.asi8) / 1e6
            step = self.profile.get("interval_seconds", own)
            days = piece_days(timedelta(seconds=step)) * self.engine.divisible
            self.about = {
                "step": step,
                "days": days,
                "end": None,
                "stale": [],
                "version": VERSION,
            }
            self.history.put("handover", pack(self.handover))
        end = self.about["end"] and pd.Timestamp(self.about["end"])
        difference = self.archive.add(rows)
        self._tell_of(difference, end)
        self.fresh = self.fresh.union(difference.fresh)
        # The earliest piece whose results are out of date, kept in case scoring them fails
        stale = self.archive.parts_of(self.fresh[:1]).tolist()
        self.about["stale"] = sorted(self.about["stale"] + stale)[:1]
        self.about["end"] = str(max(end or rows.index[-1], rows.index[-1]))
        self.history.remember("log", self.about)

    def _tell_of(self, difference: Difference, end: pd.Timestamp | None) -> None:
        late = difference.added[difference.added <= end] if end else difference.added[:0]
        again = "and all since was scored again"
        for times, text in (
            (late, f"came late. They were put in their place, {again}"),
            (difference.changed, f"had other values before. The new ones count, {again}"),
            (difference.blank, "lack readings that were given before. Those are kept"),
        ):
            if len(times):
                first, last = (on_site(time, self.settings.timezone) for time in times[[0, -1]])
                rows = f"{counted(len(times), 'row')} from {first} to {last}"
                self.outcome.note(f"{rows} {text}.", self.asset)

    def score(self) -> None:
        """Bring the results up to date with the archive."""
        if not (self.about and self.about["stale"]):
            return
        (first,) = self.about["stale"]
        self.history.remember("log", self.about | {"stale": [], "version": VERSION})
        if self.about["version"] != VERSION:  # its detectors may remember other things
            first = self.history.parts(READINGS)[0]
            self.history.put("handover", pack(self.handover))
        self.history.forget(first, keeping=READINGS)
        earlier = self.history.parts("state")[-1:]
        state = unpack(next(self.history.contents("state", *earlier))) if earlier else {}
        times, cause = self.fresh[:0], ""
        for part, rows in self.archive.pieces(first):
            try:
                rows = kept(resampled(rows, self.settings), self.settings)
            except InputError as error:
                rows, cause = rows[:0], str(error)
            if not state and len(rows):
                state = self._start(rows.index[0])
            tables, state = self.engine.advance(as_named(rows, self.engine.columns), state)
            for name, table in tables.items():
                self.history.put(name, table, part)
            self.history.put("state", pack(state), part)
            times = times.append(rows.index)
        fresh = times[pd.Index(times.asi8).isin(bins.label(self.fresh.asi8, self.settings))]
        self.outcome.rows += len(fresh)
        if len(self.fresh) and fresh.empty:
            cause = cause or "None passes `running` and `min_rows_per_day`, or has a reading."
            self.outcome.note(f"No new row was scored. {cause}", self.asset)
        step = pd.Timedelta(seconds=self.about["step"])
        self.engine.conclude(
            self.history, Change(fresh, first, self.archive.parts_of, step), self.outcome
        )

    def _start(self, first: pd.Timestamp) -> Arrays:
        """Where the model's own log ended, unless this one begins within it."""
        handover = unpack(next(self.history.contents("handover", FIRST)))
        if not handover or first > handover["last"]:
            return handover
        assert self.about
        trained_to = pd.Timestamp(self.profile.get("training", {}).get("to", first))
        if first > trained_to + 2 * pd.Timedelta(seconds=self.about["step"]):
            since = on_site(trained_to, self.settings.timezone)
            self.outcome.note(
                "These rows begin within the log that the model was tested on. For exactly the "
                f"workflow's results, give all rows since {since}.",
                self.asset,
            )
        return {}
