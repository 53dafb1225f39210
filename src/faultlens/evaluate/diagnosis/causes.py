"""Which features point to each class, and whether they are the ones that the fault moved."""

import pandas as pd

from faultlens.classify.cases import NORMAL
from faultlens.classify.samples import Samples
from faultlens.evaluate.metrics import method_means, ranking_scores
from faultlens.evaluate.study import Study
from faultlens.explain.diagnoses import Explanations


def describe_causes(study: Study, samples: Samples, explanations: Explanations) -> pd.DataFrame:
    """Returns the importance: by class, each feature's mean absolute SHAP value."""
    about = explanations.about.query("purpose == 'class' and explainer != 'LIME'")
    means = explanations.values.loc[about.index].abs().groupby(about["label"]).mean()
    means = means.drop(columns=samples.conditions, errors="ignore")
    importance = means.rename_axis(columns="feature").stack().reset_index(name="importance")
    importance = importance.sort_values(["label", "importance"], ascending=[True, False])
    if about.empty:
        return importance
    study.figure_data["importance"] = importance
    study.figure_notes["shap_unit"] = about["unit"].iloc[0]
    study.metrics["shap"] = {
        "explainer": about["explainer"].iloc[0],
        "unit": about["unit"].iloc[0],
        "rows": len(about),
        "base_values": about.groupby("label")["base"].mean().to_dict(),
        "largest_residual": explanations.about["residual"].abs().max(),
    }
    signs = [_signs(samples, label, means.loc[label]) for label in means.index]
    study.tables["signs"] = pd.concat(signs, ignore_index=True)
    labels = samples.rows["label"].dropna().unique()
    if absent := sorted(set(labels) - set(means.index)):
        study.findings.append(f"Never predicted rightly, so not explained: {', '.join(absent)}.")
    if len(table := _hit_rates(samples, explanations)):
        study.tables["hit_rates"] = table
        study.metrics["hit_rate"] = rates = dict(
            zip(table["method"], table["hit_rate"], strict=True)
        )
        shown = ", ".join(f"{method} {rate:.2f}" for method, rate in rates.items())
        study.findings.append(f"Hit rate on the sensors that each fault is known to move: {shown}.")
    return importance


def _signs(samples: Samples, label: str, importance: pd.Series) -> pd.DataFrame:
    """The three leading features, and their medians in the class and in all other rows."""
    top, labels = importance.nlargest(3), samples.rows["label"]
    values = samples.features[top.index]
    figures = {
        "share": top / importance.sum(),
        "median": values[labels == label].median(),
        "median_elsewhere": values[labels.notna() & (labels != label)].median(),
    }
    table = pd.DataFrame(figures).reset_index(names="feature")
    table.insert(0, "label", label)
    return table


def _hit_rates(samples: Samples, explanations: Explanations) -> pd.DataFrame:
    """On the explained fault rows whose sensors are known; with LIME, on those that both have."""
    if samples.cases.empty:
        return pd.DataFrame()
    about = explanations.about.query("purpose == 'class'")
    about = about[about["label"] != NORMAL]
    if (about["explainer"] == "LIME").any():
        about = about[about["row"].duplicated(keep=False)]
    normal = samples.features[samples.rows["label"] == NORMAL]
    mean, scatter = normal.mean(), normal.std().where(normal.std() > 0)
    found = []
    for row, entries in about.groupby("row"):
        if not (listed := samples.cases["sensors"].get(samples.rows["case"][row])):
            continue
        rankings = {e: explanations.values.loc[at].abs() for at, e in entries["explainer"].items()}
        rankings["largest z-score"] = ((samples.features.loc[row] - mean) / scatter).abs()
        found += ranking_scores(rankings, listed.split(";"), samples.features.shape[1])
    return method_means(found, "rows")
