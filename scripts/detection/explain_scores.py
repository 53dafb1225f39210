from pathlib import Path

from faultlens.detect.store import load
from faultlens.explain.scores import explain_scores
from faultlens.jobs.cache import unless_unchanged
from faultlens.jobs.files import read_by_time, write_by_time
from faultlens.jobs.job import start
from faultlens.jobs.shard import Shard

every_row = start(snakemake)["explain"] == "all"
source, scored = Shard(snakemake.input.readings[0]), Shard(snakemake.input.scored)


def work(asset: str, folder: Path) -> None:
    alarm = read_by_time(scored[asset] / "scores.parquet")["alarm"]
    explanation = explain_scores(
        load(scored[asset] / "model"),
        read_by_time(source[asset] / "readings.parquet"),
        alarm.index[alarm | every_row],
    )
    write_by_time(explanation.contributions, folder / "contributions.parquet")
    write_by_time(explanation.expected, folder / "expected.parquet")
    write_by_time(explanation.base.to_frame("base"), folder / "base.parquet")
    write_by_time(explanation.stuck, folder / "stuck.parquet")


Shard(snakemake.output.explained).fill(scored.errors, unless_unchanged(snakemake, work))
