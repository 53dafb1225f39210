"""The anomaly paper's Section 4.4: anomalies clustered on actual, standardized and SHAP values."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from faultlens.evaluate.detection.run import Runs
from faultlens.evaluate.study import Study
from faultlens.explain.patterns import Clustering, cluster

VIEWS = ("actual", "standardized", "shap")
HEALTHY = "no known fault"
# A cluster's sensors contribute at least this much of what its first does.
LEADING = 0.3
LEVELS = {0.01: "extremely low", 0.1: "low", 0.9: "intermediate", 0.99: "high", 1: "extremely high"}


@dataclass
class Anomalies:
    """The alarmed rows of all assets, in each view. All frames are indexed by asset and time."""

    views: dict[str, pd.DataFrame]
    clusterings: dict[str, Clustering]
    score: pd.Series
    label: pd.Series  # the known fault that each row lies in
    causes: pd.DataFrame  # whether each input truly shows that fault

    @property
    def clusters(self) -> pd.Series:
        return pd.Series(self.clusterings["shap"].labels, self.score.index)


def cluster_anomalies(runs: Runs, inputs: pd.DataFrame, most: int, seed: int) -> Anomalies:
    """`inputs` holds the scored rows of all assets."""
    shap = pd.concat({a: r.explained.contributions.loc[r.ids.index] for a, r in runs.items()})
    actual = inputs.loc[shap.index].fillna(inputs.median())
    standardized = ((actual - inputs.mean()) / inputs.std()).fillna(0)
    views = dict(zip(VIEWS, (actual.fillna(0), standardized, shap.fillna(0)), strict=True))
    label, causes = pd.Series(HEALTHY, shap.index), pd.DataFrame(False, shap.index, shap.columns)
    assets, times = shap.index.get_level_values(0), shap.index.get_level_values(1)
    for asset, run in runs.items():
        for fault in run.faults:
            rows = (assets == asset) & fault.covers(times) & fault.onset_known
            label[rows] = fault.label or "fault"
            causes.loc[rows, run.causes(fault)] = True
    score = pd.concat({asset: run.scores["score"] for asset, run in runs.items()})[shap.index]
    clusterings = {name: cluster(view.to_numpy(), most, seed) for name, view in views.items()}
    return Anomalies(views, clusterings, score, label, causes)


def _evidence(anomalies: Anomalies, view: str) -> pd.DataFrame:
    """What a reader of this view would take for each input's part in each anomaly."""
    return anomalies.views[view] if view == "shap" else anomalies.views[view].abs()


def _best_f1(rows: np.ndarray, labels: np.ndarray) -> float:
    """How well the best-matching cluster holds these rows and no others."""
    shared = np.bincount(labels[rows], minlength=labels.max() + 1)
    return float(np.max(2 * shared / (rows.sum() + np.bincount(labels))))


def comparison_table(anomalies: Anomalies) -> pd.DataFrame:
    """Table 4, with a measurement in place of each tick."""
    from sklearn.metrics import adjusted_rand_score

    label, z = anomalies.label.to_numpy(), anomalies.views["standardized"]
    faults = [name for name in np.unique(label) if name != HEALTHY]
    signs = {f: np.sign(z.where(anomalies.causes)[label == f].mean().dropna()) for f in faults}
    kinds = {
        "one_direction_f1": [f for f in faults if signs[f].nunique() == 1],
        "opposite_directions_f1": [f for f in faults if signs[f].nunique() > 1],
    }
    faulty = label != HEALTHY  # false alarms have no one cause that a cluster could match
    caused = anomalies.causes.any(axis=1).to_numpy()
    rows = []
    for view, clustering in anomalies.clusterings.items():
        evidence, labels = _evidence(anomalies, view), clustering.labels
        first = evidence.groupby(labels).transform("mean").to_numpy().argmax(axis=1)
        right = anomalies.causes.to_numpy()[np.arange(len(first)), first][caused]
        row = {
            "values": view,
            "clusters": labels.max(),
            "silhouette": max(clustering.silhouettes.values(), default=np.nan),
            "adjusted_rand_index": adjusted_rand_score(label[faulty], labels[faulty])
            if len(faults) > 1
            else np.nan,
            "first_sensor_is_true": right.mean() if len(right) else np.nan,
            "correlation_with_score": evidence.sum(axis=1).corr(anomalies.score, "spearman"),
        }
        for name, members in kinds.items():
            row[name] = np.mean([_best_f1(label == f, labels) for f in members] or [np.nan])
        rows.append(row)
    return pd.DataFrame(rows).dropna(axis=1, how="all")


def pattern_table(anomalies: Anomalies, inputs: pd.DataFrame, status: pd.DataFrame) -> pd.DataFrame:
    """Table 5: each SHAP cluster's sensors and their levels, and the state of the machine."""
    rows = []
    for number, members in anomalies.views["shap"].groupby(anomalies.clusters):
        weights = members.mean().sort_values(ascending=False)
        known = anomalies.label[members.index].value_counts(normalize=True)
        for sensor, weight in weights[weights >= LEADING * weights.iloc[0]].head(5).items():
            median = anomalies.views["actual"][sensor][members.index].median()
            column = inputs[sensor].dropna()
            rank = ((column < median).mean() + (column <= median).mean()) / 2
            rows.append(
                {"cluster": number, "rows": len(members), "sensor": sensor}
                | {"mean_contribution": weight, "median_value": median, "percentile": 100 * rank}
                | {"description": next((w for top, w in LEVELS.items() if rank <= top), "")}
                | {"status": _status(status.loc[members.index], status)}
                | {"commonest_truth": f"{known.index[0]} ({known.iloc[0]:.0%})"}
            )
    return pd.DataFrame(rows)


def _status(members: pd.DataFrame, everything: pd.DataFrame) -> str:
    words = []
    if "rpm" in members:
        words.append(f"{members['rpm'].median():.1f} rpm")
    if "speed" in members:
        change, usual = members["speed_change"].median(), everything["speed_change"].abs().median()
        trend = (
            "steady" if not abs(change) > 2 * usual else ("slowing", "speeding up")[int(change > 0)]
        )
        words.append(f"{members['speed'].median():.1f} kn, {trend}")
    if members["near_stop"].mean() > 0.5:
        words.append("near a stop")
    return ", ".join(words) or "running"


def add_figure_data(study: Study, anomalies: Anomalies) -> None:
    """Figures 12 to 14: each view's linked rows in the dendrogram's order."""
    from scipy.cluster.hierarchy import leaves_list

    for view, clustering in anomalies.clusterings.items():
        order = clustering.linked[leaves_list(clustering.tree)]
        rows = anomalies.views[view].iloc[order].set_axis(clustering.labels[order])
        study.figure_data[f"clusters_{view}"] = rows.rename_axis(None)
    study.figure_data["tree"] = pd.DataFrame(anomalies.clusterings["shap"].tree).add_prefix("c")
    study.figure_data["silhouettes"] = pd.DataFrame(
        [(v, k, s) for v, c in anomalies.clusterings.items() for k, s in c.silhouettes.items()],
        columns=["values", "clusters", "silhouette"],
    )
