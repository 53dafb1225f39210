"""Detectors side by side, and known faults kept out of training."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from faultlens.logs.download import download


def test_a_listed_fault_stays_out_of_training_and_the_scoreboard_counts_as_scikit_learn(project):
    log = project.write_pump("pump.csv", fault=[*range(200, 1000), *range(2400, 2500)])
    times = log["time"]
    (project.folder / "faults.csv").write_text(
        f"start,end,sensors\n{times[200]},{times[999]},bearing\n{times[2400]},{times[2499]},bearing\n"
    )
    project.configure("""
datasets: {pump: {files: pump.csv, events: faults.csv}}
analyses:
  told: {kind: anomaly, compare: mahalanobis}
  blind: {kind: anomaly, detector: mahalanobis, exclude_events: false, compare: residual}
""").run()

    folder = project.results / "studies/scoreboard"
    board = pd.read_csv(folder / "detectors.csv").set_index(["analysis", "method"])
    alarm = project.table("told", "scores.parquet")["alarm"][1500:]
    truth = log.index[1500:].isin(range(2400, 2500))
    assert board["f1"]["told", "residual detector"] == pytest.approx(f1_score(truth, alarm))
    assert board["f1"]["told", "always alarm"] == pytest.approx(f1_score(truth, truth | True))
    assert (board["f1"].loc[:, ["residual detector", "MT method"]] > 0.9).to_dict() == {
        (name, method): name == "told"
        for name in ("told", "blind")
        for method in ("residual detector", "MT method")
    }
    hits = pd.read_csv(folder / "explainers.csv").set_index(["analysis", "method"])["hit_rate"]
    assert hits["told", "residual detector"] == 1
    assert hits["told", "chance at the same alarm rate"] == 0.25
    assert "Scoreboard" in (project.results / "report.html").read_text("utf-8")


def test_the_servers_arrays_become_logs_with_their_labels(mirror, tmp_path):
    download("asd", tmp_path, mirror)
    events = pd.read_csv(tmp_path / "events.csv", parse_dates=["start", "end"])
    assert (len(events), events["asset"].nunique()) == (77, 12)
    assert events["sensors"].str.count("metric").mean() / 19 == pytest.approx(0.45, abs=0.005)

    test = pd.read_parquet(tmp_path / "omi-2.parquet").set_index("time")["2020-02-01":]
    values, labels = (
        pickle.loads((mirror / f"asd/processed/omi-2_{part}.pkl").read_bytes())
        for part in ("test", "test_label")
    )
    assert np.array_equal(test, values)
    covered = np.zeros(len(test), bool)
    for event in events[events["asset"] == "omi-2"].itertuples():
        covered |= (test.index >= event.start) & (test.index <= event.end)
    assert np.array_equal(covered, labels > 0)
