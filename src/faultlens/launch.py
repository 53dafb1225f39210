"""Start the bundled workflow. This is the only part of the library that knows of Snakemake."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

REPORT = Path("results/report.html")
PROBLEMS = Path("results/logs/check_assets.log")


def workflow_folder() -> Path:
    """A wheel carries the workflow inside the package; a checkout has it at the top."""
    package = Path(__file__).parent
    return package / "bundle" if (package / "bundle").is_dir() else package.parents[1]


def run(config: Path, options: list[str]) -> int:
    """Run the workflow on `config` with Snakemake's `options`, and return its exit status."""
    from faultlens.jobs.plan import Plan

    peek = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    peek.add_argument("-d", "--directory", type=Path, default=Path())
    peek.add_argument("-C", "--config", "--configfile", "--configfiles", nargs="*")
    peek.add_argument("-n", "--dry-run", "--dryrun", action="store_true")
    given = peek.parse_known_args(options)[0]
    if not (given.config and config.is_file()):
        Plan([config], {}, workflow_folder())  # a mistake gets a plain message, and gets it at once

    command = [
        sys.executable,
        "-m",
        "snakemake",
        "--snakefile",
        str(workflow_folder() / "Snakefile"),
    ]
    command += ["--configfile", str(config.absolute())]
    command += [] if given.dry_run else ["--quiet", "rules", "host"]
    # Of a repeated option Snakemake takes the last, so the user's come after these.
    command += ["--cores", "all", "--rerun-incomplete", *options]
    # Jobs call `python`, which must be this one even if its environment is not activated.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    report, problems = given.directory / REPORT, given.directory / PROBLEMS
    problems.unlink(missing_ok=True)
    status = subprocess.call(command, env=os.environ | {"PATH": path})

    # Snakemake's own account of a failure is long, so the cause is repeated after it.
    if status and problems.is_file() and (text := problems.read_text("utf-8")):
        print(f"\n{text}\nAll else is in {report.absolute()}", file=sys.stderr)
    elif not status and not given.dry_run and report.is_file():
        print(f"Report: {report.absolute()}")
    return status
