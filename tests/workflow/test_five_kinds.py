"""What a run of all five kinds records, reports and uses."""

import hashlib
import json
import re

import numpy as np
import pytest

from faultlens import __version__

pytestmark = pytest.mark.slow


def test_the_record_has_the_config_the_code_the_packages_and_the_inputs(five_kinds):
    record = five_kinds.provenance()
    assert (record["status"], record["code"]["version"]) == ("finished", __version__)
    assert record["config"]["analyses"]["watch"]["nu"] == 0.02  # a default
    assert record["packages"]["host"]["numpy"] == np.__version__
    made = [path for path in five_kinds.results.glob("work/simulated/**/[!.]*") if path.is_file()]
    assert len(record["inputs"]) == len(made) + 5
    for name, entry in record["inputs"].items():
        assert (
            entry["sha256"] == hashlib.sha256((five_kinds.folder / name).read_bytes()).hexdigest()
        )
    assert [json.loads(path.read_bytes()) for path in five_kinds.results.glob("runs/*")] == [record]


def test_inputs_are_not_written_to_and_nothing_is_put_beside_them(five_kinds):
    outside = {
        str(path): path.stat().st_ctime_ns
        for path in five_kinds.folder.rglob("*")
        if path.relative_to(five_kinds.folder).parts[0] not in ("results", ".snakemake")
    }
    assert outside == five_kinds.inputs


def test_every_library_keeps_to_the_jobs_threads(five_kinds):
    pools = {name for job in five_kinds.threads for name in job["pools"]}
    assert pools >= {"torch", "numba", "polars", "pyarrow", "openblas", "openmp"}
    assert [job for job in five_kinds.threads if max(job["pools"].values()) > job["threads"]] == []


def test_every_job_needs_less_memory_than_it_asks_for(five_kinds):
    asked = dict(
        re.findall(r"log: (\S+)\n(?:    .*\n)*?    resources:.* mem_mb=(\d+)", five_kinds.plan)
    )
    del asked["results/logs/check_assets.log"]
    assert len(asked) == len(five_kinds.threads)
    for log, megabytes in asked.items():
        used = re.search(r"with (\d+) MB", (five_kinds.folder / log).read_text("utf-8"))[1]
        assert int(used) < int(megabytes), log


def test_snakemakes_report_has_a_caption_for_every_table_and_figure(five_kinds, tmp_path):
    five_kinds.faultlens("run", "--report", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    shown = [
        path
        for pattern in ("*/*/figures/*.png", "analyses/*/tables/*.csv", "analyses/*/alarms.csv")
        for path in five_kinds.results.glob(pattern)
    ]
    assert page.count('"caption": "<p><strong>') == len(shown)
    assert "From simulated data" in page
