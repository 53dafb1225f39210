"""An engineer with logs of their own."""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from faultlens import score
from faultlens.detect.store import load
from faultlens.logs import read

ROOT = Path(__file__).parents[2]
FAULT = slice(2400, 2440)


def test_three_lines_and_plain_snakemake_give_an_explained_alarm(project):
    log = project.write_pump("site/pump.csv", fault=FAULT)
    (project.folder / "site/c.yaml").write_text("datasets:\n  pump:\n    files: pump.csv\n")
    command = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "--cores", "2"]
    subprocess.run([*command, "--configfile", "site/c.yaml"], cwd=project.folder, check=True)

    assert [path.name for path in (project.results / "analyses").iterdir()] == ["pump"]
    (alarm,) = project.table("pump", "alarms.csv").itertuples()
    assert alarm.sensors == "bearing"
    assert log["time"][2400] <= pd.Timestamp(alarm.start) <= log["time"][2403]
    (cause,) = project.table("pump", "alarm_sensors.csv").itertuples()
    assert cause.observed - cause.expected == pytest.approx(6, abs=1.2)
    assert "first 50% of the log" in (project.results / "report.html").read_text("utf-8")
    scores, _ = load(project.results / "analyses/pump/model").score(
        read(project.folder / "site/pump.csv")
    )
    assert scores["score"].tolist() == project.table("pump", "scores.parquet")["score"].tolist()


def test_init_writes_a_config_that_runs_and_a_healthy_log_gives_empty_tables(project):
    project.write_pump("logs/a.csv")
    project.faultlens("init", "logs")
    written = (project.folder / "faultlens.yaml").read_text()
    assert "exists already" in project.faultlens("init", "logs", fails=True)
    assert (project.folder / "faultlens.yaml").read_text() == written
    project.run()
    alarms = project.table("logs_health", "alarms.csv")
    assert (len(alarms), list(alarms)) == (0, ["id", "start", "end", "peak", "pattern", "sensors"])


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ("datasets: {p: {files: pmup.csv}}", ["datasets.p.files", "Did you mean 'pump.csv'"]),
        ("datasets: {p: {files: pump.csv, events: no.csv}}", ["datasets.p.events", "no.csv"]),
        ("datasets: {p: {files: pump.csv, resampel: 1h}}", ["datasets.p", "'resample'"]),
    ],
)
@pytest.mark.parametrize("options", [[], ["--config", "seed=1"]])
def test_a_mistake_in_the_config_stops_the_run_before_any_job(project, config, words, options):
    project.write_pump("pump.csv")
    console = project.configure(config).faultlens("run", *options, fails=True)
    assert all(word in console for word in words)
    assert "Traceback" not in console
    assert not project.results.exists()


def test_an_unusable_log_fails_the_run_with_its_cause_on_the_console_and_in_the_report(project):
    project.write_pump("pump.csv")
    project.configure("datasets: {p: {files: pump.csv, running: {flow: {above: 999}}}}")
    for _ in range(2):
        console = project.faultlens("run", fails=True)
        assert "wants flow above 999" in console[-400:]
    assert "wants flow above 999" in (project.results / "report.html").read_text("utf-8")


def test_local_times_come_back_local_and_a_sensor_that_falls_silent_is_named(project):
    log = project.write_pump("pump.csv", fault=FAULT)
    log.loc[2800:, "pressure"] = None
    log.to_csv(project.folder / "pump.csv", index=False)
    project.configure("datasets: {p: {files: pump.csv, timezone: Asia/Tokyo}}").run()
    assert project.table("p", "alarms.csv")["start"].tolist() == [f"{log['time'][2402]}+09:00"]
    page = (project.results / "report.html").read_text("utf-8")
    assert f"No more readings of pressure after {log['time'][2799]:%d %b %Y %H:%M}" in page


def test_events_with_offsets_need_the_logs_zone_and_injection_follows_it(project):
    project.write_pump("pump.csv", rows=200)
    (project.folder / "events.csv").write_text("start,label\n2024-03-01T05:00+09:00,leak\n")
    fault = "{label: hot, shifts: {bearing: 5}, count: 2}"
    keys = f"files: pump.csv, events: events.csv, inject: {{faults: [{fault}], after: 2024-03-02}}"
    target = "results/datasets/p/events.csv"
    project.configure(f"datasets: {{p: {{{keys}}}}}")
    assert "Set `timezone`" in project.faultlens("run", "--until", "gather_dataset", fails=True)
    project.configure(f"datasets: {{p: {{{keys}, timezone: Asia/Tokyo}}}}")
    project.run("--until", "gather_dataset")
    leak, *injected = pd.read_csv(project.folder / target)["start"]
    assert leak == "2024-03-01 05:00:00+09:00"
    assert min(injected) >= "2024-03-02"


def test_a_bad_asset_costs_the_others_nothing_and_odd_names_stay_text(project):
    odd = "=<b>$x$ 온도"
    for seed, asset in enumerate(["T 1", "터빈"]):
        log = project.write_pump(f"scada/{asset}/a.csv", seed=seed, fault=FAULT)
        log.rename(columns={"bearing": odd}).to_csv(
            project.folder / f"scada/{asset}/a.csv", index=False
        )
    project.write_pump("scada/short/a.csv", rows=20)
    (project.folder / "scada/empty").mkdir()
    (project.folder / "scada/empty/a.csv").touch()
    project.configure("datasets: {fleet: {files: 'scada/{asset}/*.csv'}}")
    console = project.faultlens("run", fails=True)

    assert "asset empty" in console
    assert "asset short: The log has 20 rows" in console
    alarms = project.table("fleet", "alarms.csv")
    assert alarms[["asset", "id", "sensors"]].to_numpy().tolist() == [
        ["T 1", 1, f"'{odd}"],
        ["터빈", 2, f"'{odd}"],
    ]
    assert len(list((project.results / "analyses/fleet/model").glob("*/model.json"))) == 2
    quality = json.loads((project.results / "datasets/fleet/quality.json").read_bytes())["assets"]
    assert "error" in quality["empty"]
    ranked = pd.read_csv(project.results / "attention.csv")
    assert list(ranked["asset"][ranked["status"] == "no result"]) == ["empty", "short"]
    assert ranked.set_index("asset")["alarm"].dropna().to_dict() == {"T 1": 1, "터빈": 2}
    page = (project.results / "report.html").read_text("utf-8")
    assert "=&lt;b&gt;$x$ 온도" in page
    assert odd not in page


