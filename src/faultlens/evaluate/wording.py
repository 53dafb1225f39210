"""Times, amounts and causes as an engineer would say them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from faultlens.clock import on_site
from faultlens.logs.names import counted


@dataclass(frozen=True)
class Clock:
    """How an asset's times are told: on the site's clock, and as finely as it is sampled."""

    zone: str | None
    utc: bool  # as opposed to times that were taken as written
    step: pd.Timedelta

    def moment(self, time: pd.Timestamp, since: pd.Timestamp | None = None) -> str:
        """Without those parts of the date that it shares with `since`."""
        time, day = self.local(time), "%d %b %Y "
        if since is not None and (since := self.local(since)).year == time.year:
            day = "" if since.date() == time.date() else "%d %b "
        return time.strftime(day + ("%H:%M:%S" if self.step.total_seconds() < 60 else "%H:%M"))

    def span(self, start: pd.Timestamp, end: pd.Timestamp | None = None) -> str:
        """Such as "14 Mar 2020 02:10 to 09:40 JST"."""
        end = start if end is None else end
        opens, closes = (self.local(time).tzname() or "UTC" * self.utc for time in (start, end))
        words = [self.moment(start), opens * (opens != closes)]
        words += ["to", self.moment(end, start)] * (end > start)
        return " ".join(filter(None, [*words, closes]))

    def local(self, time: pd.Timestamp) -> pd.Timestamp:
        return on_site(time, self.zone)


def lasting(span: pd.Timedelta) -> str:
    """Such as "40 min", "7.5 h" or "12 days"."""
    seconds = span.total_seconds()
    units = [("days", 86400, 2), ("h", 3600, 2), ("min", 60, 2), ("s", 1, 0)]
    name, size = next((name, size) for name, size, least in units if seconds >= least * size)
    return f"{round(seconds / size, 1 if seconds < 10 * size else 0):,g} {name}"


def amount(value: float, unit: str = "", against: float | None = None) -> str:
    """Three digits, or as many more as it takes to tell it from the value it is set `against`."""
    if not np.isfinite(value):
        return "–"
    gap = 0 if against is None else abs(value - against)
    digits = (
        3 if not (gap > 0 and value) else np.clip(np.ceil(np.log10(abs(value) / gap)) + 2, 3, 9)
    )
    return f"{float(f'{value:.{digits:.0f}g}'):,.12g} {unit}".strip()


def causes(named: list[Any], most: int = 2) -> str:
    """What is wrong with an alarm's leading sensors: rows of `alarm_sensors`, with a `unit`."""
    words = []
    for row in [row for row in named[:most] if row.share >= named[0].share / 4]:
        gap = row.observed - row.expected
        name = row.sensor.removesuffix(f" [{row.unit}]").removesuffix(f" ({row.unit})")
        if row.kind == "stuck":
            value = amount(row.observed, row.unit, row.expected)
            words.append(f"{name} stuck at {value} (a sensor fault, not a machine fault)")
        elif not abs(gap) > 0:
            words.append(f"{name} unusual")
        elif row.kind == "scatter":
            words.append(f"{name} jumps about, {amount(abs(gap), row.unit)} off expected")
        else:
            side = "below" if gap < 0 else "above"
            words.append(f"{name} {amount(abs(gap), row.unit)} {side} expected")
    rest = len(named) - len(words)
    return "; ".join(words) + f" (and {counted(rest, 'more sensor')})" * (rest > 0)
