from pathlib import Path

from joblib import Memory

from faultlens.detect.fit import fit_detector
from faultlens.detect.store import save
from faultlens.jobs.detection_training import Trainer
from faultlens.jobs.files import read_asset
from faultlens.jobs.job import cache_folder, start
from faultlens.jobs.shard import Shard

start(snakemake)
trainer = Trainer(snakemake.params.settings, snakemake.params.known)
fitter = Memory(cache_folder(snakemake), verbose=0).cache(fit_detector)
source = Shard(snakemake.input.readings[0])


def work(asset: str, folder: Path) -> None:
    readings, quality = read_asset(source[asset])
    save(trainer.fit(asset, readings, quality, fitter), folder)


Shard(snakemake.output.fitted).fill(source.errors, work)
