from pathlib import Path

from faultlens.jobs.files import stacked
from faultlens.jobs.job import start
from faultlens.jobs.shard import copy_models, sound_assets
from faultlens.parquet import read_parquet
from faultlens.stored import read_annex, write_annex

start(snakemake)
scored, explained = sound_assets(snakemake.input.scored), sound_assets(snakemake.input.explained)

scores = {asset: read_parquet(scored[asset] / "scores.parquet") for asset in explained}
stacked(scores, ["time", "score", "threshold", "alarm"]).to_parquet(snakemake.output.scores)

parts = {a: read_parquet(folder / "contributions.parquet") for a, folder in explained.items()}
stacked(parts, ["time"]).to_parquet(snakemake.output.contributions)

models = copy_models({asset: scored[asset] for asset in explained}, Path(snakemake.output.model))
for asset, target in models.items():
    if len(parts[asset]) < len(scores[asset]):  # new data are then explained as sparingly
        facts, arrays = read_annex(target)
        write_annex(target, facts | {"explain": "alarms"}, arrays)
