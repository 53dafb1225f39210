from pathlib import Path

from faultlens.classify.classifier import load
from faultlens.config.diagnosis import Interpreting
from faultlens.explain.diagnoses import Validated, explain_diagnoses
from faultlens.jobs.diagnosis_files import load_samples
from faultlens.jobs.files import write_tables
from faultlens.jobs.job import start
from faultlens.jobs.shard import inside, produce
from faultlens.parquet import read_parquet

settings, given = start(snakemake), snakemake.input


def validated(shard: str) -> Validated:
    predictions = read_parquet(inside(shard) / "predictions.parquet")
    return Validated(predictions, lambda fold: load(inside(shard) / f"fold{fold}"))


def work(folder: Path) -> None:
    explanations = explain_diagnoses(
        load_samples(given.samples),
        dict(zip(settings["models"], map(validated, given.validated), strict=True)),
        Interpreting(**settings["interpreting"]),
        settings["paper"],
        settings["seed"],
    )
    write_tables(vars(explanations), folder)


produce(snakemake.output.explained, given.validated, work)
