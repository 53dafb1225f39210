"""Evaluate a `compound` analysis: each split beside its baselines, and each label and recording."""

import pandas as pd
from scipy.stats import binomtest

from faultlens.classify.labelsets import labels_in
from faultlens.config.compound import Compound
from faultlens.config.variants import Variant
from faultlens.errors import InputError
from faultlens.evaluate.compound.folds import BASELINES
from faultlens.evaluate.compound.scores import label_scores, multilabel_scores, verdicts
from faultlens.evaluate.compound.splits import LEAKY, MEANINGS, strictest
from faultlens.evaluate.study import Study
from faultlens.evaluate.variants import compare_variants
from faultlens.logs.names import counted

PUBLIC = ["file", "segment", "fold", "predicted", "actual"]
# A variant, and its predictions with the columns of `PUBLIC`, `split` and `method`.
Result = tuple[Variant[Compound], pd.DataFrame]


def evaluate(results: list[Result], rows: pd.DataFrame) -> tuple[Study, pd.DataFrame]:
    """The study, and the predictions of the headline's split. The main variant comes first."""
    variant, predictions = results[0]
    settings, study = variant.settings, Study()
    labels, split = labels_in(rows["labels"]), settings.split or strictest(rows, settings)
    own = predictions[predictions["method"] == settings.method]
    if split is None or (tested := own[own["split"] == split]).empty:
        raise InputError(
            f"These recordings do not allow the split '{split or 'block'}': most conditions must "
            "occur on both of its sides. Add recordings, or change `split` or `turns`."
        )
    tested = tested.sort_values("row")
    study.tables["splits"] = splits = _splits(predictions, settings.method, labels)
    study.tables["folds"] = folds = _folds(own)
    study.tables["labels"] = label_scores(tested, labels)
    study.tables["recordings"] = files = _recordings(tested, rows)
    scores = splits.set_index("split")
    study.metrics = {
        "method": settings.method,
        "split": split,
        "recordings": rows["file"].nunique(),
        "segments": len(rows),
        "labels": labels,
        **multilabel_scores(tested, labels),
        "splits": scores.drop(columns="tested_on").to_dict("index"),
    }
    _describe(study, scores, split, files, rows)
    study.figure_data["splits"] = splits
    study.figure_data["folds"] = folds
    study.figure_data["confusion"] = tested.groupby(["actual", "predicted"], as_index=False).size()
    study.figure_notes["tested_on"] = MEANINGS[split]
    repeats = [
        (v, p[(p["method"] == v.settings.method) & (p["split"] == split)]) for v, p in results
    ]
    compare_variants(study, [(v, multilabel_scores(p, labels)) for v, p in repeats if len(p)])
    return study, tested[PUBLIC].reset_index(drop=True)


def _folds(predictions: pd.DataFrame) -> pd.DataFrame:
    right = predictions.assign(right=predictions["predicted"] == predictions["actual"])
    return right.groupby(["split", "fold"], sort=False, as_index=False).agg(
        recordings=("file", "nunique"), segments=("file", "size"), subset_accuracy=("right", "mean")
    )


def _splits(predictions: pd.DataFrame, method: str, labels: list[str]) -> pd.DataFrame:
    rows = []
    for split, meaning in MEANINGS.items():
        tried = dict(list(predictions[predictions["split"] == split].groupby("method")))
        if method in tried:
            scores = multilabel_scores(tried[method], labels)
            rows.append(
                {"split": split, "tested_on": meaning, "subset_accuracy": scores["subset_accuracy"]}
                | {"mean_of_folds": _folds(tried[method])["subset_accuracy"].mean()}
                | {name: scores[name] for name in ("f1", "hamming_loss")}
                | {b: (tried[b]["predicted"] == tried[b]["actual"]).mean() for b in BASELINES}
            )
    return pd.DataFrame(rows)


def _recordings(tested: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    about = rows.groupby("file").agg(
        group=("group", "first"), rpm=("rpm", "mean"), actual=("labels", "first")
    )
    table = about.reset_index().merge(verdicts(tested), on="file")
    table["right"] = table["predicted"] == table["actual"]
    table = table if table["group"].any() else table.drop(columns="group")
    return table.sort_values(["right", "agreement"], kind="stable", ignore_index=True)


def _describe(
    study: Study, scores: pd.DataFrame, split: str, files: pd.DataFrame, rows: pd.DataFrame
) -> None:
    own, right = scores.loc[split], int(files["right"].sum())
    # With few recordings the commonest condition in training is rare in the test, and scores 0.
    chance = 1 / files["actual"].nunique()
    low = own["subset_accuracy"]
    study.findings.append(
        f"Exactly the right faults are named in {own['subset_accuracy']:.1%} of the segments, "
        f"tested on {MEANINGS[split]}. The overall vibration level alone gets "
        f"{own['overall_level']:.1%}, the commonest answer {own['commonest_set']:.1%}, and a guess "
        f"{chance:.1%}."
    )
    if split in LEAKY:
        study.findings[0] += " Recognising the recording is enough for this test, so it flatters."
    else:
        # Segments of one recording succeed or fail together, so recordings are the sample.
        low, high = binomtest(right, len(files)).proportion_ci(method="wilson")
        study.metrics["recordings_right"] = {"count": right, "low": low, "high": high}
        study.findings.append(
            f"By the majority of their segments, {right} of {counted(len(files), 'recording')} "
            f"are right (95% interval: {low:.0%} to {high:.0%})."
        )
    if low <= max(chance, own["commonest_set"]):
        study.findings.append(
            "These recordings do not show that the model does better than guessing, so its signs "
            "of each fault may be noise. Check the labels and speeds, or add recordings."
        )
    if others := [
        f"{row.subset_accuracy:.1%} on {row.tested_on}" for row in scores.drop(split).itertuples()
    ]:
        study.findings.append(f"Under the other splits: {'; '.join(others)}.")
    if scores["subset_accuracy"].get("combination", 1) < 0.5:
        study.findings.append(
            "Do not rely on this model for new combinations. It can name only unions of the "
            "conditions that it has seen, and only if their signs add up."
        )
    repeats = rows.groupby("labels")["file"].nunique()
    if alone := list(repeats.index[repeats == 1]):
        study.findings.append(
            f"{len(alone)} of {len(repeats)} conditions have one recording ({', '.join(alone[:5])}"
            f"{', ...' * (len(alone) > 5)}). Record each again, with the sensor mounted afresh, "
            "to learn how well it is recognised."
        )
    if rows["group"].any() and split in ("recording", "block") and "group" not in scores.index:
        study.findings.append(
            "No group is held out. That takes most conditions to occur in two groups or more."
        )
