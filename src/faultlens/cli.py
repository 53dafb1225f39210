"""The `faultlens` command."""

import argparse
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from faultlens import __version__
from faultlens.errors import InputError
from faultlens.launch import run, workflow_folder

DEFAULT_CONFIG = Path("faultlens.yaml")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="faultlens", description="Explained alarms from machinery sensor logs."
    )
    parser.add_argument("--version", action="version", version=f"faultlens {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    init = commands.add_parser("init", help=f"look at logs and write a commented {DEFAULT_CONFIG}")
    init.add_argument("logs", nargs="+", metavar="LOG", help="a file, folder or glob")
    init.add_argument("-o", "--output", type=Path, default=DEFAULT_CONFIG, help="the file to write")
    for name, usage, text in (
        ("run", "[CONFIG] ", f"run the workflow here on CONFIG (default: {DEFAULT_CONFIG})"),
        ("demo", "", "run the demo on simulated machines here"),
    ):
        usage = f"faultlens {name} {usage}[snakemake options]"
        commands.add_parser(name, help=text, description=text, usage=usage, allow_abbrev=False)
    known, rest = parser.parse_known_args(arguments)
    try:
        if known.command == "init":
            if rest:
                parser.error(f"unrecognized arguments: {' '.join(rest)}")
            return _init(known.logs, known.output)
        if known.command == "demo":
            return run(workflow_folder() / "config" / "config.yaml", rest)
        if rest and not rest[0].startswith("-"):
            return run(Path(rest[0]), rest[1:])
        if not DEFAULT_CONFIG.exists() and any(word.endswith((".yaml", ".yml")) for word in rest):
            parser.error("give CONFIG before any option: faultlens run CONFIG [options]")
        return run(DEFAULT_CONFIG, rest)
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _init(logs: list[str], output: Path) -> int:
    from faultlens.logs.starter import draft_config

    if output.exists():
        raise InputError(f"{output} exists already. Remove it, or name another file with -o.")
    text = draft_config(logs, output.absolute().parent)
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(text, encoding="utf-8")
    named = "" if output == DEFAULT_CONFIG else f" {shlex.quote(str(output))}"
    print(f"Wrote {output}. Look it over, then: faultlens run{named}")
    return 0
