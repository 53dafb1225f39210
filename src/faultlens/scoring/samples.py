"""Classify tables of separate rows. A table that is given again takes its own place."""

from pathlib import Path

import pandas as pd

import faultlens.scoring.checks as checks
from faultlens.config.labelled import Labelled
from faultlens.config.reading import Reading
from faultlens.logs.arrivals import losses, under_old_names
from faultlens.logs.labelled import read_table
from faultlens.logs.names import counted, key
from faultlens.scoring.classifier import ClassifierEngine
from faultlens.scoring.given import FRAME, Given, Ledger
from faultlens.scoring.history import History
from faultlens.scoring.intake import as_named
from faultlens.scoring.outcome import Options, Outcome
from faultlens.stored import read_annex


class Samples:
    def __init__(
        self,
        folder: Path,
        settings: Reading,
        history: History,
        ledger: Ledger,
        options: Options,
        outcome: Outcome,
    ) -> None:
        self.engine = ClassifierEngine(folder, options.healthy)
        self.profile = read_annex(folder)[0] or self.engine.guessed_profile()
        only = {"sensors": [*self.engine.needs, *options.rename], "context": [], "conditions": []}
        self.settings = under_old_names(settings.model_copy(update=only), options.rename)
        self.history, self.ledger, self.options, self.outcome = history, ledger, options, outcome

    def take(self, file: Given) -> None:
        mark = self.ledger.mark(file.path, file.asset)
        new = self.ledger.assets(mark) is None
        if new and self._take(file.asset, file.path, file.name) and file.name != FRAME:
            self.ledger.enter(mark, [])

    def _take(self, asset: str, file: Path, name: str) -> bool:
        """Classify a file that is called `name`, and say whether it passed the checks."""
        needs, named = self.engine.needs, Labelled(**self.engine.model.reading["named"])
        table = read_table({asset: [file]}, self.settings, named, new=True)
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
        for number, other in enumerate(tables):
            if other["asset"] != asset or (
                other["sum"] != own["sum"] and other["name"] != own["name"]
            ):
                continue
            old = self.history.get("hashes", number, number)["hash"]
            same = int(old.isin(hashes).sum())
            if same == len(old) or (2 * same > len(old) and name != FRAME):
                part, seen = number, hashes.isin(old)
                if same < len(old):
                    changed = counted(len(old) - same, "row")
                    self.outcome.note(
                        f"{changed} changed or went, and this version counts.", asset, name
                    )
                break
        else:
            if name != FRAME and any(
                (t["asset"], t["name"]) == (asset, own["name"]) for t in tables
            ):
                self.outcome.note(
                    "An earlier file of this name had other rows. Both are kept.", asset, name
                )
        tables[part : part + 1] = [own]
        self.history.remember("tables", tables)
        return part, seen
