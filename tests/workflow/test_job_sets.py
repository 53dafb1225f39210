"""Each kind of change reruns exactly the jobs that it affects, and leaves a clean run's results."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
REPORT = {"render_report", "check_assets", "all"}
HEALTH = {f"{rule} health" for rule in ("gather_results", "evaluate_results", "plot_detection")}
DETECTING = ("fit_detector", "score_readings", "explain_scores")


class Checkout:
    """Plain Snakemake, on a copy of the code that may be edited."""

    def __init__(self, project, copy):
        for part in ("workflow", "profiles", "scripts", "src", "config", "envs"):
            shutil.copytree(ROOT / part, copy / part)
        snakefile = shutil.copy(ROOT / "Snakefile", copy)
        project.command = [sys.executable, "-m", "snakemake", "--snakefile", snakefile]
        # Inputs this small would get one thread each.
        project.command += ["--set-threads", "simulate_logs=2", "ingest_logs=2", "explain_scores=2"]
        project.command += ["--configfile", "faultlens.yaml", "--cores", "2"]
        self.project, self.root = project, copy

    def set(self, old, new):
        text = (self.project.folder / "faultlens.yaml").read_text()
        assert old in text
        self.project.configure(text.replace(old, new, 1))

    def run(self):
        """The jobs that ran. A variant's hash is a *."""
        if "Nothing to be done" in self.project.faultlens():
            return set()
        return {re.sub(r"[0-9a-f]{12}", "*", job) for job in self.project.provenance()["jobs"]}

    def rules_after_editing(self, name):
        """The rules that would run, though the file is no newer."""
        path = self.root / name
        text, status = path.read_bytes(), path.stat()
        try:
            path.write_bytes(text + b"\n")
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
            plan = self.project.faultlens("--dry-run")
        finally:
            path.write_bytes(text)
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
        return set(re.findall(r"^(?:local)?(?:rule|checkpoint) (\w+):", plan, re.MULTILINE))


@pytest.fixture(scope="module")
def checkout(new_project, tmp_path_factory):
    """It starts unlike the miniature. The tests below undo each difference, in their order."""
    project = new_project().write_five_kinds()
    made = Checkout(project, tmp_path_factory.mktemp("a checkout"))
    made.set("area: 0.1", "area: 0.2")
    made.set("persistence: 3", "persistence: 1")
    made.set("[0, 0.1]", "[0, 0.3, 0.2]")
    made.set("explained_rows: 2", "explained_rows: 3")
    made.set("analyses:", "analyses:\n  old: {kind: anomaly, dataset: radar, detector: forest}")
    project.write_pump("logs/B/1.csv", seed=7)
    project.write_pump("logs/C/1.csv", seed=8)
    made.first = made.run()
    return made


def test_a_sweep_and_seeds_share_what_comes_before_them(checkout):
    jobs = checkout.project.provenance()["jobs"]
    counts = [sum(job.startswith(f"{rule} watch") for job in jobs) for rule in DETECTING]
    assert counts == [1, 3, 3]
    assert sum(job.startswith("label_samples") for job in jobs) == 1
    assert checkout.project.table("watch", "tables/variants.csv")["threshold"].tolist() == [
        0,
        0.3,
        0.2,
    ]
    assert set(checkout.project.table("causes", "tables/seed_intervals.csv")["seeds"]) == {2}


def test_nothing_changed(checkout):
    checkout.set("datasets:", "# Neither changes a result.\ngpus: 0\ncache_gb: 1\ndatasets:")
    assert not checkout.run()


def test_a_mask_setting(checkout):
    checkout.set("area: 0.2", "area: 0.1")
    onward = {"evaluate_forecasts exhaust", "plot_forecasts exhaust"}
    assert checkout.run() == {"issue_forecasts exhaust main all"} | onward | REPORT


def test_an_alarm_rule(checkout):
    checkout.set("persistence: 1", "persistence: 3")
    scoring = {f"{rule} health main small-0" for rule in DETECTING[1:]}
    assert checkout.run() == scoring | HEALTH | REPORT


