"""The ledger of public datasets: where each comes from, whom to credit, and how to read it."""

import csv
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

PublicName = Literal[
    "skab", "skab_anomaly_free", "asd", "edp_wind", "solar_thermal", "phm09_spur", "pmsm_inverter"
]


@dataclass(frozen=True)
class Source:
    """A dataset in a folder of a GitHub repository, pinned to one commit."""

    repository: str
    commit: str
    mirror_folder: str
    credit: str
    defaults: dict[str, Any] = field(default_factory=dict)
    folder: str = "data/"
    sheet: str | None = None  # of recordings: the file beside this module that lists them

    @property
    def url(self) -> str:
        return f"https://raw.githubusercontent.com/{self.repository}/{self.commit}/{quote(self.folder)}"


class PublicFile(NamedTuple):
    dataset: str
    role: str  # log, events, recording, or the source from which others are made
    asset: str
    path: str
    sha256: str  # empty for a file that is made here


_SKAB = (
    "waico/SKAB",
    "b2c0d46c2971dcbfe71e26087b6d231998bb91c2",
    "skab",
    "Skoltech Anomaly Benchmark (SKAB), Katser and Kozitsin 2020, GPL-3.0.",
)
_SKAB_READING = {
    "time": "datetime",
    "units": {"Accelerometer*": "g", "Current": "A", "Pressure": "bar", "Voltage": "V"}
    | {"Temperature": "°C", "Thermocouple": "°C", "Volume Flow*": "l/min"},
}
SOURCES: dict[str, Source] = {
    "skab": Source(*_SKAB, _SKAB_READING | {"truth": "anomaly", "ignore": "changepoint"}),
    "skab_anomaly_free": Source(*_SKAB, _SKAB_READING | {"healthy": True}),
    "asd": Source(
        "zhhlee/InterFusion",
        "8c85d511c1f070669ba8c5cf097b8fa4a202d15b",
        "asd",
        "Application Server Dataset (ASD), Li et al., KDD 2021, MIT.",
        {"events": {"files": []}},
    ),
    "edp_wind": Source(
        "BortPablo/turbine_predictive_maintenance",
        "707585d12118968b60a489daa8c489d04f523982",
        "edp_wind",
        "EDP Open Data (CC BY-SA 4.0 according to a third party), in the processed copy of "
        "BortPablo/turbine_predictive_maintenance.",
        {
            "time": "Timestamp",
            "units": {"*Temp*": "°C", "*_RPM_*": "rpm", "Amb_WindSpeed*": "m/s"}
            | {"Grd_Prod_Pwr_Avg": "kW", "Blds_*": "°"},
            "resample": "1h",
            "aggregate": "first",  # a mean would mix in idle minutes before the filter sees them
            # The copy's training part lacks the idle periods, so both parts are filtered alike.
            "running": {
                "Grd_Prod_Pwr_Avg": {"above": 50},
                "Amb_WindSpeed_Avg": {"above": 4, "below": 25},
            },
            "events": {
                "files": [],
                "columns": {"start": "Timestamp", "asset": "Turbine_ID", "label": "Component"},
                "sensors": {
                    "TRANSFORMER": "HVTrafo_*",
                    "GENERATOR": "Gen_*Temp*",
                    "GENERATOR_BEARING": "Gen_*Temp*",
                    "GEARBOX": "Gear_*",
                    "HYDRAULIC_GROUP": ["Hyd_*", "Blds_*"],
                },
            },
        },
    ),
    "solar_thermal": Source(
        "stritti/thermal-solar-plant-dataset",
        "cc6cdc91d1d70d2724dd91d966bafaf896afb4c9",
        "solar_thermal",
        "Thermal Solar Plant Dataset, stritti/thermal-solar-plant-dataset, MIT.",
        {"missing": [888.8, -88.8, -999.9, -9999]},
    ),
    "phm09_spur": Source(
        "mingzhangPHD/Supplementary-Dataset",
        "10a5e62dab2a00e8dbbe82423af8fa30e12aee65",
        "phm09_spur",
        "PHM Society 2009 data challenge, in the copy of mingzhangPHD/Supplementary-Dataset. "
        "No licence is stated.",
        {
            "recordings": {"sample_rate": 200_000 / 3, "tachometer": 2, "pulses_per_rev": 10}
            | {"axes": ["input side", "output side"]}
        },
        folder="PHM2009 Gearbox/PHM_Society_2009_Competition_Expanded_txt/",
        sheet="phm09_spur.csv",
    ),
    "pmsm_inverter": Source(
        "bachaabdelkabir/PMSM-inverter-fault-diagnosis",
        "f4d5fa0fb883c875bb27066d4f4c2e7ea99f7dea",
        "pmsm_inverter",
        "PMSM inverter fault dataset, Bacha et al., Data in Brief 58 (2025) 111286, CC BY 4.0.",
        {"label": "FDD"},
        folder="",
    ),
}


@cache
def public_files(name: str) -> list[PublicFile]:
    """The files of one public dataset, with their checksums."""
    with Path(__file__).with_name("public_files.csv").open(encoding="utf-8") as ledger:
        return [PublicFile(**row) for row in csv.DictReader(ledger) if row["dataset"] == name]
