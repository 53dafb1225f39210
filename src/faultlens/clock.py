"""Times on the readings' clock, which is UTC if a zone is known and otherwise as written."""

from datetime import datetime, timedelta
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

EPOCH = datetime(1970, 1, 1)
TICK = timedelta(microseconds=1)


def ticks(times: "pd.Index") -> np.ndarray:
    """Microseconds since 1970."""
    return times.to_numpy("datetime64[us]").astype(np.int64)


def written(time: int) -> str:
    return (EPOCH + int(time) * TICK).isoformat(" ")


def written_offset(ticks: int) -> str:
    """Such as +09:00."""
    hours, minutes = divmod(abs(ticks) // 60_000_000, 60)
    return f"{'-' if ticks < 0 else '+'}{hours:02}:{minutes:02}"


def typical_step(time: np.ndarray) -> int:
    """The median step between some ticks, or a second if there is only one."""
    return int(np.quantile(np.diff(time), 0.5, method="lower")) if len(time) > 1 else 1_000_000


def on_site(time: "pd.Timestamp", zone: str | None) -> "pd.Timestamp":
    """As a clock in the dataset's `timezone` shows it."""
    return time.tz_localize("UTC").tz_convert(zone) if zone else time


def is_midnight(time: "pd.Timestamp", zone: str | None) -> bool:
    """On site, which is how a date without a time of day shows."""
    return bool(on_site(time, zone).time() == datetime.min.time())
