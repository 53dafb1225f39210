"""Train and test the methods and two baselines on each fold of a split."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pandas as pd

from faultlens.classify.compound import CompoundModel
from faultlens.config.compound import Learning
from faultlens.evaluate.compound.splits import Fold
from faultlens.vibration.segments import Segments

BASELINES = ("overall_level", "commonest_set")
PREDICTIONS = ["split", "fold", "method", "row", "predicted"]
TIMES = ["split", "fold", "method", "seconds", "feature_seconds"]


def validate(
    data: Segments,
    splits: dict[str, list[Fold]],
    methods: Sequence[str],
    settings: Learning,
    seed: int,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The out-of-sample predictions, and the time that each method took to train and to test."""
    predictions, times = [], []
    for split, folds in splits.items():
        for fold in folds:
            for method, predicted, *seconds in _tried(data, fold, methods, settings, seed):
                about = {"split": split, "fold": fold.name, "method": method}
                predictions.append(pd.DataFrame(about | {"row": fold.test, "predicted": predicted}))
                times.append([*about.values(), *seconds])
    table = pd.concat(predictions) if predictions else pd.DataFrame(columns=PREDICTIONS)
    return table, pd.DataFrame(times, columns=TIMES)


def _tried(
    data: Segments, fold: Fold, methods: Sequence[str], settings: Learning, seed: int
) -> Iterator[tuple[str, np.ndarray, float, float]]:
    rpm = data.rows["rpm"].to_numpy()[fold.test]
    for sharing in ([m for m in methods if (m == "prototypes") == own] for own in (True, False)):
        test = None
        for method in sharing:
            chosen, start = settings.model_copy(update={"method": method}), perf_counter()
            if test is None:
                features = CompoundModel.fit_features(data, fold.train, chosen, seed)
                train = features.encode(data.values, fold.train)
                shared, start = perf_counter() - start, perf_counter()
            model = features.fit_classifier(train, data, fold.train, chosen, seed)
            seconds = perf_counter() - start
            # Through the stored model, so that what is measured is what `faultlens score` uses.
            with TemporaryDirectory() as folder:
                model.save(Path(folder))
                model = CompoundModel.load(folder)
            start = perf_counter()
            if test is None:
                test = model.encode(data.values, fold.test)
                shared, start = shared + perf_counter() - start, perf_counter()
            predicted = model.classify(test, rpm)
            yield method, predicted, seconds + perf_counter() - start, shared

    known, level = data.rows.iloc[fold.train], data.rows["level"].to_numpy()[fold.test]
    levels = known.groupby("labels")["level"].mean()
    nearest = np.abs(level[:, None] - levels.to_numpy()).argmin(axis=1)
    yield "overall_level", levels.index.to_numpy()[nearest], np.nan, np.nan
    yield "commonest_set", np.full(len(level), known["labels"].mode()[0], object), np.nan, np.nan
