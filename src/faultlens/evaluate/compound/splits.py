"""Ways to hold segments of recordings out, from the most lenient to the most searching."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from faultlens.classify.labelsets import labels_in
from faultlens.config.compound import Holding

MOST_FOLDS = 10
MEANINGS = {
    "random": "random parts of the training recordings",
    "block": "another stretch of the training recordings",
    "recording": "recordings that the model has not seen",
    "group": "a group that the model has not seen",
    "combination": "a combination of faults that the model has not seen",
    "singles": "compound faults, after training on single faults only",
}
LEAKY = ("random", "block")


class Fold(NamedTuple):
    name: str
    train: np.ndarray
    test: np.ndarray


def folds_of(split: str, rows: pd.DataFrame, settings: Holding, seed: int) -> list[Fold]:
    """The folds, or none if the sheet does not allow this split."""
    if split == "random":
        shuffled = rows.sample(frac=1, random_state=seed).groupby("labels")["labels"]
        held = np.floor(shuffled.transform("size") * settings.test_share).clip(lower=1)
        test = (shuffled.cumcount() < held) & (shuffled.transform("size") > 1)
        return _folds({"test": test.sort_index()})
    if split in ("combination", "singles"):
        return _unseen_sets(split, rows["labels"])
    if split == "block":
        size = rows.groupby("file")["file"].transform("size")
        fold = rows["segment"] * size.clip(upper=settings.folds) // size + 1
    elif split == "recording":
        # Dealt out like cards, so that repeats of one condition land in different folds.
        files = rows.drop_duplicates("file").sort_values(["labels", "group"], kind="stable")
        dealt = pd.Series(np.arange(len(files)) % settings.folds + 1, files["file"])
        fold = rows["file"].map(dealt)
    else:
        fold = rows["group"].replace("", "(no group)")
        if fold.nunique() > MOST_FOLDS:
            fold = pd.Series(pd.factorize(fold)[0] % MOST_FOLDS + 1)
    # If most conditions lie in one fold, this would test conditions that were never trained on.
    if (fold.groupby(rows["labels"]).nunique() > 1).mean() <= 0.5:
        return []
    return _folds({str(name): fold == name for name in sorted(fold.unique())})


def strictest(rows: pd.DataFrame, settings: Holding) -> str | None:
    """The most searching split that tests every recording."""
    splits = ("group", "recording", "block")
    return next((split for split in splits if folds_of(split, rows, settings, 0)), None)


def _unseen_sets(split: str, sets: pd.Series) -> list[Fold]:
    """Only combinations whose faults all occur in training can be asked for."""
    compound = [text for text in sets.unique() if ";" in text]
    if split == "singles":
        single = ~sets.isin(compound)
        known = set(sets[single])
        test = sets.isin([text for text in compound if set(text.split(";")) <= known])
        return [Fold("compound", np.flatnonzero(single), np.flatnonzero(test))] * int(test.any())
    distinct = set(sets)
    fair = [text for text in compound if set(text.split(";")) <= set(labels_in(distinct - {text}))]
    return _folds({text: sets == text for text in fair[:MOST_FOLDS]})


def _folds(tests: dict[str, pd.Series]) -> list[Fold]:
    folds = [
        Fold(name, np.flatnonzero(~test), np.flatnonzero(test)) for name, test in tests.items()
    ]
    return [fold for fold in folds if len(fold.train) and len(fold.test)]
