"""Apply a stored `compound` model to a sheet of new recordings."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from faultlens.classify.compound import CompoundModel
from faultlens.config.recordings import Recordings
from faultlens.errors import InputError
from faultlens.evaluate.compound.analysis import PUBLIC
from faultlens.evaluate.compound.scores import verdicts
from faultlens.explain.spectra import explain, in_words, leading, ranked
from faultlens.jobs.files import write_csv
from faultlens.logs.names import key
from faultlens.vibration.catalogue import Reader, renamed
from faultlens.vibration.recording import Recording
from faultlens.vibration.sheet import Entry, read_sheets

SPEED_MARGIN = 1.1


class Scored(NamedTuple):
    """One recording."""

    predictions: pd.DataFrame  # a row for each segment
    diagnosis: pd.DataFrame  # one row
    recording: Recording
    level: float  # in dB


def score_sheets(model_folder: Path, sheets: Sequence[Path], output: Path) -> pd.DataFrame:
    """Write `predictions.parquet` and `diagnoses.csv`, and return the second: a row per recording.

    A recording that cannot be read fails the call, once the others' results are written.
    """
    model = CompoundModel.load(model_folder)
    parts, diagnoses, errors = [], [], []
    for entry in read_sheets(sheets, Recordings(**model.reader["recordings"])):
        try:
            scored = score_recording(model, entry)
        except InputError as error:
            errors.append(str(error))
            continue
        parts.append(scored.predictions)
        diagnoses.append(scored.diagnosis)
    if parts:
        output.mkdir(parents=True, exist_ok=True)
        pd.concat(parts, ignore_index=True).to_parquet(output / "predictions.parquet")
        write_csv(table := pd.concat(diagnoses, ignore_index=True), output / "diagnoses.csv")
    if errors:
        raise InputError("\n".join(errors))
    return table


def score_recording(model: CompoundModel, entry: Entry) -> Scored:
    recording = Reader(**model.reader)(entry)
    values, segments = model.cutter.cut(entry, recording)
    rpm = segments["rpm"].to_numpy()
    rows = segments[["file", "segment"]].assign(predicted=model.predict(values, rpm))
    verdict = verdicts(rows)
    agreeing = (rows["predicted"] == verdict["predicted"][0]).to_numpy()
    reasons = [
        f"{evidence.label}: {in_words(leading(ranked(evidence, model.cutter.layout()), 3))}."
        for evidence in explain(model, values[agreeing], rpm[agreeing])
    ]
    low, high = model.rpm_range
    notes = [*recording.notes, *renamed(model.cutter.channels, recording.names, entry.path)]
    if not low / SPEED_MARGIN <= recording.rpm <= high * SPEED_MARGIN:
        notes.append(f"The model has seen only {low:,.0f} to {high:,.0f} rpm.")
    # A label means the same as in training, however this sheet spells it.
    known = {key(label): label for label in model.labels}
    known |= dict.fromkeys(map(key, Recordings(**model.reader["recordings"]).normal), model.healthy)
    actual = ";".join(sorted(known.get(key(label), label) for label in entry.labels.split(";")))
    words = {"evidence": " ".join(reasons), "notes": " ".join(notes), "actual": actual}
    predictions = rows.assign(fold="", actual=actual)[PUBLIC]
    level = float(segments["level"].median())
    return Scored(predictions, verdict.assign(rpm=rpm.mean(), **words), recording, level)
