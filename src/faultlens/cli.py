"""The `faultlens` command."""

import argparse
import json
import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from faultlens import __version__
from faultlens.errors import InputError
from faultlens.garbage import collect_seldom
from faultlens.launch import run, workflow_folder

DEFAULT_CONFIG = Path("faultlens.yaml")
SCORE = "apply a stored model to new data"
EXIT = {"quiet": 0, "error": 1, "alarm": 3}  # 2 is argparse's, for a wrong command line
STATUSES = "The exit status is 0 if all is quiet, 3 for an alarm, and 1 if any file was not scored."


def main(arguments: Sequence[str] | None = None) -> int:
    collect_seldom()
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
    _score_arguments(commands.add_parser("score", help=SCORE, description=SCORE, epilog=STATUSES))
    known, rest = parser.parse_known_args(arguments)
    if rest and known.command in ("init", "score"):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    try:
        if known.command == "score":
            return _score(known)
        if known.command == "init":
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
    from faultlens.logs.starter import CHOOSE, draft_config

    if output.exists():
        raise InputError(f"{output} exists already. Remove it, or name another file with -o.")
    text = draft_config(logs, output.absolute().parent)
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(text, encoding="utf-8")
    named = "" if output == DEFAULT_CONFIG else f" {shlex.quote(str(output))}"
    task = "Answer the question in it" if CHOOSE in text else "Look it over"
    print(f"Wrote {output}. {task}, then: faultlens run{named}")
    return 0


def _score_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL_DIR", help="such as results/analyses/NAME/model")
    add("files", nargs="+", metavar="FILE", help="a file, folder or glob, which may hold {asset}")
    add("-o", "--output", required=True, metavar="DIR", help="the results; later calls add to them")
    add("--json", action="store_true", help="print the outcome as JSON")
    add("--asset", default="", metavar="NAME", help="the asset that the files belong to")
    add("--rescore", action="store_true", help="score all rows in DIR again with this model")
    for flag, value, kind, text in (
        ("--rename", "OLD=NEW", _pair, "the column OLD of the files is the model's NEW"),
        ("--allow", "WHAT", str, "score despite `missing` sensors, another `rate` or `units`"),
        ("--set", "KEY=VALUE", _setting, "parse the files otherwise, as in date_order=day_first"),
        ("--healthy", "LABEL", str, "a label of a diagnosis that raises no alarm"),
    ):
        add(flag, action="append", default=[], type=kind, metavar=value, help=text)


def _pair(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not name or not value:
        raise argparse.ArgumentTypeError(f"'{text}' needs a name on each side of an =")
    return name, value


def _setting(text: str) -> tuple[str, Any]:
    """Lists and sections are YAML, as in the config. A lone mark such as , is not valid there."""
    from ruamel.yaml import YAML, YAMLError

    name, value = _pair(text)
    try:
        return name, YAML(typ="safe").load(value) if value[0] in "[{" or value == "null" else value
    except YAMLError:
        raise argparse.ArgumentTypeError(f"'{value}' is not YAML") from None


def _score(given: argparse.Namespace) -> int:
    # As in the workflow. On products as small as these, more threads only wait for each other.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from faultlens.scoring.api import score
    from faultlens.scoring.outcome import Outcome
    from faultlens.scoring.result import Result, ScoringError

    options = {name: getattr(given, name) for name in ("asset", "allow", "healthy", "rescore")}
    options |= {"rename": dict(given.rename), "reading": dict(given.set)}
    try:
        result = score(given.model, given.files, given.output, **options)
    except ScoringError as error:
        result = error.result
    except InputError as error:
        result = Result(Outcome())
        result.outcome.fail(error)
    for label, sentences in (("Note", result.notes), ("Error", result.errors)):
        print(*(f"{label}: {text}\n" for text in sentences), sep="", end="", file=sys.stderr)
    if given.json:
        print(json.dumps(result.summary()))
    elif result.outcome.rows or result.alarm or not result.errors:
        print(result)
    return EXIT[result.status]
