"""The tables and figure data of "Explainable Anomaly Detection Framework for Maritime Main Engine
Sensor Data", with the paper's numbers beside ours."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from faultlens.config.base import nearest
from faultlens.config.detection import Anomaly
from faultlens.detect.forest import Forest
from faultlens.errors import InputError
from faultlens.evaluate.detection.anomaly_claims import judge_claims
from faultlens.evaluate.detection.anomaly_clusters import (
    add_figure_data,
    cluster_anomalies,
    comparison_table,
    pattern_table,
)
from faultlens.evaluate.detection.rows import row_metrics
from faultlens.evaluate.detection.run import Run, Runs
from faultlens.evaluate.detection.timelines import shown_assets
from faultlens.evaluate.study import Study, beside, paper_numbers
from faultlens.evaluate.thinning import spaced
from faultlens.logs.names import matching

ROLES = {
    "latitude": "LAT",
    "longitude": "LON",
    "speed": "SPEED",
    "rpm": "ME1_RPM",
    "cooling": "ME1_CYL_CFW_OUTLET_TEMP",
    "oil": "ME1_LO_INLET_PRESS",
}
STOP = pd.Timedelta(hours=6)
MOST_DRAWN = 20_000


def anomaly_study(
    study: Study, runs: Runs, settings: Anomaly, seed: int, paper: Mapping[str, pd.DataFrame]
) -> dict[str, pd.Series]:
    """Fill `study`, and return the SHAP cluster of each asset's alarmed rows."""
    inputs = pd.concat({asset: run.inputs.loc[run.scores.index] for asset, run in runs.items()})
    scores = pd.concat({asset: run.scores for asset, run in runs.items()})
    shap = pd.concat({asset: run.explained.contributions for asset, run in runs.items()}).fillna(0)
    status = pd.concat({asset: _status(run, settings) for asset, run in runs.items()})
    rng = np.random.default_rng(seed)

    study.tables["table2_features"] = beside(_feature_table(runs), paper["anomaly_table2"])
    study.tables["cuts"] = _cut_table(runs, settings)
    drawn = np.sort(rng.permutation(len(inputs))[:MOST_DRAWN])
    study.figure_data |= {"inputs": inputs.iloc[drawn], "cuts": study.tables["cuts"]}
    study.figure_data |= {
        "scores": _histogram(scores["score"]),
        "correlations": _correlations(runs),
    }
    if len(shap):
        # Every anomaly, as far as they can be drawn, and a sample of the rest.
        order = np.lexsort([rng.random(len(shap)), ~scores["alarm"][shap.index].to_numpy()])
        alarmed = int(scores["alarm"].sum())
        picked = np.r_[order[: min(alarmed, 1500)], order[alarmed : alarmed + 3000]]
        study.figure_data |= {
            "shap": shap.iloc[picked],
            "shap_inputs": inputs.loc[shap.index[picked]],
        }
        importance = shap.abs().mean().sort_values(ascending=False)
        study.tables["global_importance"] = pd.DataFrame(
            {"mean_absolute_contribution": importance, "largest_contribution": shap.max()},
            importance.index,
        ).reset_index(names="sensor")
    numbers = {
        "raw rows": sum(run.quality["rows"]["read"] for run in runs.values()),
        "rows after preprocessing": len(inputs),
        "model inputs": inputs.shape[1],
        "anomalies (the paper's 1%)": int(scores["alarm"].sum()),
    } | _instances(study, runs, rng, paper["anomaly_table3"])

    anomalies, clusters = None, {}
    status["cluster"] = 0
    if scores["alarm"].sum() >= 3:
        anomalies = cluster_anomalies(runs, inputs, settings.max_clusters, seed)
        comparison = comparison_table(anomalies)
        study.metrics["clustering"] = comparison.set_index("values").to_dict("index")
        study.tables["table4_clustering"] = comparison.merge(paper["anomaly_table4"], on="values")
        study.tables["table5_patterns"] = pattern_table(anomalies, inputs, status)
        study.tables["table5_patterns_in_paper"] = paper["anomaly_table5"]
        add_figure_data(study, anomalies)
        status.loc[anomalies.clusters.index, "cluster"] = anomalies.clusters
        clusters = {asset: rows.droplevel(0) for asset, rows in anomalies.clusters.groupby(level=0)}
    else:
        study.findings.append("Fewer than three rows are anomalous, so none are clustered.")
    study.tables["paper_numbers"] = paper_numbers(numbers, paper["anomaly_numbers"])
    _operating_figures(study, runs, inputs, status, settings, drawn)
    if settings.detector == "forest":  # the claims are about nothing else
        judge_claims(study, anomalies, status)
    return clusters


def _roles(run: Run, settings: Anomaly) -> dict[str, str]:
    """The column that plays each part of the paper's, where the dataset has one."""
    names = [*run.inputs, *run.readings]
    found = {role: matching([name], names) for role, name in (ROLES | settings.roles).items()}
    for role, name in settings.roles.items():
        if not found[role]:
            raise InputError(f"roles.{role}: there is no column '{name}'. {nearest(name, names)}")
    return {role: columns[0] for role, columns in found.items() if columns}


def _status(run: Run, settings: Anomaly) -> pd.DataFrame:
    """What the ship is doing at each scored row."""
    columns = run.readings.combine_first(run.inputs)
    status = pd.DataFrame({r: columns[c] for r, c in _roles(run, settings).items()}, columns.index)
    time = status.index.to_series()
    passages = time.groupby((time.diff() > max(STOP, 3 * run.step)).cumsum())
    first, last = passages.transform("min"), passages.transform("max")
    # The log's own ends are no stops.
    after_stop = (time - first < STOP) & (first > time.iloc[0])
    status["near_stop"] = after_stop | ((last - time < STOP) & (last < time.iloc[-1]))
    if "speed" in status:
        status["speed_change"] = status["speed"].groupby(first).diff()
    return status.loc[run.scores.index]


