import numpy as np
import pandas as pd
import pytest

from faultlens.config.detection import Training
from faultlens.detect.features import Features
from faultlens.detect.monitor import Monitor


@pytest.fixture
def machine():
    """Hourly readings that follow a wandering load, and one that does not."""

    def machine(rows=2400, seed=0):
        rng = np.random.default_rng(seed)
        load = 60 + 25 * np.sin(np.arange(rows) / 9) + rng.normal(0, 4, rows)
        columns = {"load": load, "oil": 40 + 0.003 * load**2, "other": np.full(rows, 5.0)}
        columns |= {f"cyl{n}": 200 + n + 2 * load for n in (1, 2, 3)}
        frame = pd.DataFrame(
            columns, pd.date_range("2020-01-01", periods=rows, freq="h", unit="us")
        )
        return frame + rng.normal(0, [0.3, 0.3, 0.1, 1, 1, 1], frame.shape)

    return machine


@pytest.fixture
def fit():
    def fit(readings, groups=None, faults=(), **settings):
        training = Training(**settings)
        columns = {"sensors": list(readings), "conditions": [], "context": [], "units": {}}
        features = Features.select(columns | {"groups": groups or {}}, training)
        return Monitor.fit(readings, features, training, seed=0, faults=faults)

    return fit
