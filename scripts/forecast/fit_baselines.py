import json
from pathlib import Path

from faultlens.config.forecast import Fitting
from faultlens.forecast.baselines import baseline_forecasts
from faultlens.forecast.forecaster import load
from faultlens.jobs.cache import unless_unchanged
from faultlens.jobs.files import read_asset
from faultlens.jobs.job import start
from faultlens.jobs.shard import Shard
from faultlens.logs.site import Site

settings = start(snakemake)
source, fitted = Shard(snakemake.input.readings[0]), Shard(snakemake.input.fitted)


def work(asset: str, folder: Path) -> None:
    model = load(fitted[asset] / "model")
    readings, quality = read_asset(source[asset])
    site = Site.of(settings["reading"]["timezone"], quality)
    names = json.loads(snakemake.params.comparing)["baselines"]
    baseline_forecasts(
        [name for name in dict.fromkeys(names) if name != model.architecture],
        readings,
        model.framing,
        site.trained_until(Fitting(**settings["training"])),
        settings["seed"],
        f"{snakemake.wildcards.analysis} {asset}".strip(),
    ).to_parquet(folder / "baselines.parquet")


Shard(snakemake.output.compared).fill(fitted.errors, unless_unchanged(snakemake, work))
