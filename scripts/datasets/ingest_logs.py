from pathlib import Path

from faultlens.config.reading import Reading
from faultlens.errors import InputError
from faultlens.jobs.files import write_json
from faultlens.jobs.job import cache_folder, start
from faultlens.jobs.shard import Shard
from faultlens.jobs.siblings import Siblings
from faultlens.logs.files import find_files
from faultlens.logs.ingest import Ingested, ingest

settings = start(snakemake)
reading = Reading(**settings["reading"])
siblings = Siblings(snakemake.params.siblings)
# Simulated and downloaded files never change one by one, so a cache would only take room.
cache = None if snakemake.input.raw else cache_folder(snakemake)


def read(paths: list[str]) -> dict[str, Ingested | InputError]:
    files = find_files(paths, Path.cwd())[""]
    try:
        return ingest(files, reading, cache=cache, siblings=siblings)
    except InputError as error:
        return {"": error}


# The names in an asset column are known only once the files are read.
by_column = read(settings["assets"][""]) if reading.asset else {}


def write(asset: str, folder: Path) -> None:
    result = by_column[asset] if by_column else read(settings["assets"][asset])[""]
    if isinstance(result, InputError):
        raise result
    result.readings.to_parquet(folder / "readings.parquet", index=False)
    write_json(result.quality, folder / "quality.json")


Shard(snakemake.output.ingested).fill(dict.fromkeys(by_column or settings["assets"]), write)
siblings.record(settings["siblings"], Path(snakemake.output.ingested))
