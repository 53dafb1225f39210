"""Draft a commented config from a look at the logs."""

import json
import os
import re
import textwrap
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from faultlens.config.base import spell
from faultlens.logs.files import find_files
from faultlens.logs.ingest import Ingested
from faultlens.logs.inspection import (
    class_column,
    fleet_pattern,
    lists_recordings,
    look,
    not_a_sensor,
)
from faultlens.logs.layout import OpenQuestion
from faultlens.logs.names import key, listed

MAX_ROWS = 200_000  # above this, resampling is proposed
CHOOSE = "Choose one before running."
STEPS = (1, 10, 60, 600, 3600)
TRUTH_NAME = re.compile(r"(?:is[ _]?)?(?:label|anomaly|fault|failure|attack|outlier)")
POSITION_NAME = re.compile(r"(?:gps[ _]?)?(?:lat(?:itude)?|lon(?:gitude)?|lng)")
PURPOSE = {
    "asset": "This column tells machines apart. Each gets its own model.",
    "interval": "The rows have no times, so they are counted. Put in the true sampling interval.",
    "label": "The rows have no times, and this column seems to name each one's class. If they are "
    "a log instead, replace it by `interval`, and set `kind: anomaly`.",
    "period": "A few stamps lie years from the rest, and are left out.",
    "missing": "These look like a logger's stand-ins for a reading. Remove any that is real.",
    "truth": "Taken to mark known faults. It scores the results, and no model sees it.",
    "context": "Kept for plots, and not modelled.",
    "resample": "Means over this interval keep the analysis quick. Shorten it for brief faults.",
}


def draft_config(paths: Sequence[str], config_dir: Path) -> str:
    """The text of a config, to be saved in `config_dir`, for logs named from the current folder."""
    name, by_asset = _dataset_name(paths[0]), find_files(paths, Path.cwd())
    if pattern := fleet_pattern(by_asset.get("", [])):
        paths, by_asset = [pattern], find_files([pattern], Path.cwd())
    files = next(iter(by_asset.values()))
    places = [_relative(path, config_dir) for path in paths]
    others = [file for asset in by_asset.values() for file in asset]
    given = _yaml(places if len(places) > 1 else places[0])
    body = [f"files: {given}"]
    if "" not in by_asset:
        why = "The files have different readings for the same times. " * bool(pattern)
        body[:0] = _comment(f"{why}Each of {listed(list(by_asset))} gets its own model.")
    start, title, kind = "2020-01-01", "health", "anomaly"
    try:
        settings, found, share = look(files, others)
    except OpenQuestion as question:
        # Guessing would be worse than a config that stops until its owner has chosen.
        body += _comment(f"{CHOOSE} {question}")
        body += [f"# {question.setting}: {_yaml(choice)}" for choice in question.choices]
    else:
        if "interval" in settings and lists_recordings(files[0]):
            body, title, kind = [f"recordings: {given}"], "faults", "compound"
        elif "interval" in settings and (label := class_column(files[:: round(1 / share)], found)):
            body += _table_settings(label, settings, found)
            title, kind = "causes", "diagnosis"
        else:
            body = _summary(found, share) + body + _settings(settings, found, share)
            start = str(found.readings["time"].quantile(0.5, interpolation="lower").floor("s"))
    lines = [
        "# Written by `faultlens init`. Check it, then start it with `faultlens run`.",
        "datasets:",
        f"  {_yaml(name)}:",
        *(f"    {line}" for line in body),
        "",
        "analyses:",
        f"  {_yaml(f'{name}_{title}')}:",
        f"    kind: {kind}",
        f"    dataset: {_yaml(name)}",
    ]
    if kind == "anomaly":
        lines.append("    # It learns from the first half of the log. Name a time up to which the")
        lines.append("    # machine was sound instead:")
        lines.append(f"    # train_until: {start}")
    return "\n".join(lines) + "\n"


def _table_settings(label: str, settings: dict[str, Any], found: Ingested) -> list[str]:
    lines = [*_comment(PURPOSE["label"]), f"label: {_yaml(label)}"]
    if missing := settings.get("missing"):
        lines += [*_comment(PURPOSE["missing"]), f"missing: {_yaml(missing)}"]
    sensors = found.quality["columns"]["sensors"]
    if ignore := [n for n in sensors if not_a_sensor(n, found) in ("a label", "bookkeeping")]:
        lines += ["# These may give the class away.", f"ignore: {_yaml(ignore)}"]
    return [*lines, "# The column of runs or machines, which folds must not split:", "# group: run"]


