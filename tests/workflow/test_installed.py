"""The command, as a wheel and as pip from git install it, in paths with spaces."""

import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


def git(*arguments):
    done = subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True, text=True)
    if done.returncode:
        pytest.skip(f"this is no git checkout: {done.stderr}")
    return done.stdout.split()


def install(source, folder):
    """Into an environment that borrows this one's other packages, but not its faultlens."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    python = ["--python", folder / "bin/python"]
    subprocess.run([*PIP, *python, "install", "--no-deps", source], check=True)
    (site / "borrowed.pth").write_text(str(Path(np.__file__).parents[1]))
    return site / "faultlens"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_in_an_empty_folder(source, project, tmp_path):
    (commit,) = git("rev-parse", "HEAD")
    if source == "wheel":
        subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT], check=True)
    wanted = next(tmp_path.glob("*.whl"), f"git+{ROOT.as_uri()}@{commit}")
    package = install(wanted, tmp_path / "my tools")
    project.command = [tmp_path / "my tools/bin/faultlens"]

    for name in git("ls-tree", "-r", "--name-only", commit):
        if name.startswith("src/"):
            assert (package.parent / name.removeprefix("src/")).is_file()
        elif name.startswith(
            ("Snakefile", "workflow/", "profiles/", "scripts/", "config/", "envs/")
        ):
            assert (package / "bundle" / name).is_file()

    plan = project.faultlens("demo", "--dry-run", "--profile", "slurm")
    assert f"{package}/bundle/workflow/profiles/slurm" in plan
    # Of the demo, one analysis: the other tests run the same rules.
    project.faultlens("demo", "results/analyses/pump_faults/figures")
    assert project.metrics("pump_faults")["recordings"] == 27
    assert str(tmp_path / "my tools") in next(project.results.glob("logs/**/*.log")).read_text()
    assert project.provenance()["code"]["commit"] == (commit if source == "git" else None)
