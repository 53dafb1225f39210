"""Counts kept while reading, so that every row and cell can be accounted for."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from faultlens.logs.offsets import Sighting
from faultlens.logs.tables import Table

MAX_EXAMPLES = 50


@dataclass
class Tally:
    """What one asset's rows held. Columns are named by their `key`."""

    read: int = 0
    joined: int = 0  # rows of a long table that went into another row's record
    backward: int = 0
    forward: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    places: list[tuple[str, str, int]] = field(default_factory=list)  # reason, file, line
    spelling: dict[str, str] = field(default_factory=dict)  # of every column or tag, read or not
    units: dict[str, str] = field(default_factory=dict)
    cells: Counter[tuple[str, str]] = field(default_factory=Counter)  # by column and fate
    suspects: Counter[tuple[str, float]] = field(default_factory=Counter)  # by column and value
    examples: dict[str, str] = field(default_factory=dict)  # the first case of something, in words
    extremes: list[tuple[int, str]] = field(default_factory=list)  # earliest and latest, with place
    offsets: set[Sighting] = field(default_factory=set)  # of the stamps that fix their instant

    def drop(self, reason: str, table: Table, lines: np.ndarray, *, damage: bool = True) -> None:
        """Count rows as left out. The first damaged ones are listed."""
        if len(lines):
            self.dropped[reason] += len(lines)
            room = (MAX_EXAMPLES - len(self.places)) * damage
            self.places += [(reason, str(table.source), line) for line in lines[:room].tolist()]

    def damaged(self) -> list[dict[str, Any]]:
        """The first damaged rows, as the quality report lists them."""
        return [{"file": file, "line": line, "reason": why} for why, file, line in self.places]

    def clock(self, timezone: str | None) -> str:
        """What the rows' times are."""
        return "UTC" if timezone or "utc" in self.examples else "as written"

    def span(self, extremes: list[tuple[int, str]]) -> None:
        """Widen the record of the earliest and the latest stamp."""
        if both := self.extremes + extremes:
            self.extremes = [min(both), max(both)]

    def add(self, later: "Tally") -> None:
        """Take in the counts of further rows."""
        self.read += later.read
        self.joined += later.joined
        self.backward += later.backward
        self.forward += later.forward
        self.dropped.update(later.dropped)
        self.cells.update(later.cells)
        self.suspects.update(later.suspects)
        self.offsets |= later.offsets
        self.places = (self.places + later.places)[:MAX_EXAMPLES]
        self.span(later.extremes)
        for name in ("spelling", "units", "examples"):
            mine = getattr(self, name)
            mine.update({k: v for k, v in getattr(later, name).items() if k not in mine})
