"""The faults that can be added to any dataset."""

from datetime import timedelta
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from faultlens.config.base import Duration, Moment, Settings, nearest
from faultlens.config.reading import Bounds
from faultlens.config.scenarios import Scenarios
from faultlens.config.simulation import AT_SEA

# The overheating pattern is the difference between the two rows of the anomaly paper's Table 3.
# The other shifts grade the words of its Table 5 (intermediate, high, extreme) against that one.
_PATTERN = {"share": 0.002, "count": 2, "duration": "2h", "shape": "step"}

_DECELERATION = _PATTERN | {"near": "stop", "within": {"ME1_RPM": AT_SEA["ME1_RPM"]}}

PRESETS: dict[str, dict[str, Any]] = {
    "deceleration_temperature": _DECELERATION
    | {
        "shifts": {"ME1_CYL*_CFW_OUTLET_TEMP": -3, "ME1_FO_INLET_TEMP": -8, "ME1_RPM": -3}
        | {"ME1_TC1_LO_OUTLET_TEMP": 16, "ME1_FO_INLET_PRESS": -1.5}
    },
    "high_performance": _PATTERN | {"shifts": {"ME1_RPM": 6, "ME1_TC1_LO_OUTLET_TEMP": 16}},
    "sustained_heat": _PATTERN
    | {
        "shifts": {"ME1_JCW_INLET_TEMP": 5.1, "ME1_CYL*_CFW_OUTLET_TEMP": 5.9}
        | {"ME1_LO_INLET_TEMP": 8.3}
    },
    "deceleration_pressure": _DECELERATION
    | {
        "shifts": {"ME1_CYL*_CFW_OUTLET_TEMP": -3, "ME1_FO_INLET_TEMP": -16, "ME1_RPM": -3}
        | {"ME1_TC1_LO_INLET_PRESS": 0.2, "ME1_LO_INLET_PRESS": 0.25}
    },
    "overcooling": _PATTERN
    | {
        "near": "start",
        "shifts": {"ME1_TC1_LO_INLET_PRESS": 0.35, "ME1_LO_INLET_PRESS": 0.25}
        | {"ME1_LO_INLET_TEMP": -10},
    },
    "hot_cylinder": {"shifts": {"ME1_CYL*_EXH_GAS_OUTLET_TEMP": 35}, "pick": 1}
    | {"shape": "plateau", "duration": "5h", "count": 2},
}

BUNDLES = {"engine_patterns": list(PRESETS)}

Share = Annotated[float, Field(ge=0, lt=1)]


class Fault(Settings):
    """One kind of fault, added to the readings one or more times."""

    preset: str | None = None
    """A built-in fault to start from. The other keys override its settings."""
    label: str = Field(min_length=1)
    """The fault's name in the events table."""
    shifts: dict[str, float] = Field({})
    """What to add, in the sensor's units. A group's name or `*` addresses several sensors."""
    sigmas: dict[str, float] = Field({})
    """What to add, in the sensor's robust standard deviations. Addressed like `shifts`."""
    pick: int | None = Field(None, ge=1)
    """Shift only this many of the sensors that each name addresses, drawn anew for each event."""
    shape: Literal["step", "ramp", "plateau", "bump"] = "step"
    """Full size at once; a linear rise; a rise, hold and fall; or one smooth rise and fall."""
    duration: Duration = timedelta(hours=2)
    """The length of each event."""
    count: int = Field(1, ge=1)
    """The number of events. With `share`, the least number."""
    share: Annotated[float, Field(gt=0, le=0.5)] | None = None
    """Cover this share of the rows, by adding events or shortening them."""
    near: Literal["start", "stop"] | None = None
    """Place events just after, or just before, a standstill: a gap of 12 hours or more."""
    when: dict[str, Bounds] = Field({})
    """Place events only where all of these conditions hold."""
    within: dict[str, Bounds] = Field({})
    """Bounds that a shifted sensor must not cross. Its shift shrinks near them."""
    after: Share | Moment | None = None
    """The earliest time, or the share of the rows to leave untouched. Default: the section's."""

    @model_validator(mode="before")
    @classmethod
    def _expand_preset(cls, values: Any) -> Any:
        values = {"preset": values} if isinstance(values, str) else values
        if not isinstance(values, dict) or (name := values.get("preset")) is None:
            return values
        if str(name) in BUNDLES:
            raise ValueError(f"'{name}' is several faults. {nearest('', BUNDLES[name])}")
        if str(name) not in PRESETS:
            raise ValueError(f"unknown fault '{name}'. {nearest(name, [*BUNDLES, *PRESETS])}")
        return {"label": name} | PRESETS[name] | values

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        sizes = [*self.shifts.values(), *self.sigmas.values()]
        if not sizes or not all(sizes):
            raise ValueError(f"fault '{self.label}' needs `shifts` or `sigmas`, none of them 0.")
        return self


def _unbundle(faults: Any) -> list[Any]:
    listed = faults if isinstance(faults, list | tuple) else [faults]
    return [fault for entry in listed for fault in BUNDLES.get(str(entry), [entry])]


class Injection(Settings):
    """Faults to add to a dataset's readings. A name or a list stands for `faults`."""

    faults: Annotated[list[Fault], BeforeValidator(_unbundle)] = []
    """Faults, or names of built-in ones. `engine_patterns` names all six of the engine's."""
    scenarios: Scenarios | None = None
    """Crossings of a limit that pre-symptoms announce, to test a `forecast` on."""
    after: Share | Moment = 0.0
    """The earliest time, or the share of the rows to leave untouched, such as 0.5."""

    @model_validator(mode="before")
    @classmethod
    def _accept_shorthand(cls, values: Any) -> Any:
        return {"faults": values} if isinstance(values, str | list | tuple) else values

    @model_validator(mode="after")
    def _adds_something(self) -> Self:
        if not self.faults and not self.scenarios:
            raise ValueError("give at least 1 item in `faults`, or `scenarios`.")
        return self
