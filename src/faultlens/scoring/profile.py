"""What a model's training data were like. It is stored with the model, to check new data by."""

import hashlib
from typing import Any

import numpy as np
import pandas as pd

OF_QUALITY = ("clock", "interval_seconds", "logged_every_seconds")


def profile(readings: pd.DataFrame, quality: dict[str, Any]) -> dict[str, Any]:
    """Each sensor's usual range, noise and beat, and the log's own clock, rate and units."""
    sensors: dict[str, dict[str, Any]] = {}
    for name, column in readings.items():
        sensors[name] = beat(column) if isinstance(column.index, pd.DatetimeIndex) else {}
        if len(values := telling(column).to_numpy()):
            low, high = np.quantile(values, [0.01, 0.99]).tolist()
            sensors[name] |= {"low": low, "high": high, "noise": noise(values)}
    facts = {name: quality[name] for name in OF_QUALITY if name in quality}
    return facts | {"units": quality["columns"]["units"], "sensors": sensors}


def asset_profile(asset: str, rows: pd.DataFrame, quality: dict[str, Any]) -> dict[str, Any]:
    """With whose training rows these are, and their record."""
    return {"asset": asset, "training": training_record(rows, rows.index)} | profile(rows, quality)


def recordings_profile(segments: pd.DataFrame) -> dict[str, Any]:
    """The same of vibration: its sample rates, and the range of its level in dB."""
    return {
        "training": training_record(segments) | {"recordings": segments["file"].nunique()},
        "sample_rates": sorted(set(segments["sample_rate"].tolist())),
        "levels": [float(segments["level"].min()), float(segments["level"].max())],
    }


def training_record(rows: pd.DataFrame, times: Any = None) -> dict[str, Any]:
    """How many rows a model learned from, their hash, and their span if they have `times`."""
    hashes = pd.util.hash_pandas_object(rows).to_numpy()
    span = {} if times is None else {"from": times.min(), "to": times.max()}
    return span | {"rows": len(rows), "sha256": hashlib.sha256(hashes.tobytes()).hexdigest()}


def telling(column: pd.Series) -> pd.Series:
    """The readings that can show a unit. A machine at rest reads zero in any."""
    return column[np.isfinite(column) & (column != 0)]


def noise(values: np.ndarray) -> float:
    """The usual change from one reading to the next."""
    steps = np.abs(np.diff(values))
    return float(steps.clip(max=np.quantile(steps, 0.95)).mean()) if len(steps) else 0.0


def beat(column: pd.Series) -> dict[str, Any]:
    """The usual seconds between a sensor's readings, and whether most keep to them."""
    steps = np.diff(column.index.to_numpy()[column.notna()]) / np.timedelta64(1, "s")
    if len(steps) < 3:
        return {}
    step = float(np.quantile(steps, 0.5, method="lower"))
    return {"step": step, "regular": bool(np.mean(abs(steps / step - 1) < 0.2) > 0.7)}
