"""Score a log with an `anomaly` or `warning` model."""

from pathlib import Path
from typing import Any

import pandas as pd

from faultlens.detect.store import load
from faultlens.explain.alarms import Explanation, alarm_sensors, alarm_spans, number_alarms
from faultlens.explain.scores import explain_scores
from faultlens.logs.names import counted
from faultlens.scoring.engine import Change
from faultlens.scoring.history import History
from faultlens.scoring.monitor_state import state_arrays, state_from
from faultlens.scoring.outcome import Outcome
from faultlens.stored import ANNEX, Arrays, read_description


class MonitorEngine:
    divisible = True

    def __init__(self, folder: Path) -> None:
        self.monitor = load(folder)
        self.explains_all = read_description(folder).get(ANNEX, {}).get("explain") != "alarms"
        sources = self.monitor.features.sources
        self.columns = self.monitor.features.columns
        self.needs = [name for own in self.monitor.terms[-1].fit.columns for name in sources[own]]

    def guessed_profile(self) -> dict[str, Any]:
        term, resample = self.monitor.terms[-1], self.monitor.reading.get("resample")
        mean_step = ((term.trained_to - term.trained_from) / (term.rows - 1)).total_seconds()
        step = pd.Timedelta(resample).total_seconds() if resample else mean_step
        # Only a log without gaps has a mean step of whole seconds.
        beat = {"step": step, "regular": step.is_integer()}
        sensors = {
            name: beat | {"low": typical - abs(typical) / 4, "high": typical + abs(typical) / 4}
            for own, typical in zip(term.fit.columns, term.fit.typical.tolist(), strict=True)
            for name in self.monitor.features.sources[own]
        }
        known = {"interval_seconds": step} if beat["regular"] else {}
        return known | {"sensors": sensors}

    def advance(
        self, readings: pd.DataFrame, state: Arrays
    ) -> tuple[dict[str, pd.DataFrame], Arrays]:
        before = state_from(self.monitor, state)
        scores, after = self.monitor.score(readings, before)
        alarmed = scores.index[scores["alarm"]]
        times = scores.index if self.explains_all else alarmed
        explanation = explain_scores(self.monitor, readings, times, before)
        tables = {"scores": scores, "contributions": explanation.contributions}
        why = explanation._asdict() | {"inputs": self.monitor.features.of(readings)}
        tables |= {f"alarmed {name}": pd.DataFrame(why[name].loc[alarmed]) for name in why}
        tables = {n: t.rename(columns=str).reset_index(names="time") for n, t in tables.items()}
        return tables, state_arrays(self.monitor, after)

    def conclude(self, history: History, change: Change, outcome: Outcome) -> None:
        # An alarm that began earlier may reach into the new pieces. Those before it stand.
        alarms, named = history.get("alarms"), history.get("alarm_sensors")
        first, since = change.first_part, pd.Timestamp.min
        if len(alarms):
            alarms = alarms[change.parts_of(alarms["start"]) < first]
        if len(alarms) and alarms["end"].iloc[-1] >= _last_score(history, before=first):
            since = alarms["start"].iloc[-1]
            first, alarms = int(change.parts_of([since])[0]), alarms.iloc[:-1]

        def table(name: str) -> pd.DataFrame:
            rows = history.get(name, first).set_index("time")
            return rows[rows.index >= since]

        scores = table("scores")
        ids = number_alarms(scores, change.step) + len(alarms)
        spans = [alarms] if len(alarms) else []
        sensors = [named[named["id"] <= len(alarms)]] if len(alarms) else []
        if len(ids):
            why = {name: table(f"alarmed {name}") for name in Explanation._fields}
            explanation = Explanation(**why | {"base": why["base"].iloc[:, 0]})
            inputs, blamable = table("alarmed inputs"), self.monitor.features.sensors
            spans.append(alarm_spans(scores, ids).reset_index())
            sensors.append(alarm_sensors(ids, explanation, inputs, blamable))
        alarms = pd.concat(spans or [pd.DataFrame()], ignore_index=True)
        if len(alarms):
            alarms["ongoing"] = alarms["end"] == _last_score(history)
        history.put("alarms", alarms)
        history.put("alarm_sensors", pd.concat(sensors or [pd.DataFrame()], ignore_index=True))
        self._tell_of_unscored(change.fresh, scores.index, history.asset, outcome)

    def _tell_of_unscored(
        self, fresh: pd.DatetimeIndex, scored: pd.Index, asset: str, outcome: Outcome
    ) -> None:
        if (start := self.monitor.terms[0].start) and (early := int((fresh < start).sum())):
            outcome.note(
                f"Not scored: {counted(early, 'row')} before the first model, of {start}.", asset
            )
            fresh = fresh[fresh >= start]
            outcome.rows -= early
        if lacking := len(fresh.difference(scored)):
            outcome.rows -= lacking
            tell = outcome.fail if lacking == len(fresh) else outcome.note
            tell(f"{counted(lacking, 'row')} could not be scored, for lack of readings.", asset)


def _last_score(history: History, before: float = float("inf")) -> pd.Timestamp | None:
    for part in reversed(history.parts("scores")):
        if part < before and len(scores := history.get("scores", part, part)):
            return scores["time"].iloc[-1]
    return None
