"""The drawing steps that the studies' figures share."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.dates import date2num
from matplotlib.image import imread

from faultlens.report.charts import beeswarm, confusion
from faultlens.report.style import panels, save_all, shade, use_style


def test_a_saved_figure_is_far_smaller_and_looks_the_same(tmp_path):
    use_style()
    shap = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 3)), columns=list("abc"))
    for name in ("plain", "ours"):
        figure, (axes,) = panels(1, 1, 3)
        beeswarm(axes, shap, shap)
        if name == "plain":
            figure.savefig(tmp_path / "plain.png")
    save_all(iter([("ours", figure)]), tmp_path)
    plain, ours = tmp_path / "plain.png", tmp_path / "ours.png"
    assert np.abs(imread(plain)[..., :3] - imread(ours)[..., :3]).max() < 0.05
    assert ours.stat().st_size < plain.stat().st_size / 2


def test_a_beeswarm_keeps_each_dot_in_its_row_and_with_its_own_reading():
    shap = pd.DataFrame({"up": np.arange(50.0), "down": -np.arange(50.0)})
    _, (axes,) = panels(1, 1, 3)
    beeswarm(axes, shap, shap.abs())
    for row, dots in enumerate(axes.collections):
        x, y = np.asarray(dots.get_offsets()).T
        assert np.abs(y - row).max() < 0.5
        assert list(dots.get_array()) == pytest.approx((np.abs(x) + 0.5) / 50)


def test_stretches_are_shaded_apart_and_leave_the_height_alone():
    days = pd.date_range("2024-01-01", periods=9)
    _, (axes,) = panels(1, 1, 3)
    axes.plot(days, np.arange(500, 509))
    shade(axes, days[[1, 5]], days[[2, 7]])
    spans = [path.get_extents().intervalx for path in axes.collections[0].get_paths()]
    assert list(np.ravel(spans)) == list(date2num(days[[1, 2, 5, 7]]))
    assert axes.get_ylim()[0] > 499


def test_a_confusion_matrix_has_the_actual_classes_down_its_side():
    counts = pd.DataFrame({"leak": [3, 0], "wear": [1, 1200], "unknown": 0}, ["leak", "wear"])
    axes = confusion(counts).axes[0]
    assert [label.get_text() for label in axes.get_yticklabels()] == ["leak", "wear"]
    cells = {text.get_position(): text.get_text() for text in axes.texts}
    assert cells == {(0, 0): "3", (1, 0): "1", (1, 1): "1,200"}
