"""An analysis's board, as the page's scripts read it."""

import base64
import gzip
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from faultlens.report.tables import on_site

DIGITS = 4  # of a line's usual spread
CELLS = 48  # in an asset's strip of alarms


def packed(text: bytes) -> str:
    """Small, and safe inside a script element whatever the text holds."""
    return base64.b64encode(gzip.compress(text, 6, mtime=0)).decode()


def board_data(
    board: Mapping[str, pd.DataFrame], notes: dict[str, Any], files: Mapping[str, str]
) -> str:
    """`files` are the texts that it offers for download, by name."""
    tables = {"marks": pd.DataFrame()} | {n: on_site(t, notes["zone"]) for n, t in board.items()}
    lines = tables.pop("lines").groupby(["asset", "sensor"], dropna=False, sort=False)
    data = {name: _columns(table) for name, table in tables.items()} | {
        "lines": [[a, None if pd.isna(s) else s, _line(rows)] for (a, s), rows in lines],
        "labels": notes["labels"],
        "files": files,
    }
    return packed(json.dumps(data, separators=(",", ":"), allow_nan=False).encode())


def _columns(table: pd.DataFrame) -> dict[str, list[Any]]:
    return {
        name: json.loads(
            (_milliseconds(column) if column.dtype.kind == "M" else column).to_json(orient="values")
        )
        for name, column in table.items()
    }


def _milliseconds(times: pd.Series) -> pd.Series:
    return (times - pd.Timestamp(0)) // pd.Timedelta(milliseconds=1)


def _line(rows: pd.DataFrame) -> dict[str, Any]:
    """Times and values as steps, without idle digits, which compress well."""
    low, lower, upper, high = rows["value"].quantile([0, 0.1, 0.5, 1])
    spread = next((s for s in (upper - lower, high - low, abs(high)) if 0 < s < np.inf), 1)
    decimals = max(DIGITS - int(np.ceil(np.log10(spread))), 0)
    digits = {"value": decimals, "reference": decimals, "low": decimals - 1, "high": decimals - 1}
    return {
        "steps": np.diff(_milliseconds(rows["time"]), prepend=0).tolist(),
        "pauses": np.flatnonzero(rows["paused"]).tolist(),
    } | {
        name: _steps(rows[name].to_numpy(float), 10.0 ** max(places, 0))
        for name, places in digits.items()
        if name == "value" or (name in rows and rows[name].count())
    }


def _steps(values: np.ndarray, scale: float) -> dict[str, Any]:
    """In whole units of 1 / `scale`. A wild value is text, or it would blur all sums after it."""
    tame = np.abs(values) < 2**50 / scale
    wild, steps = ~tame & np.isfinite(values), np.full(len(values), None)
    steps[tame] = np.diff((values[tame] * scale).round().astype(np.int64), prepend=0)
    steps[wild] = values[wild].astype(str)
    return {"scale": scale, "steps": steps.tolist()}


def alarm_strips(board: Mapping[str, pd.DataFrame]) -> dict[str, list[int]]:
    """For each asset, those of `CELLS` equal parts of the analysis's span that hold an alarm."""
    first, last = board["lines"]["time"][board["lines"]["sensor"].isna()].agg(["min", "max"])
    cell = (last - first + pd.Timedelta(seconds=1)) / CELLS
    strips: dict[str, set[int]] = {asset: set() for asset in board["assets"]["asset"]}
    for alarm in board["alarms"].itertuples():
        strips[alarm.asset] |= {
            *range((alarm.start - first) // cell, (alarm.end - first) // cell + 1)
        }
    return {asset: sorted(cells) for asset, cells in strips.items()}
