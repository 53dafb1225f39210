import shutil
from pathlib import Path

import pandas as pd

from faultlens.jobs.files import stacked
from faultlens.jobs.job import start
from faultlens.jobs.shard import folder_name, sound_assets
from faultlens.stored import read_annex, write_annex

start(snakemake)
scored, explained = sound_assets(snakemake.input.scored), sound_assets(snakemake.input.explained)

scores = {asset: pd.read_parquet(scored[asset] / "scores.parquet") for asset in explained}
stacked(scores, ["time", "score", "threshold", "alarm"]).to_parquet(snakemake.output.scores)

parts = {a: pd.read_parquet(folder / "contributions.parquet") for a, folder in explained.items()}
stacked(parts, ["time"]).to_parquet(snakemake.output.contributions)

models = Path(snakemake.output.model)
models.mkdir()
for asset in explained:
    target = models / folder_name(asset) if asset else models
    shutil.copytree(scored[asset] / "model", target, dirs_exist_ok=True)
    if len(parts[asset]) < len(scores[asset]):  # new data are then explained as sparingly
        facts, arrays = read_annex(target)
        write_annex(target, facts | {"explain": "alarms"}, arrays)
