from pathlib import Path

import pytest
from snakemake.iocontainers import Wildcards

from faultlens.jobs.plan import Plan
from faultlens.jobs.resources import Needs

CONFIG = """
gpus: 2
datasets: {fleet: {files: "{asset}.csv"}, day: {simulate: {machine: engine, days: 1}},
           year: {simulate: {machine: engine, days: 365}}, furnace: {simulate: furnace}}
analyses:
  f: {kind: forecast, dataset: day, target: x, window: 2h, horizon: 1h}
  d: {kind: diagnosis, dataset: furnace, sweep: {model: [dt, dnn]}}
"""


@pytest.fixture
def needs(tmp_path):
    for name, megabytes in {"big.csv": 250, "small.csv": 1, "work/a.parquet": 10}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        with (tmp_path / name).open("wb") as sparse:
            sparse.truncate(megabytes * 1_000_000)
    (tmp_path / "c.yaml").write_text(CONFIG)
    return Needs(Plan([tmp_path / "c.yaml"], {}, Path()))


def job(**wildcards):
    return Wildcards(fromdict=wildcards)


def test_needs_follow_the_jobs_own_input_and_double_with_each_attempt(needs, tmp_path):
    big, small = (job(dataset="fleet", shard=shard) for shard in needs.plan.shards["fleet"])
    raw = needs.scaled(100, per_mb=2, raw=True)
    assert [raw(small, [], 1), raw(big, [], 1), raw(big, [], 3)] == [102, 600, 2400]
    assert needs.scaled(100, per_mb=2, raw=True, most=300)(big, [], 2) == 600
    assert needs.scaled(100, per_mb=2)(big, [tmp_path / "work", "not yet made"], 1) == 180
    assert raw(job(dataset="year"), [], 1) > 2 * raw(job(dataset="day"), [], 1)
    assert [needs.threads(8, raw=True)(shard, []) for shard in (small, big)] == [1, 3]


def test_only_a_variant_that_trains_a_network_asks_for_gpus(needs):
    variants = [job(analysis="d", variant=name) for name in needs.plan.variants["d"]]
    assert list(map(needs.gpus("model"), variants)) == [None, 2]
    assert [needs.gpus(key)(job(analysis="f")) for key in ("network", "baselines")] == [2, None]
