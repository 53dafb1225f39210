"""Classify tables of separate rows. A table that is given again takes its own place."""

from pathlib import Path

import pandas as pd

import faultlens.scoring.checks as checks
from faultlens.config.labelled import Labelled
from faultlens.logs.arrivals import losses, under_old_names
from faultlens.logs.labelled import read_table
from faultlens.logs.names import counted, key
from faultlens.scoring.call import Call
from faultlens.scoring.classifier import ClassifierEngine
from faultlens.scoring.given import FRAME, Given
from faultlens.scoring.intake import as_named
from faultlens.stored import read_annex


class Samples:
    def __init__(self, call: Call) -> None:
        self.engine = ClassifierEngine(call.models.folder, call.options.healthy)
        self.profile = read_annex(call.models.folder)[0] or self.engine.guessed_profile()
        rename = call.options.rename
        only = {"sensors": [*self.engine.needs, *rename], "context": [], "conditions": []}
        self.settings = under_old_names(call.settings.model_copy(update=only), rename)
        self.history, self.ledger = call.history, call.ledger
        self.options, self.outcome = call.options, call.outcome

    def take(self, file: Given) -> None:
        mark = self.ledger.mark(file.path, file.asset)
        if self.ledger.assets(mark) is None and self._take(file) and file.name != FRAME:
            self.ledger.enter(mark, [])

    def _take(self, file: Given) -> bool:
        """Classify a file, and say whether it passed the checks."""
        asset, name = file.asset, file.name
        needs, named = self.engine.needs, Labelled(**self.engine.model.reading["named"])
        table = read_table({asset: [file.path]}, self.settings, named, new=True)
        new = {key(old): key(to) for old, to in self.options.rename.items()}
        readings = table.readings.rename(columns=lambda name: new.get(key(name), key(name)))
        readings = readings.loc[:, ~readings.columns.duplicated()]
        absent = [name for name in needs if key(name) not in readings]
        readings = as_named(readings, needs)
        doubts = [
            *(checks.Doubt("damage", text) for text in losses(table.tally, needs)),
            *checks.missing_sensors(absent, needs, table.tally),
            *checks.silent_sensors(readings.drop(columns=absent)),
            *checks.other_units(readings, readings[:0], table.tally, self.profile, self.settings),
        ]
        if not self.outcome.admits(doubts, self.options, asset, name):
            return False
        rows = table.rows.rename(columns={"label": "actual"}).assign(file=Path(name).name)
        rows = rows.filter(["asset", "file", "line", "group", "actual"])
        hashes = pd.util.hash_pandas_object(readings.set_axis(rows["line"]))
        part, seen = self._place(asset, name, hashes)
        rows = rows.join(self.engine.model.predict(readings))
        self.history.put("predictions", rows, part)
        self.history.put("hashes", hashes.to_frame("hash"), part)
        self.outcome.rows += int((~seen).sum())
        self.engine.tell(rows[~seen.to_numpy()], self.outcome)
        return True

    def _place(self, asset: str, name: str, hashes: pd.Series) -> tuple[int, pd.Series]:
        """The part that holds this table, perhaps shorter or uncorrected, and the rows it has."""
        tables = self.history.recall("tables") or []
        own = {"asset": asset, "name": Path(name).name, "sum": int(hashes.sum())}
        part, seen = len(tables), hashes.isin([])
        namesakes = [t for t in tables if (t["asset"], t["name"]) == (asset, own["name"])]
        note = "An earlier file of this name had other rows. Both are kept." * bool(namesakes)
        for number, other in enumerate(tables):
            if other in namesakes or (other["asset"], other["sum"]) == (asset, own["sum"]):
                old = self.history.get("hashes", number, number)["hash"]
                gone = int((~old.isin(hashes)).sum())
                if not gone or (2 * gone < len(old) and name != FRAME):
                    part, seen = number, hashes.isin(old)
                    note = f"{counted(gone, 'row')} changed or went, and this version counts."
                    note *= bool(gone)
                    break
        if note and name != FRAME:
            self.outcome.note(note, asset, name)
        tables[part : part + 1] = [own]
        self.history.remember("tables", tables)
        return part, seen
