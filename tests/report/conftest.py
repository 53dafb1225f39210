"""Made-up alarms, whose every property is known, through the real evaluation and page script."""

import json
import runpy
import shutil
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from faultlens.config.detection import Anomaly
from faultlens.detect.features import Features
from faultlens.detect.monitor import Monitor, Term
from faultlens.evaluate.detection.alarm_tables import alarm_tables
from faultlens.evaluate.detection.board import detection_board
from faultlens.evaluate.detection.judgement import judge
from faultlens.evaluate.detection.overview import describe_alarms, key_figures
from faultlens.evaluate.detection.run import Run
from faultlens.evaluate.study import Study
from faultlens.explain.alarms import Explanation
from faultlens.jobs.files import write_csv, write_json
from faultlens.jobs.studies import public, save
from faultlens.logs.truth import combined, faults_of

SCRIPT = Path(__file__).parents[2] / "scripts/report/render_report.py"
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


def _run(alarms=(), rows=2400, step="1h", sensors=("oil", "exhaust"), zone=None, events=()):
    """From 1 March 2024 UTC, trained on a tenth. An alarm is (first row, rows, sensor, offset).

    The offset is also its score, against a threshold of 1. An offset of "stuck" freezes the sensor.
    """
    rng = np.random.default_rng(0)
    times = pd.date_range("2024-03-01", periods=rows, freq=step, unit="us")
    expected = pd.DataFrame(
        {name: 400 + 30 * np.sin(np.arange(rows) / 50 + n) for n, name in enumerate(sensors)}, times
    )
    readings = expected + rng.normal(0, 0.3, expected.shape)
    parts, stuck = np.zeros(expected.shape), np.zeros(expected.shape, bool)
    for first, length, sensor, offset in alarms:
        cells = slice(first, first + length), list(sensors).index(sensor)
        stuck[cells] = frozen = isinstance(offset, str)
        readings.iloc[cells] = 412.0 if frozen else expected.iloc[cells] + offset
        parts[cells] = 99 if frozen else np.abs(offset)
    score = pd.Series(np.maximum(parts.sum(axis=1), rng.uniform(0.3, 0.9, rows)), times)
    features = Features({name: [name] for name in sensors}, [], dict.fromkeys(sensors, "°C"))
    term = Term(None, None, times[0], times[rows // 10], rows // 10, "")
    quality = {"interval_seconds": pd.Timedelta(step).total_seconds()}
    quality |= {"clock": "UTC" if zone else "as written", "columns": {"groups": {}, "units": {}}}
    parts, stuck = (pd.DataFrame(cells, times, list(sensors)) for cells in (parts, stuck))
    return Run(
        readings,
        quality,
        Monitor(features, [term], reading={"timezone": zone}),
        pd.DataFrame({"score": score, "threshold": 1.0, "alarm": score > 1}),
        Explanation(parts, expected, score * 0, stuck),
        faults_of(combined([pd.DataFrame(events)]), timedelta(days=20)),
    )


def _evaluated(runs, **settings):
    settings, study = Anomaly(kind="anomaly", dataset="plant", **settings), Study()
    judged = any(run.faults for run in runs.values())
    study.metrics |= key_figures(runs, settings, judged)
    if judged:
        judge(study, runs, settings, pd.DataFrame())
    alarms, sensors = alarm_tables(runs)
    describe_alarms(study, runs, settings)
    detection_board(study, runs, settings, alarms, sensors)
    return study, alarms, sensors


@pytest.fixture(scope="session")
def run():
    return _run


@pytest.fixture(scope="session")
def study_of():
    return lambda runs, **settings: _evaluated(runs, **settings)[0]


@pytest.fixture
def report(tmp_path, monkeypatch):
    """Write the page of one analysis, and return its folder."""
    monkeypatch.setattr("faultlens.jobs.job.start", lambda job: json.loads(job.settings))

    def write(runs, unreadable=(), across=(), simulated_twin=False):
        study, alarms, sensors = _evaluated(runs)
        fleet, zone = "" not in runs, study.figure_notes["zone"]
        save(study, [], fleet, tmp_path / "tables", tmp_path / "study")
        write_csv(public(alarms, fleet), tmp_path / "alarms.csv", zone)
        write_csv(public(sensors, fleet), tmp_path / "alarm_sensors.csv")
        read = {"rows": {"read": 1, "dropped": {}, "kept": 1}, "notes": []}
        assets = {asset: read | one.quality for asset, one in runs.items()}
        assets |= {asset: {"error": "The file is empty."} for asset in unreadable}
        write_json({"assets": assets}, tmp_path / "quality.json")
        contents = {
            "datasets": [{"name": "plant", "simulated": False, "injected": False, "credit": None}],
            "analyses": [
                {"name": "health", "kind": "anomaly", "recipe": "recommended", "dataset": "plant"}
            ],
        }
        if simulated_twin:
            contents["datasets"] += [contents["datasets"][0] | {"name": "twin", "simulated": True}]
            contents["analyses"] += [contents["analyses"][0] | {"name": "trial", "dataset": "twin"}]
        given = {"qualities": "quality.json", "studies": "study"}
        given |= {"coverages": "figures", "figures": "figures"}
        given = {key: [tmp_path / name] * (1 + simulated_twin) for key, name in given.items()}
        made = {"page": "report.html", "attention": "attention.csv", "problems": "problems.txt"}
        job = SimpleNamespace(
            settings=json.dumps(contents),
            input=SimpleNamespace(across=across, **given),
            output=SimpleNamespace(**{key: tmp_path / name for key, name in made.items()}),
        )
        runpy.run_path(str(SCRIPT), {"snakemake": job})
        return tmp_path

    return write


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("`chromium` is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def visit(browser):
    """Open a report, far from the site's zone. It may neither fail nor ask for anything."""
    context = browser.new_context(timezone_id="America/Los_Angeles", offline=True)
    context.set_default_timeout(60_000)
    trouble = []

    def opened(folder):
        page, address = context.new_page(), (folder / "report.html").as_uri()
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda line: line.type == "error" and trouble.append(line.text))
        own = (address, "data:", "blob:")
        page.on("request", lambda asked: asked.url.startswith(own) or trouble.append(asked.url))
        page.goto(address)
        page.wait_for_selector(".board[aria-busy=false]")
        return page

    yield opened
    context.close()
    assert not trouble
