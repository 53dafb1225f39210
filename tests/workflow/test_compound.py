"""The compound paper from simulator to report, and a user's own recordings."""

import os
import re

import numpy as np
import pandas as pd
import pytest

from faultlens import score
from faultlens.config.compound import PAPER_METHODS
from faultlens.jobs.compound_scoring import score_sheets

PAPER = """
datasets:
  pump: {simulate: {machine: pump, recordings: 2, turns: 30}}
analyses:
  paper: {kind: compound, recipe: published, splits: recording, folds: 2, filter_epochs: 1}
"""


def test_the_paper_in_miniature(project):
    project.configure(PAPER).run()
    project.assert_reproduces("paper", "compound")
    table = project.table("paper", "tables/table2_methods.csv").set_index(["split", "method"])
    accuracy = table["subset_accuracy"].unstack()[list(PAPER_METHODS)]
    assert set(accuracy.index) == {"random", "recording", "paper"}
    assert (accuracy.loc["random"] > 0.6).all()
    assert accuracy.loc["random"].mean() > accuracy.loc["recording"].mean() > 2 / 9
    predictions = project.table("paper", "predictions.parquet")
    assert list(predictions) == ["file", "segment", "fold", "predicted", "actual"]
    right = (predictions["predicted"] == predictions["actual"]).mean()
    assert right == pytest.approx(accuracy.loc["random", "label_powerset"])
    assert len(project.metrics("paper")["labels"]) == 6
    assert project.table("paper", "tables/claims.csv")["verdict"][0] == "holds"
    page = (project.results / "report.html").read_text("utf-8")
    assert page.count("<img") == len(list(project.results.glob("*/*/figures/*.png")))
    assert set(re.findall(r"(?:Table|Figure) \d(?=\. [A-Z])", page)) == {
        *("Table 1", "Table 2", "Figure 6", "Figure 7")
    }


def write_fan(path, faults, rpm, seed):
    """One axis at 4 kHz, as text. The sheet's speed is the nameplate's, 1% too high."""
    rng = np.random.default_rng(seed)
    angle = 2 * np.pi * 0.99 * rpm / 60 * np.arange(12_000) / 4000 + rng.uniform(0, 7)
    sizes = {1: 0.3 + 3 * ("imbalance" in faults), 3: 1.5 * ("loose" in faults), 9: 1}
    signal = rng.normal(size=len(angle)) + sum(a * np.sin(n * angle) for n, a in sizes.items())
    np.savetxt(path, signal * rng.uniform(0.8, 1.2), "%.4f")


def test_a_users_fan_with_a_bad_recording_that_is_then_replaced(project):
    rows = [
        {
            "file": f"{faults}{rpm}.txt",
            "labels": faults,
            "sample_rate": 4000,
            "rpm": rpm,
            "group": rpm,
        }
        for faults in ("", "imbalance", "loose", "imbalance;loose")
        for rpm in (1200, 1500, 1800)
    ]
    for seed, row in enumerate(rows):
        write_fan(project.folder / row["file"], row["labels"], row["rpm"], seed)
    pd.DataFrame(rows).to_csv(project.folder / "runs.csv", index=False)
    (bad := project.folder / "loose1500.txt").write_text("0.1\n0.3\n0.2\n")
    project.configure("datasets:\n  fan: {recordings: runs.csv}\n")
    assert re.search(r"loose1500\.txt: the file is too short", project.faultlens("run", fails=True))
    assert project.metrics("fan")["recordings"] == 11

    write_fan(bad, "loose", 1500, 99)
    os.utime(bad, (0, 0))
    assert "read_sheet" not in project.run()
    metrics = project.metrics("fan")
    assert (metrics["recordings"], metrics["split"]) == (12, "group")
    assert min(metrics["splits"][split]["subset_accuracy"] for split in ("group", "singles")) > 0.9
    first = project.table("fan", "tables/evidence.csv").query("spectrum == 'order'")
    assert first.groupby("label")["order"].first().to_dict() == {"imbalance": 1, "loose": 3}
    assert not project.run()

    model, sheet = project.results / "analyses/fan/model", project.folder / "runs.csv"
    scored = score_sheets(model, [sheet], project.folder / "scored")
    assert scored["predicted"].tolist() == [row["labels"] or "normal" for row in rows]
    result = score(model, sheet)
    assert result.diagnoses.equals(scored)
    assert not any("level" in note for note in result.notes)
    np.savetxt(bad, 1000 * np.loadtxt(bad))
    assert any("dB above the loudest" in note for note in score(model, sheet).notes)
