"""However the rows of a log reach an output folder, its results are those of the whole log."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import faultlens
import faultlens.scoring.archive as archive
from faultlens.cli import main
from faultlens.config.detection import Training
from faultlens.detect.store import load
from faultlens.errors import InputError
from faultlens.forecast import forecaster
from faultlens.logs import read

OUT, WHOLE = Path("out"), Path("whole")


@pytest.fixture(autouse=True)
def _pieces_of_a_day(monkeypatch):
    monkeypatch.setattr(archive, "PIECE_ROWS", 1)


@pytest.fixture
def log(kit):
    """The bearing runs hot over one midnight, and the pressure drops later."""
    log = kit.pump("2024-03-11", 3, seed=1)
    log.loc["2024-03-11 22:00":"2024-03-12 03:00", "bearing"] += 6
    log.loc["2024-03-13 10:00":"2024-03-13 12:00", "pressure"] -= 2
    return log


@pytest.fixture
def days(kit, log):
    return [kit.write(rows, Path(f"logs/{day}.csv")) for day, rows in log.groupby(log.index.date)]


def test_each_day_has_its_own_verdict_and_an_alarm_spans_midnight(kit, model, log, days, capsys):
    def call(day):
        status = main(["score", str(model), str(day), "-o", "out", "--json"])
        told = json.loads(capsys.readouterr().out)
        return status, told["rows"], [(a["id"], a["new"], a["ongoing"]) for a in told["alarms"]]

    assert call(days[0]) == (3, 144, [(1, True, True)])
    assert call(days[0]) == (3, 0, [(1, False, True)])
    assert call(days[1]) == (3, 144, [(1, False, False)])
    assert call(days[1]) == (0, 0, [])
    assert call(days[2]) == (3, 144, [(2, True, False)])
    assert call("nothing.csv") == (1, 0, [])
    found = kit.tables(OUT)
    assert found["alarms.csv"]["sensors"].tolist() == ["bearing", "pressure"]

    # New files go on from the model's own log, which they need not bring along.
    unbroken = load(model).score(pd.concat([kit.pump("2024-03-01", 10), log]))[0].loc[log.index]
    assert_allclose(found["scores.parquet"]["score"], unbroken["score"], rtol=1e-9)
    faultlens.score(model, "logs", WHOLE)
    kit.same(OUT, WHOLE)


@pytest.mark.parametrize(
    ("seed", "detector", "settings"),
    [
        (0, "residual", {"resample": "70min", "running": {"flow": {"above": 70}}}),
        (1, "residual", {"timezone": "Asia/Kolkata", "resample": "1h", "min_rows_per_day": 20}),
        (2, "mahalanobis", {"resample": "20min", "aggregate": "first"}),
    ],
)
def test_overlapping_stretches_in_any_order_equal_the_whole(kit, log, seed, detector, settings):
    training = Training(detector=detector, train_share=1)
    model = kit.train(kit.pump("2024-02-01", 10), Path("model"), training=training, **settings)
    rng = np.random.default_rng(seed)
    cuts = [0, *sorted(rng.integers(10, len(log) - 10, 4)), len(log)]
    for n in rng.permutation(5):
        stretch = log.iloc[cuts[n] : cuts[n + 1] + rng.integers(0, 30)]
        faultlens.score(model, kit.write(stretch, Path(f"{n}.csv")), OUT)
    whole = faultlens.score(model, kit.write(log, Path("all.csv")), WHOLE)
    kit.same(OUT, WHOLE)
    assert whole.alarm
    assert whole.scores["time"].tolist() == read("all.csv", **settings).index.tolist()


def test_a_growing_file_whose_last_line_is_cut_short(kit, model, log):
    text = log.to_csv()
    for end in (text.index("2024-03-11 00:10"), text.index("2024-03-12 01:00") - 4, len(text)):
        Path("now.csv").write_text(text[:end])
        result = faultlens.score(model, "now.csv", OUT)
    assert "1 row from 2024-03-12 00:50:00 to 2024-03-12 00:50:00 had other" in result.notes[0]
    faultlens.score(model, "now.csv", WHOLE)
    kit.same(OUT, WHOLE)


def test_a_late_day_and_a_correction_are_scored_and_named(kit, model, log, days):
    faultlens.score(model, [days[0], days[2]], OUT)
    late = faultlens.score(model, days[1], OUT)
    assert "144 rows from 2024-03-12 00:00:00 to 2024-03-12 23:50:00 came late" in late.notes[0]

    log.loc["2024-03-13 10:00":"2024-03-13 12:00", "pressure"] += 2
    corrected = faultlens.score(model, kit.write(log.loc["2024-03-13"], Path("fixed.csv")), OUT)
    assert "13 rows from 2024-03-13 10:00:00 to 2024-03-13 12:00:00 had other" in corrected.notes[0]
    assert corrected.notes[1] == "Withdrawn or moved: 1 earlier alarm."
    # The faulty file is still in the folder, and does not come back with it.
    assert faultlens.score(model, "logs", OUT).outcome.rows == 0
    faultlens.score(model, log, WHOLE)
    kit.same(OUT, WHOLE)


def test_files_that_disagree_within_a_call_are_averaged_as_in_a_run_and_named(kit, model, log):
    files = [kit.write(log + shift, Path(f"{shift}.csv")) for shift in (-0.25, 0.25)]
    result = faultlens.score(model, files)
    assert result.notes[0].startswith("Rows disagree at 432 stamps")
    assert_allclose(result.scores["score"], faultlens.score(model, log).scores["score"], rtol=1e-6)


def test_sensors_may_come_in_separate_files(kit, model, log):
    kit.write(log[["flow", "bearing"]], Path("logs/a.csv"))
    with pytest.raises(InputError, match="'oil', 'pressure' are missing"):
        faultlens.score(model, "logs", OUT)
    kit.write(log[["oil", "pressure"]], Path("logs/b.csv"))
    faultlens.score(model, "logs", OUT)
    faultlens.score(model, log, WHOLE)
    kit.same(OUT, WHOLE)


def test_logs_without_times_follow_each_other(kit, log):
    past = kit.pump("2024-03-01", 10).reset_index(drop=True)
    model = kit.train(past, Path("model"), interval="10min")
    for name, rows in (("a", log[:200]), ("b", log[200:300]), ("b", log[200:]), ("a", log[:200])):
        rows.to_csv(f"{name}.csv", index=False)
        result = faultlens.score(model, f"{name}.csv", OUT)
    assert len(result.scores) == len(log)
    faultlens.score(model, ["a.csv", "b.csv"], WHOLE)
    kit.same(OUT, WHOLE)


def test_forecasts_span_midnight_and_get_their_actual_values_later(kit):
    model, log = kit.format_1 / "forecaster", read(kit.format_1 / "pump.csv")
    raised = forecaster.load(model).score(log)[0].query("alarm")["issued"]
    log.index += raised.iloc[1].ceil("D") - raised.iloc[1]  # midnight falls within the alarm
    for _, rows in log.groupby(log.index.floor("6h")):
        result = faultlens.score(model, rows, OUT)
    expected = forecaster.load(model).score(log)[0]
    pd.testing.assert_frame_equal(result.predictions, expected, rtol=1e-5)
    (alarm,) = result.alarms.itertuples()
    assert (alarm.start, alarm.end) == tuple(expected.query("alarm")["issued"].iloc[[0, -1]])
    assert alarm.sensors.startswith("oil")
    faultlens.score(model, log, WHOLE)
    kit.same(OUT, WHOLE)


def test_another_model_is_refused_until_it_may_score_everything_again(kit, model, log, days):
    faultlens.score(model, days[:2], OUT)
    before = {path: path.read_bytes() for path in OUT.glob("[!.]*")}
    other = kit.train(kit.pump("2024-03-01", 10, seed=5), Path("other"), resample="20min")
    for folder, files in ((other, days[:2]), (kit.format_1 / "forecaster", days[2])):
        with pytest.raises(InputError, match="another model's results"):
            faultlens.score(folder, files, OUT)
    assert {path: path.read_bytes() for path in OUT.glob("[!.]*")} == before
    faultlens.score(other, days[2], OUT, rescore=True)
    faultlens.score(other, log, WHOLE)
    kit.same(OUT, WHOLE)


def test_a_later_version_trusts_no_state_that_an_earlier_one_left(model, log, days, monkeypatch):
    faultlens.score(model, days[:2], OUT)
    monkeypatch.setattr("faultlens.stored.FORMAT", 99)
    monkeypatch.setattr("faultlens.scoring.timeline.VERSION", "later")
    found = faultlens.score(model, days[2], OUT).scores["score"]
    assert_allclose(found, load(model).score(log)[0]["score"], rtol=1e-9)


@pytest.mark.parametrize("damage", [Path.unlink, Path.touch, lambda p: p.write_text("x" * 999)])
def test_results_whose_history_is_lost_are_left_alone(kit, model, days, damage):
    faultlens.score(model, days[0], OUT)
    (history := OUT / ".faultlens.sqlite").write_bytes(b"")
    damage(history)
    with pytest.raises(InputError, match=r"\.faultlens\.sqlite"):
        faultlens.score(model, days[1], OUT)
    assert len(kit.tables(OUT)["scores.parquet"]) == 144


def test_calls_at_the_same_time_take_turns(kit, model, days):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda day: faultlens.score(model, day, OUT), days))
    faultlens.score(model, "logs", WHOLE)
    kit.same(OUT, WHOLE)


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_call_killed_while_it_writes_loses_nothing_and_tells_its_alarm_again(kit, model, days):
    faultlens.score(model, days[:2], OUT)
    killed = f"""
import os, faultlens, faultlens.scoring.publish as publish
def torn(table, path, zone):
    path.write_text("id,sta")
    os.kill(os.getpid(), {signal.SIGKILL:d})
publish.write_csv = torn
faultlens.score({str(model)!r}, {str(days[2])!r}, "out")
"""
    assert subprocess.run([sys.executable, "-c", killed]).returncode == -signal.SIGKILL
    assert kit.tables(OUT)["alarms.csv"]["sensors"].tolist() == ["bearing"]
    assert faultlens.score(model, days[2], OUT).status == "alarm"
    faultlens.score(model, "logs", WHOLE)
    kit.same(OUT, WHOLE)
