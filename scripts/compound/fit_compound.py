from pathlib import Path

import numpy as np

from faultlens.classify.compound import CompoundModel
from faultlens.config.compound import Learning
from faultlens.jobs.job import start
from faultlens.jobs.segments import read_segments
from faultlens.jobs.shard import failed_assets, inside
from faultlens.scoring.profile import recordings_profile
from faultlens.stored import write_annex

settings, source = start(snakemake), snakemake.input.segments
folder = Path(snakemake.output.model)
folder.mkdir()
if not failed_assets([source]):  # the evaluation reports it
    data = read_segments(inside(source))
    rows = np.arange(len(data.rows))
    CompoundModel.fit(data, rows, Learning(**settings["learning"]), settings["seed"]).save(folder)
    write_annex(folder, recordings_profile(data.rows), {})
