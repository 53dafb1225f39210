from pathlib import Path

from faultlens.evaluate.forecast.collection import collect
from faultlens.evaluate.study import Study
from faultlens.jobs.files import read_tables
from faultlens.jobs.job import start
from faultlens.jobs.studies import save

start(snakemake)
studies = {Path(s).parent.name: read_tables(Path(s, "tables")) for s in snakemake.input.studies}
study = Study(tables=collect(studies))
save(study, [], True, Path(snakemake.output.tables), Path(snakemake.output.study))
