"""One asset's forecasts and explanations, as the evaluation sees them."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any

import pandas as pd

from faultlens.config.forecast import Alarming
from faultlens.evaluate.forecast.crossings import judge_crossings
from faultlens.evaluate.forecast.masks import overlaps
from faultlens.evaluate.wording import Clock
from faultlens.forecast.triggers import crossings, triggers
from faultlens.forecast.windows import Grid
from faultlens.stacking import stack

NAMES = {
    "conv": "convolutional network",
    "lstm": "LSTM",
    "dnn_last": "DNN on the last sample",
    "dnn_flat": "DNN on the flattened window",
    "persistence": "persistence",
    "ridge": "ridge",
    "boosting": "gradient boosting",
}


@dataclass(frozen=True)
class Run:
    """`model` is the stored model's description, which takes no torch to read."""

    readings: pd.DataFrame
    quality: dict[str, Any]
    events: pd.DataFrame
    model: dict[str, Any]
    ranking: pd.DataFrame
    shap: pd.DataFrame
    forecasts: pd.DataFrame
    baselines: pd.DataFrame  # row for row with `forecasts`
    moments: pd.DataFrame
    cells: pd.DataFrame

    @property
    def target(self) -> str:
        return str(self.model["framing"]["target"])

    @property
    def inputs(self) -> list[str]:
        return list(self.model["framing"]["inputs"])

    @property
    def sensors(self) -> list[str]:
        """The target, and then the other inputs."""
        return list(dict.fromkeys([self.target, *self.inputs]))

    @property
    def name(self) -> str:
        return NAMES[self.model["architecture"]]

    @cached_property
    def grid(self) -> Grid:
        return Grid(**self.model["framing"]["grid"])

    @cached_property
    def alarming(self) -> Alarming:
        return Alarming(**self.model["alarming"])

    @property
    def pause(self) -> timedelta:
        return self.grid.pause

    @cached_property
    def clock(self) -> Clock:
        zone, step = self.model["reading"].get("timezone"), pd.Timedelta(self.grid.row)
        return Clock(zone, self.quality["clock"] == "UTC", step)

    @property
    def unit(self) -> str:
        return str(self.quality["columns"]["units"].get(self.target, ""))

    @property
    def alarms(self) -> pd.DataFrame:
        """The explained moments that began an alarm."""
        return self.moments[self.moments["trigger"] != "actual"]

    def part(self, number: int) -> pd.DataFrame:
        """The training (0), validation (1) or test (2) rows."""
        firsts = self.readings.index.searchsorted(
            [*map(pd.Timestamp, self.model["record"]["parts"])]
        )
        return self.readings.iloc[firsts[number] : [*firsts, None][number + 1]]

    @cached_property
    def predicted(self) -> pd.DataFrame:
        """A column of forecasts for each method, led by the network's."""
        rivals = self.baselines.drop(columns=["issued", "horizon"]).rename(columns=NAMES)
        return pd.concat([self.forecasts["predicted"].rename(self.name), rivals], axis=1)

    def alarmed(self, method: str | None = None) -> pd.DataFrame:
        """The forecasts with their triggers: the model's own, or a method's without a band."""
        rows = self.forecasts
        if method:
            rows = rows[["issued", "horizon"]].assign(predicted=self.predicted[method])
        return rows.join(triggers(rows, self.alarming, self.model["usual"][1]))

    @cached_property
    def faults(self) -> pd.DataFrame:
        """The crossings of a limit in the test part, judged by the model's own alarms."""
        found = crossings(self.part(2)[self.target], self.alarming, self.pause)
        return judge_crossings(found, self.alarmed(), self.pause)

    @cached_property
    def overlap(self) -> pd.DataFrame:
        faults, interval = self.faults[self.faults["foreseeable"]], self.grid.row
        return overlaps(faults, self.moments, self.cells, self.events, interval, self.pause)


Runs = dict[str, Run]


def gathered(runs: Runs, table: Callable[[Run], pd.DataFrame]) -> pd.DataFrame:
    return stack({asset: table(run) for asset, run in runs.items()})
