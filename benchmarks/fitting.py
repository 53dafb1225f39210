"""How the library's costliest fits grow with rows and sensors, on one thread.

Each runs in a fresh process, after a small call that loads its compiled code.
"""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits
from timing import duration, print_table, sensor_rows

from faultlens.classify.cases import _outliers
from faultlens.classify.multilabel import fit_method
from faultlens.config.detection import Training
from faultlens.config.diagnosis import Labelling
from faultlens.detect.fit import detector_settings, fit_detector
from faultlens.explain.patterns import cluster


def detector(table: pd.DataFrame, **chosen: str) -> None:
    fit_detector(table, [], 0, **detector_settings(Training(**chosen)))


def with_gaps(table: pd.DataFrame) -> None:
    detector(table.mask(np.random.default_rng(0).random(table.shape) < 0.05))


def outliers(table: pd.DataFrame) -> None:
    _outliers(table, table[::10], Labelling())


def neighbours(table: pd.DataFrame) -> None:
    codes = table.to_numpy(np.float32)
    fit_method("ml_knn", codes, codes[:, :4] > 0, 0).predict(codes[::10])


def clusters(table: pd.DataFrame) -> None:
    cluster(table.to_numpy(), 10, 0)


SIZES = [(2000, 20), (20_000, 20), (200_000, 20), (20_000, 200)]
FITS = {
    "residual detector": (detector, [*SIZES, (1_000_000, 20), (20_000, 500)]),
    "residual detector, 5% missing": (with_gaps, [(20_000, 20), (20_000, 200)]),
    "isolation forest": (partial(detector, detector="forest"), SIZES),
    "local outlier factor": (outliers, SIZES),
    "ML-kNN, predicting a tenth": (neighbours, SIZES),
    "clustering": (clusters, SIZES),
}


def measure(name: str, rows: int, sensors: int) -> str:
    times = pd.date_range("2020-01-01", periods=rows, freq="10min")
    table = pd.DataFrame(sensor_rows(rows, sensors), times).add_prefix("s")
    with threadpool_limits(1):
        FITS[name][0](table.iloc[:400, :5])
        start = time.process_time()
        FITS[name][0](table)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"{duration(time.process_time() - start)}, {peak:,.0f} MB"


if __name__ == "__main__":
    context = get_context("forkserver")
    context.set_forkserver_preload(["faultlens.classify.cases", "faultlens.detect.fit"])
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        print_table(
            {"Fit": name, "Rows × sensors": "{:,} × {}".format(*size)}
            | {"CPU time and peak": pool.submit(measure, name, *size).result()}
            for name, (_, sizes) in FITS.items()
            for size in sizes
        )
