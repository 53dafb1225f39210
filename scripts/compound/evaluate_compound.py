import pandas as pd

from faultlens.config.compound import Compound
from faultlens.config.variants import variants
from faultlens.errors import InputError
from faultlens.evaluate.compound.analysis import PUBLIC
from faultlens.evaluate.study import Study
from faultlens.jobs.compound_study import study_of
from faultlens.jobs.job import start
from faultlens.jobs.studies import published, save_analysis
from faultlens.simulate.pump import SIGNS

settings, given, output = start(snakemake), snakemake.input, snakemake.output
analysis = Compound.model_validate_json(settings["analysis"])
try:
    runs = list(variants(analysis, settings["seed"]).values())
    signs = SIGNS if settings["synthetic"] else {}
    study, predictions, errors = study_of(runs, given, published(snakemake), signs)
except InputError as error:
    study, predictions = Study(), pd.DataFrame(columns=PUBLIC)
    errors = [{"asset": "", "error": str(error)}]

predictions.to_parquet(output.predictions)
save_analysis(snakemake, study, errors)
