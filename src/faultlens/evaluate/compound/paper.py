"""The compound paper's Tables 1 and 2, and its claims."""

from collections.abc import Mapping

import pandas as pd

from faultlens.classify.labelsets import labels_in
from faultlens.config.compound import PAPER_METHODS
from faultlens.evaluate.compound.folds import BASELINES
from faultlens.evaluate.compound.scores import multilabel_scores
from faultlens.evaluate.compound.splits import MEANINGS
from faultlens.evaluate.study import Study, beside
from faultlens.vibration.segments import Segments

QUALITY = ["precision", "recall", "f1", "hamming_loss", "subset_accuracy"]


def paper_tables(
    study: Study,
    data: Segments,
    predictions: pd.DataFrame,
    times: pd.DataFrame,
    published: Mapping[str, pd.DataFrame],
) -> None:
    labels = labels_in(data.rows["labels"])
    study.tables["table1_failure_modes"] = _failure_modes(data, published["compound_table1"])
    seconds = times.groupby(["split", "method"])[["seconds", "feature_seconds"]].mean()
    scores = {
        key: multilabel_scores(pairs, labels)
        for key, pairs in predictions.groupby(["split", "method"])
    }
    ours = pd.DataFrame(
        {"split": split, "method": method}
        | scores[split, method]
        | dict(seconds.loc[split, method])
        for split in MEANINGS
        for method in (*PAPER_METHODS, *BASELINES)
        if (split, method) in scores
    )
    theirs = published["compound_table2"]
    # The paper's averages fit weighting by support, not its own equations.
    renamed = theirs.rename(columns={name: f"weighted_{name}" for name in QUALITY[:3]})
    study.tables["table2_methods"] = table = pd.concat(
        [ours, renamed.assign(split="paper")], ignore_index=True
    )
    study.figure_data["methods"] = table
    numbers = {
        "conditions": data.rows["labels"].nunique(),
        "labels": len(labels),
        "inputs": len(data.rows),
        "values per input": data.values[0].size,
        "mean rpm": data.rows["rpm"].mean(),
    }
    paper = published["compound_numbers"]
    study.tables["paper_numbers"] = paper.assign(ours=paper["quantity"].map(numbers))
    _claims(study, ours[ours["method"].isin(PAPER_METHODS)])


def _failure_modes(data: Segments, plans: pd.DataFrame) -> pd.DataFrame:
    table = data.rows.groupby("labels", sort=False, as_index=False).agg(
        recordings=("file", "nunique"),
        inputs=("file", "size"),
        lowest_rpm=("rpm", "min"),
        highest_rpm=("rpm", "max"),
    )
    return beside(table, plans, "labels").rename(columns={"labels": "condition"})


def _claims(study: Study, table: pd.DataFrame) -> None:
    splits = {split: rows.set_index("method") for split, rows in table.groupby("split")}
    unseen = next((split for split in ("group", "recording") if split in splits), None)
    best = "Label powerset has the best subset accuracy"
    for claim, split in ((f"{best}.", "random"), (f"{best} on new recordings too.", unseen)):
        if not split or split not in splits:
            study.claim(claim, None, "It needs a split that these recordings or settings lack.")
            continue
        scores = splits[split]["subset_accuracy"]
        holds = None if scores.nunique() == 1 else scores["label_powerset"] >= scores.max()
        study.claim(claim, holds, f"On {MEANINGS[split]}: {_listed(scores, '.4f')}.")
    if "random" not in splits:
        return
    scores, seconds = splits["random"]["subset_accuracy"], splits["random"]["seconds"]
    worst, chain = scores["binary_relevance"], scores["classifier_chain"]
    study.claim(
        "Binary relevance, which ignores how labels go together, is the worst.",
        None if scores.nunique() == 1 else worst <= scores.min(),
        f"It scores {worst:.4f}, the chain {chain:.4f}, and the lowest {scores.min():.4f}.",
    )
    study.claim(
        "Label powerset is one of the two fastest.",
        seconds.rank()["label_powerset"] <= 2,
        f"Seconds to train and test: {_listed(seconds, '.2f')}.",
    )
    claim = "Label powerset names the faults of 99.7% of the arrays."
    evidence = f"{scores['label_powerset']:.2%} on {MEANINGS['random']}"
    if unseen:
        evidence += (
            f"; {splits[unseen]['subset_accuracy']['label_powerset']:.2%} on {MEANINGS[unseen]}"
        )
    study.claim(claim, scores["label_powerset"] >= 0.9965, f"{evidence}.")


def _listed(values: pd.Series, form: str) -> str:
    ordered = values.sort_values(ascending=False)
    return ", ".join(f"{name.replace('_', ' ')} {value:{form}}" for name, value in ordered.items())
