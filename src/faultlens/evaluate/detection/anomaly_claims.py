"""The anomaly paper's claims, each with the measurement that decides it."""

import pandas as pd

from faultlens.evaluate.detection.anomaly_clusters import VIEWS, Anomalies
from faultlens.evaluate.study import Study

NO_TRUTH = "It needs known faults, with their sensors."


def judge_claims(study: Study, anomalies: Anomalies | None, status: pd.DataFrame) -> None:
    """`study` must hold the paper's tables already."""
    _detection(study)
    if anomalies is not None:
        _explanation(study, anomalies)
        _circumstances(study, status)


def _detection(study: Study) -> None:
    claim = "The cylinders' readings are highly correlated (read here as a median of 0.9)."
    pairs = study.figure_data["correlations"]
    if pairs["group"].ne("").any():
        r = pairs["r"][pairs["one"] != pairs["other"]]
        evidence = f"Within a group, the median is {r.median():.2f} and the lowest {r.min():.2f}."
        study.claim(claim, r.median() >= 0.9, evidence)
    else:
        study.claim(claim, None, "The dataset has no groups of sensors.")

    claim = "The 1% cut separates the anomalies better than the 3% and 5% cuts."
    cuts = study.tables["cuts"]
    if "f1" in cuts and 0.01 in cuts["cut"].tolist() and len(cuts) > 1:
        scores = ", ".join(f"{row.f1:.2f} at {100 * row.cut:g}%" for row in cuts.itertuples())
        faulty = study.metrics["baselines"]["always alarm"]["precision"]
        evidence = f"F1 is {scores}. The best cut follows the faulty share of rows: {faulty:.1%}."
        study.claim(claim, cuts["cut"][cuts["f1"].idxmax()] == 0.01, evidence)
    else:
        study.claim(claim, None, "It needs known faults, and the paper's cuts.")

    claim = "SHAP names the sensors responsible for an anomaly (most of them, and above chance)."
    if "naming" in study.tables:
        ours, largest, chance = study.tables["naming"]["hit_rate"]
        evidence = f"Hit rate {ours:.2f}; chance {chance:.2f}; the largest z-score {largest:.2f}."
        study.claim(claim, ours > max(0.5, chance), evidence)
    else:
        study.claim(claim, None, NO_TRUTH)


def _explanation(study: Study, anomalies: Anomalies) -> None:
    shap, z = anomalies.views["shap"], anomalies.views["standardized"].abs()
    agreement = shap.rank(axis=1).corrwith(z.rank(axis=1), axis=1).median()
    study.claim(
        "The sensors that SHAP highlights also differ most in their actual values.",
        None if pd.isna(agreement) else agreement > 0.5,
        f"Within an anomaly, the median rank correlation of SHAP and |z| is {agreement:.2f}.",
    )
    table = study.tables["table4_clustering"].set_index("values")
    claim = "Clusters of SHAP values match the causes better than actual or standardized values do."
    if "adjusted_rand_index" in table:
        index = table["adjusted_rand_index"]
        evidence = (
            "Rand index on faulty rows: " + ", ".join(f"{v} {index[v]:.2f}" for v in VIEWS) + "."
        )
        study.claim(claim, index["shap"] > index.drop("shap").max() + 0.02, evidence)
    else:
        study.claim(claim, None, "It needs known faults of several kinds.")
    claim = "Standardized values cannot group anomalies whose sensors move in opposite directions."
    if "opposite_directions_f1" in table:
        f1 = table["opposite_directions_f1"]
        evidence = (
            f"The best cluster for such faults has F1 {f1['standardized']:.2f} on standardized "
            f"values and {f1['shap']:.2f} on SHAP values."
        )
        study.claim(claim, f1["standardized"] < min(0.5, f1["shap"]), evidence)
    else:
        study.claim(claim, None, NO_TRUTH)
    study.claim(
        "The silhouette chooses 5, 3 and 5 clusters on actual, standardized and SHAP values.",
        table["clusters"].eq(table["paper_clusters"]).all(),
        "It chooses {}, {} and {}.".format(*table["clusters"]),
    )


def _circumstances(study: Study, status: pd.DataFrame) -> None:
    anomalous = status["cluster"] > 0

    def most(claim: str, holds: pd.Series, what: str) -> None:
        among, overall = holds[anomalous].mean(), holds.mean()
        evidence = f"{among:.0%} of the anomalies {what}, against {overall:.0%} of all rows."
        study.claim(claim, among > max(0.5, overall), evidence)

    claim = "Most anomalies come with a rapid change of speed."
    if "speed_change" in status:
        change = status["speed_change"].abs()
        most(claim, change > change.quantile(0.9), "are among the fastest changes")
    else:
        study.claim(claim, None, "The dataset has no speed column.")
    claim = "Most anomalies occur near land."
    if "latitude" in status and status["near_stop"].any():
        most(claim, status["near_stop"], "lie within six hours of a port stay")
    else:
        study.claim(claim, None, "The dataset has no route with port stays.")
