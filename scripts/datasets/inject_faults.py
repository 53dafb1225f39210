import shutil
import zlib
from pathlib import Path

import pandas as pd

from faultlens.config.injection import Injection
from faultlens.jobs.files import read_json
from faultlens.jobs.job import start
from faultlens.jobs.shard import Shard
from faultlens.simulate.inject import inject

settings = start(snakemake)
injection = Injection(**settings["inject"])
ingested = Shard(snakemake.input.ingested)


def work(asset: str, folder: Path) -> None:
    quality = shutil.copy(ingested[asset] / "quality.json", folder)
    columns = read_json(quality)["columns"]
    readings, events = inject(
        pd.read_parquet(ingested[asset] / "readings.parquet"),
        injection,
        columns["groups"],
        zlib.crc32(asset.encode(), settings["seed"]),  # each asset gets faults of its own
        columns["sensors"],
        settings["timezone"],
    )
    readings.to_parquet(folder / "readings.parquet", index=False)
    events.to_parquet(folder / "events.parquet", index=False)


Shard(snakemake.output.injected).fill(ingested.errors, work)
