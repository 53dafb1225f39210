from dataclasses import replace
from pathlib import Path

from faultlens.config.forecast import Fitting
from faultlens.forecast.forecaster import Forecaster, save
from faultlens.jobs.cache import unless_unchanged
from faultlens.jobs.files import read_by_time, read_json
from faultlens.jobs.job import cache_folder, start
from faultlens.jobs.shard import Shard

settings = start(snakemake)
source = Shard(snakemake.input.readings[0])


def work(asset: str, folder: Path) -> None:
    quality = read_json(source[asset] / "quality.json")
    model, selection = Forecaster.fit(
        read_by_time(source[asset] / "readings.parquet"),
        quality["columns"],
        Fitting(**settings["training"]),
        settings["seed"],
        cache_folder(snakemake),
        f"{snakemake.wildcards.analysis} {asset}".strip(),
    )
    save(replace(model, reading=settings["reading"] | quality["reader"]), folder / "model")
    selection.ranking.to_parquet(folder / "ranking.parquet")
    selection.shap.to_parquet(folder / "shap.parquet")


Shard(snakemake.output.fitted).fill(source.errors, unless_unchanged(snakemake, work))
