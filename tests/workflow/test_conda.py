"""The conda environments, from a host that has Snakemake and no scientific package."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.conda]

ROOT = Path(__file__).parents[2]
HOST = ["snakemake", "pydantic", "ruamel.yaml", "lazy-loader"]


@pytest.fixture(scope="module")
def bare(new_project, conda_options, tmp_path_factory):
    host = tmp_path_factory.mktemp("host")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", host], check=True)
    pip = [sys.executable, "-m", "pip", "--quiet", "--python", host / "bin/python", "install"]
    subprocess.run([*pip, "--constraint", ROOT / "constraints.txt", *HOST], check=True)
    project = new_project().write_five_kinds()
    project.command = [host / "bin/snakemake", "--snakefile", ROOT / "Snakefile"]
    project.faultlens("--configfile", "faultlens.yaml", "--cores", "2", *conda_options)
    return project


def test_the_jobs_get_the_pinned_packages_from_their_environments(bare, five_kinds):
    packages = bare.provenance()["packages"]
    assert not {"numpy", "pandas", "scipy", "faultlens"} & set(packages.pop("host"))
    assert set(packages) == {path.name for path in ROOT.glob("envs/*.yaml")}
    pinned = five_kinds.provenance()["packages"]["host"]["pandas"]
    assert {found["pandas"] for found in packages.values()} == {pinned}


def test_the_tables_are_those_of_pips_packages(bare, five_kinds):
    bare.assert_equals(five_kinds, rtol=1e-3, atol=1e-4)
