"""Load what the forecast jobs wrote, for evaluation."""

from collections.abc import Sequence

import pandas as pd

from faultlens.evaluate.forecast.run import Run, Runs
from faultlens.jobs.files import read_asset, read_json, read_tables
from faultlens.jobs.shard import failed_assets, sound_assets


class Loader:
    """Reads each asset's readings once, however many variants there are."""

    def __init__(self, readings: Sequence[str], events: str) -> None:
        known = pd.read_parquet(events)
        self.errors: list[dict[str, str]] = []
        self.assets = {
            asset: (*read_asset(folder), known[known["asset"] == asset])
            for asset, folder in sound_assets(readings).items()
        }

    def runs(self, fitted: Sequence[str], compared: Sequence[str], issued: Sequence[str]) -> Runs:
        """One variant's results. What failed is added to `errors`."""
        failed = failed_assets([*compared, *issued])
        for asset, error in failed.items():
            # The dataset reports its own errors, and each variant may repeat one.
            if asset in self.assets and {"asset": asset, "error": error} not in self.errors:
                self.errors.append({"asset": asset, "error": error})
        runs, earlier = {}, (sound_assets(fitted), sound_assets(compared))
        for asset, folder in sound_assets(issued).items():
            if asset not in failed:
                tables = read_tables(folder) | read_tables(earlier[0][asset])
                tables |= read_tables(earlier[1][asset])
                model = read_json(folder / "model" / "model.json")
                runs[asset] = Run(*self.assets[asset], model, **tables)
        return runs
