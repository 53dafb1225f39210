"""Score a log with a `forecast` model."""

from pathlib import Path
from typing import Any

import pandas as pd

from faultlens.clock import ticks
from faultlens.config.base import spell
from faultlens.explain.forecast_alarms import ALARM_COLUMNS, alarm_tables
from faultlens.explain.forecasts import alarm_moments, explain_moments
from faultlens.explain.patterns import recurring_patterns
from faultlens.forecast.forecaster import load
from faultlens.forecast.triggers import alarmed
from faultlens.scoring.engine import Change
from faultlens.scoring.forecaster_state import state_arrays, state_from
from faultlens.scoring.history import History
from faultlens.scoring.outcome import Outcome
from faultlens.stored import Arrays

MOMENT = ["issued", "side"]  # they tell one alarm from another


class ForecastEngine:
    def __init__(self, folder: Path) -> None:
        self.model = load(folder)
        self.needs = self.columns = list(self.model.framing.means)
        # Joining rows interpolates, which reads the future.
        self.divisible = not self.model.framing.grid.joined

    def guessed_profile(self) -> dict[str, Any]:
        framing, step = self.model.framing, self.model.framing.grid.interval / 1e6
        spreads = {name: 2 * scale for name, scale in framing.scales.items()}
        sensors = {
            name: {"low": mean - spreads[name], "high": mean + spreads[name]}
            | {"step": step, "regular": True}
            for name, mean in framing.means.items()
        }
        sensors[framing.target]["step"] = framing.grid.target_interval / 1e6
        return {"interval_seconds": step, "sensors": sensors}

    def advance(
        self, readings: pd.DataFrame, state: Arrays
    ) -> tuple[dict[str, pd.DataFrame], Arrays]:
        if readings.empty:
            return {}, state
        model, before = self.model, state_from(self.model, state)
        forecasts, after = model.issue(readings, before)
        target = {"time": ticks(readings.index), "value": readings[model.framing.target].to_numpy()}
        tables = {"forecasts": forecasts, "target": pd.DataFrame(target)}
        # An alarm may have begun in the piece before. `conclude` finds out, and drops it here.
        if len(moments := self._moments(forecasts)):
            windows = model.windows(readings, before)[1]
            explained = explain_moments(model, windows, moments, forecasts.columns)
            alarms, named = alarm_tables(*explained)
            alarms = alarms.merge(moments[["id", *MOMENT]], on="id")
            tables["explained"] = alarms.drop(columns=["id", "end", "peak", "pattern"])
            tables["named"] = named.merge(moments[["id", *MOMENT]], on="id").drop(columns="id")
        return tables, state_arrays(after)

    def conclude(self, history: History, change: Change, outcome: Outcome) -> None:
        forecasts, grid = history.get("forecasts"), self.model.framing.grid
        if len(change.fresh) and (forecasts.empty or forecasts["issued"].max() < change.fresh[0]):
            wanted = f"{spell(grid.window)} of readings"
            outcome.note(
                f"No new forecast is due yet. Each reads the last {wanted}.", history.asset
            )
        if not len(forecasts.columns):
            return
        if self.divisible and len(forecasts):  # a later piece may hold what was forecast
            ends = ticks(forecasts["issued"])[:: len(grid.horizons)]
            target = history.get("target").set_index("time")["value"]
            forecasts["actual"] = grid.actual(ends, target).ravel()
        history.put("predictions", alarmed(forecasts))
        alarms = named = pd.DataFrame()
        if len(moments := self._moments(forecasts)):
            named = moments[["id", *MOMENT]].merge(history.get("named")).drop(columns=MOMENT)
            alarms = moments[["id", "end", "peak", *MOMENT]].merge(history.get("explained"))
            alarms = alarms.assign(pattern=recurring_patterns(named).to_numpy())[ALARM_COLUMNS]
            alarms["ongoing"] = alarms["end"] == forecasts["issued"].max()
        history.put("alarms", alarms)
        history.put("alarm_sensors", named)

    def _moments(self, forecasts: pd.DataFrame) -> pd.DataFrame:
        raised = forecasts[forecasts["side"] != 0]
        return alarm_moments(self.model, raised).reset_index() if len(raised) else raised
