from dataclasses import replace
from pathlib import Path

import pandas as pd

from faultlens.classify.classifier import save
from faultlens.classify.selection import fit_classifier
from faultlens.classify.validation import hold_out_classes
from faultlens.config.diagnosis import Classifying
from faultlens.jobs.diagnosis_files import load_samples
from faultlens.jobs.files import read_json
from faultlens.jobs.job import start
from faultlens.jobs.shard import inside, produce
from faultlens.scoring.profile import training_record
from faultlens.stored import write_annex

settings, source = start(snakemake), snakemake.input.samples
learning, seed = Classifying(**settings["classifying"]), settings["seed"]
Path(snakemake.output.model).mkdir()


def work(folder: Path) -> None:
    samples = load_samples(source)
    model = fit_classifier(*samples.part(samples.labelled), learning, seed)
    reading = read_json(inside(source) / "reading.json")
    save(replace(model, reading=reading), Path(snakemake.output.model))
    rows = samples.features.join(samples.rows["label"], rsuffix=" ").iloc[samples.labelled]
    training = training_record(rows, samples.rows.iloc[samples.labelled].get("time"))
    facts = {"training": training} | read_json(inside(source) / "profile.json")
    write_annex(Path(snakemake.output.model), facts, {})
    held_out = hold_out_classes(samples, learning, seed) if model.novelty else pd.DataFrame()
    held_out.to_parquet(folder / "held_out.parquet")


produce(snakemake.output.fitted, [source], work)
