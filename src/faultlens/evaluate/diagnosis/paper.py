"""The diagnosis paper's Tables 2 to 5, and the data of its Figures 5 to 8."""

import re
from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

import faultlens.evaluate.diagnosis.classes as classes
from faultlens.classify.cases import NORMAL
from faultlens.classify.samples import NO_CASE
from faultlens.evaluate.diagnosis.claims import judge_claims
from faultlens.evaluate.diagnosis.run import Outcome
from faultlens.evaluate.study import Study
from faultlens.explain.diagnoses import Explanations

TOP = 20
TABLE5_FEATURES = 13  # the paper lists 8 to 15 for a class
HARMONIC = re.compile(r"[VI]\dH\d+")
MAJORITY = "majority class"


def diagnosis_study(
    study: Study,
    outcomes: list[Outcome],
    explanations: Explanations,
    importance: pd.DataFrame,
    published: Mapping[str, pd.DataFrame],
) -> None:
    main = outcomes[0]
    rivals = {o.variant.settings.model.upper(): o for o in [main, *_comparisons(outcomes)]}
    _table2(study, main, published["diagnosis_table2"])
    _table3(study, rivals, published["diagnosis_table3"])
    if (explanations.about["purpose"] == "models").any():
        _one_row(study, main, explanations)
        _table4(study, rivals, explanations, published["diagnosis_table4"])
        _table5(study, explanations, importance, published["diagnosis_table5"])
    judge_claims(study)


def _comparisons(outcomes: list[Outcome]) -> list[Outcome]:
    """The variants that differ from the main one in their model alone."""
    main = outcomes[0].variant
    wanted = [main.settings.varied(changes) for changes in main.settings.comparisons()]
    return [o for o in outcomes if o.variant.seed == main.seed and o.variant.settings in wanted]


def _beside(table: pd.DataFrame, paper: pd.DataFrame) -> pd.DataFrame:
    """The paper's columns too, where it has any of the table's rows."""
    key = paper.columns[0]
    return table.merge(paper, "left", key) if table[key].isin(paper[key]).any() else table


def _table2(study: Study, main: Outcome, paper: pd.DataFrame) -> None:
    samples = main.samples
    if samples.cases.empty:
        return
    rows = samples.rows[samples.rows["case"] != NO_CASE]
    faults = rows.groupby(rows["case"].map(samples.cases["label"]).rename("fault"))
    table = pd.DataFrame({"cases": faults["case"].nunique(), "samples": faults.size()})
    if main.variant.settings.labelling == "lof":
        table["outliers"] = faults["label"].agg(lambda names: (names != NORMAL).sum()).astype(int)
        study.metrics["outliers"] = table["outliers"].sum()
    if "truth" in rows:
        faulty, flagged = rows["truth"] != NORMAL, rows["label"] != NORMAL
        table["after_onset"] = faulty.groupby(rows["truth"]).sum()
        study.metrics["outlier_recall"] = flagged[faulty].mean()
        study.metrics["outlier_false_rate"] = flagged[~faulty].mean()
        study.findings.append(
            f"The outlier labels cover {flagged[faulty].mean():.0%} of the rows after a fault's "
            f"onset, and {flagged[~faulty].mean():.1%} of those before it."
        )
    study.tables["table2_fault_statistics"] = _beside(table.reset_index(), paper)


def _table3(study: Study, rivals: Mapping[str, Outcome], paper: pd.DataFrame) -> None:
    main = next(iter(rivals.values()))
    actual, folds = main.actual, main.predictions["fold"]
    predicted = {name: outcome.predictions["predicted"] for name, outcome in rivals.items()}
    grouped = {n: o.grouped["predicted"] for n, o in rivals.items() if o.grouped is not None}
    predicted[MAJORITY] = classes.majority(actual, folds)
    if main.grouped is not None:
        grouped[MAJORITY] = classes.majority(actual, main.grouped["fold"])
    by_fold, usual, checks = [], [], []
    for name, guesses in predicted.items():
        for fold, guess in guesses.groupby(folds):
            about, truth = {"classifier": name, "fold": fold}, actual[guess.index]
            by_fold.append(about | classes.weighted(truth, guess, by=guess))
            usual.append(about | classes.weighted(truth, guess, by=truth))
        views = {"": (actual, guesses)}
        if name in grouped:
            views["grouped_"] = actual, grouped[name]
        if "truth" in main.samples.rows:
            views["truth_"] = main.samples.rows["truth"][actual.index], guesses
        scores = {view: classes.summary(*pair) for view, pair in views.items()}
        checks.append(
            {"classifier": name}
            | {f"{v}{m}": s[m] for m in ("macro_f1", "weighted_f1") for v, s in scores.items()}
        )

    def means(rows: list[dict[str, object]]) -> pd.DataFrame:
        table = pd.DataFrame(rows).drop(columns="fold")
        return table.groupby("classifier", sort=False).mean().reset_index()

    study.tables["table3_performance"] = _beside(means(by_fold), paper)
    study.tables["table3_usual_weights"] = means(usual)
    study.tables["table3_checks"] = pd.DataFrame(checks)
    study.figure_data["folds"] = pd.DataFrame(by_fold)


