"""What a call is asked to do, and what it has to tell."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from faultlens.scoring.checks import Doubt

ALLOWABLE = ("missing", "rate", "units")
# The other settings shape the rows that a model learned from, so they cannot change.
PARSING = (
    *("time", "date_order", "time_format", "period", "encoding", "separator", "decimal"),
    *("thousands", "header_row", "sheet", "tag", "value", "asset", "missing", "limits"),
    "duplicates",
)


@dataclass(frozen=True)
class Options:
    """See `faultlens.score`."""

    rename: Mapping[str, str]
    reading: Mapping[str, Any]
    allow: Collection[str]
    healthy: Collection[str]
    rescore: bool


@dataclass
class Message:
    asset: str
    files: list[str]
    text: str


@dataclass
class Outcome:
    """Filled in as a call goes on."""

    rows: int = 0  # new or changed ones; of recordings, their number
    notes: list[Message] = field(default_factory=list)
    errors: list[Message] = field(default_factory=list)
    # By asset and start, each alarm that is to be told of: whether it is new, and still on
    alarms: dict[tuple[str, Any], dict[str, bool]] = field(default_factory=dict)
    diagnoses: list[dict[str, Any]] = field(default_factory=list)

    def note(self, text: str, asset: str = "", file: str = "") -> None:
        _add(self.notes, text, asset, file)

    def fail(self, error: Exception | str, asset: str = "", file: str = "") -> None:
        _add(self.errors, str(error), asset, file)

    def admits(self, doubts: Iterable[Doubt], options: Options, asset: str, file: str) -> bool:
        """Record the doubts about a file, and say whether it may be scored."""
        doubts = list(doubts)
        stopping = [d for d in doubts if d.remedy and d.topic not in options.allow]
        for topic, text, remedy in stopping:
            self.fail(f"Not scored. {text} {remedy}, or go on with --allow {topic}.", asset, file)
        for doubt in [] if stopping else doubts:
            self.note(doubt.text, asset, file)
        return not stopping


def _add(messages: list[Message], text: str, asset: str, file: str) -> None:
    """What is true of many files is said once."""
    if not (same := [m for m in messages if (m.asset, m.text) == (asset, text)]):
        messages += (same := [Message(asset, [], text)])
    same[0].files += [file] * bool(file)
