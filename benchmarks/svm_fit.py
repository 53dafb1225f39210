"""Fit a One-Class SVM and score its training rows, beside scikit-learn, on one thread."""

from functools import partial

import numpy as np
from sklearn.preprocessing import minmax_scale
from sklearn.svm import OneClassSVM
from threadpoolctl import threadpool_limits
from timing import beside, best_time, duration, print_table, sensor_rows

from faultlens.detect.svm import Svm

NU, GAMMA = 0.02, 1.0
CASES = [
    *((rows, 20, "min-max") for rows in (2000, 20_000, 100_000)),
    (20_000, 200, "min-max"),
    *((rows, 20, "z-score") for rows in (2000, 20_000)),
]


def libsvm(X: np.ndarray) -> np.ndarray:
    return -OneClassSVM(nu=NU, gamma=GAMMA, cache_size=800).fit(X).decision_function(X)


def measure(rows: int, sensors: int, scaler: str) -> dict[str, str]:
    X = sensor_rows(rows, sensors)
    X = minmax_scale(X) if scaler == "min-max" else X
    ours, (model, scores) = best_time(partial(Svm.fit, X, nu=NU, gamma=GAMMA, seed=0))
    theirs, expected = best_time(partial(libsvm, X))
    return {
        "Training set": f"{rows:,} × {sensors}, {scaler}",
        "Support vectors": f"{len(model.coefficients):,}",
        "faultlens": duration(ours),
        "scikit-learn": beside(theirs, ours),
        "Largest difference": f"{np.abs(scores - expected).max():.0e}",
    }


if __name__ == "__main__":
    with threadpool_limits(1):
        Svm.fit(sensor_rows(100, 4), nu=NU, gamma=GAMMA, seed=0)  # compiles
        print_table(measure(*case) for case in CASES)
