"""The report's size, and the time until its timeline and first alarm are drawn in Chromium.

python benchmarks/report.py year|fleet FOLDER
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

# Assets, rows, interval, sensors, and faults per asset
CASES = {"year": (1, 525_600, "1min", 20, 400), "fleet": (200, 4000, "1h", 6, 25)}
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


def log(seed: int, rows: int, interval: str, sensors: int, faults: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    load = 50 + 20 * np.sin(np.arange(rows) / 23) + rng.normal(0, 3, rows)
    values = 2 * load[:, None] + rng.normal(0, 1, (rows, sensors))
    for first in rng.integers(rows // 2, rows, faults):
        values[first : first + rng.integers(5, 25), rng.integers(sensors)] += rng.uniform(12, 40)
    times = pd.date_range("2024-01-01", periods=rows, freq=interval, name="time")
    return pd.DataFrame(values.round(2), times).add_prefix("sensor ").reset_index()


def main(case: str, folder: Path) -> None:
    assets, *shape = CASES[case]
    if not (folder / "logs").exists():
        (folder / "logs").mkdir(parents=True)
        for asset in range(assets):
            log(asset, *shape).to_parquet(folder / f"logs/pump{asset}.parquet")
    (folder / "faultlens.yaml").write_text("datasets: {plant: {files: 'logs/{asset}.parquet'}}")
    command = [Path(sys.executable).with_name("faultlens"), "run"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    report = folder.absolute() / "results/report.html"
    alarms = len(pd.read_csv(folder / "results/analyses/plant/alarms.csv"))
    print(f"{alarms:,} alarms, {report.stat().st_size / 1e6:.1f} MB")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        meter = browser.new_browser_cdp_session()

        def clocks() -> np.ndarray:
            processes = meter.send("SystemInfo.getProcessInfo")["processInfo"]
            return np.array([time.perf_counter(), sum(one["cpuTime"] for one in processes)])

        for _ in range(5):
            page = browser.new_page()
            page.wait_for_timeout(1000)  # for the empty tab to settle
            began = clocks()
            page.goto(report.as_uri())
            page.wait_for_selector(".board[aria-busy=false]")
            wall, cpu = clocks() - began
            print(f"{wall:.1f} s, {cpu:.1f} CPU-seconds, at a load of {os.getloadavg()[0]:.1f}")
            page.close()


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