def test_a_swept_threshold(checkout):
    checkout.set("[0, 0.3, 0.2]", "[0, 0.1]")
    scoring = {f"{rule} watch * all" for rule in DETECTING[1:]}
    assert checkout.run() == scoring | {"evaluate_results watch", "plot_detection watch"} | REPORT
    for stage in ("work", "logs"):
        assert len(list(checkout.project.results.glob(f"{stage}/analyses/watch/*/all"))) == 2


def test_an_explainers_setting(checkout):
    checkout.set("explained_rows: 3", "explained_rows: 2")
    rules = ("explain_diagnoses", "evaluate_diagnosis", "plot_diagnosis")
    assert checkout.run() == {f"{rule} causes" for rule in rules} | REPORT


def test_an_analysis_removed(checkout):
    project = checkout.project
    (notes := project.results / "analyses/old/notes.txt").write_text("mine")
    checkout.set("\n  old: {kind: anomaly, dataset: radar, detector: forest}", "")
    assert checkout.run() == REPORT
    assert list(project.results.glob("**/old/**/*")) == [notes]
    assert not re.search(r"[>\"#]old[<\"]", (project.results / "report.html").read_text("utf-8"))
    notes.unlink()


@pytest.mark.parametrize("change", ["file added", "file removed", "asset removed", "older file"])
def test_one_assets_files(checkout, change):
    project, logs = checkout.project, checkout.project.folder / "logs"
    if change == "file added":
        project.write_pump("logs/B/2.csv", rows=200, start="2024-04-01")
    elif change == "file removed":
        (logs / "B/2.csv").unlink()
    elif change == "asset removed":
        shutil.rmtree(logs / "C")
    else:
        project.write_pump("logs/B/1.csv", seed=1, fault=slice(2400, 2440))
        os.utime(logs / "B/1.csv", (1e9, 1e9))
    reading = {"ingest_logs pumps small-0", "gather_dataset pumps", "plot_quality pumps"}
    detecting = {f"{rule} health main small-0" for rule in DETECTING}
    assert checkout.run() == reading | detecting | HEALTH | REPORT
    for rule in DETECTING[1:]:
        log = (project.results / f"logs/analyses/health/main/small-0/{rule}.log").read_text()
        assert "A: unchanged" in log
        if change in ("file added", "older file"):
            assert "B: unchanged" not in log


def test_an_events_file_saved_again(checkout):
    (checkout.project.folder / "faults.csv").touch()
    detecting = {f"{rule} health main small-0" for rule in DETECTING}
    dataset = {"gather_dataset pumps", "plot_quality pumps"}
    assert checkout.run() == dataset | detecting | HEALTH | REPORT
    log = checkout.project.results / "logs/analyses/health/main/small-0/score_readings.log"
    assert log.read_text().count(": unchanged") == 2


def test_a_figures_style(checkout):
    drawing = {job.split()[0] for job in checkout.first if job.startswith("plot_")}
    assert checkout.rules_after_editing("src/faultlens/report/figures.mplstyle") == drawing | REPORT


def test_library_code_and_scripts(checkout):
    assert checkout.rules_after_editing("src/faultlens/explain/masks.py") == REPORT | {
        *("issue_forecasts", "evaluate_forecasts", "plot_forecasts")
    }
    edited = checkout.rules_after_editing("scripts/diagnosis/plot_diagnosis.py")
    assert edited == {"plot_diagnosis"} | REPORT


def test_the_jobs_import_the_checkouts_library_and_not_the_installed_one(checkout):
    source = checkout.root / "src/faultlens/report/page.py"
    text = source.read_text("utf-8")
    source.write_text(f"{text}\nraise SystemError('edited')\n", "utf-8")
    assert "SystemError: edited" in checkout.project.faultlens(fails=True)
    source.write_text(text, "utf-8")
    assert checkout.run() == REPORT


def test_after_all_that_on_two_cores_the_results_are_a_clean_runs_on_one(checkout, five_kinds):
    checkout.project.assert_equals(five_kinds)
    assert not checkout.run()


def test_without_snakemakes_records_no_result_is_trusted(checkout):
    shutil.rmtree(checkout.project.folder / ".snakemake")
    rules = checkout.rules_after_editing("envs/logs.yaml")
    assert rules == {job.split()[0] for job in checkout.first}
