"""Kills, a full disk and a second run cost time, and never a result."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

PUMP = "datasets: {p: {files: p.csv}}"


def pump(new_project):
    project = new_project().configure(PUMP)
    project.write_pump("p.csv", fault=slice(2400, 2440))
    return project


@pytest.fixture(scope="module")
def clean(new_project):
    project = pump(new_project)
    project.run()
    return project


def wait_for(project, process, pattern):
    while not any(project.results.glob(pattern)):
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.002)


def test_a_run_killed_again_and_again_ends_as_a_clean_one(project, five_kinds):
    project.write_five_kinds()
    for appears, how in [
        ("work/simulated/lng/logs/*", signal.SIGKILL),  # amid writing a folder
        ("work/datasets/lng/all/ingested", signal.SIGINT),  # amid reading
        ("cache/fit_forecaster*/**/*.pt", signal.SIGKILL),  # amid training
        ("analyses/exhaust/predictions.parquet", signal.SIGKILL),  # amid a job's outputs
        ("report.html", signal.SIGKILL),
    ]:
        with project.start("run") as process:
            wait_for(project, process, appears)
            os.killpg(process.pid, how)
            process.communicate()
        if how == signal.SIGKILL:
            assert project.provenance()["status"] == "running"
            for _ in range(1 + (appears == "report.html")):  # asking again unlocks nothing
                assert "faultlens run --unlock" in project.faultlens("run", fails=True)
            project.faultlens("run", "--unlock")
    project.run()
    project.assert_equals(five_kinds)
    log = project.results / "logs/analyses/exhaust/main/all/fit_forecaster.log"
    assert "goes on after epoch" in log.read_text()
    assert "epoch 1/4" not in log.read_text()
    assert (project.results / "report.html").read_text("utf-8").rstrip().endswith("</html>")
    assert not list(project.results.rglob("*.part"))


def test_of_two_runs_that_start_together_one_gives_way(new_project, clean):
    project = pump(new_project)
    runs = [project.start("run") for _ in range(2)]
    consoles = {run.communicate()[0]: run.returncode for run in runs}
    (refusal,) = [console for console, status in consoles.items() if status]
    assert "Another run" in refusal or "cannot be locked" in refusal
    project.assert_equals(clean)


def test_a_job_that_outlives_its_run_keeps_the_next_one_out(new_project, clean):
    project = pump(new_project)
    with project.start("run") as process:
        log = "logs/analyses/p/main/all/fit_detector.log"
        wait_for(project, process, log)
        while not (project.results / log).read_text():
            time.sleep(0.002)
        os.killpg(process.pid, signal.SIGSTOP)
        process.kill()
        process.wait()
        try:
            assert "outlived" in project.faultlens("run", "--unlock", fails=True)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
    project.faultlens("run", "--unlock")
    project.run()
    project.assert_equals(clean)


@pytest.fixture
def small_disk(tmp_path):
    """A command that runs another on a disk of its own, and the path to that disk from outside."""
    alone = ["unshare", "--map-root-user", "--mount"]
    mount = ["mount", "-t", "tmpfs", "-o", "size=1m", "small", tmp_path]
    if not shutil.which("nsenter") or subprocess.run([*alone, *mount]).returncode:
        pytest.skip("a small disk needs util-linux, and the right to make namespaces")
    script = '"$@" && echo mounted && exec cat'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*alone, "sh", "-c", script, "sh", *mount], **pipes) as holder:
        holder.stdout.readline()
        enter = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"]
        yield enter, Path(f"/proc/{holder.pid}/root{tmp_path}")


def test_a_full_disk_is_named_and_with_room_the_run_goes_on(
    new_project, clean, small_disk, tmp_path
):
    (enter, disk), project = small_disk, pump(new_project)
    project.command[:0], project.results = enter, disk / "results"
    arguments = ["run", project.folder / "faultlens.yaml", "--directory", tmp_path]
    failures = 0
    for kilobytes in (64, 200, 350, 500, 700, 900, 1100, 1400, 50_000):
        remount = ["mount", "-o", f"remount,size={kilobytes}k", "small", tmp_path]
        subprocess.run([*enter, *remount], check=True)
        with project.start(*arguments) as process:
            console = process.communicate()[0]
        if not process.returncode:
            break
        assert "No space left on device" in console or "The disk is full" in console, console
        failures += 1
    assert failures >= 5
    assert not process.returncode, console
    project.assert_equals(clean)
    assert (disk / "results/report.html").read_bytes() == (
        clean.results / "report.html"
    ).read_bytes()
