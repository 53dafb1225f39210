"""Tell a change of units from a fault.

Both take a sensor out of its range. But a conversion also brings it back, scales its noise, undoes
the jump exactly, and often befalls several sensors at once.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from faultlens.scoring.profile import noise, telling

MOSTLY = 0.9
FEWEST = 12  # readings, to judge their noise
UNBROKEN = 3  # steps, within which new rows follow on from earlier ones
LIVELIER = 5  # times the usual noise, either way
DRASTIC = 14  # a fault may well multiply a vibration by ten


class Conversion(NamedTuple):
    """new = factor x old + offset"""

    factor: float
    offset: float
    words: str

    def undone(self, values: Any) -> Any:
        return (values - self.offset) / self.factor

    @property
    def drastic(self) -> bool:
        return bool(self.offset) or not 1 / DRASTIC < self.factor < DRASTIC


def _conversions() -> Iterator[Conversion]:
    for factor, offset, old, new in (
        (1.8, 32, "°C", "°F"),
        (1, 273.15, "°C", "K"),
        (1.8, -459.67, "K", "°F"),
    ):
        yield Conversion(factor, offset, f"{new} for {old}")
        yield Conversion(1 / factor, -offset / factor, f"{old} for {new}")
    for factor, old, new in (
        (100, "bar", "kPa"),
        (1000, "kW", "W"),
        (10, "MPa", "bar"),
        (1e5, "bar", "Pa"),
        (1e6, "MPa", "Pa"),
        (14.5038, "bar", "psi"),
        (145.038, "MPa", "psi"),
        (6.89476, "psi", "kPa"),
        (60, "Hz", "rpm"),
        (3600, "kg/s", "kg/h"),
        (3.6, "m/s", "km/h"),
        (25.4, "in/s", "mm/s"),
        (9.80665, "g", "m/s²"),
        (4.40287, "m³/h", "gpm"),
        (16.6667, "m³/h", "l/min"),
    ):
        yield Conversion(factor, 0, f"{factor:,.6g} times as much, as with {new} for {old}")
        yield Conversion(1 / factor, 0, f"1/{factor:,.6g} as much, as with {old} for {new}")


CONVERSIONS = list(_conversions())
FAHRENHEIT = CONVERSIONS[:2]


class Suspicion(NamedTuple):
    sensor: str
    conversion: Conversion
    values: pd.Series  # from where it seems to have changed
    misfit: float  # how far the conversion leaves them from the middle of their range
    outside: bool  # they left the range
    midway: bool  # they start after the first of the new rows
    lasting: bool  # the sensor had left the range before them
    noise_fits: bool | None  # None: unknown
    jump_fits: bool


def changed_units(
    rows: pd.DataFrame, before: pd.DataFrame, usual: Mapping[str, Mapping[str, Any]]
) -> Iterator[tuple[str, bool]]:
    """A sentence for each sensor that seems converted, and whether that is beyond fair doubt.

    `before` holds the latest of the rows before them, if there are any.
    """
    found = [
        suspicion
        for name in rows
        if "low" in usual.get(name, ())
        for suspicion in _suspicions(rows[name], before[name], usual[name])
    ]
    sharing = Counter(suspicion.conversion for suspicion in found)
    named = set()
    for one in sorted(found, key=lambda one: (not one.jump_fits, not one.noise_fits, one.misfit)):
        likely, certain = _weighed(one, shared=sharing[one.conversion] > 1)
        if likely and one.sensor not in named:
            named.add(one.sensor)
            first, (low, high) = one.values.index[0], map(usual[one.sensor].get, ("low", "high"))
            since = f" from {first}" * (first != rows.index[0] and isinstance(first, pd.Timestamp))
            verdict = "That looks like" if certain else "If that is no fault, it may be"
            yield (
                f"'{one.sensor}' reads about {one.values.median():.4g}{since}, and read {low:.4g} "
                f"to {high:.4g} in training. {verdict} another unit ({one.conversion.words}).",
                certain,
            )


def _weighed(one: Suspicion, shared: bool) -> tuple[bool, bool]:
    """Whether the conversion is likely, and whether it is certain."""
    signs = bool(one.noise_fits) + one.jump_fits + shared
    if not one.outside:
        return signs > 1, False
    # One overheating part reaches the figures of °F, but hardly those of K or of kPa.
    no_fault = one.conversion.drastic and (shared or one.conversion not in FAHRENHEIT)
    by_range = one.conversion.drastic and (shared or one.noise_fits is None)
    likely = (one.noise_fits or one.jump_fits or by_range) and (no_fault or not one.lasting)
    certain = no_fault and (one.noise_fits or signs > 1) and not (one.midway or one.lasting)
    return bool(likely), bool(certain)


def _suspicions(
    column: pd.Series, before: pd.Series, usual: Mapping[str, Any]
) -> Iterator[Suspicion]:
    column = telling(column)
    if column.empty:
        return
    low, high, usual_noise = usual["low"], usual["high"], usual.get("noise")
    margin = (high - low) / 4 + 3 * (usual_noise or 0) + 1e-3 * abs(high)
    floor = max(low - margin, low / 3) if low > 0 else low - margin

    def inside(values: np.ndarray) -> np.ndarray:
        return (values >= floor) & (values <= high + margin)

    away = ~inside(column.to_numpy())
    for_good = away & (np.cumsum(away[::-1])[::-1] >= MOSTLY * np.arange(len(away), 0, -1))
    start, outside = int(for_good.argmax()), bool(for_good.any())
    if start < (1 - MOSTLY) * len(away) and away.mean() >= MOSTLY and start < FEWEST:
        start = 0
    values = column.to_numpy()[start:]
    earlier = column[:start] if start else telling(before)
    last: Any = earlier.iloc[-1] if len(earlier) else None
    unbroken = last is not None and (
        start
        or column.index[0] - earlier.index[-1] <= UNBROKEN * timedelta(seconds=usual.get("step", 0))
    )
    stuck = len(values) >= FEWEST and usual_noise != 0 and not np.ptp(values)
    if stuck or (start and len(values) < FEWEST) or not (outside or unbroken):
        return
    for conversion in CONVERSIONS:
        if not (outside or conversion.offset):
            break
        undone = conversion.undone(values)
        noise_fits = jump_fits = None
        if unbroken:
            jump, miss = abs(values[0] - last), abs(undone[0] - last)
            slack = 0.03 * jump if conversion.offset else 0.1 * abs(last)
            # Where the sensor moves much from row to row, the jump proves nothing.
            if miss < slack and jump > 20 * (usual_noise or 0):
                jump_fits = True
            elif inside(last) and miss > slack + 8 * (usual_noise or np.inf):
                continue
        if not (jump_fits or (outside and inside(undone).mean() >= MOSTLY)):
            continue
        if usual_noise and len(values) >= FEWEST:
            # A day is calmer or livelier than the mean, but must be nearer the converted noise.
            scaled = np.log(max(noise(values), 1e-300) / usual_noise)
            off = abs(scaled - np.log(conversion.factor))
            noise_fits = bool(off < np.log(LIVELIER) and off <= abs(scaled))
        misfit = abs(float(np.median(undone)) - (low + high) / 2)
        lasting = not (last is None or inside(last) or jump_fits)
        facts = misfit, outside, bool(start), lasting, noise_fits, bool(jump_fits)
        yield Suspicion(str(column.name), conversion, column[start:], *facts)
