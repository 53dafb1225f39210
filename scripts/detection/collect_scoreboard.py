from pathlib import Path

from faultlens.evaluate.detection.scoreboard import scoreboard
from faultlens.evaluate.study import Study
from faultlens.jobs.job import start
from faultlens.jobs.studies import save
from faultlens.parquet import read_parquet

start(snakemake)
contests = {Path(path).parent.name: read_parquet(path) for path in snakemake.input.contests}
study = Study(tables=scoreboard(contests))
save(study, [], True, Path(snakemake.output.tables), Path(snakemake.output.study))
