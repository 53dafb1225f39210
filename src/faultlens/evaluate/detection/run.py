"""One variant's results for one asset, with the views of them that every evaluation needs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from faultlens.detect.fit import DEFAULT_CUT
from faultlens.detect.monitor import Monitor
from faultlens.evaluate.wording import Clock
from faultlens.explain.alarms import Explanation, alarm_sensors, alarm_spans, number_alarms
from faultlens.logs.truth import Fault


@dataclass
class Run:
    """All frames are indexed by time."""

    readings: pd.DataFrame
    quality: dict[str, Any]
    monitor: Monitor
    scores: pd.DataFrame
    explanation: Explanation | None
    faults: list[Fault]

    @cached_property
    def step(self) -> pd.Timedelta:
        return pd.Timedelta(seconds=self.quality["interval_seconds"])

    @cached_property
    def clock(self) -> Clock:
        zone = self.monitor.reading.get("timezone")
        return Clock(zone, self.quality["clock"] == "UTC", self.step)

    @cached_property
    def inputs(self) -> pd.DataFrame:
        return self.monitor.features.of(self.readings)

    @property
    def explained(self) -> Explanation:
        assert self.explanation is not None, "this variant is only scored"
        return self.explanation

    @cached_property
    def ids(self) -> pd.Series:
        """The alarm of each alarmed row."""
        return number_alarms(self.scores, self.step)

    @cached_property
    def alarms(self) -> pd.DataFrame:
        return alarm_spans(self.scores, self.ids)

    @cached_property
    def named(self) -> pd.DataFrame:
        """The sensors that each alarm names."""
        return alarm_sensors(self.ids, self.explained, self.inputs, self.monitor.features.sensors)

    def explained_at(self, times: pd.DatetimeIndex) -> Explanation:
        """Of any scored rows, also where the analysis explained only the alarmed ones."""
        if times.isin(self.explained.base.index).all():
            return Explanation(*(part.loc[times] for part in self.explained))
        from faultlens.explain.scores import explain_scores  # seldom needed, and slow to import

        return explain_scores(self.monitor, self.readings, times)

    @property
    def in_sample(self) -> bool:
        """Whether the model was trained on every row, which leaves none to test it on."""
        return self.readings.index[-1] <= self.monitor.terms[0].trained_to

    @cached_property
    def tested(self) -> pd.DataFrame:
        """The scores that count: those after the first training, if there are any."""
        after = self.scores.index > self.monitor.terms[0].trained_to
        return self.scores if self.in_sample else self.scores[after]

    @cached_property
    def tested_faults(self) -> list[Fault]:
        return [fault for fault in self.faults if fault.covers(self.tested.index).any()]

    def truth(self, times: pd.DatetimeIndex) -> np.ndarray:
        """1 in a fault, 0 when healthy, and NaN before a breakdown whose onset is unknown."""
        truth = np.zeros(len(times))
        for fault in sorted(self.faults, key=lambda fault: fault.onset_known):
            truth[fault.covers(times)] = 1 if fault.onset_known else np.nan
        return truth

    def causes(self, fault: Fault) -> list[str]:
        """The modelled sensors that truly show `fault`."""
        return self.monitor.features.covering(fault.sensors, self.quality["columns"]["groups"])

    @cached_property
    def z_scores(self) -> tuple[pd.DataFrame, pd.Series]:
        """The baseline: each sensor's z-score on the model's training rows, and a threshold.

        The largest |z| exceeds the threshold on the `cut` (or 1%) of those rows.
        """
        sensors = self.inputs[self.monitor.features.sensors]
        z, limit = sensors * np.nan, pd.Series(np.nan, sensors.index)
        for term, rows in self.monitor.periods(sensors):
            history = sensors.loc[term.trained_from : term.trained_to]
            mean, spread = history.mean(), history.std().replace(0, np.nan)
            z.loc[rows.index] = (rows - mean) / spread
            largest = ((history - mean) / spread).abs().max(axis=1)
            limit[rows.index] = largest.quantile(1 - (self.monitor.alarming.cut or DEFAULT_CUT))
        return z.fillna(0), limit


Runs = dict[str, Run]  # by asset
