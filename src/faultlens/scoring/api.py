"""Apply a stored model of any kind to new files, or to a frame."""

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from faultlens.config.base import nearest
from faultlens.errors import InputError
from faultlens.logs.reader import Location
from faultlens.scoring.archive import READINGS
from faultlens.scoring.call import Call, other_model
from faultlens.scoring.given import Given, Ledger, given_files, given_frame
from faultlens.scoring.history import open_history
from faultlens.scoring.logs import Logs
from faultlens.scoring.models import Models, settings_of
from faultlens.scoring.outcome import ALLOWABLE, PARSING, Options, Outcome
from faultlens.scoring.publish import FILES, publish, zone_of
from faultlens.scoring.result import Result, ScoringError
from faultlens.stored import identity


def score(
    model: Location,
    data: pd.DataFrame | Location | Sequence[Location],
    output: Location | None = None,
    *,
    asset: str = "",
    rename: Mapping[str, str] | None = None,
    allow: Collection[str] = (),
    healthy: Collection[str] = (),
    rescore: bool = False,
    reading: Mapping[str, Any] | None = None,
) -> Result:
    """Score `data`, a frame or files, folders and globs, with an analysis's `model` folder.

    With an `output` folder the rows join those that it was given before. `rename` maps the data's
    names to the model's. `allow` lets "missing" sensors, another "rate" or other "units" pass with
    a note. `healthy` are the labels of a diagnosis that raise no alarm. `rescore` replaces another
    model's results in `output`, and `reading` overrides how the files are parsed.

    Raises `InputError`. If only some of the data are at fault, the rest is scored first, and the
    error has the `result`.
    """
    options = Options(rename or {}, reading or {}, _listed(allow), _listed(healthy), rescore)
    for words, known, what in (
        (options.allow, ALLOWABLE, "allowed"),
        (options.reading, PARSING, "set"),
    ):
        for word in set(words).difference(known):
            raise InputError(f"'{word}' cannot be {what} when scoring. {nearest(word, known)}")
    models, outcome = Models(Path(model)), Outcome()
    if models.kind not in FILES:
        raise InputError(f"{model} holds a {models.kind}, which this version cannot apply.")
    settings = settings_of(models.first, options.reading)
    vibration = models.kind == "compound model"
    timeless = vibration or bool(models.description["reading"].get("named", {}).get("label"))
    public = sorted({name for names in FILES.values() for name in names})
    with TemporaryDirectory(prefix="faultlens-") as temporary:
        scratch = Path(temporary)
        folder = Path(os.path.abspath(output)) if output else scratch / "output"  # noqa: PTH100
        if isinstance(data, pd.DataFrame):
            clock = None if timeless else settings
            files = [given_frame(data, str(asset), clock, scratch / "frame.parquet")]
        else:
            patterns = [os.fspath(path) for path in _listed(data)]
            files = list(given_files(patterns, str(asset), [folder / n for n in public], outcome))
        if not files:
            raise InputError(" ".join(Result(outcome).errors) or "There are no files to score.")
        with open_history(folder, public) as history:
            if history.recall("kind") not in (None, [models.kind, timeless]):
                raise other_model(history, "It is of another kind, so choose another folder.")
            terms = dict(options.rename), repr(options.reading), settings.sensors, settings.ignore
            call = Call(
                models, settings, options, history, Ledger(history, terms), outcome, scratch
            )
            if timeless:
                _score_separately(call, files)
            else:
                Logs(call).take(files)
            if history.having(READINGS) or history.having("predictions"):
                history.remember("kind", [models.kind, timeless])
            # Before the history is committed, so that an interrupted call tells its alarms again.
            tables, zone = publish(history, models.kind, folder), zone_of(history)
        noun = "recording" if vibration else "row"
        result = Result(outcome, folder, zone, **tables, noun=noun)
        if not output:
            result.detach()
    if outcome.errors:
        raise ScoringError(result)
    return result


def _listed(value: Any) -> list[Any]:
    return [value] if isinstance(value, str | os.PathLike) else list(value)


def _score_separately(call: Call, files: Sequence[Given]) -> None:
    """Recordings, or tables without times. They are not archived, so only one model can serve."""
    models, history = call.models, call.history
    if history.having("predictions") and history.recall("model") != identity(models.description):
        raise other_model(history, "Choose another folder.")
    history.remember("model", identity(models.description))
    if models.kind == "classifier":
        from faultlens.scoring.samples import Samples

        take = Samples(call).take
    else:
        from faultlens.scoring.recordings import Sheets

        take = Sheets(call).take
    for file in files:
        try:
            take(file)
        except InputError as error:
            call.outcome.fail(file.explain(error), file.asset, file.name)
