"""What `faultlens.score` returns, as tables, as plain data and in words."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property
from math import nan
from pathlib import Path
from typing import Any

import pandas as pd

from faultlens.clock import on_site
from faultlens.errors import InputError
from faultlens.evaluate.wording import amount
from faultlens.logs.names import counted, listed
from faultlens.parquet import read_parquet
from faultlens.scoring.outcome import Message, Outcome

MOST_LINES = 20


@dataclass(repr=False)
class Result:
    """The tables hold all of the output folder's rows, and are None if a model has no such table.

    Their times are on the readings' clock. The rest tells of this call alone.
    """

    outcome: Outcome
    folder: Path | None = None
    zone: str | None = None
    alarms: pd.DataFrame | None = None
    alarm_sensors: pd.DataFrame | None = None
    diagnoses: pd.DataFrame | None = None
    noun: str = field(default="row", kw_only=True)

    @cached_property
    def scores(self) -> pd.DataFrame | None:
        return self._table("scores")

    @cached_property
    def contributions(self) -> pd.DataFrame | None:
        return self._table("contributions")

    @cached_property
    def predictions(self) -> pd.DataFrame | None:
        return self._table("predictions")

    def _table(self, name: str) -> pd.DataFrame | None:
        path = self.folder and self.folder / f"{name}.parquet"
        return read_parquet(path) if path and path.exists() else None

    def detach(self) -> None:
        """Read the tables now, since their folder is about to go."""
        _ = self.scores, self.contributions, self.predictions
        self.folder = None

    @property
    def alarm(self) -> bool:
        """Whether an alarm began or grew in the new rows or is still on, or a fault was named."""
        return bool(self.outcome.alarms) or any(one["fault"] for one in self.outcome.diagnoses)

    @property
    def notes(self) -> list[str]:
        return [_sentence(message) for message in self.outcome.notes]

    @property
    def errors(self) -> list[str]:
        return [_sentence(message) for message in self.outcome.errors]

    @property
    def status(self) -> str:
        return "error" if self.outcome.errors else "alarm" if self.alarm else "quiet"

    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        summary = {
            "status": self.status,
            "alarm": self.alarm,
            "rows": self.outcome.rows,
            "alarms": list(self._told()),
            "diagnoses": self.outcome.diagnoses,
            "notes": [asdict(message) for message in self.outcome.notes],
            "errors": [asdict(message) for message in self.outcome.errors],
        }
        loose = json.dumps(summary, default=self._plain)
        plain: dict[str, Any] = json.loads(loose, parse_constant=lambda _: None)
        return plain

    def _plain(self, value: Any) -> Any:
        is_time = isinstance(value, pd.Timestamp)
        return on_site(value, self.zone).isoformat() if is_time else value.item()

    def _told(self) -> Iterator[dict[str, Any]]:
        if self.alarms is None or self.alarm_sensors is None:
            return
        named: dict[int, list[dict[str, Any]]] = {}
        for row in self.alarm_sensors.drop(columns="asset", errors="ignore").to_dict("records"):
            named.setdefault(row.pop("id"), []).append(row)
        for alarm in self.alarms.to_dict("records"):
            if news := self.outcome.alarms.get((alarm.get("asset", ""), alarm["start"])):
                yield alarm | news | {"sensors": named.get(alarm["id"], [])}

    def __repr__(self) -> str:
        summary = self.summary()
        latest = sorted(summary["alarms"], key=lambda alarm: alarm["end"])
        faults = [one for one in summary["diagnoses"] if one["fault"]]
        lines = [*map(_alarm_line, latest), *map(_diagnosis_line, faults)]
        if len(lines) > MOST_LINES:
            lines = [
                f"({len(lines) - MOST_LINES:,} earlier ones are left out.)",
                *lines[-MOST_LINES:],
            ]
        found = counted(len(latest), "alarm") if latest else counted(len(faults), "finding")
        scored = counted(self.outcome.rows, f"new {self.noun}")
        return "\n".join([*lines, f"Scored {scored}: {found if self.alarm else 'no alarm'}."])


class ScoringError(InputError):
    """Some of the data could not be scored. The rest was, and is in `result`."""

    def __init__(self, result: Result) -> None:
        super().__init__("\n".join(result.errors))
        self.result = result


def _sentence(message: Message) -> str:
    files = [file for file in message.files if file not in message.text]
    where = ", ".join(filter(None, [message.asset, listed(files, 3)]))
    return f"{where}: {message.text}" if where else message.text


def _when(value: Any) -> str:
    return value.replace("T", " ") if isinstance(value, str) else f"line {value}"


def _cause(sensor: dict[str, Any]) -> str:
    seen, usual = (nan if sensor[k] is None else sensor[k] for k in ("observed", "expected"))
    verb = {"stuck": "is stuck at", "scatter": "jumps to"}.get(sensor.get("kind", ""), "reads")
    reading, expected = amount(seen, "", usual), amount(usual, "", seen)
    return f"{sensor['sensor']} {verb} {reading}, expected {expected}"


def _alarm_line(alarm: dict[str, Any]) -> str:
    causes = "; ".join(map(_cause, alarm["sensors"][:3]))
    if "expected_at" in alarm:
        foreseen = f"the limit may be passed at {_when(alarm['expected_at'])}"
        causes = f"{foreseen}, since {causes}"
    owner = f" on {alarm['asset']}" if "asset" in alarm else ""
    span = f"{_when(alarm['start'])} to {_when(alarm['end'])}{', still on' * alarm['ongoing']}"
    return f"Alarm {alarm['id']}{owner}, {span}: {causes}."


def _diagnosis_line(one: dict[str, Any]) -> str:
    where = ", ".join(filter(None, [one.get("asset"), one.get("file")]))
    start = f"{where}: {one['predicted']}" if where else one["predicted"]
    if "rows" not in one:
        return f"{start}. {one['evidence']}".strip()
    span = " to ".join(dict.fromkeys([_when(one["first"]), _when(one["last"])]))
    return f"{start} in {counted(one['rows'], 'row')}, {span}."
