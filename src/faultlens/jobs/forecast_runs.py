"""Load what the forecast jobs wrote, for evaluation."""

from collections.abc import Sequence

from faultlens.evaluate.forecast.run import Run, Runs
from faultlens.jobs.dataset import Dataset
from faultlens.jobs.files import read_json, read_tables
from faultlens.jobs.shard import sound_assets


def forecast_runs(
    dataset: Dataset, fitted: Sequence[str], compared: Sequence[str], issued: Sequence[str]
) -> Runs:
    """One variant's results, for the assets that got through all three stages."""
    runs, fits, baselines = {}, sound_assets(fitted), sound_assets(compared)
    for asset, folder in sound_assets(issued).items():
        if asset in baselines:
            tables = read_tables(folder) | read_tables(fits[asset]) | read_tables(baselines[asset])
            model = read_json(folder / "model" / "model.json")
            runs[asset] = Run(*dataset.assets[asset], model, **tables)
    return runs
