from pathlib import Path

import pandas as pd

from faultlens.classify.classifier import Classifier, load, save
from faultlens.classify.validation import cross_validate, split
from faultlens.config.diagnosis import Classifying, Validating
from faultlens.jobs.diagnosis_files import load_samples
from faultlens.jobs.job import start
from faultlens.jobs.shard import produce

settings = start(snakemake)
learning, validating = Classifying(**settings["classifying"]), Validating(**settings["validating"])


def work(folder: Path) -> None:
    samples, seed, blends = load_samples(snakemake.input.samples), settings["seed"], []

    def stored(fold: int, model: Classifier) -> Classifier:
        blends.append({"fold": fold} | model.weights)
        save(model, folder / f"fold{fold}")
        return load(folder / f"fold{fold}")

    folds = split(samples, validating.split, validating.folds, seed)
    cross_validate(samples, folds, learning, seed, stored).to_parquet(
        folder / "predictions.parquet"
    )
    pd.DataFrame(blends).to_parquet(folder / "blends.parquet")
    if validating.also_grouped and validating.split == "random":
        folds = split(samples, "grouped", validating.folds, seed)
        cross_validate(samples, folds, learning, seed).to_parquet(folder / "grouped.parquet")


produce(snakemake.output.validated, [snakemake.input.samples], work)
