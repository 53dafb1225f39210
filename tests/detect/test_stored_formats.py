"""Models that users stored must go on opening. Never regenerate these files: add a format."""

from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from faultlens.detect.store import load

FORMAT_1 = Path(__file__).with_name("format1")


@pytest.mark.parametrize("detector", ["residual", "forest", "svm", "mahalanobis"])
def test_a_model_of_format_1_scores_as_when_it_was_stored(detector):
    log = pd.read_csv(FORMAT_1 / "scores.csv", index_col="time", parse_dates=True)
    scores, _ = load(FORMAT_1 / detector).score(log[["load", "oil", "air"]])
    assert_allclose(scores["score"], log[detector], rtol=1e-8)


def test_a_model_of_format_2_scores_as_when_it_was_stored():
    folder = Path(__file__).with_name("format2")
    log = pd.read_csv(folder / "scores.csv", index_col="time", parse_dates=True)
    scores, _ = load(folder / "residual").score(log[["load", "oil", "air"]])
    assert_allclose(scores["score"], log["score"], rtol=1e-8)
    assert scores["alarm"].tolist() == log["alarm"].tolist()
