from pathlib import Path

import pandas as pd

from faultlens.classify.cases import log_samples
from faultlens.classify.samples import table_samples
from faultlens.config.diagnosis import Labelling
from faultlens.errors import InputError
from faultlens.jobs.diagnosis_files import save_samples
from faultlens.jobs.files import read_by_time, read_json, read_tables, write_json
from faultlens.jobs.job import start
from faultlens.jobs.shard import produce, sound_assets
from faultlens.parquet import read_parquet
from faultlens.scoring.profile import profile

settings, given = start(snakemake), snakemake.input
labelling, sources = Labelling(**settings["labelling"]), sound_assets(given.readings)


def work(folder: Path) -> None:
    if not sources:
        raise InputError("There is nothing to learn from, since the dataset could not be read.")
    qualities = {asset: read_json(source / "quality.json") for asset, source in sources.items()}
    if given.events:
        logs = {a: (read_by_time(sources[a] / "readings.parquet"), q) for a, q in qualities.items()}
        events, zone = read_parquet(given.events[0]), settings["reading"]["timezone"]
        samples = log_samples(logs, events, labelling, zone)
        readings = pd.concat([rows for rows, _ in logs.values()])
    else:
        readings, rows = read_tables(sources[""]).values()
        samples = table_samples(readings, rows, qualities[""], labelling)
    # A later file may be saved otherwise, so only what a single file cannot prove is kept.
    quality = next(iter(qualities.values()))
    proven = quality["reader"].get("date_order")
    reading = settings["reading"] | ({"date_order": proven} if proven else {})
    save_samples(samples, {"reading": reading, "named": settings["named"]}, folder)
    facts = profile(readings[list(samples.features)], quality)
    write_json(facts | {"assets": list(filter(None, sources))}, folder / "profile.json")


produce(snakemake.output.samples, [], work)