def _top(values: pd.Series) -> list[str]:
    """Up to 20 features by size. A tree gives most features exactly nothing: they have no rank."""
    sizes = values.abs()
    return list(sizes[sizes > 0].nlargest(TOP).index)


def _agreement(values: pd.DataFrame, pairs: list[Any]) -> dict[str, Any]:
    tops = [(_top(values.loc[one]), _top(values.loc[other])) for one, other in pairs]
    return {
        "pairs": len(pairs),
        "common_of_top_20": np.mean([len(set(one) & set(other)) for one, other in tops]),
        "same_first": np.mean([one[:1] == other[:1] for one, other in tops]),
    }


def _one_row(study: Study, main: Outcome, explanations: Explanations) -> None:
    """Figures 6 to 8, and how well LIME agrees with SHAP and with itself."""
    about, values, features = explanations.about, explanations.values, main.samples.features
    again = about[about["purpose"] == "repeat"]
    row, label = again["row"].iloc[0], again["label"].iloc[0]
    ours = about[about["purpose"] == "class"]
    shap, lime = (ours[(ours["explainer"] == "LIME") == is_lime] for is_lime in (False, True))
    by_shap, by_lime = (part.index[part["row"] == row][0] for part in (shap, lime))
    first = _top(values.loc[by_lime])
    study.figure_data["lime"] = pd.DataFrame(
        {"value": features.loc[row, first], "weight": values.loc[by_lime, first]}
    )
    shares = main.predictions.filter(regex="^p_").loc[row].rename(lambda name: name[2:])
    study.figure_data["probabilities"] = shares.to_frame("probability")
    study.figure_data["shap"] = pd.DataFrame(
        {"value": features.loc[row], "shap": values.loc[by_shap]}
    )
    own = shap[shap["label"] == label]
    study.figure_data["class_shap"] = values.loc[own.index]
    study.figure_data["class_values"] = features.loc[own["row"]].set_axis(own.index)
    study.figure_notes |= {"focus": label, "base": about["base"][by_shap]}

    pairs = lime.reset_index().merge(shap.reset_index(), on="row")[["index_x", "index_y"]]
    repeats = list(combinations([by_lime, *again.index], 2))
    compared = {
        "LIME and SHAP, the row of Figures 6 and 7": [(by_lime, by_shap)],
        "LIME and SHAP, rows of all classes": pairs.to_numpy().tolist(),
        "LIME and LIME with another seed, the row of Figure 6": repeats,
    }
    used = study.metrics["features"]
    table = pd.DataFrame({"comparison": k} | _agreement(values, v) for k, v in compared.items())
    study.tables["explainer_agreement"] = table.assign(chance=min(TOP, used) ** 2 / used)
    names = ("top20_overlap", "mean_top20_overlap", "lime_repeatability")
    study.metrics |= dict(zip(names, table["common_of_top_20"], strict=True))


def _table4(
    study: Study, rivals: Mapping[str, Outcome], explanations: Explanations, paper: pd.DataFrame
) -> None:
    about = explanations.about[explanations.about["purpose"] == "models"]
    lists, summaries = {}, []
    for model, entries in about.groupby(about["model"].str.upper(), sort=False):
        shap, lime = (explanations.values.loc[at] for at in entries.index)
        entry, both = entries.iloc[0], set(_top(shap)) & set(_top(lime))
        for explainer, values in (("SHAP", shap), ("LIME", lime)):
            marked = [name + " *" * (name in both) for name in _top(values)]
            lists[f"{model} {explainer}"] = pd.Series(marked, dtype="str")
        found = rivals[model].predictions.loc[entry["row"]]
        summaries.append(
            {"model": model, "right": found["predicted"] == entry["label"]}
            | {"probability": found[f"p_{entry['label']}"], "common_of_top_20": len(both)}
            | entry[["explainer", "unit", "base", "residual"]].to_dict()
        )
    table = pd.DataFrame(lists)
    study.tables["table4_top_features"] = table.set_axis(table.index + 1).reset_index(names="rank")
    study.tables["table4_models"] = _beside(pd.DataFrame(summaries), paper)


def _table5(
    study: Study, explanations: Explanations, importance: pd.DataFrame, paper: pd.DataFrame
) -> None:
    lime = explanations.about.query("purpose == 'class' and explainer == 'LIME'")
    rows = []
    for label, own in importance[importance["label"] != NORMAL].groupby("label"):
        leading = own["feature"].head(TABLE5_FEATURES).tolist()
        lists = [_top(explanations.values.loc[at]) for at in lime.index[lime["label"] == label]]
        counts = pd.Series([name for names in lists for name in names]).value_counts()
        rows.append(
            {
                "fault": label,
                "general": ", ".join(name for name in leading if not HARMONIC.fullmatch(name)),
                "harmonic": ", ".join(name for name in leading if HARMONIC.fullmatch(name)),
                "recurring_in_lime": ", ".join(counts.index[2 * counts > len(lists)]),
            }
        )
    table = pd.DataFrame(rows, columns=["fault", "general", "harmonic", "recurring_in_lime"])
    study.tables["table5_global_explanations"] = _beside(table, paper)
