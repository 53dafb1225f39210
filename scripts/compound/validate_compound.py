from pathlib import Path

from faultlens.config.compound import Holding, Learning
from faultlens.evaluate.compound.folds import validate
from faultlens.evaluate.compound.splits import folds_of, strictest
from faultlens.jobs.job import start
from faultlens.jobs.segments import read_segments
from faultlens.jobs.shard import inside, produce

settings, source = start(snakemake), snakemake.input.segments
learning, holding = Learning(**settings["learning"]), Holding(**settings["holding"])


def work(folder: Path) -> None:
    data, seed = read_segments(inside(source)), settings["seed"]
    names = dict.fromkeys(split or strictest(data.rows, holding) for split in settings["splits"])
    splits = {name: folds_of(name, data.rows, holding, seed) for name in names if name}
    predictions, times = validate(data, splits, settings["methods"], learning, seed)
    predictions.to_parquet(folder / "predictions.parquet", index=False)
    times.to_parquet(folder / "times.parquet")


produce(snakemake.output.validated, [source], work)
