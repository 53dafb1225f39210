from pydantic import TypeAdapter

from faultlens.config.analyses import Analysis
from faultlens.config.variants import variants
from faultlens.evaluate.detection.analysis import evaluate
from faultlens.jobs.dataset import Dataset
from faultlens.jobs.detection_runs import detection_runs
from faultlens.jobs.files import write_csv
from faultlens.jobs.job import start
from faultlens.jobs.studies import of_variant, public, published, save_analysis

settings, given, output = start(snakemake), snakemake.input, snakemake.output
analysis = TypeAdapter(Analysis).validate_json(settings["analysis"])
dataset, results = Dataset(given.readings, given.events), []
for name, variant in variants(analysis, settings["seed"]).items():
    scored, explained = of_variant(given.scored, name), of_variant(given.explained, name)
    runs = detection_runs(dataset, analysis.lead_window, settings["timezone"], scored, explained)
    results.append((variant, runs))
    dataset.note_failures(explained or scored, variant.swept)

study, alarms, sensors = evaluate(
    results, settings["has_truth"], settings["public"], published(snakemake)
)

has_assets = dataset.has_assets
write_csv(public(alarms, has_assets), output.alarms, settings["timezone"])
write_csv(public(sensors, has_assets), output.alarm_sensors)
save_analysis(snakemake, study, dataset.errors, has_assets)
