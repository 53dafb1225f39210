from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from faultlens.config.detection import Training
from faultlens.config.reading import Reading
from faultlens.detect.features import Features
from faultlens.detect.monitor import Monitor
from faultlens.detect.store import save
from faultlens.logs.ingest import ingest
from faultlens.scoring.monitor_state import hand_over


def pump(start, days, seed=0, step="10min"):
    """Sensors that follow a varying load."""
    time = pd.date_range(start, periods=pd.Timedelta(days=days) // pd.Timedelta(step), freq=step)
    rng, hours = np.random.default_rng(seed), (time - pd.Timestamp(0)) / pd.Timedelta("1h")
    load = 50 + 20 * np.sin(hours.to_numpy() / 4) + rng.normal(0, 1, len(time))
    noise = rng.normal(size=(4, len(time)))
    columns = {"flow": 2 * load + noise[0], "bearing": 40 + 0.4 * load + 0.3 * noise[1]}
    columns |= {"oil": 55 + 0.1 * load + 0.2 * noise[2], "pressure": 5 + 0.1 * noise[3]}
    return pd.DataFrame(columns, time.rename("time")).round(3)


def write(log, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    log.to_csv(path)
    return path


def train(log, folder, asset="", training=None, asset_column=None, **settings):
    """Store a model of all of a log, as the workflow does."""
    reading = Reading(asset=asset_column, **settings)
    found = ingest([write(log, folder.with_suffix(".csv"))], reading)[asset * bool(reading.asset)]
    folder.with_suffix(".csv").unlink()
    readings, training = found.readings.set_index("time"), training or Training(train_share=1)
    features = Features.select(found.quality["columns"], training)
    monitor = Monitor.fit(readings, features, training, 0)
    monitor = replace(monitor, reading=reading.model_dump(mode="json") | found.quality["reader"])
    save(monitor, folder)
    hand_over(folder, asset, monitor, monitor.score(readings)[1], readings, found.quality)
    return folder


def tables(folder):
    return {
        path.name: pd.read_csv(path) if path.suffix == ".csv" else pd.read_parquet(path)
        for path in sorted(folder.glob("[!.]*"))
    }


def assert_same(one, other):
    ours, theirs = tables(one), tables(other)
    assert ours and list(ours) == list(theirs)
    for name, table in ours.items():
        assert_frame_equal(table, theirs[name], check_exact=True, obj=name)


@pytest.fixture(scope="session")
def kit():
    format_1 = Path(__file__).with_name("format1")
    return SimpleNamespace(
        pump=pump, write=write, train=train, tables=tables, same=assert_same, format_1=format_1
    )


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """Of the pump's first ten days of March."""
    return train(pump("2024-03-01", 10), tmp_path_factory.mktemp("pump") / "model")


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
