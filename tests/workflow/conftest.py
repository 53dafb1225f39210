import fcntl
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]
TIMING = r"seconds|_ms$|_s$"


class Project:
    """A user's folder, in which the real command runs the real workflow."""

    def __init__(self, folder):
        self.folder = folder
        self.results = folder / "results"
        self.command = [Path(sys.executable).with_name("faultlens")]
        self.environment = {}

    def configure(self, text):
        (self.folder / "faultlens.yaml").write_text(text, encoding="utf-8")
        return self

    def start(self, *arguments):
        """The command, at the head of a process group of its own."""
        return subprocess.Popen(
            [*self.command, *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            # A shell starts its background jobs deaf to Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def faultlens(self, *arguments, fails=False):
        """Return what the console shows."""
        with self.start(*arguments) as process:
            try:
                console = process.communicate()[0]
            except KeyboardInterrupt:
                os.killpg(process.pid, signal.SIGINT)
                raise
        assert bool(process.returncode) == fails, console
        return console

    def provenance(self):
        return json.loads((self.results / "provenance.json").read_bytes())

    def public(self):
        """Every table and metric, by file. Of a figure or a model, only that it is there."""
        found = {}
        for part in ("analyses", "datasets", "studies"):
            for path in (self.results / part).rglob("[!.]*.*"):
                name = str(path.relative_to(self.results))
                if path.suffix in (".csv", ".parquet"):
                    table = pd.read_csv(path) if path.suffix == ".csv" else pd.read_parquet(path)
                elif path.name == "metrics.json":
                    table = pd.json_normalize(json.loads(path.read_bytes()))
                else:
                    table = pd.DataFrame()
                found[name] = table.drop(columns=table.filter(regex=TIMING))
        return found

    def assert_equals(self, other, **tolerance):
        """To the last digit, unless there is a `tolerance`."""
        ours, theirs = self.public(), other.public()
        assert sorted(ours) == sorted(theirs)
        assert any(len(table) for table in ours.values())
        for name, table in ours.items():
            pd.testing.assert_frame_equal(
                table, theirs[name], check_exact=not tolerance, obj=name, **tolerance
            )

    def run(self, *options):
        """Return how many jobs of each rule ran."""
        console = self.faultlens("run", *options)
        return Counter(re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", console))

    def table(self, analysis, name):
        path = self.results / "analyses" / analysis / name
        return pd.read_csv(path) if path.suffix == ".csv" else pd.read_parquet(path)

    def metrics(self, analysis):
        return json.loads((self.results / "analyses" / analysis / "metrics.json").read_bytes())

    def assert_reproduces(self, analysis, study):
        """The study's page lists all the paper's tables and figures, and no file that is absent."""
        page = (ROOT / "docs" / "studies" / f"{study}.md").read_text("utf-8")
        section = page.split("## The paper's tables and figures")[1].split("\n## ")[0]
        listed = set(re.findall(r"`([\w.]+\.(?:csv|png))`", section))
        made = {path.name for path in (self.results / "analyses" / analysis).glob("*/*")}
        assert {name for name in made if re.match(r"(table|figure)\d", name)} <= listed <= made

    def write_pump(self, name, rows=3000, seed=0, fault=None, start="2024-03-01", step="10min"):
        """A log whose sensors follow a varying load. During `fault`, the bearing runs 6 °C hot."""
        rng = np.random.default_rng(seed)
        load = 50 + 20 * np.sin(np.arange(rows) / 23) + rng.normal(0, 3, rows)
        log = pd.DataFrame(
            {
                "time": pd.date_range(start, periods=rows, freq=step),
                "flow": 2 * load + rng.normal(0, 1, rows),
                "current": 0.3 * load + rng.normal(0, 0.2, rows),
                "bearing": 40 + 0.4 * load + rng.normal(0, 0.3, rows),
                "pressure": 5 + rng.normal(0, 0.1, rows),
            }
        )
        if fault:
            log.loc[log.index[fault], "bearing"] += 6
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        log.to_csv(self.folder / name, index=False, float_format="%.3f")
        return log

    def write_five_kinds(self):
        """A miniature of every kind, on a user's files and on simulators."""
        for seed, asset in enumerate("AB"):
            log = self.write_pump(f"logs/{asset}/1.csv", seed=seed, fault=slice(2400, 2440))
        start, end = log["time"][[2400, 2439]]
        (self.folder / "faults.csv").write_text(f"start,end,label\n{start},{end},hot bearing\n")
        rng = np.random.default_rng(0)
        fault = np.repeat(["ok", "wear", "leak"] * 6, 10)
        rig = pd.DataFrame(rng.normal(size=(180, 3)), columns=["temp", "pressure", "noise"])
        rig["temp"] += 8 * (fault == "wear")
        rig["pressure"] -= 8 * (fault == "leak")
        rig.assign(fault=fault).to_csv(self.folder / "rig.csv", index=False)
        return self.configure((Path(__file__).with_name("five_kinds.yaml")).read_text("utf-8"))


@pytest.fixture(scope="session")
def new_project(tmp_path_factory):
    return lambda: Project(tmp_path_factory.mktemp("my plant"))


@pytest.fixture
def project(new_project):
    return new_project()


@pytest.fixture(scope="session")
def five_kinds(tmp_path_factory, worker_id):
    """A clean run on one core, with which every other way to run is compared. Workers share it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "five kinds"
    (probe := folder / "probe").mkdir(parents=True, exist_ok=True)
    project, made = Project(folder / "plant"), folder / "made.json"
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not made.exists():
            shutil.copy(Path(__file__).with_name("thread_probe.py"), probe / "sitecustomize.py")
            project.write_five_kinds().environment = {"PYTHONPATH": str(probe)}
            inputs = {str(path): path.stat().st_ctime_ns for path in project.folder.rglob("*")}
            plan = project.faultlens("run", "--dry-run")
            project.run("--cores", "1")
            made.write_text(json.dumps([inputs, plan]))
    project.inputs, project.plan = json.loads(made.read_bytes())
    project.threads = [json.loads(path.read_bytes()) for path in probe.glob("*.json")]
    return project


@pytest.fixture(scope="session")
def mirror():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public datasets are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def conda_options():
    """The environments are kept in the checkout, so that only the first run builds them."""
    if not shutil.which("conda"):
        pytest.skip("`conda` is not on PATH")
    return ["--sdm", "conda", "--conda-prefix", ROOT / ".snakemake" / "conda"]
