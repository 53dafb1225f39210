from pathlib import Path

import pandas as pd

from faultlens.evaluate.detection.scoreboard import scoreboard
from faultlens.evaluate.study import Study
from faultlens.jobs.job import start
from faultlens.jobs.studies import save

start(snakemake)
contests = {Path(path).parent.name: pd.read_parquet(path) for path in snakemake.input.contests}
study = Study(tables=scoreboard(contests))
save(study, [], True, Path(snakemake.output.tables), Path(snakemake.output.study))
