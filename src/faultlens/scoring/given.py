"""The files or the frame that a call is given, and which of them were taken in before."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from shlex import quote
from typing import Any, NamedTuple

import pandas as pd

from faultlens.config.reading import Reading
from faultlens.errors import InputError
from faultlens.hashing import digest
from faultlens.logs.files import find_files
from faultlens.logs.layout import OpenQuestion
from faultlens.scoring.history import History
from faultlens.scoring.outcome import PARSING, Outcome

FRAME = "the frame"
_TIME = "time"


class Given(NamedTuple):
    path: Path
    name: str  # for messages
    asset: str  # as the call names it, if it does
    reading: dict[str, Any]  # settings that hold for it alone

    def explain(self, error: InputError) -> str:
        """A reader's message, which is worded for the config, in the terms of this call."""
        text = str(error).replace(str(self.path), self.name)
        if isinstance(error, OpenQuestion) and error.setting in PARSING and error.choices:
            choice = json.dumps(error.choices) if error.setting == "period" else error.choices[0]
            return f"{text} Here that is an option: --set {quote(f'{error.setting}={choice}')}."
        return text


def given_files(
    patterns: Sequence[str], asset: str, skip: Sequence[Path], outcome: Outcome
) -> Iterator[Given]:
    """A pattern that matches nothing is an error, and costs the others nothing."""
    seen = set(skip)
    for pattern in patterns:
        try:
            found = find_files([pattern], Path.cwd())
        except InputError as error:
            outcome.fail(error)
            continue
        for owner, files in found.items():
            for file in [file for file in files if file not in seen]:
                seen.add(file)
                near = file.is_relative_to(Path.cwd())
                yield Given(file, os.path.relpath(file) if near else str(file), owner or asset, {})


def given_frame(frame: pd.DataFrame, asset: str, settings: Reading | None, path: Path) -> Given:
    """Written to `path`, so that it is read and cleaned like any file.

    `settings` are those of a model of logs. A frame's index of times takes their place.
    """
    if frame.empty:
        raise InputError("The frame has no rows.")
    if frame.columns.has_duplicates:
        raise InputError(
            f"The frame has two columns '{frame.columns[frame.columns.duplicated()][0]}'."
        )
    reading: dict[str, Any] = {}
    if settings and isinstance(times := frame.index, pd.DatetimeIndex):
        # `read` returns UTC without a zone, and says so in the frame.
        if times.tz is None and frame.attrs.get("quality", {}).get("clock") == "UTC":
            times = times.tz_localize("UTC")
        frame = frame.set_axis(times).drop(columns=_TIME, errors="ignore").reset_index(names=_TIME)
        reading = {"time": [_TIME], "time_format": None, "interval": None}
        if settings.tag and settings.tag not in frame:
            reading |= {"tag": None, "value": None}
    elif any(frame.index.names):
        frame = frame.reset_index(drop=frame.index.name in frame)
    mixed = frame.select_dtypes(["object", "category"], exclude="str").columns
    frame = frame.astype(dict.fromkeys(mixed, "str")).rename(columns=str)
    frame.attrs = {}
    frame.to_parquet(path, index=False)
    return Given(path, FRAME, asset, reading)


class Mark(NamedTuple):
    """A file as it was before it was read, since it may be growing."""

    file: str
    state: str


class Ledger:
    """Spares reading a file again while it and the call's `terms` are the same."""

    def __init__(self, history: History, terms: Any) -> None:
        self.history, self.terms = history, terms

    def mark(self, file: Path, *more: Any) -> Mark:
        facts = None  # reading it will give the message
        with suppress(OSError):
            status = file.stat()
            facts = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        return Mark(f"file {digest([str(file), more])}", digest([self.terms, facts]))

    def assets(self, mark: Mark) -> list[str] | None:
        """Those that the file held, or None if it is new or has changed."""
        state, assets = self.history.recall(mark.file) or (None, None)
        return assets if state == mark.state else None

    def enter(self, mark: Mark, assets: list[str]) -> None:
        self.history.remember(mark.file, [mark.state, assets])