def _summary(found: Ingested, share: float) -> list[str]:
    quality = found.quality
    sample = "" if share == 1 else f" in a sample of {share:.0%} of the logs"
    step = spell(timedelta(seconds=quality["interval_seconds"]))
    start, end = (
        datetime.fromisoformat(quality[k]).strftime("%Y-%m-%d %H:%M") for k in ("start", "end")
    )
    lines = _comment(
        f"Found {len(found.readings):,} rows{sample}, every {step}, from {start} to {end}."
    )
    if damaged := quality["damaged"]:
        place = f"{Path(damaged[0]['file']).name} line {damaged[0]['line']}"
        lines += _comment(f"Damaged rows are left out, such as {place}.")
    if text := quality["left_out"]["text"]:
        lines += _comment(f"Text, and so not modelled: {listed(text)}.")
    if constant := [name for name, f in quality["sensors"].items() if f["flags"] == ["constant"]]:
        lines += _comment(f"Constant so far: {listed(constant)}.")
    return lines


def _settings(settings: dict[str, Any], found: Ingested, share: float) -> list[str]:
    quality = found.quality
    sensors = quality["columns"]["sensors"]
    ignore = {name: why for name in sensors if (why := not_a_sensor(name, found))}
    context = [name for name in sensors if POSITION_NAME.fullmatch(key(name))]
    moving = [name for name in sensors if "constant" not in quality["sensors"][name]["flags"]]
    if not set(moving) - set(ignore) - set(context):  # something must be left to model
        ignore, context = {name: why for name, why in ignore.items() if why == "a label"}, []
    truths = [
        name
        for name, why in ignore.items()
        if TRUTH_NAME.fullmatch(key(name)) and set(found.readings[name].dropna()) == {0, 1}
    ]
    settings = settings | {
        "truth": truths[0] if truths else None,
        "context": context,
        "resample": _step(len(found.readings) / share, quality) or settings.get("resample"),
    }
    lines = []
    for setting, value in settings.items():
        if value:
            lines += [*_comment(PURPOSE[setting]), f"{setting}: {_yaml(value)}"]
    if entries := [
        f"  - {_yaml(n)}  # {why}" for n, why in ignore.items() if n not in truths[:1] + context
    ]:
        lines += [
            "# These would mislead a model. Every other numeric column is a sensor.",
            "ignore:",
            *entries,
        ]
    if order := quality["reader"].get("date_order"):
        lines += [
            "# As these files are read; a later day's dates may not show it.",
            f"date_order: {order}",
        ]
    if set(offsets := quality["utc_offsets"]) - {"+00:00"}:
        lines += [
            f"# The stamps are at {listed(offsets)}. Results are in UTC until you name their zone:",
            "# timezone: Europe/Oslo",
        ]
    example = next((name for name in moving if name not in ignore), sensors[0])
    return [
        *lines,
        "# Leave out the times when the machine stands still, and values that cannot be real:",
        f"# running: {{{_yaml(example)}: {{above: 0}}}}",
        f"# limits: {{{_yaml(example)}: [0, 1000]}}",
        "# Known faults, with the columns start and end, to judge the alarms by:",
        "# events: events.csv",
    ]


def _step(rows: float, quality: dict[str, Any]) -> str | None:
    if rows <= MAX_ROWS:
        return None
    seconds = rows * quality["interval_seconds"] / MAX_ROWS
    step = next((step for step in STEPS if step >= seconds), STEPS[-1])
    return spell(timedelta(seconds=step)) if step > quality["interval_seconds"] else None


def _dataset_name(pattern: str) -> str:
    fixed = Path(re.split(r"[*?{]", pattern)[0]).expanduser().resolve()
    name = re.sub(r"[^A-Za-z0-9]+", "_", fixed.name.partition(".")[0]).strip("_")[:40]
    return name if name[:1].isalpha() else "logs"


def _relative(pattern: str, config_dir: Path) -> str:
    return Path(os.path.relpath(Path(pattern).expanduser(), config_dir)).as_posix()


def _comment(text: str) -> list[str]:
    text = "".join(c if c.isprintable() else " " for c in text)
    return [f"# {line}" for line in textwrap.wrap(text, 92, break_long_words=False)]


def _yaml(value: Any) -> str:
    """A value in flow style. JSON is YAML, so it quotes whatever is not a plain word."""
    if isinstance(value, list):
        return f"[{', '.join(map(_yaml, value))}]"
    plain = isinstance(value, str) and re.fullmatch(
        r"[A-Za-z][\w./-]*|\d+(?:ms|s|min|h)", value, re.ASCII
    )
    if plain and value.lower() not in ("true", "false", "null", "yes", "no", "on", "off", "y", "n"):
        return str(value)
    quoted = json.dumps(value, ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in quoted)
