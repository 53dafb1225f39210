from dataclasses import replace
from pathlib import Path

from faultlens.config.detection import Alarming
from faultlens.detect.store import load, save
from faultlens.jobs.cache import unless_unchanged
from faultlens.jobs.files import read_asset, write_by_time
from faultlens.jobs.job import start
from faultlens.jobs.shard import Shard
from faultlens.scoring.monitor_state import hand_over

alarming = Alarming(**start(snakemake))
source, fitted = Shard(snakemake.input.readings[0]), Shard(snakemake.input.fitted)


def work(asset: str, folder: Path) -> None:
    # The alarm rule joins the model only here, so that a new threshold costs no new fit.
    save(replace(load(fitted[asset]), alarming=alarming), folder / "model")
    monitor = load(folder / "model")
    readings, quality = read_asset(source[asset])
    scores, state = monitor.score(readings)
    monitor.require_scores(readings, scores)
    hand_over(folder / "model", asset, monitor, state, readings, quality)
    write_by_time(scores, folder / "scores.parquet")


Shard(snakemake.output.scored).fill(fitted.errors, unless_unchanged(snakemake, work))
