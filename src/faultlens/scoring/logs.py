"""Score files of logs: find each one's assets, and hand their rows to those assets' timelines."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from faultlens.config.reading import Reading
from faultlens.errors import InputError
from faultlens.logs.arrivals import Arrival, read_arrival
from faultlens.logs.ingest import NoRows
from faultlens.logs.names import counted, key, listed
from faultlens.scoring.archive import READINGS, stored_rows
from faultlens.scoring.call import Call, other_model
from faultlens.scoring.engine import Engine
from faultlens.scoring.given import FRAME, Given, Mark, given_frame
from faultlens.scoring.history import History
from faultlens.scoring.models import settings_of
from faultlens.scoring.outcome import Options
from faultlens.scoring.timeline import Timeline
from faultlens.stored import identity, read_description

BATCH_BYTES = 200 << 20  # of files that are held in memory together


def engine_of(folder: Path, kind: str, options: Options) -> Engine:
    """Each kind's libraries take about a second to import."""
    if kind == "monitor":
        from faultlens.scoring.monitor import MonitorEngine

        return MonitorEngine(folder)
    if kind == "forecaster":
        from faultlens.scoring.forecaster import ForecastEngine

        return ForecastEngine(folder)
    from faultlens.scoring.classifier import ClassifierEngine

    return ClassifierEngine(folder, options.healthy)


