from dataclasses import replace
from pathlib import Path

from faultlens.config.forecast import Fitting
from faultlens.forecast.forecaster import Forecaster, save
from faultlens.jobs.cache import unless_unchanged
from faultlens.jobs.files import read_asset, write_tables
from faultlens.jobs.job import start
from faultlens.jobs.shard import Shard
from faultlens.logs.site import Site

settings = start(snakemake)
source = Shard(snakemake.input.readings[0])


def work(asset: str, folder: Path) -> None:
    readings, quality = read_asset(source[asset])
    site = Site.of(settings["reading"]["timezone"], quality)
    model, selection = Forecaster.fit(
        readings,
        quality["columns"],
        site.trained_until(Fitting(**settings["training"])),
        settings["seed"],
        f"{snakemake.wildcards.analysis} {asset}".strip(),
    )
    save(replace(model, reading=settings["reading"] | quality["reader"]), folder / "model")
    write_tables({"ranking": selection.ranking, "shap": selection.shap}, folder)


Shard(snakemake.output.fitted).fill(source.errors, unless_unchanged(snakemake, work))
