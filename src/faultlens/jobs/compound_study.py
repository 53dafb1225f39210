"""Put a `compound` analysis's stored predictions together, and evaluate them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from faultlens.classify.compound import CompoundModel
from faultlens.config.compound import Compound
from faultlens.config.variants import Variant
from faultlens.errors import InputError
from faultlens.evaluate.compound.analysis import evaluate
from faultlens.evaluate.compound.arrays import paper_arrays
from faultlens.evaluate.compound.evidence import Signs, describe_evidence
from faultlens.evaluate.compound.leads import lead_with_recordings
from faultlens.evaluate.compound.paper import paper_tables
from faultlens.evaluate.study import Study
from faultlens.jobs.files import read_json
from faultlens.jobs.segments import read_segments
from faultlens.jobs.shard import failed_assets, inside
from faultlens.jobs.studies import of_variant
from faultlens.parquet import read_parquet
from faultlens.vibration.catalogue import Reader
from faultlens.vibration.sheet import Entry


def study_of(
    variants: Sequence[Variant[Compound]],
    given: Any,
    published: Mapping[str, pd.DataFrame],
    signs: Signs,
) -> tuple[Study, pd.DataFrame, list[dict[str, str]]]:
    """The study, the predictions, and the recordings left out. `given` is the job's input."""
    for error in failed_assets(given.validated).values():
        raise InputError(error)
    results = []
    for variant, segments in zip(variants, given.segments, strict=True):
        rows = read_parquet(inside(segments) / "rows.parquet")
        rows = rows[["file", "segment", "labels"]].rename(columns={"labels": "actual"})
        predictions = _stored(of_variant(given.validated, variant.name), "predictions")
        results.append((variant, predictions.join(rows, on="row")))

    folder, main = inside(given.segments[0]), variants[0]
    data = read_segments(folder)
    study, tested = evaluate(results, data.rows)
    lead_with_recordings(study)
    if main.settings.method == "prototypes":
        describe_evidence(study, CompoundModel.load(Path(given.model)), data, signs)
    if main.settings.paper:
        entries = [Entry(**item["entry"]) for item in read_json(given.catalogue)["recordings"]]
        paper_arrays(study, entries, Reader(**data.reader), data.cutter)
        times = _stored(of_variant(given.validated, main.name), "times")
        paper_tables(study, data, results[0][1], times, published)
    return study, tested, read_json(folder / "about.json")["errors"]


def _stored(shards: Sequence[str], name: str) -> pd.DataFrame:
    tables = [read_parquet(inside(shard) / f"{name}.parquet") for shard in shards]
    return pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)
