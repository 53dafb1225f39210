from pathlib import Path

import pandas as pd

from faultlens.config.labelled import Labelled
from faultlens.config.reading import Reading
from faultlens.jobs.files import write_json, write_tables
from faultlens.jobs.job import start
from faultlens.jobs.shard import failed_assets, produce
from faultlens.logs.labelled import read_table

settings, output = start(snakemake), snakemake.output
files = {asset: [Path(file) for file in own] for asset, own in settings["assets"].items()}


def work(folder: Path) -> None:
    table = read_table(files, Reading(**settings["reading"]), Labelled(**settings["named"]))
    write_tables({"readings": table.readings, "rows": table.rows}, folder)
    write_json(table.quality, folder / "quality.json")
    write_json(table.quality, output.quality)
    named = table.rows.filter(["asset", "group", "label"]).rename(columns=settings["named"])
    table.readings.join(named, rsuffix=" (role)").to_parquet(output.readings)


produce(output.table, [], work)
for error in failed_assets([output.table]).values():
    write_json({"error": error}, output.quality)
    pd.DataFrame().to_parquet(output.readings)
