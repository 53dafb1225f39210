"""After a change, exactly the jobs and the fits that it affects."""

import os

import pandas as pd
import pytest

pytestmark = pytest.mark.slow

CONFIG = """
datasets: {{pump: {{files: logs}}}}
analyses: {{w: {{kind: warning, detector: svm, threshold: {threshold}}}}}
"""
SCORING = {"score_readings", "explain_scores", "gather_results", "evaluate_results"}
REPORTING = {"plot_detection", "render_report", "check_assets", "all"}


def fits(project):
    """Each fit that was performed, with the time at which it was."""
    stored = (project.results / "cache").glob("fit_detector*/**/output.pkl")
    return {(path, path.stat().st_mtime_ns) for path in stored}


def test_a_year_of_use(project, new_project):
    def month(owner, number, seed=0):
        start = f"2024-{number:02}-01"
        owner.write_pump(
            f"logs/{number}.csv", rows=24 * 28, seed=number + seed, start=start, step="1h"
        )

    for number in (1, 2, 3):
        month(project, number)
    project.configure(CONFIG.format(threshold=0)).run()
    first = fits(project)
    assert len(first) == 2

    project.configure("# a comment\nseed: 0" + CONFIG.format(threshold=0.0))
    assert not project.run()

    project.configure(CONFIG.format(threshold=0.5))
    assert set(project.run()) == SCORING | REPORTING
    assert set(project.table("w", "scores.parquet")["threshold"]) == {0.5}

    month(project, 4)
    project.run()
    second = fits(project)
    assert first < second
    assert len(second) == 3

    month(project, 3, seed=50)  # an older file takes March's place, which only April's model saw
    os.utime(project.folder / "logs/3.csv", (1e9, 1e9))
    project.run()
    assert len(fits(project) - second) == 1

    clean = new_project()
    for number in (1, 2, 3, 4):
        month(clean, number, seed=50 * (number == 3))
    clean.configure(CONFIG.format(threshold=0.5)).run("--cores", "1")
    for name in ("scores.parquet", "contributions.parquet", "alarms.csv", "tables/models.csv"):
        pd.testing.assert_frame_equal(
            project.table("w", name), clean.table("w", name), check_exact=True
        )
