"""The data behind a forecast analysis's timeline and close-ups."""

import pandas as pd

from faultlens.evaluate.forecast.masks import explanation_of, signs_of, true_shares
from faultlens.evaluate.forecast.run import Run
from faultlens.evaluate.thinning import spaced, thinned


def timeline(run: Run) -> pd.DataFrame:
    """The longest horizon's forecasts. Of too many, each stretch keeps its extremes."""
    rows = run.forecasts[run.forecasts["horizon"] == run.grid.labels[-1]].reset_index(drop=True)
    rows["alarm"] = run.forecasts.groupby("issued")["alarm"].any().to_numpy()
    return thinned(rows, "actual", "predicted", "alarm")


def close_up(run: Run, number: int) -> dict[str, pd.DataFrame]:
    """One explained forecast: its `moment`, the `cells` of its window, and the `course` around."""
    moment = run.moments[run.moments["id"] == number]
    cells, signs = run.cells[run.cells["id"] == number], run.events.iloc[:0]
    for _, fault in run.faults.iterrows():
        if explanation_of(fault, run.moments, run.pause) == number:
            signs = signs_of(fault, run.events, run.pause)
    since = cells["start"].min()
    until = moment["time"].iloc[0] + run.grid.window / 4 + run.pause / 2
    forecasts = run.forecasts[run.forecasts["horizon"] == moment["horizon"].iloc[0]]
    target = run.readings[run.target].loc[since:until].dropna()
    return {
        "moment": moment,
        "cells": cells.assign(true=true_shares(cells, signs, run.grid.row)),
        "course": forecasts[forecasts["time"].between(since, until)],
        "target": spaced(target).rename("actual").reset_index(),
    }
