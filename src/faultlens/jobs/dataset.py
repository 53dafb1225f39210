"""A dataset of logs as an evaluation sees it."""

from collections.abc import Sequence

from faultlens.jobs.files import read_asset
from faultlens.jobs.shard import Shard, failed_assets, sound_assets
from faultlens.parquet import read_parquet


class Dataset:
    """Reads each asset once, however many variants there are, and collects what failed in them."""

    def __init__(self, readings: Sequence[str], events: str) -> None:
        known = read_parquet(events)
        self.has_assets = "" not in Shard(readings[0]).errors
        self.assets = {  # the readings, their quality and the events
            asset: (*read_asset(folder), known[known["asset"] == asset])
            for asset, folder in sound_assets(readings).items()
        }
        self._errors: dict[tuple[str, str], str] = {}

    def note_failures(self, shards: Sequence[str], swept: object = None) -> None:
        """The dataset reports its own errors, and each variant may repeat one."""
        point = f"With {swept}: " * bool(swept)
        for asset, error in failed_assets(shards).items():
            if asset in self.assets:
                self._errors.setdefault((asset, error), point + error)

    @property
    def errors(self) -> list[dict[str, str]]:
        return [{"asset": asset, "error": text} for (asset, _), text in self._errors.items()]
