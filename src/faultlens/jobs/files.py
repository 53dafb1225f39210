"""Write and read the files that jobs exchange and users open."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from faultlens.parquet import read_parquet
from faultlens.stacking import stack


def read_json(path: str | Path) -> Any:
    return json.loads(Path(path).read_bytes())


def write_json(value: Any, path: str | Path) -> None:
    """Strict JSON: NaN becomes null, and NumPy numbers and times become plain ones."""
    loose = json.dumps(value, default=lambda v: v.item() if hasattr(v, "item") else str(v))
    strict = json.loads(loose, parse_constant=lambda _: None)
    Path(path).write_text(json.dumps(strict, indent=1, ensure_ascii=False) + "\n", "utf-8")


def read_tables(folder: Path) -> dict[str, pd.DataFrame]:
    return {path.stem: read_parquet(path) for path in sorted(folder.glob("*.parquet"))}


def write_tables(tables: Mapping[str, pd.DataFrame], folder: Path) -> None:
    for name, table in tables.items():
        table.to_parquet(folder / f"{name}.parquet")


def read_asset(folder: Path) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Its readings, and their quality report."""
    return read_by_time(folder / "readings.parquet"), read_json(folder / "quality.json")


def read_by_time(path: Path) -> pd.DataFrame:
    return read_parquet(path).set_index("time")


def write_by_time(frame: pd.DataFrame, path: Path) -> None:
    frame.reset_index(names="time").to_parquet(path, index=False)


def write_csv(table: pd.DataFrame, path: str | Path, zone: str | None = None) -> None:
    """A CSV in which no name or label becomes a formula when a spreadsheet opens it.

    With a `zone`, times are taken as UTC and written as that zone's, with their offset.
    """
    table = table.rename(columns=_as_text)
    for column in table.select_dtypes("datetime") if zone else ():
        table[column] = table[column].dt.tz_localize("UTC").dt.tz_convert(zone)
    for column in table.select_dtypes(["object", "string"]):
        table[column] = table[column].map(_as_text)
    table.to_csv(path, index=False, float_format="%.10g")


def _as_text(cell: Any) -> Any:
    formula = isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{cell}" if formula else cell


def stacked(frames: Mapping[str, pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    """The assets' tables as one, led by an `asset` column if the dataset has assets.

    `columns` are those of the result when no asset is left.
    """
    if not frames:
        return pd.DataFrame(columns=columns)
    return frames[""].reset_index(drop=True) if "" in frames else stack(frames)
