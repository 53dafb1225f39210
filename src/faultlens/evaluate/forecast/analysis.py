"""Evaluate a forecast analysis: its errors, warnings and explanations, each beside baselines."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from faultlens.config.base import spell
from faultlens.config.forecast import Forecast
from faultlens.config.variants import Variant
from faultlens.evaluate.forecast.alarms import gravest, judged_alarms, numbered_through
from faultlens.evaluate.forecast.board import forecast_board
from faultlens.evaluate.forecast.masks import mask_scores
from faultlens.evaluate.forecast.paper import paper_study
from faultlens.evaluate.forecast.run import Run, Runs, gathered
from faultlens.evaluate.forecast.scores import error_table, key_figures, mean_errors, warning_table
from faultlens.evaluate.forecast.views import close_up, timeline
from faultlens.evaluate.study import Study
from faultlens.evaluate.thinning import most_in_alarm
from faultlens.evaluate.variants import compare_variants
from faultlens.explain.forecast_alarms import ALARM_COLUMNS, SENSOR_COLUMNS, regions
from faultlens.forecast.triggers import crossings
from faultlens.logs.names import counted

FEW_EXAMPLES = 5  # crossings in training
WILD = 100  # times the span of a sensor's middle 98%, away from its median


def evaluate(
    results: list[tuple[Variant[Forecast], Runs]],
    scenarios: dict[str, Any] | None,
    published: Mapping[str, pd.DataFrame],
) -> tuple[Study, pd.DataFrame, pd.DataFrame]:
    """The study, the alarms and their sensors. `results` holds the main variant first."""
    (variant, runs), study = results[0], Study()
    study.metrics["assets"] = len(runs)
    if not runs:
        return study, pd.DataFrame(columns=ALARM_COLUMNS), pd.DataFrame(columns=SENSOR_COLUMNS)
    figures = [(one, key_figures(its_runs)) for one, its_runs in results if its_runs]
    study.metrics |= figures[0][1]
    compare_variants(study, figures)
    alarms, sensors = judged_alarms(runs)
    _errors(study, runs)
    if variant.settings.limits:
        _warnings(study, runs)
        _explanations(study, runs)
    if len(alarms):
        study.tables["alarms"] = alarms
    _wild_readings(study, runs)
    _models(study, runs)
    _views(study, runs)
    forecast_board(study, runs, alarms, sensors)
    if variant.settings.paper:
        paper_study(study, runs, variant, scenarios, published)
    return study, alarms, sensors


def _errors(study: Study, runs: Runs) -> None:
    run = next(iter(runs.values()))
    study.tables["errors"] = errors = error_table(runs)
    study.metrics["baselines"] = mean_errors(errors)[1:].to_dict("index")
    study.metrics |= {"network": run.model["architecture"], "unit": run.unit}
    for horizon, rows in errors.groupby("horizon", sort=False):
        own, rivals = rows["rmse"].iloc[0], rows[1:].set_index("method")["rmse"]
        size = f"{own:.3g} {run.unit}".strip()
        text = f"{horizon} ahead, the {run.name} misses {run.target} by {size} (RMSE)"
        if len(rivals):
            text += "; " + ", ".join(f"{name} by {rmse:.3g}" for name, rmse in rivals.items())
        if rivals.min() < 0.98 * own:
            text += f". So {rivals.idxmin()} does better here"
        study.findings.append(f"{text}.")
    if "band_coverage" in study.metrics:
        study.findings.append(f"Its band holds {study.metrics['band_coverage']:.0%} of the values.")
    study.tables["outlook"] = gathered(
        runs, lambda run: run.forecasts.tail(len(run.grid.horizons)).drop(columns="actual")
    )


def _warnings(study: Study, runs: Runs) -> None:
    figures, faults = study.metrics, gathered(runs, lambda run: run.faults)
    study.tables["warnings"] = warning_table(runs)
    text = "No alarm"
    if figures["alarms"]:
        text = f"{counted(figures['alarms'], 'alarm')}, {figures['false_alarms']} of them false"
    if figures["false_alarms"] and figures["days"] >= 7:
        text += f" ({figures['false_alarms_per_30_days']:.1f} per 30 days)"
    if figures["faults"]:
        crossed = counted(figures["faults"], "crossing")
        text += f". Warned of: {figures['faults_warned']} of {crossed} of the limit"
    elif faults.empty:
        text += ". The limit was never crossed in the test part"
    if figures["faults_warned"]:
        text += (
            f", by a median of {figures['median_lead_hours']:.3g} h; alarms this frequent would "
            f"warn of {figures['warned_by_chance']:.0%} by chance"
        )
    study.findings.insert(0, f"{text}.")
    if figures["warned_by_chance"] > 0.5:
        study.findings.insert(
            1,
            f"An alarm is on or just over for {figures['warned_by_chance']:.0%} of the time, so "
            "these counts say little: an alarm counts once, however long it lasts.",
        )
    study.metrics["faults_unforeseeable"] = unseen = len(faults) - figures["faults"]
    if unseen:
        study.findings.append(
            "Not counted, since no forecast was issued in the horizon before (the window was "
            f"still filling, or the log silent): {counted(unseen, 'crossing')}."
        )
    seen = min(len(crossings(r.part(0)[r.target], r.alarming, r.pause)) for r in runs.values())
    if seen < FEW_EXAMPLES:
        study.findings.append(
            f"The training part{' of one asset' * (len(runs) > 1)} holds "
            f"{counted(seen, 'crossing')} of the limit. A network learns the signs of a fault from "
            "examples, so expect it to foresee only crossings that follow from normal behaviour."
        )
    if len(faults):
        study.tables["crossings"] = faults.drop(columns="side")


def _explanations(study: Study, runs: Runs) -> None:
    moments = gathered(runs, lambda run: run.moments.drop(columns=["end", "side", "value", "peak"]))
    if moments.empty:
        return
    marked = gathered(runs, lambda run: regions(run.cells))
    study.tables["explanations"] = numbered_through(runs, moments)
    study.tables["regions"] = numbered_through(runs, marked)
    figures = study.metrics
    figures["explanation"] = {
        "unit": figures["unit"],
        "mean_rise": moments["rise"].mean(),
        "largest_additivity_residual": moments["additivity_residual"].abs().max(),
    }
    if pd.notna(figures.get("faithfulness")):
        study.findings.append(
            f"Removing an alarm's marked cells takes away {figures['faithfulness']:z.0%} of its "
            f"forecast rise; a random region takes {figures['faithfulness_at_random']:z.0%}."
        )
    if standing := int(moments["standing"][moments["trigger"] != "actual"].sum()):
        study.findings.append(
            f"Standing, so that the marks say little: {counted(standing, 'alarm')}. The cause is a "
            "level that holds throughout the window, as in a slow drift, or the conditions."
        )
    if len(overlap := gathered(runs, lambda run: run.overlap)):
        study.tables["explanation_scores"] = scores = mask_scores(overlap)
        figures["explainers"] = scores.set_index("method").to_dict("index")
        mask, gradients, deviation, chance = scores["precision"]
        faults = counted(int(scores["faults"][0]), "fault")
        study.findings.append(
            f"Against the known pre-symptoms of {faults}, the masks "
            f"have precision {mask:.2f} and recall {scores['recall'][0]:.2f}. At the same area, "
            f"integrated gradients have precision {gradients:.2f}, the largest deviation "
            f"{deviation:.2f} and chance {chance:.2f}."
        )


def _wild_readings(study: Study, runs: Runs) -> None:
    """One logger's glitch in training sets a sensor's scale, and ruins the fit without an error."""
    found = []
    for asset, run in runs.items():
        rows = run.part(0)[run.sensors]
        away, span = (rows - rows.median()).abs(), rows.quantile(0.99) - rows.quantile(0.01)
        for name in rows.columns[(away.max() > WILD * span) & (span > 0)]:
            time, owner = away[name].idxmax(), f" of {asset}" if asset else ""
            found.append(f"{name}{owner} reads {rows[name][time]:g} on {run.clock.span(time)}")
    if found:
        study.findings.append(
            f"Wild readings in the training part spoil the forecasts: {'; '.join(found[:3])}. If "
            "they are not real, rule them out with the dataset's `limits` or `missing`."
        )


def _models(study: Study, runs: Runs) -> None:
    def model(run: Run) -> pd.DataFrame:
        record, grid = run.model["record"], run.grid
        row = dict(zip(("training", "validation", "test"), record["parts"], strict=True))
        row = {f"{part}_from": pd.Timestamp(time) for part, time in row.items()}
        row |= {"windows": record["windows"], "steps": grid.steps, "step": spell(grid.step)}
        row |= {"stride": spell(grid.between_forecasts), "epochs": len(record["history"])}
        return pd.DataFrame([row | {"sensors": ";".join(run.inputs)}])

    study.tables["models"] = models = gathered(runs, model)
    if len(features := gathered(runs, lambda run: run.ranking)):
        study.tables["features"] = features
    run, first = next(iter(runs.values())), models.iloc[0]
    study.findings.append(
        f"{'Of the first asset, all' if len(runs) > 1 else 'All'} figures are of the rows from "
        f"{run.clock.span(first['test_from'])}, which training never saw. A forecast is issued "
        f"every {first['stride']}, from {counted(len(run.inputs), 'sensor')} in {first['steps']} "
        f"steps of {first['step']}."
    )
    if run.grid.joined:
        study.findings.append(
            "As in the paper, missing readings are interpolated, which reads the future, and the "
            "rows on both sides of a stop count as consecutive."
        )


def _views(study: Study, runs: Runs) -> None:
    run, worst = next(iter(runs.values())), gravest(runs, 2)
    shown = most_in_alarm({asset: one.forecasts["alarm"] for asset, one in runs.items()})
    study.figure_data["timeline"] = gathered({asset: runs[asset] for asset in shown}, timeline)
    numbers = numbered_through(runs, worst)["id"]
    for rank, (index, moment) in enumerate(worst.iterrows(), start=1):
        views = close_up(runs[moment["asset"]], moment["id"])
        views["moment"] = views["moment"].assign(id=numbers[index], asset=moment["asset"])
        study.figure_data |= {f"alarm{rank}_{name}": data for name, data in views.items()}
    study.figure_notes |= {
        "units": run.quality["columns"]["units"],
        "clock": run.quality["clock"],
        "target": run.target,
        "limits": list(run.alarming.limits.values()),
    }
