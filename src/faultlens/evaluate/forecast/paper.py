"""The forecast paper's tables, the data of its figures, and its claims, for one dataset."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd

from faultlens.clock import TICK
from faultlens.config.forecast import Forecast
from faultlens.config.scenarios import FAULT, HARMLESS, PRE_SYMPTOM
from faultlens.config.variants import Variant
from faultlens.detect.timing import PAUSE
from faultlens.evaluate.forecast.masks import explanation_of, papers_protocol
from faultlens.evaluate.forecast.run import NAMES, Run, Runs, gathered
from faultlens.evaluate.forecast.views import close_up
from faultlens.evaluate.study import Study
from faultlens.evaluate.thinning import spaced, thinned
from faultlens.forecast.triggers import crossings

HOUR = timedelta(hours=1)
LOWEST_AVERAGE = 0.65  # of the paper's Table 9
HEAT_MAP = 38  # sensors in Figure 2
STOPS = 6  # in Figure 7, where a whole log's would be hairlines


def paper_study(
    study: Study,
    runs: Runs,
    variant: Variant[Forecast],
    scenarios: dict[str, Any] | None,
    published: Mapping[str, pd.DataFrame],
) -> None:
    """`study` must hold the general tables already. Figures and Table 4 show the first asset."""
    run, number = next(iter(runs.values())), (scenarios or {}).get("behaviour")
    theirs = published["forecast_datasets"].set_index("behaviour").reindex([number]).iloc[0]
    if scenarios:
        study.tables["table2_behaviour"] = _behaviour(runs, scenarios)
    study.tables["table4_statistics"] = _statistics(run, published["forecast_table4"])
    study.tables["table6_window"] = pd.DataFrame(
        {"window_hours": run.grid.window / HOUR, "horizon_hours": horizon * TICK / HOUR}
        | theirs[["window_hours", "horizon_hours"]].add_prefix("paper_").to_dict()
        | {"steps": run.grid.steps, "rows_per_step": run.grid.pool}
        for horizon in run.grid.horizons
    ).dropna(axis=1)
    errors = study.tables.pop("errors")
    reported = {NAMES["lstm"]: theirs["lstm_mse"]}
    reported |= {NAMES[name]: theirs["dnn_mse"] for name in ("dnn_last", "dnn_flat")}
    errors = errors.assign(paper_mse=errors["method"].map(reported)).dropna(axis=1, how="all")
    study.tables["table8_prediction_error"] = errors
    if len(overlap := gathered(runs, lambda run: run.overlap)):
        precision = papers_protocol(overlap, variant.seed)
        study.tables["table9_interpretability"] = _interpretability(precision, theirs)
        study.metrics["precision_by_the_papers_protocol"] = precision.mean()
    _judge_claims(study, errors)
    study.figure_data |= _figure_data(run, variant.seed)


def _behaviour(runs: Runs, scenarios: dict[str, Any]) -> pd.DataFrame:
    events = gathered(runs, lambda run: run.events.drop(columns="asset"))
    signs = events[events["label"] == PRE_SYMPTOM]
    row = {
        "behaviour": scenarios["behaviour"],
        "gaussian_noise": scenarios["noise"] > 0,
        "pattern": scenarios["shape"],
        "combination": scenarios["irregular"],
        "regularity": not scenarios["unfulfilled"],
        "faults": (events["label"] == FAULT).sum(),
        "pre_symptoms": len(signs),
        "pre_symptoms_without_fault": signs["failure"].isna().sum(),
        "harmless_excursions": (events["label"] == HARMLESS).sum(),
    }
    return pd.DataFrame([row])


def _statistics(run: Run, theirs: pd.DataFrame) -> pd.DataFrame:
    """The paper's table predates its faults, so the rows of known events are left out."""
    healthy = np.ones(len(run.readings), bool)
    for event in run.events.dropna(subset=["start", "end"]).itertuples():
        healthy[run.readings.index.slice_indexer(event.start, event.end)] = False
    rows = run.readings.loc[healthy, run.sensors]
    ours = rows.agg(["min", "max", "mean", "median", "std"]).T
    table = ours.join(theirs.set_index("sensor").add_prefix("paper_")).dropna(axis=1, how="all")
    return table.reset_index(names="sensor")


def _interpretability(precision: pd.Series, theirs: pd.Series) -> pd.DataFrame:
    table = precision.rename("precision").reset_index()
    table.insert(0, "feature", [f"feature {n + 1}" for n in range(len(table))])
    table.loc[len(table)] = "average", "", precision.mean()
    reported = table["feature"].str.replace(" ", "_").map(theirs).astype(float)
    return table.assign(paper=reported) if reported.notna().any() else table


