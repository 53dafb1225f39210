"""Start the bundled workflow. This is the only part of the library that knows of Snakemake."""

import argparse
import shlex
import sys
from pathlib import Path

from faultlens.errors import InputError

# With these, Snakemake runs no job.
INQUIRIES = (
    *("-n", "--dry-run", "--dryrun", "--unlock", "--report", "--lint", "--dag", "--rulegraph"),
    *("--filegraph", "-S", "--summary", "-D", "--detailed-summary", "-l", "--list", "--list-rules"),
)


def workflow_folder() -> Path:
    """A wheel carries the workflow inside the package; a checkout has it at the top."""
    package = Path(__file__).parent
    return package / "bundle" if (package / "bundle").is_dir() else package.parents[1]


def run(config: Path, options: list[str]) -> int:
    """Run the workflow on `config` with Snakemake's `options`, and return its exit status."""
    from snakemake.cli import main

    from faultlens.jobs.failures import REPORT
    from faultlens.jobs.plan import Plan

    peek = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    peek.add_argument("-d", "--directory", type=Path, default=Path())
    peek.add_argument("-C", "--config", "--configfile", "--configfiles", nargs="*")
    peek.add_argument("-e", "--executor", default="local")
    peek.add_argument("--profile", action="append", default=[])
    peek.add_argument(*INQUIRIES, dest="inquiry", nargs="?", const=True)
    given = peek.parse_known_args(options)[0]
    if not (given.config and config.is_file()):
        Plan([config], {}, workflow_folder())  # a mistake gets a plain message
    if "--unlock" in options or not (given.inquiry or "--nolock" in options):
        _check_locks(given.directory, options)

    arguments = ["--snakefile", str(workflow_folder() / "Snakefile")]
    arguments += ["--configfile", str(config.absolute())]
    # Of a repeated option Snakemake takes the last, so the user's come after these.
    if not (given.profile or given.inquiry) and given.executor == "local":
        arguments += ["--quiet", "rules", "host"]  # which would also hide a cluster's failed logs
    arguments += ["--rerun-incomplete"] + ["--cores", "all"] * (not given.profile)
    for profile in given.profile:
        options = _with_bundled(profile, options)
    report = (given.directory / REPORT).absolute()
    try:
        main(arguments + options)
    except SystemExit as ended:
        if ended.code:
            return int(ended.code)
    if not given.inquiry and report.is_file():
        print(f"Report: {report}")
    return 0


def _check_locks(folder: Path, options: list[str]) -> None:
    """Snakemake cannot tell a live run from a killed one, and would unlock either."""
    from faultlens.jobs.lock import LOCK, claim

    if (folder / LOCK).exists():
        with claim(folder):
            left = any((folder / ".snakemake" / "locks").glob("*.lock"))
        if left and "--unlock" not in options:
            again = shlex.join([Path(sys.argv[0]).name, *sys.argv[1:]])
            raise InputError(
                "The last run here was killed, and left the folder locked. If none of its jobs "
                f"is waiting on a cluster, go on with:\n  {again} --unlock\n  {again}"
            )


def _with_bundled(profile: str, options: list[str]) -> list[str]:
    """`options`, in which `profile` is the workflow's unless the user has one of that name."""
    from snakemake.cli import get_profile_dir

    bundled = workflow_folder() / "workflow" / "profiles" / Path(profile).name
    if get_profile_dir(profile) or not bundled.is_dir():
        return options
    spelt = {profile: str(bundled), f"--profile={profile}": f"--profile={bundled}"}
    return [
        spelt.get(word, word) if before == "--profile" or word != profile else word
        for before, word in zip(["", *options], options, strict=False)
    ]
