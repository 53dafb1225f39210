"""How often real days, with and without a change of units, are refused or noted.

    python benchmarks/units.py MIRROR    # a folder with the public datasets

Each day follows the day before it. Every fourth is also altered from its first row on.
"""

import logging
import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import pandas as pd

from faultlens.logs import read
from faultlens.scoring.profile import profile
from faultlens.scoring.units import changed_units

# The factor, the offset, and whether all temperatures are altered or only one
CHANGES = {
    "one sensor 60 °C too hot": (1, 60, False),
    "all temperatures in °F": (1.8, 32, True),
    "one in °F": (1.8, 32, False),
    "one in K": (1, 273.15, False),
    "one times 100": (100, 0, False),
}


def plants(mirror: Path) -> Iterator[tuple[pd.DataFrame, str]]:
    """Each one's readings, and the day on which its training ends."""
    solar = read(mirror / "solar_thermal", missing=[888.8, -88.8, -999.9, -9999])
    yield solar.filter(regex="Temperatur Sensor [1-4] "), "2017-07-30"
    for turbine in sorted(mirror.glob("edp_wind/processed/*")):
        running = {"Grd_Prod_Pwr_Avg": {"above": 50}}
        yield read(turbine, time="Timestamp", running=running), "2017-05-30"


def verdicts(readings: pd.DataFrame, until: str) -> Iterator[tuple[str, str]]:
    readings.attrs = {}
    usual = profile(readings[:until], {"columns": {"units": {}}})["sensors"]
    later, temperatures = readings[until:], list(readings.filter(like="Temp"))
    days = [rows for _, rows in later.groupby(later.index.date)]
    for number, (before, day) in enumerate(pairwise(days)):
        cases = {"as logged": day}
        for name, (factor, offset, everywhere) in CHANGES.items() if number % 4 == 0 else ():
            one = temperatures[number // 4 % len(temperatures)]
            cases[name] = day[temperatures if everywhere else [one]] * factor + offset
        for name, rows in cases.items():
            found = [certain for _, certain in changed_units(rows, before, usual)]
            yield name, "refused" if any(found) else "noted" if found else "neither"


if __name__ == "__main__":
    logging.disable()
    rows = [verdict for plant in plants(Path(sys.argv[1])) for verdict in verdicts(*plant)]
    print(pd.DataFrame(rows, columns=["day", "verdict"]).value_counts().unstack(fill_value=0))
