"""Both detection papers from simulator to report, on small logs."""

import re

import numpy as np
import pandas as pd
import pytest

CONFIG = """
datasets:
  engine: {simulate: {machine: engine, days: 30}, inject: engine_patterns}
  radar: {simulate: {machine: radar, start: 2018-03-01, end: 2018-11-01}}
analyses:
  anomaly: {kind: anomaly, dataset: engine, recipe: published}
  warning: {kind: warning, dataset: radar, recipe: published, train_window: 3MS,
            train_until: 2018-06-01, scalers: minmax}
"""


@pytest.fixture(scope="module")
def mini(new_project):
    project = new_project().configure(CONFIG)
    project.console = project.faultlens("run")
    return project


def numbers(project, analysis, folder):
    names = (path.name for path in (project.results / "analyses" / analysis / folder).iterdir())
    return {int(match[1]) for name in names if (match := re.match(r"[a-z]+(\d+)_", name))}


def test_the_last_line_is_the_reports_path(mini):
    assert mini.console.splitlines()[-1] == f"Report: {mini.results / 'report.html'}"


def test_every_table_and_data_figure_of_both_papers_is_produced(mini):
    assert numbers(mini, "anomaly", "tables") == {2, 3, 4, 5}
    assert numbers(mini, "anomaly", "figures") == {1, *range(7, 20)}
    assert numbers(mini, "warning", "tables") == {1, 2, 3, 4}
    assert numbers(mini, "warning", "figures") == set(range(16, 23))
    for study in ("anomaly", "warning"):
        mini.assert_reproduces(study, study)


def test_the_report_stands_alone_and_shows_everything(mini):
    page = (mini.results / "report.html").read_text("utf-8")
    assert not re.search(r"""(src|href)=["'](?!data:|#)""", page)
    # Each timeline is shown as a board instead.
    assert page.count('class="board"') == 2
    assert page.count("<img") + 2 == len(list(mini.results.glob("*/*/figures/*.png")))
    assert page.count("simulated data") > page.count("<img")
    for analysis in ("anomaly", "warning"):
        claims = mini.table(analysis, "tables/claims.csv")
        assert "not testable" not in set(
            claims["verdict"][claims["claim"].str.contains("SHAP names|γ")]
        )
        assert all(evidence in page for evidence in claims["evidence"].str.split("[>']").str[0])


@pytest.mark.parametrize("analysis", ["anomaly", "warning"])
def test_the_public_files_agree_with_each_other(mini, analysis):
    scores, alarms = mini.table(analysis, "scores.parquet"), mini.table(analysis, "alarms.csv")
    parts = mini.table(analysis, "contributions.parquet").set_index("time")
    sensors = mini.table(analysis, "alarm_sensors.csv")
    assert list(scores) == ["time", "score", "threshold", "alarm"]
    assert list(alarms) == ["id", "start", "end", "peak", "pattern", "sensors"]
    assert list(sensors) == ["id", "sensor", "share", "observed", "expected", "kind"]
    inside = [scores["time"].between(alarm.start, alarm.end) for alarm in alarms.itertuples()]
    assert np.sum(inside, axis=0).tolist() == scores["alarm"].tolist()
    assert alarms["sensors"].tolist() == sensors.groupby("id")["sensor"].agg(";".join).tolist()
    first = [parts.loc[alarm.start : alarm.end].sum().idxmax() for alarm in alarms.itertuples()]
    assert first == alarms["sensors"].str.split(";").str[0].tolist()
    assert mini.metrics(analysis)["explanation"]["largest_additivity_residual"] < 1e-9


def test_the_forest_flags_one_percent_of_cylinder_means_at_sea(mini):
    readings = pd.read_parquet(mini.results / "datasets/engine/readings.parquet")
    assert (readings["ME1_RPM"] > 70).all()
    assert (readings["time"].dt.minute % 10 == 0).all()
    assert mini.table("anomaly", "scores.parquet")["alarm"].mean() == pytest.approx(0.01, abs=0.001)
    inputs = set(mini.table("anomaly", "contributions.parquet"))
    assert "ME1_CYL_CFW_OUTLET_TEMP" in inputs
    assert "ME1_CYL1_CFW_OUTLET_TEMP" not in inputs
    naming = mini.metrics("anomaly")["naming"]
    assert naming["contributions"]["hit_rate"] > 2 * naming["chance"]["hit_rate"]


def test_the_failing_fan_is_warned_of_and_named(mini):
    assert mini.metrics("warning")["models"] == 5
    assert mini.table("warning", "tables/faults.csv")["named_lead_days"][0] > 10
    table = mini.table("warning", "tables/table3_defect_attribution.csv").set_index("sensor")
    assert table["sn_ratio_db"].idxmax() == "CPU_FAN2_RPM"
    readings = pd.read_parquet(mini.results / "datasets/radar/readings.parquet").set_index("time")
    history = readings.loc["2018-05-01":"2018-07-31"]
    z = (readings.loc[table["defect"].iloc[0]] - history.mean()) / history.std(ddof=0)
    assert table["sn_ratio_db"].tolist() == pytest.approx((10 * np.log10(z**2)).tolist(), abs=1e-5)


def test_a_second_run_does_nothing(mini):
    assert not mini.run()
