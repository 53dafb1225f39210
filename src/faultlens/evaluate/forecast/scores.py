"""How well each method forecasts and warns, pooled over assets."""

from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd

from faultlens.evaluate.forecast.crossings import chance_of_warning, judge_alarms, judge_crossings
from faultlens.evaluate.forecast.masks import mask_scores
from faultlens.evaluate.forecast.run import Run, Runs, gathered
from faultlens.evaluate.metrics import ratio


def error_table(runs: Runs) -> pd.DataFrame:
    """Each method's error on the same forecasts. Scaled is over the target's training variance."""

    def errors(run: Run) -> pd.DataFrame:
        wrong = run.predicted.sub(run.forecasts["actual"], axis=0).set_axis(
            run.forecasts["horizon"]
        )
        rows = wrong.melt(var_name="method", value_name="error", ignore_index=False).dropna()
        error, scale = rows["error"].to_numpy(), run.model["framing"]["scales"][run.target]
        return rows.assign(
            scaled_mse=(error / scale) ** 2, mse=error**2, mae=abs(error)
        ).reset_index()

    groups = gathered(runs, errors).groupby(["horizon", "method"], sort=False)
    table = groups[["scaled_mse", "mse", "mae"]].mean().assign(forecasts=groups.size())
    table.insert(2, "rmse", np.sqrt(table["mse"]))
    return table.reset_index().sort_values(
        "horizon", key=pd.to_timedelta, kind="stable", ignore_index=True
    )


def mean_errors(errors: pd.DataFrame) -> pd.DataFrame:
    """Of an `error_table`, each method's means over the horizons. The network comes first."""
    means = errors.groupby("method", sort=False)[["scaled_mse", "mse", "mae"]].mean()
    return means.assign(rmse=means["mse"] ** 0.5)


def warning_figures(runs: Runs, method: str | None = None) -> dict[str, Any]:
    """Of the model's own alarms, or of those that a method's plain forecasts would raise."""
    leads, false, days, chances = [], 0, [], []
    for run in runs.values():
        forecasts = run.alarmed(method)
        faults = judge_crossings(run.faults, forecasts, run.pause)
        leads.append(faults["lead_hours"][faults["foreseeable"]])
        false += int(judge_alarms(faults, forecasts, run.pause)["false"].sum())
        watched = forecasts["issued"].nunique() * run.grid.between_forecasts
        days.append(watched / timedelta(days=1))
        chances.append(chance_of_warning(forecasts, run.pause))
    lead = pd.concat(leads)
    return {
        "faults": len(lead),
        "faults_warned": int(lead.count()),
        "median_lead_hours": lead.dropna().median(),
        "warned_by_chance": float(np.average(chances, weights=days)),
        "false_alarms": false,
        "days": sum(days),
        "false_alarms_per_30_days": ratio(30 * false, sum(days)),
    }


def warning_table(runs: Runs) -> pd.DataFrame:
    """Baselines have no band, so a network that alarms on its band is also given without it."""
    run = next(iter(runs.values()))
    methods: dict[str, str | None] = {name: name for name in run.predicted}
    if run.alarming.alarm_on == "band" and "high" in run.forecasts:
        methods = {f"{run.name}, by its band": None} | methods
    return pd.DataFrame({"method": name} | warning_figures(runs, m) for name, m in methods.items())


def key_figures(runs: Runs) -> dict[str, Any]:
    """The figures by which variants are compared. Errors are means over the horizons."""
    errors = mean_errors(error_table(runs))
    figures = errors.iloc[0].to_dict() | {"best_baseline_mse": errors["mse"].iloc[1:].min()}
    rows = gathered(runs, lambda run: run.forecasts).dropna(subset="actual")
    if "high" in rows:
        figures["band_coverage"] = rows["actual"].between(rows["low"], rows["high"]).mean()
    if not next(iter(runs.values())).alarming.limits:
        return figures
    alarms = gathered(runs, lambda run: run.alarms)
    figures |= warning_figures(runs) | {"alarms": len(alarms)}
    if len(alarms):
        figures |= alarms[["faithfulness", "faithfulness_at_random"]].astype(float).mean().to_dict()
    if len(overlap := gathered(runs, lambda run: run.overlap)):
        scores = mask_scores(overlap).set_index("method")
        figures |= scores.loc["mask", ["precision", "recall"]].to_dict()
        figures["largest_deviation_precision"] = scores.loc["largest deviation", "precision"]
    return figures
