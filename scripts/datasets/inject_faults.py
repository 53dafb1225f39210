import shutil
import zlib
from pathlib import Path

from faultlens.config.injection import Injection
from faultlens.jobs.files import read_json
from faultlens.jobs.job import start
from faultlens.jobs.shard import Shard
from faultlens.logs.site import Site
from faultlens.parquet import read_parquet
from faultlens.simulate.inject import inject

settings = start(snakemake)
injection = Injection(**settings["inject"])
ingested = Shard(snakemake.input.ingested)


def work(asset: str, folder: Path) -> None:
    quality = read_json(shutil.copy(ingested[asset] / "quality.json", folder))
    columns = quality["columns"]
    readings, events = inject(
        read_parquet(ingested[asset] / "readings.parquet"),
        injection,
        columns["groups"],
        zlib.crc32(asset.encode(), settings["seed"]),  # each asset gets faults of its own
        columns["sensors"],
        Site.of(settings["timezone"], quality),
    )
    readings.to_parquet(folder / "readings.parquet", index=False)
    events.to_parquet(folder / "events.parquet", index=False)


Shard(snakemake.output.injected).fill(ingested.errors, work)
