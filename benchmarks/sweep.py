"""CPU time and peak memory of `init`, `run` and `score`, for every kind and recipe at four sizes.

    python benchmarks/sweep.py [--kinds K...] [--recipes R...] [--sizes S...] [--keep FOLDER]

Each command starts cold in an empty folder, and its child processes count.
"""

import argparse
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from timing import command_cost, print_table, sensor_rows

from faultlens.config.recordings import SHEET, Pump
from faultlens.simulate.pump_export import write_recordings

SIZES = {"small": (2000, 5), "usual": (20_000, 20), "long": (200_000, 20), "wide": (20_000, 200)}
KINDS = {
    "anomaly": "",
    "warning": "train_window: 90D",
    "forecast": "target: s0, limit: 6, window: 4h, horizon: 1h",
    "compound": "",
    "diagnosis": "",
}
SNAKEFILE = str(Path(__file__).parents[1] / "Snakefile")


def write_log(kind: str, rows: int, sensors: int, folder: Path) -> str:
    """Sensors that wander together. Now and then one of three dips, and an hour later s0 rises."""
    noise = pd.DataFrame(sensor_rows(rows, sensors)).add_prefix("s")
    log = 5 * noise.ewm(span=50).mean() + noise.sample(frac=1, random_state=0).to_numpy() / 10
    row = np.arange(rows)
    fault = np.where(row % 300 >= 288, 1 + row // 300 % 3, 0)
    log -= 8 * (fault[:, None] == np.arange(sensors)) * (fault[:, None] > 0)
    log["s0"] += 10 * np.roll(fault > 0, 6)
    if kind == "diagnosis":
        log["fault"] = np.array(["ok", "wear", "leak", "clog"])[fault]
    # Monthly retraining needs years, whatever the rows.
    step = pd.Timedelta(days=550) / rows if kind == "warning" else pd.Timedelta(minutes=10)
    log.index = pd.date_range("2020-01-01", periods=rows, freq=step, name="time")
    log.round(3).to_csv(folder / "log.csv")
    return "{files: log.csv, label: fault}" if kind == "diagnosis" else "{files: log.csv}"


def measure(kind: str, recipe: str, size: str, root: Path) -> dict[str, str]:
    (folder := root / f"{kind}-{recipe}-{size}").mkdir(parents=True)
    rows, sensors = SIZES[size]
    if kind == "compound":
        write_recordings(pump := Pump(turns=rows // 200), 0, folder)
        file, dataset, shape = SHEET, f"{{recordings: {SHEET}}}", f"{pump.turns} turns a recording"
    else:
        file, shape = "log.csv", f"{rows:,} × {sensors}"
        dataset = write_log(kind, rows, sensors, folder)
    # The paper's ten folds would only repeat the same fits, for half an hour.
    fewer = "folds: 3" * ((kind, recipe) == ("diagnosis", "published"))
    (folder / "faultlens.yaml").write_text(
        f"datasets: {{plant: {dataset}}}\n"
        f"analyses: {{it: {{kind: {kind}, recipe: {recipe}, {KINDS[kind]}{fewer}}}}}\n"
    )
    commands = {
        "`init`": ["faultlens", "init", file, "-o", "draft.yaml"],
        "`run`": ["faultlens", "run", "--cores", "1"],
        "`snakemake`, idle": ["snakemake", "-c1", "-s", SNAKEFILE, "--configfile=faultlens.yaml"],
        "`score`": ["faultlens", "score", "results/analyses/it/model", file, "-o", "scored"],
    }
    return {"Kind": kind, "Recipe": recipe, "Input": shape} | {
        name: "{:.1f} s, {:,.0f} MB".format(*command_cost(*words, cwd=folder))
        for name, words in commands.items()
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    axes = {"kinds": [*KINDS], "recipes": ["recommended", "published"], "sizes": [*SIZES]}
    for name, choices in axes.items():
        parser.add_argument(f"--{name}", nargs="+", choices=choices, default=choices)
    parser.add_argument("--keep", type=Path, help="where to leave the runs, with each job's log")
    parser.add_argument("--jobs", type=int, default=2, help="cases at once, on a core each")
    given = parser.parse_args()
    # A recording has its three axes at any size.
    cases = product(given.kinds, given.recipes, given.sizes)
    wanted = [case for case in cases if case[::2] != ("compound", "wide")]
    with tempfile.TemporaryDirectory() as temporary, ThreadPoolExecutor(given.jobs) as pool:
        root = given.keep or Path(temporary)
        print_table(pool.map(lambda case: measure(*case, root), wanted))