def _feature_table(runs: Runs) -> pd.DataFrame:
    sources = {
        member: name
        for run in runs.values()
        for name, members in run.monitor.features.sources.items()
        for member in members
    }
    columns = [run.quality["columns"] for run in runs.values()]
    units = {name: unit for entry in columns for name, unit in entry["units"].items()}
    names = dict.fromkeys(n for entry in columns for n in entry["sensors"] + entry["conditions"])
    readings = pd.concat(run.readings for run in runs.values())[list(names)]
    figures = readings.agg(["min", "median", "max"]).T.reset_index(names="sensor")
    figures.insert(1, "unit", figures["sensor"].map(units))
    figures.insert(2, "model_input", figures["sensor"].map(sources).fillna("not used"))
    return figures


def _cut_table(runs: Runs, settings: Anomaly) -> pd.DataFrame:
    """What each cut would flag, before any persistence rule."""
    truth = np.concatenate([run.truth(run.tested.index) for run in runs.values()])
    scores = np.concatenate([run.tested["score"] for run in runs.values()])
    detector, rows = next(iter(runs.values())).monitor.terms[0].fit.detector, []
    for cut in settings.cuts:
        alarming = settings.model_copy(update={"cut": cut, "threshold": None})
        limits = [
            pd.Series(term.fit.threshold(alarming), rows.index)
            for run in runs.values()
            for term, rows in run.monitor.periods(run.tested)
        ]
        limit = pd.concat(limits).to_numpy()
        flagged = scores > limit
        row = {"cut": cut, "threshold": np.median(limit), "rows_flagged": int(flagged.sum())}
        if isinstance(detector, Forest):
            row["path_length"] = detector.normalizer - row["threshold"]
            row["eq1_score"] = 2 ** (-row["path_length"] / detector.normalizer)
        rows.append(row | (row_metrics(flagged, truth) if (truth > 0).any() else {}))
    return pd.DataFrame(rows, columns=None if rows else ["cut", "threshold"])


def _histogram(scores: pd.Series) -> pd.DataFrame:
    counts, edges = np.histogram(scores, 80)
    return pd.DataFrame({"left": edges[:-1], "right": edges[1:], "rows": counts})


def _correlations(runs: Runs) -> pd.DataFrame:
    """Figure 7: within each group of sensors, or among all sensors if there are no groups."""
    run = runs[shown_assets(runs)[0]]
    columns = run.quality["columns"]
    groups = columns["groups"] or {"": columns["sensors"][:30]}
    pairs = [
        run.readings[members]
        .corr()
        .rename_axis(index="one", columns="other")
        .stack()
        .reset_index(name="r")
        .assign(group=group)
        for group, members in groups.items()
    ]
    return pd.concat(pairs, ignore_index=True)


def _instances(
    study: Study, runs: Runs, rng: np.random.Generator, paper: pd.DataFrame
) -> dict[str, float]:
    """Table 3 and Figure 10: an anomalous and a normal row, drawn at random."""
    run = runs[max(runs, key=lambda asset: len(runs[asset].ids))]
    alarm = run.scores["alarm"]
    if alarm.all() or not alarm.any():
        return {}
    times = {"anomalous": rng.choice(alarm.index[alarm]), "normal": rng.choice(alarm.index[~alarm])}
    contributions, _, base, _ = run.explained_at(pd.DatetimeIndex(sorted(times.values())))
    table = pd.DataFrame(
        {name: run.inputs.loc[time] for name, time in times.items()}
        | {f"{name}_contribution": contributions.loc[time] for name, time in times.items()}
    ).reset_index(names="sensor")
    study.figure_data["instances"] = table
    study.tables["table3_instances"] = beside(table, paper)
    study.figure_notes["instances"] = {
        name: {
            "time": str(pd.Timestamp(time)),
            "base": base[time],
            "score": run.scores["score"][time],
        }
        for name, time in times.items()
    }
    forest = run.monitor.terms[0].fit.detector
    if not isinstance(forest, Forest):
        return {}
    study.figure_notes["usual_path"] = usual = forest.normalizer
    paths = {
        f"path length of the {k} row": usual - run.scores["score"][t] for k, t in times.items()
    }
    return {"base value (path length)": usual - base.iloc[0]} | paths


def _operating_figures(
    study: Study,
    runs: Runs,
    inputs: pd.DataFrame,
    status: pd.DataFrame,
    settings: Anomaly,
    drawn: np.ndarray,
) -> None:
    """Figures 1 and 15 to 19. Without a ship's columns, the most important inputs stand in."""
    names = {role: name for run in runs.values() for role, name in _roles(run, settings).items()}
    ranked = study.tables.get("global_importance", {"sensor": inputs.columns})["sensor"]
    spare = [name for name in ranked if name not in names.values()]
    status = status.copy()
    for role in ("rpm", "speed", "cooling", "oil"):
        if role not in names and spare:
            names[role] = spare.pop(0)
            status[role] = inputs[names[role]]
    rows = np.union1d(drawn, spaced(np.flatnonzero(status["cluster"]), MOST_DRAWN))
    study.figure_data["operation"] = status.iloc[rows].reset_index(names=["asset", "time"])
    study.figure_notes |= {"roles": names, "main_asset": max(runs, key=lambda a: len(runs[a].ids))}
