"""Fit an asset's monitor as a job's settings say."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd

from faultlens.config.detection import Training
from faultlens.detect.features import Features
from faultlens.detect.fit import Fit, fit_detector
from faultlens.detect.monitor import Monitor
from faultlens.logs.events import EventList
from faultlens.logs.site import Site
from faultlens.logs.truth import combined, faults_of


class Trainer:
    """Both arguments are JSON from the plan. `events` are those that training may use, if any."""

    def __init__(self, fitting: str, events: str) -> None:
        settings, known = json.loads(fitting), json.loads(events)
        self.seed, self.reading = settings["seed"], settings["reading"]
        self.training = Training(**settings["training"])
        self.listed = EventList(known) if known else None
        self.lead_window = pd.Timedelta(seconds=known["lead_window"] if known else 0)

    def fit(
        self,
        asset: str,
        readings: pd.DataFrame,
        quality: dict[str, Any],
        fitter: Callable[..., Fit] = fit_detector,
        **changes: Any,
    ) -> Monitor:
        site, columns = Site.of(self.reading["timezone"], quality), quality["columns"]
        training = site.trained_until(self.training).model_copy(update=changes)
        features = Features.select(columns, training)
        events = combined([] if self.listed is None else [self.listed.of(asset, site)])
        faults = [
            replace(f, sensors=features.covering(f.sensors, columns["groups"]))
            for f in faults_of(events, self.lead_window, site.zone)
        ]
        monitor = Monitor.fit(readings, features, training, self.seed, fitter, faults)
        return replace(monitor, reading=self.reading | quality["reader"])
