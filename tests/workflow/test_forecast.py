"""The forecast study from simulator to report, and a user's own fleet."""

import re

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from faultlens import score
from faultlens.forecast.forecaster import load
from faultlens.logs.reader import read

PAPER = """
datasets:
  lng:
    simulate: {machine: engine, ship: lng, days: 24, interval: 5min, format: parquet}
    inject:
      scenarios: {behaviour: 1, target: &target ME(S) 1 CYL EXH GAS TEMP H, limit: 600}
analyses:
  paper: {kind: forecast, target: *target, window: 3.5h, horizon: 1h, limit: 600,
          recipe: published, steps: 7, stride: 30min, epochs: 2}
"""
FLEET = """
datasets:
  pumps: {files: "logs/{asset}.csv", conditions: speed}
analyses:
  bearing: {kind: forecast, target: bearing, window: 6h, horizon: [1h, 2h], limit: 75, %s}
"""


@pytest.fixture(scope="module")
def mini(new_project):
    project = new_project().configure(PAPER)
    project.console = project.faultlens("run")
    return project


@pytest.fixture(scope="module")
def fleet(new_project):
    """Two hours after the oil pressure dips, the bearing runs hot. One pump's log is too short."""
    project, rng, rows = new_project(), np.random.default_rng(0), 5000
    dip = np.zeros(rows)
    for first in np.arange(60, rows - 60, 100) + rng.integers(-20, 20, 49):
        dip[first : first + 4] = 1
    log = pd.DataFrame(
        {
            "bearing": 60 + 25 * np.roll(dip, 12) + rng.normal(0, 0.5, rows),
            "oil": 4 - dip + rng.normal(0, 0.05, rows),
            "flow": rng.normal(100, 5, rows),
            "speed": rng.normal(1500, 20, rows),
        }
    ).round(3)
    log.insert(0, "time", pd.date_range("2024-03-01 00:03", periods=rows, freq="10min"))
    log.loc[rng.choice(rows, 100), "flow"] = np.nan
    log = log.drop(index=[*range(1000, 1300), *range(4000, 4100)])
    (project.folder / "logs").mkdir()
    log.to_csv(project.folder / "logs/good.csv", index=False)
    log.head(50).to_csv(project.folder / "logs/short.csv", index=False)
    project.console = project.configure(FLEET % "").faultlens("run", fails=True)
    project.log = log.set_index("time")
    return project


def test_every_table_and_data_figure_of_the_paper_is_produced(mini):
    def numbers(folder):
        names = (path.name for path in (mini.results / "analyses/paper" / folder).iterdir())
        return {int(match[1]) for name in names if (match := re.match(r"[a-z]+(\d+)_", name))}

    assert numbers("tables") == {2, 4, 6, 8, 9}
    assert numbers("figures") == {2, 6, 7, 8, 9, 10, 12}
    mini.assert_reproduces("paper", "forecast")
    assert "paper epoch 2/2" in mini.console
    assert "Table 9. Interpretability" in (mini.results / "report.html").read_text("utf-8")


def test_table_8_is_the_error_of_the_public_predictions(mini):
    table = mini.table("paper", "tables/table8_prediction_error.csv").set_index("method")
    rows = mini.table("paper", "predictions.parquet")
    assert len(table) == 6
    assert (table["forecasts"] == len(rows)).all()
    assert table["mse"]["LSTM"] == pytest.approx(((rows["predicted"] - rows["actual"]) ** 2).mean())
    assert table["paper_mse"]["LSTM"] == 0.013


def test_the_selection_takes_five_features_of_which_two_fall(mini):
    features = mini.table("paper", "tables/features.csv")
    assert len(features) == 75
    assert np.sign(features.query("selected")["pearson"]).value_counts().to_dict() == {1: 3, -1: 2}


def test_a_users_faults_are_foreseen_and_traced_to_the_sensor_that_led(fleet):
    metrics, alarms = fleet.metrics("bearing"), fleet.table("bearing", "alarms.csv")
    assert metrics["faults_warned"] == metrics["faults"] >= 10
    assert metrics["false_alarms"] == 0
    assert metrics["mse"] < metrics["baselines"]["persistence"]["mse"] / 10
    assert metrics["faithfulness"] > 0.8 > 0.3 > metrics["faithfulness_at_random"]
    assert list(alarms)[:7] == ["asset", "id", "start", "end", "peak", "pattern", "sensors"]
    assert alarms["sensors"].str.startswith("oil").all()
    assert not alarms["sensors"].str.contains("speed").any()
    oil = fleet.table("bearing", "alarm_sensors.csv").query("sensor == 'oil'")
    assert list(oil["observed"] - oil["expected"]) == pytest.approx([-1] * len(oil), abs=0.25)


def test_predictions_are_out_of_sample_and_come_from_the_stored_model(fleet):
    rows = fleet.table("bearing", "predictions.parquet")
    assert (rows["time"] - rows["issued"] == pd.to_timedelta(rows["horizon"])).all()
    assert list(rows["actual"]) == list(fleet.log["bearing"][rows["time"]])
    test = fleet.log.index[round(0.7 * len(fleet.log))]
    assert rows["issued"].min() == test + pd.Timedelta("5h50min")

    model = load(fleet.results / "analyses/bearing/model/good")
    again, _ = model.score(read(fleet.folder / "logs/good.csv", **model.reading).loc[test:])
    assert list(again.dropna()["predicted"]) == pytest.approx(list(rows["predicted"]), abs=1e-3)


def test_scoring_week_by_week_gives_the_workflows_forecasts_and_alarms(fleet, tmp_path):
    test = fleet.log.iloc[round(0.7 * len(fleet.log)) :]
    for _, week in test.groupby(test.index.floor("7D")):
        result = score(fleet.results / "analyses/bearing/model", week, tmp_path, asset="good")
    verified = result.predictions.dropna(subset="actual").reset_index(drop=True)
    assert_frame_equal(verified, fleet.table("bearing", "predictions.parquet"), rtol=1e-5)
    for name in ("alarms.csv", "alarm_sensors.csv"):
        expected = fleet.table("bearing", name).drop(columns="false", errors="ignore")
        assert_frame_equal(pd.read_csv(tmp_path / name), expected, rtol=1e-3, atol=1e-4)

    # Rows after the model's own log are forecast from the first on.
    later = test.tail(3).set_axis(test.index[-3:] + pd.Timedelta("30min"))
    assert len(score(fleet.results / "analyses/bearing/model/good", later).predictions) == 3 * 2


def test_a_short_log_fails_the_run_with_its_cause_and_spares_the_others(fleet):
    assert re.search(r"asset short: The training part .* Use a longer log", fleet.console)
    ranked = pd.read_csv(fleet.results / "attention.csv").set_index("asset")
    assert ranked["status"]["short"] == "no result"
    assert "bearing may rise above 75 at" in ranked["why"]["good"]


def test_new_limits_and_masks_train_nothing_again(fleet):
    console = fleet.configure(FLEET % "area: 0.05, lower_limit: 40").faultlens("run", "-n")
    assert "rule issue_forecasts" in console
    assert "rule fit_" not in console
