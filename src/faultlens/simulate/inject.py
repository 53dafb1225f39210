"""Add faults with a known cause to any table of readings."""

from collections import defaultdict

import numpy as np
import pandas as pd

from faultlens.config.base import nearest, spell
from faultlens.config.injection import Fault, Injection
from faultlens.config.reading import Bounds
from faultlens.errors import InputError
from faultlens.logs.names import matching
from faultlens.logs.site import Site
from faultlens.simulate.placement import Rows, Timeline
from faultlens.simulate.scenarios import add_scenarios
from faultlens.simulate.streams import stream

MAD_TO_SD = 1.4826
HEADROOM = 0.8  # the most that a shift may use of the distance to a bound


def inject(
    readings: pd.DataFrame,
    settings: Injection,
    groups: dict[str, list[str]],
    seed: int,
    measured: list[str] | None = None,
    site: Site | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A copy of `readings` with the faults added, and the table of events.

    An event has `start` and `end` (its first and last changed row), `label`, and `sensors`: the
    changed columns joined by `;`, largest shift first, measured in robust standard deviations.
    `measured` are the sensors among which scenarios choose, if not all columns of floats.
    A date in `after` is on the wall clock of the `site`.
    """
    if readings["time"].nunique() < 2:
        raise InputError("Cannot inject faults: the log is too short, with fewer than two times.")
    sensors, timeline = _Sensors(readings, groups), Timeline(readings["time"], site or Site())
    plans = [_Plan(fault, sensors, timeline, settings) for fault in settings.faults]
    wanted = [
        (length, plan, stream(seed, "inject", index, number))
        for index, plan in enumerate(plans)
        for number, length in enumerate(timeline.lengths(plan.fault))
    ]
    changed, events, staged = readings.copy(), [], None
    if settings.scenarios:
        allowed, names = timeline.since(settings.after), measured or sensors.names
        staged = add_scenarios(changed, names, settings.scenarios, timeline, allowed, seed)
    # The longest go first, while there is most room.
    for length, plan, rng in sorted(wanted, key=lambda event: -event[0]):
        fault, shifts = plan.fault, plan.draw_shifts(rng)
        complete = readings[list(shifts)].notna().all(axis=1).to_numpy()
        rows = timeline.take(length, plan.allowed, complete, fault.near, rng)
        if rows is None:
            raise InputError(plan.explain_no_room(length, timeline))
        sizes = {}
        for name, shift in shifts.items():
            before = changed[name].to_numpy()[rows]
            added = _confine(shift * profile(fault.shape, length), before, plan.within.get(name))
            after = (before + added).astype(before.dtype)
            if (after == before)[[0, -1]].any():
                raise InputError(f"Fault '{fault.label}' is too small to change '{name}'.")
            changed.iloc[rows, readings.columns.get_loc(name)] = after
            sizes[name] = np.nanmax(np.abs(added)) / (sensors.spread(name) or np.finfo("f4").tiny)
        ranked = ";".join(sorted(sizes, key=lambda name: -sizes[name]))
        events.append((*readings["time"].iloc[[rows.start, rows.stop - 1]], fault.label, ranked))
    table = pd.DataFrame(sorted(events), columns=["start", "end", "label", "sensors"])
    table = table.astype(dict.fromkeys(["start", "end"], readings["time"].dtype))
    if staged is not None:
        table = pd.concat([staged, table]).sort_values("start", kind="stable", ignore_index=True)
    return changed, table


def profile(shape: str, length: int) -> np.ndarray:
    """The share of the full shift in each row: above 0 in all of them, and 1 at its peak."""
    position = np.arange(1, length + 1) / (length + 1)
    curve = {
        "step": np.ones(length),
        "ramp": position,
        "plateau": np.minimum(5 * np.minimum(position, 1 - position), 1),
        "bump": np.sin(np.pi * position),
    }[shape]
    return curve / curve.max()


def _confine(added: np.ndarray, values: np.ndarray, bounds: Bounds | None) -> np.ndarray:
    if bounds and bounds.above is not None:
        added = np.maximum(added, HEADROOM * (bounds.above - values))
    if bounds and bounds.below is not None:
        added = np.minimum(added, HEADROOM * (bounds.below - values))
    return added


def _outside(values: pd.Series, bounds: Bounds) -> Rows:
    """Where a reading breaks the bounds. A missing one does not."""
    low = -np.inf if bounds.above is None else bounds.above
    high = np.inf if bounds.below is None else bounds.below
    return ((values <= low) | (values >= high)).to_numpy()


class _Sensors:
    """The columns that a fault can address."""

    def __init__(self, readings: pd.DataFrame, groups: dict[str, list[str]]) -> None:
        self.readings = readings
        self.groups = groups
        self.names = list(readings.select_dtypes("floating"))
        self._spreads: dict[str, float] = {}

    def find(self, name: str, fault: Fault) -> list[str]:
        """The columns behind a sensor's name, a group's name or a pattern."""
        if found := matching(self.groups.get(name, [name]), self.names):
            return found
        raise InputError(
            f"Fault '{fault.label}' names '{name}', which matches no sensor of the dataset. "
            + nearest(name, [known for known in (*self.names, *self.groups) if known != name])
        )

    def spread(self, name: str) -> float:
        """The robust standard deviation; the plain one where most readings share one value."""
        if name not in self._spreads:
            values = self.readings[name]
            robust = MAD_TO_SD * (values - values.median()).abs().median()
            self._spreads[name] = float(robust or values.std()) if values.nunique() > 1 else 0.0
        return self._spreads[name]


class _Plan:
    """A fault in terms of one log's columns and rows."""

    def __init__(
        self, fault: Fault, sensors: _Sensors, timeline: Timeline, settings: Injection
    ) -> None:
        self.fault = fault
        self.targets = [
            self._target(name, size, sensors, in_sigmas)
            for sizes, in_sigmas in ((fault.shifts, False), (fault.sigmas, True))
            for name, size in sizes.items()
        ]
        self.within = {
            column: bounds
            for name, bounds in fault.within.items()
            for column in sensors.find(name, fault)
        }
        self.allowed = timeline.since(settings.after if fault.after is None else fault.after).copy()
        for column, bounds in self.within.items():
            self.allowed &= ~_outside(sensors.readings[column], bounds)
        for name, bounds in fault.when.items():
            for column in sensors.find(name, fault):
                values = sensors.readings[column]
                self.allowed &= values.notna().to_numpy() & ~_outside(values, bounds)

    def _target(
        self, name: str, size: float, sensors: _Sensors, in_sigmas: bool
    ) -> dict[str, float]:
        shifts = {}
        for column in sensors.find(name, self.fault):
            if sensors.readings[column].isna().all():
                continue
            if in_sigmas and not sensors.spread(column):
                raise InputError(
                    f"Fault '{self.fault.label}': '{column}' never varies, so it has no standard "
                    "deviation. Give its shift under `shifts`, in its own units."
                )
            shifts[column] = size * (sensors.spread(column) if in_sigmas else 1)
        if not shifts:
            raise InputError(f"Fault '{self.fault.label}': '{name}' has no readings to shift.")
        return shifts

    def draw_shifts(self, rng: np.random.Generator) -> dict[str, float]:
        """One event's full shift by column. Shifts that meet in a column add up."""
        shifts: dict[str, float] = defaultdict(float)
        for target in self.targets:
            columns = list(target)
            for index in sorted(rng.permutation(len(columns))[: self.fault.pick]):
                shifts[columns[index]] += target[columns[index]]
        return shifts

    def explain_no_room(self, length: int, timeline: Timeline) -> str:
        """Why an event could not be placed."""
        return (
            f"The log is too short for fault '{self.fault.label}': an event needs {length} rows "
            f"without a gap, and no such stretch is free. Of {len(self.allowed):,} rows, "
            f"{self.allowed.sum():,} meet `after`, `when` and `within`, and other events hold "
            f"{timeline.taken.sum():,}. Use a longer log, looser conditions, a lower count or a "
            f"duration under {spell(self.fault.duration)}."
        )