def test_daily_scoring_gives_the_workflows_tables(project):
    """With retraining, a zone whose clock changes, and intervals and an alarm across midnight."""
    logs = {
        asset: project.write_pump("a.csv", 6000, seed, fault=slice(first, first + 100))
        for seed, (asset, first) in enumerate({"A": 5150, "=B": 4300}.items())
    }
    logs["A"].loc[3000:3060, "pressure"] += 2
    log = pd.concat(logs, names=["unit"]).reset_index("unit")
    log.to_csv(project.folder / "a.csv", index=False)
    project.configure("""
datasets:
  p: {files: a.csv, asset: unit, timezone: Europe/Oslo, resample: 35min,
      running: {flow: {above: 65}}}
analyses: {w: {kind: warning, retrain_every: 10D}}
""").run()
    for day, rows in log.groupby(log["time"].dt.floor("6D")):
        rows.to_csv(file := project.folder / f"{day:%F}.csv", index=False)
        score(project.results / "analyses/w/model", file, project.folder / "scored")
    assert project.table("w", "alarms.csv")["pattern"].duplicated().any()
    for name in ("scores.parquet", "contributions.parquet", "alarms.csv", "alarm_sensors.csv"):
        found = project.table("w", project.folder / "scored" / name)
        assert_frame_equal(found, project.table("w", name), rtol=1e-8, obj=name)


def test_an_asset_column_events_and_a_sweep_over_every_detector_with_retraining(project):
    logs = {
        asset: project.write_pump(
            "a.csv", seed=seed, fault=FAULT if asset == "A" else None, step="1h"
        )
        for seed, asset in enumerate("AB")
    }
    pd.concat(logs, names=["unit"]).reset_index("unit").to_csv(
        project.folder / "a.csv", index=False
    )
    start, end = logs["A"]["time"][[2400, 2439]]
    (project.folder / "faults.csv").write_text(
        f"start,end,asset,sensors\n{start},{end},A,bearing\n"
    )
    project.configure("""
datasets: {p: {files: "*.csv", asset: unit, events: faults.csv, conditions: flow}}
analyses: {w: {kind: warning, sweep: {detector: [residual, forest, svm, mahalanobis]}}}
""").run()
    assert project.table("w", "alarms.csv")[["asset", "sensors"]].to_numpy().tolist() == [
        ["A", "bearing"]
    ]
    variants = project.table("w", "tables/variants.csv").set_index("detector")
    assert list(variants.index) == ["residual", "forest", "svm", "mahalanobis"]
    assert variants.loc["residual", ["faults", "faults_found", "false_alarms"]].tolist() == [
        1,
        1,
        0,
    ]


def test_times_without_an_offset_are_on_the_wall_clock_of_logs_that_have_one(project):
    log = project.write_pump("pump.csv", rows=1000)
    log.assign(time=log["time"].dt.tz_localize("-08:00")).to_csv(project.folder / "pump.csv")
    (project.folder / "events.csv").write_text("start,end\n2024-03-05 05:00,2024-03-05 06:00\n")
    fault = "{label: hot, shifts: {bearing: 5}, duration: 1h, after: 2024-03-07 20:00}"
    project.configure(
        f"datasets: {{p: {{files: pump.csv, events: events.csv, inject: [{fault}]}}}}\n"
        "analyses: {p: {kind: anomaly, train_until: 2024-03-04}}"
    ).run("--until", "fit_detector", "gather_dataset")
    listed, injected = pd.read_csv(project.results / "datasets/p/events.csv")["start"]
    assert listed == "2024-03-05 13:00:00"
    assert injected >= "2024-03-08 04:00"
    (model,) = project.results.glob("work/analyses/p/**/model.json")
    assert str(load(model.parent).terms[0].trained_to) == "2024-03-04 07:50:00"


def test_an_asset_is_read_again_when_the_files_that_tell_its_date_order_change(project):
    def write(asset, start, rows, stamp):
        log = project.write_pump(f"{asset}.csv", rows, start=start)
        log.to_csv(project.folder / f"{asset}.csv", index=False, date_format=stamp)

    def first_day_of_large():
        assert project.run(*until)["ingest_logs"] == 2
        assert not project.run(*until)
        return str(pd.read_parquet(project.folder / target).query("asset == 'large'")["time"].min())

    target, until = "results/datasets/p/readings.parquet", ("--until", "gather_dataset")
    write("large", "2024-03-01", 100, "%d/%m/%Y %H:%M")
    with (project.folder / "large.csv").open("a") as file:
        file.write((" " * 50_000 + "\n") * 101)  # an asset above 5 MB has a job of its own
    write("small", "2024-03-13", 100, "%d/%m/%Y %H:%M")
    project.configure("datasets: {p: {files: '{asset}.csv'}}")
    assert first_day_of_large() == "2024-03-01 00:00:00"
    write("small", "2024-03-13", 100, "%m/%d/%Y %H:%M")
    assert first_day_of_large() == "2024-01-03 00:00:00"
