"""Find out what some logs hold, and which settings it takes to read them."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import Any

from faultlens.config.labelled import Labelled
from faultlens.config.reading import Reading
from faultlens.errors import InputError
from faultlens.logs.checks import MAX_CONFLICT_SHARE
from faultlens.logs.files import ASSET, find_files
from faultlens.logs.ingest import Ingested, ingest
from faultlens.logs.labelled import read_table
from faultlens.logs.layout import ASSET_NAME, OpenQuestion
from faultlens.logs.names import key
from faultlens.logs.quality import likely_sentinels

MAX_BYTES = 100 << 20  # logs beyond this are sampled
MAX_CLASSES = 30  # a text column with more values is taken for names or remarks
LABEL_NAME = re.compile(
    r"(?<![a-z])(?:label|class|target|anomal(?:y|ous)|fault|failure|alarm|attack|changepoint|outlier"
    r"|flag|status|error)s?(?![a-z])"
)
BOOKKEEPING_NAME = re.compile(
    r"id|index|row|record|no\.?|nr\.?|seq(?:uence)?|version|year|month|day|hour|minute|second"
    r"|(?:system ?)?(?:date|datum|time|zeit)|timestamp|epoch"
)


def fleet_pattern(files: list[Path]) -> str | None:
    """With `{asset}`, if several machines' files would otherwise be averaged into one."""
    if not _contradict(files):
        return None
    for pattern in _asset_patterns(files):
        groups = list(find_files([pattern], Path.cwd()).values())
        if sum(map(len, groups)) == len(files) and not _contradict(groups[0]):
            return pattern
    return None


def _contradict(files: list[Path]) -> bool:
    """Whether files have different readings for many of the same stamps."""
    if len(files) < 2:
        return False
    # Of many files a sample must do, so those with the same date in their paths go together.
    by_name = sorted(
        files, key=lambda file: (re.findall(r"\d{4,}(?:[-_/]\d\d)*", str(file)), file.name)
    )
    sizes = accumulate(file.stat().st_size for file in by_name)
    sample = by_name[: max(2, sum(size < MAX_BYTES / 5 for size in sizes))]
    try:
        found = ingest(sample, Reading(), siblings=files)[""]
    except InputError:
        return False
    assert isinstance(found, Ingested)
    conflicts = found.quality["duplicates"]["conflicting_stamps"]
    return bool(conflicts > MAX_CONFLICT_SHARE * len(found.readings))


def lists_recordings(file: Path) -> bool:
    """Whether a table's column `file` names files beside it."""
    with suppress(InputError, OSError):
        rows = read_table({"": [file]}, Reading(), Labelled(label="file")).rows["label"]
        return any((file.parent / name).is_file() for name in rows.dropna()[:5])
    return False


def look(files: list[Path], others: list[Path]) -> tuple[dict[str, Any], Ingested, float]:
    """The settings without which the logs cannot be read, their readings, and the share read."""
    sizes = {file: file.stat().st_size for file in files}
    sample = files[:: sum(sizes.values()) // MAX_BYTES + 1]
    share = sum(sizes[file] for file in sample) / max(1, sum(sizes.values()))
    settings: dict[str, Any] = {}
    if sum(sizes[file] for file in sample) > 5 * MAX_BYTES:
        settings["resample"] = "1min"
    while True:
        try:
            results = ingest(sample, Reading(**settings), siblings=others).values()
            usable = [result for result in results if isinstance(result, Ingested)]
            if not usable:
                raise next(result for result in results if isinstance(result, InputError))
            if values := {v for result in usable for v in likely_sentinels(result.quality)}:
                whole = {v: int(v) for v in values if v.is_integer() and abs(v) < 1e15}
                settings["missing"] = [whole.get(value, value) for value in sorted(values)]
            return settings, max(usable, key=lambda result: len(result.readings)), share
        except OpenQuestion as question:
            setting, choices = question.setting, question.choices
            safe = setting in ("interval", "period") or (
                setting == "asset" and ASSET_NAME.fullmatch(key(choices[0]))
            )
            if not safe or setting in settings:
                raise
            settings[setting] = choices if setting == "period" else choices[0]


def class_column(files: list[Path], found: Ingested) -> str | None:
    """A text column with a few values that repeat: one named like a label, or else the last."""
    text = [n for n in found.quality["left_out"]["text"] if not ASSET_NAME.fullmatch(key(n))]
    text.sort(key=lambda name: bool(LABEL_NAME.search(key(name))))
    for name in reversed(text):
        try:
            rows = read_table({"": files}, Reading(), Labelled(label=name)).rows["label"]
        except InputError:
            continue
        if 2 <= rows.nunique() <= min(MAX_CLASSES, rows.count() / 2):
            return str(name)
    return None


def not_a_sensor(name: str, found: Ingested) -> str | None:
    values = found.readings[name].dropna()
    flags = found.quality["sensors"][name]["flags"]
    words = key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    if (
        LABEL_NAME.search(words)
        and (values % 1 == 0).mean() > 0.9
        and values.round().nunique() <= 20
    ):
        return "a label"
    if BOOKKEEPING_NAME.fullmatch(key(name)) or ASSET_NAME.fullmatch(key(name)):
        return "bookkeeping" if (values % 1 == 0).all() or values.is_monotonic_increasing else None
    return "a counter" if "counter" in flags else None


def _asset_patterns(files: Sequence[Path]) -> Iterator[str]:
    """Patterns with `{asset}` that may cover the files, those with the fewest assets first."""
    root = Path(os.path.commonpath(files))
    names = [file.relative_to(root).as_posix() for file in files]
    found = []
    if all("/" in name for name in names):
        found.append((len({name.partition("/")[0] for name in names}), ASSET))
    for marks in ("/_. ", "/_. -"):
        split = [re.split(f"([{marks}])", name) for name in names]
        if len(set(map(len, split))) > 1:
            continue
        places = [set(words) for words in zip(*split, strict=True)]
        fixed = [min(words) if len(words) == 1 else "*" for words in places]
        for count, at in ((len(words), at) for at, words in enumerate(places) if len(words) > 1):
            found.append((count, "".join([*fixed[:at], ASSET, *fixed[at + 1 :]])))
    yield from (f"{root.as_posix()}/{rest}" for _, rest in sorted(found, key=lambda one: one[0]))
