from functools import cache

import pandas as pd

from faultlens.classify.classifier import load
from faultlens.config.diagnosis import Diagnosis
from faultlens.config.variants import variants
from faultlens.evaluate.diagnosis.analysis import evaluate_diagnosis, predictions_table
from faultlens.evaluate.diagnosis.leads import lead_with_classes
from faultlens.evaluate.diagnosis.run import Outcome
from faultlens.evaluate.study import Study
from faultlens.explain.diagnoses import Explanations
from faultlens.jobs.diagnosis_files import load_samples
from faultlens.jobs.files import read_tables, write_csv
from faultlens.jobs.job import start
from faultlens.jobs.shard import failed_assets, inside
from faultlens.jobs.studies import published, save_analysis

settings, given, output = start(snakemake), snakemake.input, snakemake.output
analysis, samples_of = Diagnosis.model_validate_json(settings["analysis"]), cache(load_samples)
study, predictions = Study(), pd.DataFrame(columns=["actual", "predicted", "fold"])
importance = pd.DataFrame(columns=["label", "feature", "importance"])

if not failed_assets([given.fitted, given.explained]):
    outcomes, runs = [], variants(analysis, settings["seed"]).values()
    for variant, samples, folder in zip(runs, given.samples, given.validated, strict=True):
        if not failed_assets([folder]):
            found = {"grouped": None} | read_tables(inside(folder))
            outcomes.append(Outcome(variant, samples_of(samples), **found))
    model, held_out = load(given.model), read_tables(inside(given.fitted))["held_out"]
    explained = Explanations(**read_tables(inside(given.explained)))
    study, importance = evaluate_diagnosis(
        outcomes, model, held_out, explained, settings["public"], published(snakemake)
    )
    predictions = predictions_table(outcomes[0].samples, outcomes[0].predictions, model)
    lead_with_classes(study, predictions)

predictions.to_parquet(output.predictions, index=False)
write_csv(importance, output.importance)
stages = [given.fitted, given.explained, *given.validated]
causes = dict.fromkeys(error for stage in stages for error in failed_assets([stage]).values())
errors = [{"asset": "", "error": error} for error in causes]
save_analysis(snakemake, study, errors)
