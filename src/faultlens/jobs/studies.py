"""Store an analysis's study: its public tables, and all that the figures and the report read."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from faultlens.evaluate.study import Study
from faultlens.jobs.files import write_csv, write_json, write_tables


def of_variant(paths: Sequence[str], variant: str) -> list[str]:
    """Those of a stage's folders, `<variant>/<shard>/<stage>`, that belong to a variant."""
    return [path for path in paths if Path(path).parts[-3] == variant]


def public(table: pd.DataFrame, has_assets: bool) -> pd.DataFrame:
    """Only the tables of a dataset with assets have an `asset` column."""
    return table if has_assets else table.drop(columns="asset", errors="ignore")


def published(job: Any) -> dict[str, pd.DataFrame]:
    """The paper's own tables, by name."""
    return {Path(path).stem: pd.read_csv(path) for path in job.input.published}


def save_analysis(
    job: Any, study: Study, errors: list[dict[str, str]], has_assets: bool = False
) -> None:
    """Write an evaluation job's `metrics`, `tables` and `study`."""
    settings, output = json.loads(job.params.settings), job.output
    about = {key: json.loads(settings["analysis"])[key] for key in ("kind", "recipe")}
    write_json(about | {"simulated": settings["synthetic"]} | study.metrics, output.metrics)
    save(study, errors, has_assets, Path(output.tables), Path(output.study))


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
    write_tables(study.figure_data, folder / "figure_data")
    write_tables(study.board, folder / "board")
    summary = {name: getattr(study, name) for name in ("leads", "headline", "findings", "claims")}
    write_json(summary | {"notes": study.figure_notes, "errors": errors}, folder / "summary.json")
