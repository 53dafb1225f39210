from faultlens.jobs.files import read_json, stacked, write_csv, write_json
from faultlens.jobs.job import start
from faultlens.jobs.shard import failed_assets, sound_assets
from faultlens.logs.events import EventList
from faultlens.logs.names import key
from faultlens.logs.site import Site
from faultlens.logs.truth import EVENT_COLUMNS, combined, events_from_column
from faultlens.parquet import read_parquet

settings, output = start(snakemake), snakemake.output
folders = sound_assets(snakemake.input.readings)
qualities = {asset: read_json(folder / "quality.json") for asset, folder in folders.items()}
listed, zone = EventList(settings), settings["reading"]["timezone"]
qualities |= {asset: {"error": e} for asset, e in failed_assets(snakemake.input.readings).items()}

readings, events = {}, {}
for asset, folder in folders.items():
    readings[asset] = read_parquet(folder / "readings.parquet")
    parts = [listed.of(asset, Site.of(zone, qualities[asset]))]
    if truth := qualities[asset]["columns"]["truth"]:
        parts.append(
            events_from_column(readings[asset].pop(truth).set_axis(readings[asset]["time"]))
        )
    parts += [read_parquet(injected) for injected in folder.glob("events.parquet")]
    events[asset] = combined(parts)

quality = qualities.get("") or {"assets": dict(sorted(qualities.items()))}
known = {"", *map(key, qualities)}
strangers = sorted({name for name in listed.assets if key(name) not in known})
if len(strangers) > ("" in qualities):
    note = f"The events of {', '.join(strangers)} are not used: no asset has that name."
    quality.setdefault("notes", []).append(note)
write_json(quality, output.quality)
stacked(readings, ["time"]).to_parquet(output.readings)
table = stacked(events, EVENT_COLUMNS)
write_csv(table, output.events, zone)
table.assign(asset=table.get("asset", "")).to_parquet(output.truth)
