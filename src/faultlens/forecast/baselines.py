"""The forecasters that a network has to beat. They read the same windows as it does."""

from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd
import torch

from faultlens.config.forecast import Baseline, Fitting
from faultlens.forecast.learn import learn
from faultlens.forecast.linear import Table, at_horizon, fit_ridge, tables
from faultlens.forecast.networks import flattened, run
from faultlens.forecast.samples import Framing, Samples
from faultlens.forecast.windows import split

ROWS_AT_ONCE = 5000

Predict = Callable[[np.ndarray], np.ndarray]


def baseline_forecasts(
    names: list[Baseline],
    readings: pd.DataFrame,
    framing: Framing,
    settings: Fitting,
    seed: int,
    label: str = "",
) -> pd.DataFrame:
    """Each baseline's forecasts of the test part: a column each, beside `issued` and `horizon`."""
    training, validation, test = split(readings, settings)
    samples = Samples(framing, training, validation, settings.most_windows)
    windows, labels = framing.windows(test), framing.grid.labels
    numbers, flat = np.arange(len(windows)), cache(lambda: tables(samples))
    forecasts: dict[str, np.ndarray] = {}
    for name in names:
        if name == "persistence":
            last = pd.Series(windows.last_known(test[framing.target]))
            known = readings[framing.target].iloc[: -len(test)].dropna().iloc[-1]
            forecasts[name] = last.fillna(known).to_numpy().repeat(len(labels))
            continue
        if name == "ridge" or name == "boosting":
            predict = _ridge(*flat()) if name == "ridge" else _boosting(*flat(), seed)
            parts = []
            for batch in np.array_split(numbers, len(numbers) // ROWS_AT_ONCE + 1):
                rows, start = flattened(torch.from_numpy(windows[batch]), framing.own)
                parts.append(start.numpy() + predict(rows.numpy()))
            scaled = np.concatenate(parts)
        else:
            network, _ = learn(name, samples, settings, seed, label and f"{label} {name}")
            scaled = run(network, windows, numbers)[..., 0]
        forecasts[name] = framing.in_units(scaled).ravel()
    keys = {"issued": windows.issued.repeat(len(labels)), "horizon": labels * len(windows)}
    return pd.DataFrame(keys | forecasts)


def _ridge(training: Table, validation: Table) -> Predict:
    weights = fit_ridge(training, validation)
    return lambda rows: rows @ weights[:-1] + weights[-1]


def _boosting(training: Table, validation: Table, seed: int) -> Predict:
    import lightgbm

    options = {"learning_rate": 0.1, "feature_fraction": 0.3, "max_bin": 63, "seed": seed % 2**31}
    options |= {"num_threads": 1, "deterministic": True, "force_col_wise": True, "verbose": -1}
    boosters = [
        lightgbm.train(
            options,
            lightgbm.Dataset(*at_horizon(training, horizon)),
            num_boost_round=300,
            valid_sets=[lightgbm.Dataset(*at_horizon(validation, horizon))],
            callbacks=[lightgbm.early_stopping(15, verbose=False)],
        )
        for horizon in range(training[1].shape[1])
    ]
    return lambda rows: np.column_stack([one.predict(rows, num_threads=1) for one in boosters])
