"""Load what the detection jobs wrote, for evaluation."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

from faultlens.detect.store import load
from faultlens.evaluate.detection.run import Run, Runs
from faultlens.explain.alarms import Explanation
from faultlens.jobs.dataset import Dataset
from faultlens.jobs.files import read_by_time
from faultlens.jobs.shard import sound_assets
from faultlens.logs.site import Site
from faultlens.logs.truth import faults_of


def detection_runs(
    dataset: Dataset,
    lead_window: timedelta,
    zone: str | None,
    scored: Sequence[str],
    explained: Sequence[str] = (),
) -> Runs:
    """One variant's results. Without `explained` folders they have no explanation."""
    runs, explanations = {}, sound_assets(explained)
    for asset, folder in sound_assets(scored).items():
        if explained and asset not in explanations:
            continue
        readings, quality, events = dataset.assets[asset]
        faults = faults_of(events, lead_window, Site.of(zone, quality).zone)
        explanation = _explanation(explanations[asset]) if explained else None
        scores = read_by_time(folder / "scores.parquet")
        runs[asset] = Run(readings, quality, load(folder / "model"), scores, explanation, faults)
    return runs


def _explanation(folder: Path) -> Explanation:
    contributions, expected, base, stuck = (
        read_by_time(folder / f"{name}.parquet") for name in Explanation._fields
    )
    return Explanation(contributions, expected, base["base"], stuck)
