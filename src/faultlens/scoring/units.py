"""Tell a change of units from a fault.

Both take a sensor out of its range. But a conversion also brings it back, scales its noise, undoes
the jump exactly, and often befalls several sensors at once.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from faultlens.scoring.profile import noise, telling

MOSTLY = 0.9
FEWEST = 12  # readings, to judge their noise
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


class Suspicion(NamedTuple):
    sensor: str
    conversion: Conversion
    values: pd.Series  # from where it seems to have changed
    misfit: float  # how far the conversion leaves them from the middle of their range
    outside: bool  # they left the range
    sudden: bool  # they start with the new data, and what came before was in the range
    noise_fits: bool | None  # None: unknown
    jump_fits: bool | None


def changed_units(
    rows: pd.DataFrame, before: pd.DataFrame, usual: Mapping[str, Mapping[str, Any]]
) -> Iterator[tuple[str, bool]]:
    """A sentence for each sensor that seems converted, and whether that is beyond fair doubt.

    `before` holds the rows that lead up to `rows` without a break, if there are any.
    """
    found = [
        suspicion
        for name in rows
        if "low" in usual.get(name, ())
        for suspicion in _suspicions(rows[name], before[name], usual[name])
    ]
    sharing = Counter(suspicion.conversion for suspicion in found)
    verdicts: dict[str, tuple[bool, Suspicion]] = {}
    for one in sorted(found, key=lambda one: (not one.jump_fits, not one.noise_fits, one.misfit)):
        shared, drastic = sharing[one.conversion] > 1, one.conversion.drastic
        if one.outside and one.jump_fits is not False:
            unknown = one.noise_fits is None and one.jump_fits is None
            likely = one.noise_fits or one.jump_fits or (drastic and (shared or unknown))
            certain = one.noise_fits or (one.jump_fits and shared)
        else:
            likely = certain = bool(one.jump_fits and shared)
        if likely:
            verdicts.setdefault(one.sensor, (bool(certain and drastic and one.sudden), one))
    for name, (beyond_doubt, one) in verdicts.items():
        first = one.values.index[0]
        since = f" from {first}" if first != rows.index[0] and hasattr(first, "date") else ""
        yield (
            f"'{name}' reads about {one.values.median():.4g}{since}, and about "
            f"{(usual[name]['low'] + usual[name]['high']) / 2:.4g} in training. That looks like "
            f"another unit ({one.conversion.words}).",
            beyond_doubt,
        )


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
    lasting = away & (np.cumsum(away[::-1])[::-1] >= MOSTLY * np.arange(len(away), 0, -1))
    start, outside = int(lasting.argmax()), bool(lasting.any())
    if start < (1 - MOSTLY) * len(away) and away.mean() >= MOSTLY and start < FEWEST:
        start = 0
    values = column.to_numpy()[start:]
    earlier = column[:start] if start else telling(before)
    last = earlier.iloc[-1] if len(earlier) else None
    stuck = len(values) >= FEWEST and usual_noise != 0 and not np.ptp(values)
    if stuck or (start and len(values) < FEWEST) or not (outside or last):
        return
    sudden = not start and (last is None or bool(inside(last)))
    for conversion in CONVERSIONS:
        if not (outside or conversion.offset):
            break
        undone = conversion.undone(values)
        if inside(undone).mean() < MOSTLY:
            continue
        noise_fits = jump_fits = None
        if usual_noise and len(values) >= FEWEST:
            off = abs(np.log(max(noise(undone), 1e-300) / usual_noise))
            noise_fits = bool(off < min(abs(np.log(conversion.factor)) / 2 or 1, np.log(5)))
        if last is not None and inside(last):
            # Where the sensor moves much from row to row, the jump proves nothing.
            slack = 0.03 * abs(values[0] - last) if conversion.offset else 0.1 * abs(last)
            miss = abs(undone[0] - last)
            if miss < slack or miss > slack + 8 * (usual_noise or np.inf):
                jump_fits = bool(miss < slack)
        if outside or jump_fits:
            misfit = abs(float(np.median(undone)) - (low + high) / 2)
            facts = misfit, outside, sudden, noise_fits, jump_fits
            yield Suspicion(str(column.name), conversion, column[start:], *facts)
