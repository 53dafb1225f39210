"""The compound paper's claims are not judged on data that cannot tell."""

import numpy as np
import pandas as pd
import pytest

from faultlens.config.compound import PAPER_METHODS
from faultlens.evaluate.compound.arrays import paper_arrays
from faultlens.evaluate.compound.paper import _claims
from faultlens.evaluate.study import Study
from faultlens.vibration.recording import Recording
from faultlens.vibration.segments import Cutter
from faultlens.vibration.sheet import Entry


@pytest.mark.parametrize(("worst", "verdict"), [(1, "not testable"), (0.9, "holds")])
def test_a_tie_of_all_methods_has_no_best_and_no_worst(worst, verdict):
    table = pd.DataFrame({"method": PAPER_METHODS, "subset_accuracy": [worst, 1, 1, 1, 1, 1]})
    _claims(study := Study(), table.assign(split="random", seconds=1))
    assert [study.claims[n]["verdict"] for n in (0, 2)] == [verdict] * 2


@pytest.mark.parametrize(
    ("tachometer", "period", "verdict"),
    [(None, 100.4, "holds"), (None, 102, "not testable"), (1, 102, "does not hold")],
)
def test_a_rough_speed_does_not_refute_the_compensation(tachometer, period, verdict):
    signal = np.sin(2 * np.pi * np.arange(21_000) / period)[:, None]
    recording = Recording(signal, 100.4 * np.arange(201), 2000, [""], tachometer is not None)
    entry, cutter = (
        Entry("a", "a", "seal", tachometer=tachometer),
        Cutter([""], ["x"], (10, 10), None),
    )
    paper_arrays(study := Study(), [entry], lambda _: recording, cutter)
    assert study.claims[0]["verdict"] == verdict
