from dataclasses import replace

import pandas as pd
from pydantic import TypeAdapter

from faultlens.config.analyses import Analysis
from faultlens.config.detection import Alarming
from faultlens.config.variants import section
from faultlens.detect.monitor import Monitor
from faultlens.evaluate.detection.judgement import leaders
from faultlens.evaluate.detection.run import Run
from faultlens.evaluate.detection.scoreboard import contest
from faultlens.jobs.dataset import Dataset
from faultlens.jobs.detection_runs import detection_runs
from faultlens.jobs.detection_training import Trainer
from faultlens.jobs.job import start

settings, given = start(snakemake), snakemake.input
analysis = TypeAdapter(Analysis).validate_json(settings["analysis"])
analysis = analysis.varied(analysis.sweep_points()[0])
trainer = Trainer(snakemake.params.fitting, snakemake.params.known)


def train(asset: str, run: Run, detector: str) -> Monitor:
    # A threshold is on its own detector's scale, so the others keep their defaults.
    own = section(analysis, Alarming)
    alarming = own if detector == analysis.detector else {"persistence": analysis.persistence}
    monitor = trainer.fit(asset, run.readings, run.quality, detector=detector)
    return replace(monitor, alarming=Alarming(**alarming))


dataset = Dataset(given.readings, given.events)
runs = detection_runs(dataset, analysis.lead_window, settings["timezone"], given.scored)
parts = [contest(runs, analysis, train)] if runs else []
board = leaders(pd.read_csv(given.published[-1]), settings["public"], analysis)
pd.concat([*parts, board]).to_parquet(snakemake.output.contest, index=False)
