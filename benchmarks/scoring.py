"""Time `faultlens score` on one day of one-minute data, start-up included.

The workflow trains both models. The day goes into an empty folder, and into one that holds a year.
"""

import os
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import command_cost

SENSORS, DAY = 30, 1440
CONFIG = """
datasets: {plant: {files: history.parquet}}
analyses:
  anomaly: {kind: anomaly, train_until: 2024-01-09}
  forecast: {kind: forecast, target: s0, window: 2h, horizon: 30min, limit: 75, epochs: 3}
"""


def log(days: int) -> pd.DataFrame:
    """Sensors that follow one load. Every tenth day s1 dips, and then s0 runs high."""
    rng, minute = np.random.default_rng(0), np.arange(days * DAY)
    load = 50 + 10 * np.sin(minute / 200)
    values = load[:, None] * np.linspace(1, 2, SENSORS) + rng.normal(size=(len(minute), SENSORS))
    fault = (minute // DAY % 10 == 9) & (minute % DAY // 60 == 12)
    values[:, 1] -= 20 * fault
    values[:, 0] += 40 * np.roll(fault, 30)
    times = pd.date_range("2024-01-01", periods=len(minute), freq="min", name="time")
    return pd.DataFrame(values.round(2), times).add_prefix("s")


def call(*words: str, **environment: str) -> float:
    return command_cost("faultlens", *words, env=os.environ | environment)[0]


def main() -> None:
    rows = log(64 + 365 + 1)  # the last day has a fault
    rows[: 64 * DAY].to_parquet("history.parquet")
    rows[64 * DAY : -DAY].to_parquet("year.parquet")
    rows[-DAY:].to_csv("day.csv")
    Path("faultlens.yaml").write_text(CONFIG)
    call("run")
    for kind in ("anomaly", "forecast"):
        score = ["score", f"results/analyses/{kind}/model"]
        print(kind, f"a year at once: {call(*score, 'year.parquet', '-o', kind):.1f} CPU-s")
        for case in ("empty folder", "a year in the folder", "nothing compiled yet"):
            times = []
            for attempt in range(3):
                shutil.rmtree("out", ignore_errors=True)
                if "year" in case:
                    shutil.copytree(kind, "out")
                cold = {"NUMBA_CACHE_DIR": f"{kind}{attempt}"} if "compiled" in case else {}
                times.append(call(*score, "day.csv", "-o", "out", **cold))
            print(kind, f"{case}: {min(times):.2f} CPU-s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
