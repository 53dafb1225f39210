"""Read logs from Python."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
from pydantic import ValidationError

from faultlens.config.reading import Reading
from faultlens.errors import InputError
from faultlens.logs.files import find_files
from faultlens.logs.ingest import ingest
from faultlens.logs.names import listed

Location = str | os.PathLike[str]
Item = TypeVar("Item")


def read(path: Location | Sequence[Location], **settings: Any) -> pd.DataFrame:
    """One machine's logs as a frame of floats, indexed by time.

    `path` is a file, a glob, a folder or a list of those, and `settings` are a dataset's keys in
    the config. The account of the rows is in the frame's `attrs["quality"]`.
    """
    try:
        reading = Reading(**settings)
    except ValidationError as error:
        raise problems(error) from None
    paths = [path] if isinstance(path, str | os.PathLike) else path
    files = find_files([os.fspath(each) for each in paths], Path.cwd())
    result = _only(ingest(_only(files), reading))
    if isinstance(result, InputError):
        raise result
    frame = result.readings.set_index("time")
    # The coverage table stays behind, because pandas copies `attrs` in every operation.
    frame.attrs["quality"] = {k: result.quality[k] for k in ("rows", "damaged", "notes", "clock")}
    return frame


def problems(error: ValidationError) -> InputError:
    """What is wrong with some settings, without pydantic's trimmings."""
    found = (
        ": ".join([*map(str, e["loc"][:1]), e["msg"].removeprefix("Value error, ")])
        for e in error.errors()
    )
    return InputError(" ".join(found))


def _only(by_asset: dict[str, Item]) -> Item:
    if len(by_asset) > 1:
        raise InputError(
            f"These logs hold several assets ({listed(list(by_asset))}), and `read` returns one. "
            "Use faultlens.logs.ingest.ingest, which returns each."
        )
    return next(iter(by_asset.values()))