class Logs:
    def __init__(self, call: Call) -> None:
        self.call, self.models, self.history = call, call.models, call.history
        self.options, self.outcome = call.options, call.outcome
        self.timelines: dict[str, Timeline] = {}
        self.told: dict[str, set[tuple[Any, Any]]] = {}  # each asset's alarms before this call

    def take(self, files: Sequence[Given]) -> None:
        if self.options.rescore:
            known = [history.asset for history in self.history.having(READINGS)]
            self._open(a for a in known if self.models.is_shared or a in self.models.folders)
        for batch in _batches(files):
            self._take(batch, alone=len(files) == 1)
        for asset, timeline in self.timelines.items():
            try:
                with self.history.all_or_nothing():
                    timeline.score()
            except InputError as error:
                self.outcome.fail(error, asset)
        for asset, before in self.told.items():
            self._tell(asset, before)
        failed = {message.asset for message in self.outcome.errors}
        idle = [name for name in self.models.descriptions if name not in {*self.told, *failed}]
        if self.models.is_fleet and idle and len(self.told) > 1:
            self.outcome.note(f"No rows were given for {listed(idle, 12)}.")

    def _take(self, batch: Sequence[Given], alone: bool) -> None:
        arrivals: dict[str, list[tuple[str, Arrival]]] = {}
        marks: dict[str, tuple[Mark, list[str]]] = {}
        for file in batch:
            mark = self.call.ledger.mark(file.path, file.asset)
            if (assets := self.call.ledger.assets(mark)) is not None:
                self._open(assets)
                continue
            found, whole = self._read(file, alone)
            for asset, arrival in found:
                arrivals.setdefault(asset, []).append((file.name, arrival))
            if whole and file.name != FRAME:
                marks[file.name] = mark, [asset for asset, _ in found]
        for asset, own in arrivals.items():
            accepted: set[str] = set()
            try:
                accepted = self.timelines[asset].take(own, self.options)
            except InputError as error:
                self.outcome.fail(error, asset)
            for name in {name for name, _ in own} - accepted:
                marks.pop(name, None)
        for mark, assets in marks.values():
            self.call.ledger.enter(mark, assets)

    def _read(self, file: Given, alone: bool) -> tuple[list[tuple[str, Arrival]], bool]:
        """The file's rows with their assets, and whether none is lacking."""
        # A file of a whole fleet is read with one model's settings. They are the dataset's.
        asset, settings, needs = file.asset, self.call.settings, []
        try:
            if asset or not (settings.asset and (self.models.is_fleet or self.models.is_shared)):
                asset = self.models.own_name(asset) if asset else self.models.owner(file.path)
                timeline = self._timeline(asset)
                settings, needs = timeline.settings, timeline.engine.needs
            settings = settings.model_copy(update=file.reading)
            read = read_arrival(file.path, settings, needs, self.options.rename)
            wanted = {
                name or asset: arrival
                for name, arrival in read.items()
                if not (name and asset) or key(name) == key(asset)
            }
            if not wanted:
                raise InputError(f"It has no rows of this asset, only of {listed(list(read))}.")
        except InputError as error:
            harmless = isinstance(error, NoRows) and not alone
            tell = self.outcome.note if harmless else self.outcome.fail
            tell(file.explain(error), asset, file.name)
            return [], False
        found = []
        for name, arrival in wanted.items():
            try:
                if isinstance(arrival, InputError):
                    raise arrival
                found.append((self._timeline(self.models.own_name(name)).asset, arrival))
            except InputError as error:
                self.outcome.fail(file.explain(error), name, file.name)
        return found, len(found) == len(wanted)

    def _timeline(self, asset: str) -> Timeline:
        if asset in self.timelines:
            return self.timelines[asset]
        folder, history = self.models.path(asset), self.history.of(asset)
        settings = settings_of(folder, self.options.reading)
        own = {"identity": identity(read_description(folder)), "zone": settings.timezone}
        engine = engine_of(folder, self.models.kind, self.options)
        used = self.history.having(READINGS)
        if used and bool(used[0].asset) != bool(asset):
            how = "by asset" if used[0].asset else "without assets"
            raise InputError(f"The output folder holds results {how}. Choose another folder.")
        before = history.recall("model") if history.parts(READINGS) else own
        if before != own and not self.options.rescore:
            raise other_model(
                history, "Add --rescore to replace them by this model's, or choose another folder."
            )
        if before["zone"] != own["zone"]:
            raise other_model(history, "Its `timezone` differs, so choose another folder.")
        told = _spans(history.get("alarms"))
        if not (self.options.rescore and history.parts(READINGS)):
            timeline = Timeline(history, folder, engine, settings, self.outcome)
        else:
            with history.all_or_nothing():
                timeline = self._renewed(history, folder, engine, settings)
        history.remember("model", own)
        self.timelines[asset], self.told[asset] = timeline, told
        return timeline

    def _open(self, assets: Iterable[str]) -> None:
        """Assets without new rows still have their models checked, and their alarms told."""
        for asset in assets:
            try:
                self._timeline(self.models.own_name(asset))
            except InputError as error:
                self.outcome.fail(error, asset)

    def _renewed(
        self, history: History, folder: Path, engine: Engine, settings: Reading
    ) -> Timeline:
        """A timeline with all the rows given so far, cleaned as the present model wants them."""
        pieces, absent = [], set(engine.needs)
        for part in history.parts(READINGS):
            rows = stored_rows(history, part, part)
            absent -= {name for name in absent if key(name) in rows}
            rows = rows.tz_localize("UTC") if settings.timezone else rows
            file = given_frame(rows, "", settings, self.call.scratch / f"{part}.parquet")
            pieces.append(file._replace(reading=file.reading | {"asset": None, "period": None}))
        history.forget()
        history.remember("log", None)
        timeline = Timeline(history, folder, engine, settings, self.outcome)
        for file in pieces:
            arrival = read_arrival(file.path, settings.model_copy(update=file.reading), [], {})[""]
            assert isinstance(arrival, Arrival)
            timeline.add(arrival.rows)
        lack = f" The earlier files were read without {listed(sorted(absent))}." * bool(absent)
        self.outcome.note(f"All rows were scored again.{lack}", history.asset)
        return timeline

    def _tell(self, asset: str, before: set[tuple[Any, Any]]) -> None:
        """Of the alarms that are new, have grown, or are still on."""
        alarms = self.history.of(asset).get("alarms")
        starts = {start for start, _ in before}
        for alarm in alarms.itertuples():
            if alarm.ongoing or (alarm.start, alarm.end) not in before:
                told = {"new": alarm.start not in starts, "ongoing": alarm.ongoing}
                self.outcome.alarms[asset, alarm.start] = told
        if gone := len(starts - {start for start, _ in _spans(alarms)}):
            self.outcome.note(f"Withdrawn or moved: {counted(gone, 'earlier alarm')}.", asset)


def _spans(alarms: pd.DataFrame) -> set[tuple[Any, Any]]:
    return {(alarm.start, alarm.end) for alarm in alarms.itertuples()}


def _batches(files: Sequence[Given]) -> Iterator[list[Given]]:
    batch: list[Given] = []
    size = 0
    for file in files:
        batch.append(file)
        if (size := size + (file.path.stat().st_size if file.path.is_file() else 0)) > BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch
