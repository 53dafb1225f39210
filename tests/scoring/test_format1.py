"""Models that users stored must go on opening. Never regenerate these files: add a format."""

from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from faultlens import score
from faultlens.cli import main
from faultlens.forecast.forecaster import load
from faultlens.jobs.compound_scoring import score_sheets
from faultlens.logs import read

FORMAT_1 = Path(__file__).with_name("format1")


def assert_as_stored(found, name, columns):
    stored = pd.read_csv(FORMAT_1 / f"{name}.csv").fillna({"evidence": ""})
    assert_frame_equal(found[columns], stored[columns], check_dtype=False, rtol=1e-5, atol=1e-9)


def test_a_forecaster_forecasts_as_when_it_was_stored():
    found, _ = load(FORMAT_1 / "forecaster").score(read(FORMAT_1 / "pump.csv"))
    assert_as_stored(found, "forecaster", ["predicted", "low", "high", "actual", "alarm"])


def test_a_compound_model_names_the_faults_as_when_it_was_stored(tmp_path):
    found = score_sheets(FORMAT_1 / "compound", [FORMAT_1 / "recordings.csv"], tmp_path)
    assert_as_stored(found, "compound", ["file", "predicted", "agreement", "rpm", "evidence"])


def test_a_classifier_diagnoses_as_when_it_was_stored():
    found = score(FORMAT_1 / "classifier", FORMAT_1 / "rows.csv").predictions
    assert_as_stored(found, "classifier", ["predicted", "novelty", "p_leak", "p_ok", "p_wear"])


@pytest.mark.parametrize("detector", ["residual", "mahalanobis"])
def test_the_command_applies_a_monitor_of_format_1(detector):
    folder = FORMAT_1.parents[1] / "detect" / "format1"
    assert main(["score", f"{folder}/{detector}", f"{folder}/scores.csv", "-o", "out"]) == 3
    stored = pd.read_csv(folder / "scores.csv")[detector]
    assert pd.read_parquet("out/scores.parquet")["score"].tolist() == pytest.approx(list(stored))
