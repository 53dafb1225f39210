from pydantic import TypeAdapter

from faultlens.config.analyses import Analysis
from faultlens.config.variants import variants
from faultlens.evaluate.detection.analysis import evaluate
from faultlens.jobs.detection_runs import Loader
from faultlens.jobs.files import write_csv
from faultlens.jobs.job import start
from faultlens.jobs.shard import Shard, failed_assets
from faultlens.jobs.studies import of_variant, public, published, save_analysis

settings, given, output = start(snakemake), snakemake.input, snakemake.output
analysis = TypeAdapter(Analysis).validate_json(settings["analysis"])
loader = Loader(given.readings, given.events, analysis.lead_window, settings["timezone"])

results, errors = [], {}
for name, variant in variants(analysis, settings["seed"]).items():
    scored, explained = of_variant(given.scored, name), of_variant(given.explained, name)
    results.append((variant, loader.runs(scored, explained)))
    for asset, error in failed_assets(explained or scored).items():
        # The dataset reports its own errors, and each variant may repeat one.
        if asset in loader.assets:
            point = f"With {variant.swept}: " * bool(variant.swept)
            errors.setdefault((asset, error), {"asset": asset, "error": point + error})

study, alarms, sensors = evaluate(
    results, settings["has_truth"], settings["public"], published(snakemake)
)

has_assets = "" not in Shard(given.readings[0]).errors
write_csv(public(alarms, has_assets), output.alarms, settings["timezone"])
write_csv(public(sensors, has_assets), output.alarm_sensors)
save_analysis(snakemake, study, list(errors.values()), has_assets)
