"""Time `faultlens score` on one day of one-minute data, start-up included.

The workflow trains both models. The day goes into an empty folder, and into one that holds a year.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

SENSORS, DAY = 30, 1440
COMMAND = str(Path(sys.executable).with_name("faultlens"))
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


def call(*words: str, **environment: str) -> tuple[float, float]:
    """Seconds on the clock, and of the processor."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run([COMMAND, *words], capture_output=True, env=os.environ | environment)
    assert done.returncode in (0, 3), done.stderr.decode()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - start, sum(after[:2]) - sum(before[:2])


def main() -> None:
    rows = log(64 + 365 + 1)  # the last day has a fault
    rows[: 64 * DAY].to_parquet("history.parquet")
    rows[64 * DAY : -DAY].to_parquet("year.parquet")
    rows[-DAY:].to_csv("day.csv")
    Path("faultlens.yaml").write_text(CONFIG)
    call("run")
    for kind in ("anomaly", "forecast"):
        score = ["score", f"results/analyses/{kind}/model"]
        print(
            kind,
            "a year at once: {:.1f} s ({:.1f} CPU)".format(
                *call(*score, "year.parquet", "-o", kind)
            ),
        )
        for case in ("empty folder", "a year in the folder", "nothing compiled yet"):
            times = []
            for attempt in range(3):
                shutil.rmtree("out", ignore_errors=True)
                if "year" in case:
                    shutil.copytree(kind, "out")
                cold = {"NUMBA_CACHE_DIR": f"{kind}{attempt}"} if "compiled" in case else {}
                times.append(call(*score, "day.csv", "-o", "out", **cold))
            print(kind, case + ": {:.2f} s ({:.2f} CPU)".format(*np.min(times, axis=0)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
