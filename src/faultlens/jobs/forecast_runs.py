"""Load what the forecast jobs wrote, for evaluation."""

from collections.abc import Sequence

from faultlens.evaluate.forecast.run import Run, Runs
from faultlens.jobs.dataset import Dataset
from faultlens.jobs.files import read_json, read_tables
from faultlens.jobs.shard import sound_assets


def forecast_runs(dataset: Dataset, *stages: Sequence[str]) -> Runs:
    """One variant's results, for the assets that got through fitting, comparing and issuing."""
    fitted, compared, issued = map(sound_assets, stages)
    runs = {}
    for asset in (asset for asset in issued if asset in compared):
        tables = read_tables(issued[asset]) | read_tables(fitted[asset])
        model = read_json(issued[asset] / "model" / "model.json")
        runs[asset] = Run(*dataset.assets[asset], model, **tables | read_tables(compared[asset]))
    return runs
