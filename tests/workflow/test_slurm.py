"""The Slurm profile, on a real Slurm."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

PROGRAMS = ("slurmctld", "slurmd", "sbatch", "munged", "ip", "unshare")
# The node has two CPUs. The rest only shortens the waits between jobs.
OPTIONS = "--cores 2 --slurm-init-seconds-before-status-checks 1 --seconds-between-status-checks 1"


@pytest.fixture(scope="module")
def on_slurm(new_project):
    if missing := [name for name in PROGRAMS if not shutil.which(name)]:
        pytest.skip(f"a one-node Slurm needs {', '.join(missing)}")
    if os.geteuid() or subprocess.run(["unshare", "--net", "--mount", "true"]).returncode:
        pytest.skip("a one-node Slurm needs root, with the right to make namespaces")

    def project():
        made = new_project()
        made.command.insert(0, Path(__file__).with_name("one-node-slurm"))
        return made

    return project


@pytest.fixture(scope="module")
def cluster(on_slurm):
    project = on_slurm().write_five_kinds()
    project.faultlens("run", "--profile", "slurm", "--config", "gpus=1", *OPTIONS.split())
    lines = (project.folder / "submitted.txt").read_text().splitlines()
    project.submitted = [dict(re.findall(r"(\w+)=(\S*)", line)) for line in lines]
    return project


def test_the_tables_are_those_of_a_local_run(cluster, five_kinds):
    cluster.assert_equals(five_kinds)


def test_short_jobs_share_submissions_which_all_succeed_at_once(cluster):
    assert {job["JobState"] for job in cluster.submitted} == {"COMPLETED"}
    assert len(cluster.submitted) < 0.6 * len(cluster.provenance()["jobs"])
    assert not any(job["TimeLimit"] == "UNLIMITED" for job in cluster.submitted)


def test_only_the_training_of_networks_asks_for_a_gpu(cluster):
    with_gpu = [job["Comment"] for job in cluster.submitted if "gpu" in job.get("TresPerJob", "")]
    assert {re.match(r"rule_([a-z]+_[a-z]+)", comment)[1] for comment in with_gpu} == {
        *("fit_forecaster", "fit_compound", "validate_compound"),
        *("fit_classifier", "validate_classifier"),
    }


def test_a_job_that_fails_on_a_node_gives_its_reason_on_the_console(on_slurm):
    project = on_slurm().configure("datasets: {p: {files: p.csv, events: e.csv}}\nanalyses: {}")
    project.write_pump("p.csv")
    (project.folder / "e.csv").write_text("start\nsome day\n")
    options = ["--profile", "slurm", "--retries", "0", *OPTIONS.split()]
    last = project.faultlens("run", *options, fails=True).rpartition("gather_dataset failed")[2]
    assert "e.csv" in last[:400]
