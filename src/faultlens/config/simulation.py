"""The simulated ship: its main engine and its radar unit."""

from datetime import datetime, timedelta
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from faultlens.config.base import Duration, Moment, Settings, spell

NO_READING = -9999
CYLINDERS = range(1, 6)
CYLINDER_SENSORS = ("PCO_OUTLET_TEMP", "CFW_OUTLET_TEMP", "EXH_GAS_OUTLET_TEMP")
ENGINE_CONTEXT = ("LAT", "LON", "SPEED", "SEA_TEMP")
ENGINE_SENSORS = (
    *("ME1_FO_TEMP_INLET", "ME1_RPM", "ME1_FO_INLET_PRESS", "ME1_FO_INLET_TEMP"),
    *("ME1_SCAV_AIR_PRESS", "ME1_JCW_INLET_TEMP", "ME1_JCW_INLET_PRESS"),
    *("ME1_TC1_EXH_INLET_TEMP", "ME1_TC1_EXH_OUTLET_TEMP"),
    *("ME1_TC1_LO_INLET_PRESS", "ME1_TC1_LO_OUTLET_TEMP"),
    *("ME1_LO_INLET_PRESS", "ME1_LO_INLET_TEMP"),
    *(f"ME1_CYL{number}_{sensor}" for sensor in CYLINDER_SENSORS for number in CYLINDERS),
)
RADAR_SENSORS = (
    *("CPU_FAN_RPM", "CPU_FAN1_RPM", "CPU_FAN2_RPM"),
    *("CPU_BOARD_TEMP", "CPU_CORE_TEMP", "GPU_CORE_TEMP"),
    *("CPU_CORE_VOLTAGE", "BATTERY_VOLTAGE", "SUPPLY_3V3", "SUPPLY_5V", "SUPPLY_12V"),
)
AT_SEA = {"SPEED": {"above": 6}, "ME1_RPM": {"above": 70}}
_LNG_LOG = {"start": datetime(2023, 1, 1), "days": 212, "sensors": 76}
_LNG_READING = {
    "time": ["TIME_STAMP"],
    "units": {"*TEMP*": "°C", "ME(S) * POS IND": "%", "*PRESS": "bar", "*RPM": "rpm"},
    "missing": [NO_READING],
    # Wide enough for any true value, so they remove only what a broken wire reads.
    "limits": {"*TEMP*": [-20, 800], "*PRESS": [0, 40], "*SPEED": [0, 80], "ME(S) RPM": [0, 120]}
    | {"*TC RPM": [0, 30_000], "*POWER": [0, 20_000], "*TORQUE": [0, 3000], "*FLOW": [0, 4000]}
    | {"*INDEX": [0, 150], "WAVE HEIGHT": [0, 30], "DRAUGHT*": [0, 30]},
    "running": {"ME(S) RPM": {"above": 0}},
}


