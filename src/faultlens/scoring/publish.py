"""Write an output folder's public files from its history. Each appears whole, or not at all."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from faultlens.atomic import replacing
from faultlens.explain import alarm_list, forecast_alarms
from faultlens.jobs.files import write_csv
from faultlens.scoring.archive import READINGS
from faultlens.scoring.history import History

ALARM_FILES = ["alarms.csv", "alarm_sensors.csv"]
FILES = {
    "monitor": ["scores.parquet", "contributions.parquet", *ALARM_FILES],
    "forecaster": ["predictions.parquet", *ALARM_FILES],
    "compound model": ["predictions.parquet", "diagnoses.csv"],
    "classifier": ["predictions.parquet"],
}
GROUP_ROWS = 100_000


def publish(history: History, kind: str, folder: Path) -> dict[str, pd.DataFrame]:
    """Returns the tables that are written as CSV, with their times on the readings' clock."""
    tables = {}
    for path in [folder / name for name in FILES[kind] if name.endswith(".parquet")]:
        if owners := history.having(path.stem):
            with replacing(path, alone=True) as partial:
                _write_parquet(owners, path.stem, partial)
    if history.having("diagnoses"):
        tables["diagnoses"] = history.get("diagnoses")
    if owners := history.having("alarms"):
        tables["alarms"], tables["alarm_sensors"] = _alarms(owners, kind)
    for name, table in tables.items():
        with replacing(folder / f"{name}.csv", alone=True) as partial:
            write_csv(table, partial, zone_of(history))
    return tables


def zone_of(history: History) -> str | None:
    """That of the models which scored the logs. The present call's may be another, and refused."""
    return next((one.recall("model")["zone"] for one in history.having(READINGS)), None)


def _write_parquet(owners: list[History], name: str, path: Path) -> None:
    """One asset is in memory at a time."""

    def table(history: History) -> pa.Table:
        rows = pa.concat_tables(history.tables(name), promote_options="permissive")
        if not history.asset:
            return rows
        rows = rows.rename_columns([n + " (sensor)" * (n == "asset") for n in rows.column_names])
        return rows.add_column(0, "asset", pa.repeat(pa.scalar(history.asset), len(rows)))

    first = table(owners[0])
    # The assets of a fleet may have different sensors.
    others = (next(other.tables(name)).schema for other in owners[1:])
    others = (s.remove(s.get_field_index("asset")) if "asset" in s.names else s for s in others)
    schema = pa.unify_schemas([first.schema, *others], promote_options="permissive")
    text = [field.name for field in schema if not pa.types.is_primitive(field.type)]
    # Scores hardly compress, and trying would take most of a call's time.
    options = {"use_dictionary": text, "compression": "none", "write_statistics": ["time", *text]}
    with pq.ParquetWriter(path, schema, **options) as writer:
        for owner in owners:
            rows = first if owner is owners[0] else table(owner)
            rows = pa.concat_tables([schema.empty_table(), rows], promote_options="permissive")
            writer.write_table(rows, GROUP_ROWS)


def _alarms(owners: list[History], kind: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    shape = forecast_alarms if kind == "forecaster" else alarm_list
    lead = ["asset"] * bool(owners[0].asset)
    columns = [
        [*lead, *(name for name in names if name != "asset")]
        for names in (shape.ALARM_COLUMNS, shape.SENSOR_COLUMNS)
    ]
    found = {one.asset: (one.get("alarms"), one.get("alarm_sensors")) for one in owners}
    found = {asset: tables for asset, tables in found.items() if len(tables[0])}
    alarms, sensors = alarm_list.numbered(found) if found else (pd.DataFrame(),) * 2
    return alarms.reindex(columns=columns[0]), sensors.reindex(columns=columns[1])
