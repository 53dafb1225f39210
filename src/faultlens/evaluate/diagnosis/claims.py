"""The diagnosis paper's claims, each with the measurement that decides it."""

import re
from collections import Counter

from faultlens.evaluate.study import Study

NAMED_ORDERS = {3, 11, 13, 17}
HARMONIC_ORDERS = 21
LEAST_FEATURES = 40  # up to here, two lists of 20 share half by chance
MEASURES = ["precision", "accuracy", "recall", "f_measure"]


def judge_claims(study: Study) -> None:
    """`study` must hold the paper's tables already."""
    _classifiers(study)
    _explainers(study)
    _harmonics(study)


def _classifiers(study: Study) -> None:
    everything = study.tables["table3_performance"].set_index("classifier")
    table, scores = everything.iloc[:-1], everything["f_measure"].iloc[:-1]
    claim = "The DNN is the best classifier on all four measures."
    if "DNN" in table.index and len(table) > 1:
        best = table[MEASURES].idxmax()
        leaders = ", ".join(f"{m.replace('f_m', 'F-m')} {name}" for m, name in best.items())
        evidence = f"The best: {leaders}. The DNN's F-measure is {scores['DNN']:.3f}"
        study.claim(claim, (best == "DNN").all(), f"{evidence}, the highest {scores.max():.3f}.")
    else:
        study.claim(claim, None, "It needs the DNN and a rival in `compare`.")
    claim = "The tree ensembles come second."
    rest, ensembles = scores.drop("DNN", errors="ignore"), {"XGB", "LGB", "RF"}
    if ensembles < set(rest.index):
        leading = list(rest.nlargest(3).index)
        study.claim(claim, set(leading) == ensembles, f"Beside the DNN lead {', '.join(leading)}.")
    else:
        study.claim(claim, None, "It needs xgb, lgb, rf and another rival in `compare`.")
    claim = "Naive Bayes has the lowest F-measure."
    if "NB" in table.index and len(table) > 1:
        evidence = (
            f"It has {scores['NB']:.3f}; the lowest is {scores.idxmin()}, {scores.min():.3f}."
        )
        study.claim(claim, scores.idxmin() == "NB", evidence)
    else:
        study.claim(claim, None, "It needs nb and a rival in `compare`.")


def _explainers(study: Study) -> None:
    agree = "LIME and SHAP agree on about half of their top 20 features (11 in Figures 6 and 7)."
    first = "LIME and SHAP rank the same feature first (read here as in most rows)."
    shared = "One feature is among the top 20 of every model (in the paper, V3H13)."
    table = study.tables.get("explainer_agreement")
    if table is None or study.metrics["features"] <= LEAST_FEATURES:
        needs = f"It needs a correct prediction, and more than {LEAST_FEATURES} features."
        for claim in (agree, first, shared):
            study.claim(claim, None, needs)
        return
    one, mean, again = table["common_of_top_20"]
    study.claim(
        agree,
        mean >= 10,
        f"They share {one:.0f} in the figures' row and {mean:.1f} on average, where chance gives "
        f"{table['chance'].iloc[0]:.1f}. LIME shares {again:.1f} with itself under another seed.",
    )
    pairs, same = table.iloc[1][["pairs", "same_first"]]
    study.claim(first, same > 0.5, f"They do in {same:.0%} of {pairs} rows.")
    lists = study.tables["table4_top_features"].drop(columns="rank")
    by_model: dict[str, set[str]] = {}
    for column, names in lists.items():
        by_model.setdefault(column.split()[0], set()).update(names.dropna().str.removesuffix(" *"))
    common = sorted(set.intersection(*by_model.values()))
    evidence = f"Named for all {len(by_model)}, by either explainer: {', '.join(common) or 'none'}."
    study.claim(shared, bool(common) if len(by_model) > 1 else None, evidence)


def _harmonics(study: Study) -> None:
    claim = "Faults are tied mainly to harmonics of order 3, 11, 13 and 17."
    table = study.tables.get("table5_global_explanations")
    named = "" if table is None else " ".join(table["harmonic"])
    if not (orders := Counter(map(int, re.findall(r"H(\d+)", named)))):
        study.claim(claim, None, "It needs harmonics that are named like V3H13.")
        return
    share = sum(orders[order] for order in NAMED_ORDERS) / orders.total()
    study.claim(
        claim,
        share > 0.5,
        f"They are {share:.0%} of Table 5's harmonics, and {len(NAMED_ORDERS)} of the "
        f"{HARMONIC_ORDERS} orders. On simulated data this reflects the injected signatures.",
    )
