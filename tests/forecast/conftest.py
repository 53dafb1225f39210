import numpy as np
import pandas as pd
import pytest

from faultlens.config.forecast import Forecast
from faultlens.forecast.forecaster import Forecaster


@pytest.fixture(scope="session")
def log():
    """`temp` follows `lead` by an hour. There are missing cells and two gaps."""
    rng, rows = np.random.default_rng(0), 1500
    lead = pd.Series(rng.normal(size=rows + 6)).ewm(span=5).mean().to_numpy()
    columns = {"temp": 50 + 10 * lead[:-6] + rng.normal(0, 0.3, rows), "lead": lead[6:]}
    columns |= {f"idle{n}": rng.normal(size=rows) for n in range(3)}
    frame = pd.DataFrame(columns, pd.date_range("2024-01-01 00:03", periods=rows, freq="10min"))
    frame = frame.mask(rng.random(frame.shape) < 0.01).rename_axis("time")
    return frame.drop(frame.index[[*range(400, 500), *range(1300, 1320)]])


@pytest.fixture(scope="session")
def settings():
    given = {"kind": "forecast", "dataset": "d", "target": "temp", "window": "4h", "horizon": "1h"}
    return lambda **changes: Forecast(**given | {"epochs": 2} | changes)


@pytest.fixture(scope="session")
def fit(settings):
    def fitted(readings, seed=0, **changes):
        columns = {"sensors": list(readings), "conditions": [], "context": [], "groups": {}}
        return Forecaster.fit(readings, columns, settings(**changes), seed)[0]

    return fitted


@pytest.fixture(scope="session")
def model(log, fit):
    return fit(log, horizon=["30min", "1h"], steps=12)
