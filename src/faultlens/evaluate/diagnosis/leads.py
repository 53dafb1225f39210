"""What a `diagnosis` analysis found, for a reader who wants no statistics."""

import pandas as pd

from faultlens.evaluate.study import Study
from faultlens.evaluate.wording import amount
from faultlens.logs.names import counted, listed


def lead_with_classes(study: Study, predictions: pd.DataFrame) -> None:
    """What the rows without a label are, and how well and by what each class is recognised."""
    figures = study.metrics
    study.lead(
        f"The right class is named for {figures['accuracy']:.1%} of the labelled rows, where "
        f"always naming the commonest would be right for {figures['majority_accuracy']:.1%}."
    )
    if len(new := predictions["predicted"][predictions["actual"].isna()]):
        calls = [f"{count:,} as '{label}'" for label, count in new.value_counts().items()]
        study.lead(f"Diagnosed, of {counted(len(new), 'row')} without a label: {listed(calls)}.")
    signs = study.tables.get("signs", pd.DataFrame(columns=["label"]))
    classes = study.tables["classes"].sort_values("recall", ascending=False, kind="stable")
    if never := [f"'{label}'" for label in classes["label"][classes["recall"] == 0]]:
        study.lead(f"Never recognised: {listed(never)}.")
    for row in classes[classes["recall"] > 0].itertuples():
        share = min(row.recall, 0.99) if row.recall < 1 else 1  # never rounded up to all
        text = f"'{row.label}' is recognised in {share:.0%} of its {counted(row.rows, 'row')}"
        if row.recall < 0.95:
            text += f", and otherwise mostly taken for '{row.mistaken_for}'"
        words = [
            f"{sign.feature} ({amount(sign.median, against=sign.median_elsewhere)}, against "
            f"{amount(sign.median_elsewhere, against=sign.median)} elsewhere)"
            for sign in signs[signs["label"] == row.label].head(2).itertuples()
        ]
        study.lead(f"{text}." + f" It is told by {' and '.join(words)}." * bool(words))
