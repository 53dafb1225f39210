"""Store the segments of a dataset's recordings, so that jobs can share them without a copy each."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from faultlens.config.compound import Cutting
from faultlens.errors import InputError
from faultlens.jobs.files import read_json, write_json
from faultlens.parquet import read_parquet
from faultlens.vibration.catalogue import Reader
from faultlens.vibration.segments import Cutter, Segments
from faultlens.vibration.sheet import Entry


def write_segments(catalogue: dict[str, Any], settings: Cutting, folder: Path) -> None:
    """One recording is in memory at a time. One that is too short is left out, as an error."""
    if not catalogue["recordings"]:
        raise InputError("No recording with labels could be read.")
    cutter, reader = Cutter.suiting(catalogue, settings), Reader(**catalogue["reader"])
    tables, errors = [], []
    with (folder / "values.float32").open("wb") as file:
        for entry in (Entry(**item["entry"]) for item in catalogue["recordings"]):
            try:
                values, rows = cutter.cut(entry, reader(entry))
            except InputError as error:
                errors.append({"asset": entry.file, "error": str(error)})
                continue
            values.astype(np.float32, copy=False).tofile(file)
            tables.append(rows)
    conditions = {rows["labels"][0] for rows in tables}
    if len(conditions) < 2:
        left = f"only '{conditions.pop()}'" if conditions else "none"
        cause = errors[0]["error"] if errors else "Check the sheet's `labels`."
        raise InputError(
            f"Two conditions are needed, and the usable recordings have {left}. {cause}"
        )
    pd.concat(tables, ignore_index=True).to_parquet(folder / "rows.parquet")
    about = {"shape": values.shape[1:], "cutter": asdict(cutter), "errors": errors}
    write_json(
        about | {key: catalogue[key] for key in ("healthy", "reader")}, folder / "about.json"
    )


def read_segments(folder: Path) -> Segments:
    about, rows = read_json(folder / "about.json"), read_parquet(folder / "rows.parquet")
    values = np.memmap(
        folder / "values.float32", np.float32, "r", shape=(len(rows), *about["shape"])
    )
    return Segments(
        values, rows, Cutter.restored(about["cutter"]), about["healthy"], about["reader"]
    )
