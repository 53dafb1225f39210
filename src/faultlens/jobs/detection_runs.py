"""Load what the detection jobs wrote, for evaluation."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

import pandas as pd

from faultlens.detect.store import load
from faultlens.evaluate.detection.run import Run, Runs
from faultlens.evaluate.truth import faults_of
from faultlens.explain.alarms import Explanation
from faultlens.jobs.files import read_asset, read_by_time
from faultlens.jobs.shard import sound_assets
from faultlens.logs.site import Site


class Loader:
    """Reads each asset's readings once, however many variants there are."""

    def __init__(
        self, readings: Sequence[str], events: str, lead_window: timedelta, zone: str | None
    ) -> None:
        known = pd.read_parquet(events)
        self.assets = {}
        for asset, folder in sound_assets(readings).items():
            rows, quality = read_asset(folder)
            own, site = known[known["asset"] == asset], Site.of(zone, quality)
            self.assets[asset] = rows, quality, faults_of(own, lead_window, site.zone)

    def runs(self, scored: Sequence[str], explained: Sequence[str]) -> Runs:
        """One variant's results. Without `explained` folders they have no explanation."""
        runs, explanations = {}, sound_assets(explained)
        for asset, folder in sound_assets(scored).items():
            if explained and asset not in explanations:
                continue
            readings, quality, faults = self.assets[asset]
            explanation = _explanation(explanations[asset]) if explained else None
            scores = read_by_time(folder / "scores.parquet")
            runs[asset] = Run(
                readings, quality, load(folder / "model"), scores, explanation, faults
            )
        return runs


def _explanation(folder: Path) -> Explanation:
    contributions, expected, base, stuck = (
        read_by_time(folder / f"{name}.parquet") for name in Explanation._fields
    )
    return Explanation(contributions, expected, base["base"], stuck)
