from dataclasses import replace
from pathlib import Path

from faultlens.config.forecast import Alarming, Masking
from faultlens.explain.forecasts import explain_forecasts
from faultlens.forecast.forecaster import load, save
from faultlens.jobs.cache import unless_unchanged
from faultlens.jobs.files import read_asset, write_tables
from faultlens.jobs.job import start
from faultlens.jobs.shard import Shard
from faultlens.scoring.forecaster_state import hand_over

alarming = Alarming(**start(snakemake))
masking = Masking.model_validate_json(snakemake.params.masking)
source, fitted = Shard(snakemake.input.readings[0]), Shard(snakemake.input.fitted)


def work(asset: str, folder: Path) -> None:
    # The limits and the mask join the model only here, so that changing them costs no training.
    trained = load(fitted[asset] / "model")
    save(replace(trained, alarming=alarming, masking=masking), folder / "model")
    model = load(folder / "model")
    readings, quality = read_asset(source[asset])
    test = readings.loc[model.test_from :]
    forecasts, state = model.score(test)
    hand_over(folder / "model", asset, model, state, readings, quality)
    forecasts.to_parquet(folder / "forecasts.parquet")
    write_tables(explain_forecasts(model, test, forecasts)._asdict(), folder)


Shard(snakemake.output.issued).fill(fitted.errors, unless_unchanged(snakemake, work))