class Engine(Settings):
    """A ship's five-cylinder two-stroke main engine, trading in East Asia."""

    machine: Literal["engine"] = "engine"
    """Which simulator to run."""
    ship: Literal["bulk", "lng"] = "bulk"
    """A bulk carrier, or an LNG carrier, whose log is 212 days of 76 sensors from January 2023."""
    start: Moment = datetime(2019, 7, 1)
    """The start of the log."""
    days: int = Field(120, ge=1, le=1100)
    """The length of the log."""
    interval: Duration = timedelta(minutes=1)
    """The time between rows: whole seconds that divide a day."""
    format: Literal["csv", "parquet"] = "csv"
    """The format of the export."""
    sensors: int = Field(32, ge=32, le=144)
    """Columns besides the time. The first 32 are navigation and the main engine."""
    rows: int | None = Field(None, ge=1)
    """How many rows the logger kept; the rest fall in outages. Default: about 98% of the period."""
    dropouts: float = Field(0.002, ge=0, le=0.2)
    """The share of cells in which a sensor gave no reading."""
    glitches: float = Field(0.0002, ge=0, le=0.2)
    """The share of cells that hold an impossible value."""

    @model_validator(mode="before")
    @classmethod
    def _add_the_ships_defaults(cls, values: Any) -> Any:
        is_lng = isinstance(values, dict) and values.get("ship") == "lng"
        return _LNG_LOG | values if is_lng else values

    @model_validator(mode="after")
    def _fits_the_period(self) -> Self:
        if self.interval % timedelta(seconds=1) or timedelta(days=1) % self.interval:
            raise ValueError(
                f"interval {spell(self.interval)} must be whole seconds that divide a day, "
                "such as 1s, 10s or 1min."
            )
        if self.ship == "lng" and self.sensors != _LNG_LOG["sensors"]:
            raise ValueError("the LNG carrier logs 76 sensors. Read fewer with `sensors`.")
        if self.rows is not None and not self.slots / 2 <= self.rows <= self.slots:
            raise ValueError(
                f"{self.days} days at {spell(self.interval)} hold {self.slots:,} rows. "
                "Set rows to between half of that and all of it."
            )
        return self

    @property
    def slots(self) -> int:
        """The number of rows that a logger without outages would write."""
        return timedelta(days=self.days) // self.interval

    has_events: ClassVar[bool] = False  # the engine is healthy: its faults come from `inject`

    def reading(self) -> dict[str, Any]:
        """The `Reading` settings for this export."""
        if self.ship == "lng":
            return dict(_LNG_READING)
        return {
            "time": ["TIME_STAMP"],
            "sensors": list(ENGINE_SENSORS),
            "context": list(ENGINE_CONTEXT),
            "groups": {f"ME1_CYL_{name}": [f"ME1_CYL*_{name}"] for name in CYLINDER_SENSORS},
            "units": {"*_TEMP*": "°C", "*_PRESS": "bar", "ME1_RPM": "rpm", "SPEED": "kn"}
            | {"LAT": "°N", "LON": "°E"},
            "missing": [NO_READING],
            "limits": {
                "ME1_RPM": [0, 120],
                "ME1_*_PRESS": [0, 16],
                "ME1_*_EXH_*_TEMP": [0, 700],
                "ME1_FO_*TEMP*": [0, 180],
                "ME1_JCW_INLET_TEMP": [0, 120],
                "ME1_*_CFW_OUTLET_TEMP": [0, 120],
                "ME1_*_PCO_OUTLET_TEMP": [0, 120],
                "ME1_*LO_*_TEMP": [0, 120],
                "SEA_TEMP": [-3, 45],
                "SPEED": [0, 30],
                "LAT": [-90, 90],
                "LON": [-180, 180],
            },
            "resample": "10min",
            "aggregate": "mean",
            "running": {name: dict(bounds) for name, bounds in AT_SEA.items()},
        }


Component = Literal["cpu_fan", "fan1", "fan2", "heatsink", "battery", "supply", "none"]


class Radar(Settings):
    """The processor unit of a ship's radar and ECDIS, reporting hourly by satellite."""

    machine: Literal["radar"] = "radar"
    """Which simulator to run."""
    start: Moment = datetime(2015, 12, 1)
    """The start of the log."""
    end: Moment = datetime(2019, 3, 1)
    """The log stops before this time."""
    fault: Annotated[Component, BeforeValidator(lambda name: name or "none")] = "fan2"
    """The component that fails."""
    defect: Moment = datetime(2018, 8, 25, 4)
    """When it fails."""
    lead: Duration = timedelta(days=30)
    """How long it degrades before the defect."""
    repair: Duration = timedelta(days=14)
    """How long after the defect it is replaced."""

    @model_validator(mode="after")
    def _dates_are_in_order(self) -> Self:
        if any(moment.tzinfo for moment in (self.start, self.end, self.defect)):
            raise ValueError("give start, end and defect in ship's time, without a UTC offset.")
        if self.end - self.start < timedelta(days=1):
            raise ValueError("end must be at least a day after start.")
        if self.fault != "none" and not self.start <= self.defect < self.end:
            raise ValueError(
                f"the defect ({self.defect}) is outside the log ({self.start} to {self.end}). "
                "Move it, or set `fault: none`."
            )
        return self

    has_events: ClassVar[bool] = (
        True  # an events file is always written: a healthy unit's has no rows
    )

    def reading(self) -> dict[str, Any]:
        """The `Reading` settings for this export."""
        return {
            "time": ["TIME_STAMP"],
            "sensors": list(RADAR_SENSORS),
            "units": {"*_RPM": "rpm", "*_TEMP": "°C", "*_VOLTAGE": "V", "SUPPLY_*": "V"},
            "resample": "1h",
            "aggregate": "first",
            "min_rows_per_day": 15,
        }
