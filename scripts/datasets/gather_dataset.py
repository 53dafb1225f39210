import pandas as pd

from faultlens.evaluate.truth import EVENT_COLUMNS, combined, events_from_column
from faultlens.jobs.files import read_json, stacked, write_csv, write_json
from faultlens.jobs.job import start
from faultlens.jobs.shard import failed_assets, sound_assets
from faultlens.logs.events import events_of, read_listed
from faultlens.logs.names import key

settings, output = start(snakemake), snakemake.output
folders = sound_assets(snakemake.input.readings)
qualities = {asset: read_json(folder / "quality.json") for asset, folder in folders.items()}
listed = read_listed(settings, zoned=all(q["clock"] == "UTC" for q in qualities.values()))
qualities |= {asset: {"error": e} for asset, e in failed_assets(snakemake.input.readings).items()}
owner = listed["asset"].map(key)

readings, events = {}, {}
for asset, folder in folders.items():
    readings[asset] = pd.read_parquet(folder / "readings.parquet")
    parts = [events_of(listed, asset)]
    if truth := qualities[asset]["columns"]["truth"]:
        parts.append(
            events_from_column(readings[asset].pop(truth).set_axis(readings[asset]["time"]))
        )
    parts += [pd.read_parquet(injected) for injected in folder.glob("events.parquet")]
    events[asset] = combined(parts)

quality = qualities.get("") or {"assets": dict(sorted(qualities.items()))}
strangers = sorted(set(listed["asset"][~owner.isin(["", *map(key, qualities)])]))
if len(strangers) > ("" in qualities):
    note = f"The events of {', '.join(strangers)} are not used: no asset has that name."
    quality.setdefault("notes", []).append(note)
write_json(quality, output.quality)
stacked(readings, ["time"]).to_parquet(output.readings)
table = stacked(events, EVENT_COLUMNS)
write_csv(table, output.events, settings["reading"]["timezone"])
table.assign(asset=table.get("asset", "")).to_parquet(output.truth)
