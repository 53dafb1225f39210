"""The simulated induction furnace."""

from datetime import datetime
from typing import Any, ClassVar, Literal

from pydantic import Field

from faultlens.config.base import Moment, Settings

# The diagnosis paper's Table 2: fault cases, and the ten-minute samples of their cycles.
FAULT_COUNTS = {
    "Capacitor": (37, 487),
    "Control System": (24, 333),
    "Change Over Switch (COS)": (13, 181),
    "Earth Fault": (88, 1071),
    "Flywheel Diode": (6, 67),
    "di/dt Reactor": (7, 55),
    "Thyristor (SCR)": (29, 370),
    "Temperature": (86, 1007),
}


class Furnace(Settings):
    """A 5 MW induction furnace on a 12-pulse rectifier, seen by an energy analyzer at 20 kV."""

    machine: Literal["furnace"] = "furnace"
    """Which simulator to run."""
    start: Moment = datetime(2021, 1, 1)
    """The day on which the log starts."""
    size: float = Field(0.1, gt=0, le=2)
    """The share of the paper's 290 fault cases and 21,603 fault-free samples."""
    severity: float = Field(1.0, gt=0, le=10)
    """A factor on the size of every fault's signature."""
    format: Literal["csv", "parquet"] = "csv"
    """The format of the two exports."""

    has_events: ClassVar[bool] = True  # a maintenance log is always written

    def reading(self) -> dict[str, Any]:
        """The `Reading` settings for this export."""
        return {
            "time": ["TIME_STAMP"],
            # The first minute of each ten is the one that has harmonics.
            "resample": "10min",
            "aggregate": "first",
            "running": {"PT": {"above": 200}},
        }
