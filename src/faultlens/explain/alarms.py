"""From alarmed rows to alarms: when each began and ended, and which sensors caused it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from faultlens.detect.timing import PAUSE

# An alarm names the sensors that contribute at least this much of what its first sensor does.
LEAST_SHARE = 0.1
MOST_SENSORS = 12


class Explanation(NamedTuple):
    """For each explained row: score = base + the sum of its contributions."""

    contributions: pd.DataFrame
    expected: pd.DataFrame  # what each input would read if nothing were wrong
    base: pd.Series
    stuck: pd.DataFrame  # whether each input has stood still for too long


def number_alarms(scores: pd.DataFrame, step: pd.Timedelta) -> pd.Series:
    """The alarm that each alarmed row belongs to, counted from 1."""
    alarm = scores["alarm"]
    resumed = scores.index.to_series().diff() > PAUSE * step
    begins = alarm & (resumed | ~alarm.shift(fill_value=False))
    return begins.cumsum()[alarm].rename("id")


def alarm_spans(scores: pd.DataFrame, ids: pd.Series) -> pd.DataFrame:
    """Each alarm's first and last row, and its highest score, indexed by id."""
    rows = pd.DataFrame({"id": ids, "at": ids.index, "score": scores["score"][ids.index]})
    return rows.groupby("id").agg(start=("at", "min"), end=("at", "max"), peak=("score", "max"))


def alarm_sensors(
    ids: pd.Series, explanation: Explanation, inputs: pd.DataFrame, sensors: list[str]
) -> pd.DataFrame:
    """The sensors that each alarm names, most responsible first.

    `observed` and `expected` are read where the sensor contributed most. Its `kind` is "level",
    or "scatter" if it keeps jumping from too high to too low, or "stuck".
    """
    contributions = explanation.contributions.loc[ids.index, sensors]
    by_alarm = contributions.reset_index(drop=True).groupby(ids.to_numpy())
    totals = by_alarm.sum()
    order = np.argsort(-totals.to_numpy(), axis=1, kind="stable")[:, :MOST_SENSORS]
    weights = np.take_along_axis(totals.to_numpy(), order, axis=1)
    # If only the conditions raised the score, no sensor has a positive total: name the first.
    weights[:, :1] = weights[:, :1].clip(1e-300)
    weights[weights < LEAST_SHARE * weights[:, :1]] = 0
    alarm, rank = np.nonzero(weights)
    column = order[alarm, rank]
    observed, expected, stuck = (
        frame.loc[ids.index, sensors] for frame in (inputs, explanation.expected, explanation.stuck)
    )
    # A sensor goes on counting between its readings, but its values are taken from one of them.
    read = contributions.where(observed.notna(), -np.inf).reset_index(drop=True)
    row = read.groupby(ids.to_numpy()).idxmax().to_numpy(int)[alarm, column]
    kinds = _kinds(ids, contributions.clip(lower=0), np.sign(observed - expected), stuck)
    return pd.DataFrame(
        {
            "id": totals.index[alarm],
            "sensor": np.array(sensors, dtype=str)[column],
            "share": weights[alarm, rank] / weights.sum(axis=1)[alarm],
            "observed": observed.to_numpy()[row, column],
            "expected": expected.to_numpy()[row, column],
            "kind": kinds[alarm, column],
        }
    )


def _kinds(
    ids: pd.Series, blame: pd.DataFrame, sides: pd.DataFrame, stuck: pd.DataFrame
) -> np.ndarray:
    """By alarm and sensor. `sides` is 1 where a reading is too high, and -1 where too low."""
    flips = sides.groupby(ids).ffill().groupby(ids).diff().abs().where(sides.notna()) / 2
    both_ways = (blame * sides).groupby(ids).sum().abs() < blame.groupby(ids).sum() / 2
    enough = ids.groupby(ids).size().to_numpy()[:, None] >= 8
    scatters = (flips.groupby(ids).mean() > 0.3) & both_ways & enough
    return np.select([stuck.groupby(ids).mean() > 1 / 3, scatters], ["stuck", "scatter"], "level")