def _judge_claims(study: Study, errors: pd.DataFrame) -> None:
    mse, figures = errors.groupby("method")["scaled_mse"].mean(), study.metrics
    for name in ("dnn_last", "dnn_flat"):
        claim = f"The LSTM has a lower error than the {NAMES[name]}."
        if {NAMES["lstm"], NAMES[name]} <= set(mse.index):
            ours, other = mse[NAMES["lstm"]], mse[NAMES[name]]
            study.claim(claim, ours < other, f"The scaled MSE is {ours:.3f} against {other:.3f}.")
        else:
            study.claim(claim, None, f"It needs both `lstm` and `{name}`.")

    claim = "The model predicts the faults."
    if figures.get("faults"):
        warned, faults = figures["faults_warned"], figures["faults"]
        evidence = (
            f"It warns of {warned} of {faults}, where chance would of "
            f"{figures['warned_by_chance']:.0%}. False alarms: {figures['false_alarms']}."
        )
        study.claim(claim, warned / faults > max(0.5, 2 * figures["warned_by_chance"]), evidence)
    else:
        study.claim(claim, None, "The limit is not crossed in the test part.")

    claim = "The mask finds the pre-symptoms: Eq. 14 is 0.65 to 0.91, and 0.76 on average."
    if "explainers" in figures:
        five, others = figures["precision_by_the_papers_protocol"], figures["explainers"]
        evidence = (
            f"On five faults it is {five:.2f}. On all it is {figures['precision']:.2f} with recall "
            f"{figures['recall']:.2f}; the largest deviation, which never asks the model, has "
            f"{others['largest deviation']['precision']:.2f} and chance "
            f"{others['chance']['precision']:.2f}."
        )
        study.claim(claim, five >= LOWEST_AVERAGE, evidence)
    else:
        study.claim(claim, None, "It needs faults whose pre-symptoms are known.")


def _figure_data(run: Run, seed: int) -> dict[str, pd.DataFrame]:
    used, training = run.sensors, run.part(0)
    names = [name for name in training if name in {*used, *run.ranking["sensor"]}][:HEAT_MAP]
    target = run.readings[run.target]
    joined = target.rename("reading").reset_index().reset_index(names="row")
    gaps = joined.assign(since=joined["time"].shift())
    gaps = gaps[gaps["time"] - gaps["since"] > PAUSE * run.grid.interval * TICK]
    if len(gaps) > STOPS:
        joined, gaps = joined.head(gaps["row"].iloc[STOPS]), gaps.head(STOPS)
    data = {
        "correlations": spaced(training[names], 20_000).corr(),
        "ranking": run.ranking,
        "shap": run.shap,
        "interpolation": _longest_dropout(run.readings[used]),
        "joined": thinned(joined, "reading"),
        "stops": gaps[["row", "since", "time"]],
    }
    if len(faults := crossings(target, run.alarming, run.pause)):
        spans = (
            slice(onset - run.grid.window - run.pause, onset + run.pause)
            for onset in faults["onset"].iloc[len(faults) // 2 :]
        )
        fullest = max(spans, key=lambda span: len(target.loc[span]))  # not one across a stop
        rows = run.readings.loc[fullest, used[:6]]
        data["scenario"] = spaced(rows)
        events = run.events[run.events["start"].between(rows.index[0], rows.index[-1])]
        data["scenario_events"] = events.dropna(subset="end")
    explained = [explanation_of(f, run.moments, run.pause) for _, f in run.faults.iterrows()]
    if numbers := [number for number in explained if number]:
        views = close_up(run, np.random.default_rng(seed).choice(numbers))
        data |= {f"fault_{name}": view for name, view in views.items()}
    return data


def _longest_dropout(readings: pd.DataFrame) -> pd.DataFrame:
    """The rows around the longest run of missing readings, before and after interpolation."""
    known = readings.notna().to_numpy()
    rows = np.arange(len(known))[:, None]
    age = (rows - np.maximum.accumulate(rows * known)) * np.maximum.accumulate(known[::-1])[::-1]
    if not age.any():
        return pd.DataFrame()
    last, column = np.unravel_index(age.argmax(), age.shape)
    margin = max(2 * age.max(), 20)
    series = readings.iloc[max(last - age.max() - margin, 0) : last + margin, column]
    table = {"sensor": series.name, "before": series, "after": series.interpolate()}
    return spaced(pd.DataFrame(table)).reset_index()
