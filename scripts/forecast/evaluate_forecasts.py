import json
from pathlib import Path

from faultlens.config.forecast import Comparing, Fitting, Forecast
from faultlens.config.variants import MAIN, variants
from faultlens.evaluate.forecast.analysis import evaluate
from faultlens.jobs.dataset import Dataset
from faultlens.jobs.files import stacked, write_csv
from faultlens.jobs.forecast_runs import forecast_runs
from faultlens.jobs.job import start
from faultlens.jobs.shard import copy_models, sound_assets
from faultlens.jobs.studies import of_variant, public, published, save_analysis

settings, given, output = start(snakemake), snakemake.input, snakemake.output
analysis = Forecast.model_validate_json(settings["analysis"])
injected = json.loads(snakemake.params.injection)["inject"] or {}
dataset, results = Dataset(given.readings, given.events), []
for name, variant in variants(analysis, settings["seed"]).items():
    fitted = of_variant(given.fitted, variant.through(Fitting))
    compared = of_variant(given.compared, variant.through(Comparing))
    issued = of_variant(given.issued, name)
    results.append((variant, forecast_runs(dataset, fitted, compared, issued)))
    dataset.note_failures([*compared, *issued], variant.swept)
study, alarms, sensors = evaluate(results, injected.get("scenarios"), published(snakemake))

runs, has_assets = results[0][1], dataset.has_assets
verified = {asset: run.forecasts.dropna(subset="actual") for asset, run in runs.items()}
stacked(verified, ["issued", "time", "predicted", "actual"]).to_parquet(output.predictions)
copy_models(sound_assets(of_variant(given.issued, MAIN)), Path(output.model))
write_csv(public(alarms, has_assets), output.alarms, settings["timezone"])
write_csv(public(sensors, has_assets), output.alarm_sensors)
save_analysis(snakemake, study, dataset.errors, has_assets)
