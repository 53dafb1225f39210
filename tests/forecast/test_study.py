"""The evaluation and its figures, where there is little to evaluate."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from faultlens.config.variants import variants
from faultlens.evaluate.forecast.analysis import evaluate
from faultlens.evaluate.forecast.run import Run
from faultlens.explain.forecasts import explain_forecasts
from faultlens.forecast.baselines import baseline_forecasts
from faultlens.forecast.forecaster import Forecaster, save
from faultlens.jobs import studies
from faultlens.jobs.files import read_json, read_tables
from faultlens.logs.truth import combined
from faultlens.report.forecast_figures import forecast_figures
from faultlens.report.forecast_paper_figures import paper_figures
from faultlens.report.page import analysis_section
from faultlens.report.style import Stored

PUBLISHED = Path(__file__).parents[2] / "config/published"


@pytest.fixture
def study_of(settings, tmp_path):
    def made(logs, **changes):
        chosen, runs = settings(**{"baselines": "persistence", "epochs": 1} | changes), {}
        for asset, log in logs.items():
            columns = {"sensors": list(log), "conditions": [], "context": [], "groups": {}}
            model, selection = Forecaster.fit(log, columns, chosen, 0)
            model = replace(model, alarming=chosen)
            save(model, tmp_path)
            test = log.loc[model.test_from :]
            forecasts, _ = model.score(test)
            runs[asset] = Run(
                log,
                {"columns": {"units": {}}, "clock": "as written"},
                combined([]).assign(asset=asset),
                read_json(tmp_path / "model.json"),
                *selection[1:],
                forecasts,
                baseline_forecasts(chosen.baselines, log, model.framing, chosen, 0),
                *explain_forecasts(model, test, forecasts),
            )
        published = {path.stem: pd.read_csv(path) for path in PUBLISHED.glob("forecast_*")}
        study, alarms, sensors = evaluate([(variants(chosen, 0)["main"], runs)], None, published)
        folder = tmp_path / "study"
        studies.save(study, [], "" not in logs, tmp_path / "tables", folder)
        summary = read_json(folder / "summary.json")
        # It fails on a table without a caption.
        tables, board = read_tables(folder / "tables"), read_tables(folder / "board")
        analysis_section("forecast", summary, tables, [], board, {})
        stored = Stored(read_tables(folder / "figure_data"), summary["notes"])
        figures = [name for name, _ in (*forecast_figures(stored), *paper_figures(stored))]
        return study, alarms, sensors, figures

    return made


def test_one_sensor_without_a_limit_or_baselines_is_just_forecast(log, study_of):
    study, alarms, _, figures = study_of({"": log[["temp"]]}, baselines=[])
    assert list(study.tables) == ["errors", "outlook", "models"]
    assert alarms.empty
    assert figures == ["forecast_timeline"]


def test_a_limit_that_was_never_reached_comes_with_a_caution(log, study_of):
    study, _, _, figures = study_of({"": log}, limit=1000, paper=True)
    assert study.findings[0] == "No alarm. The limit was never crossed in the test part."
    assert any("holds 0 crossings" in finding for finding in study.findings)
    assert {claim["verdict"] for claim in study.claims} == {"not testable"}
    assert "figure12_explanation" not in figures


def test_alarms_are_numbered_through_a_fleet_with_a_quiet_asset(log, study_of):
    fleet = {
        "a": log,
        "b": log.assign(temp=log["temp"] / 100 + 50),
        "c": log[::-1].set_axis(log.index),
    }
    study, alarms, sensors, figures = study_of(fleet, limit=58, lower_limit=42, paper=True)
    assert "b" not in set(alarms["asset"])
    assert alarms["id"].tolist() == list(range(1, len(alarms) + 1))
    assert sensors.groupby("id")["share"].sum().tolist() == pytest.approx([1] * len(alarms))
    assert alarms["false"].sum() == study.metrics["false_alarms"]
    assert (alarms["peak"] > 58).any() and (alarms["peak"] < 42).any()
    # The third asset's sensor follows the target, so its crossings are explained as missed.
    explained = study.tables["explanations"]
    assert (explained["id"] > len(alarms)).equals(explained["trigger"] == "actual")
    assert (explained["trigger"] == "actual").any()
    assert "gravest_alarm_2" in figures


def test_a_slow_drift_is_put_down_to_its_level_and_not_to_a_noisy_sensor(log, study_of):
    noise = np.random.default_rng(0).normal(size=len(log))
    drifting = log.drop(columns="lead").assign(temp=np.linspace(500, 620, len(log)) + noise)
    study, alarms, sensors, _ = study_of({"": drifting}, limit=605)
    assert alarms["standing"].all()
    assert set(alarms["sensors"]) == {"temp"}
    assert sensors["observed"].iloc[0] == pytest.approx(603, abs=3)
    assert sensors["expected"].iloc[0] == pytest.approx(536, abs=1)
    assert "No brief sign, but a lasting level: temp 6" in study.leads[0]["text"]
    assert study.board["marks"].empty
    assert any(finding.startswith("Standing") for finding in study.findings)


def test_a_glitch_in_the_training_part_is_named(log, study_of):
    glitched = log.copy()
    glitched.loc["2024-01-02 00:03", "temp"] = 32767
    study, *_ = study_of({"": glitched})
    assert any(": temp reads 32767 on 02 Jan 2024 00:03. " in line for line in study.findings)


@pytest.mark.parametrize(("limit", "cautioned"), [(50, True), (62, False)])
def test_alarms_that_are_mostly_on_come_with_a_caution(log, study_of, limit, cautioned):
    study, *_ = study_of({"": log}, limit=limit)
    assert ("these counts say little" in study.findings[1]) == cautioned
