"""Store an analysis's study: its public tables, and all that the figures and the report read."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from faultlens.evaluate.study import Study
from faultlens.jobs.files import write_csv, write_json


def of_variant(paths: Sequence[str], variant: str) -> list[str]:
    """Those of a stage's folders, `<variant>/<shard>/<stage>`, that belong to a variant."""
    return [path for path in paths if Path(path).parts[-3] == variant]


def public(table: pd.DataFrame, has_assets: bool) -> pd.DataFrame:
    """Only the tables of a dataset with assets have an `asset` column."""
    return table if has_assets else table.drop(columns="asset", errors="ignore")


def save(
    study: Study, errors: list[dict[str, str]], has_assets: bool, tables: Path, folder: Path
) -> None:
    """Write the public tables, and into `folder` all that the figures and the report read."""
    for path in (tables, folder / "tables", folder / "figure_data", folder / "board"):
        path.mkdir(parents=True)
    for name, table in study.tables.items():
        public(table, has_assets).to_parquet(folder / "tables" / f"{name}.parquet", index=False)
        if name != "alarms":  # alarms.csv has a place of its own
            write_csv(public(table, has_assets), tables / f"{name}.csv")
    if study.claims:
        write_csv(pd.DataFrame(study.claims), tables / "claims.csv")
    for part, frames in (("figure_data", study.figure_data), ("board", study.board)):
        for name, data in frames.items():
            data.to_parquet(folder / part / f"{name}.parquet")
    summary = {name: getattr(study, name) for name in ("leads", "headline", "findings", "claims")}
    write_json(summary | {"notes": study.figure_notes, "errors": errors}, folder / "summary.json")
