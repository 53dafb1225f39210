"""Local times and days in a time zone, through the changes of daylight saving."""

import numpy as np
import polars as pl

from faultlens.logs.stamps import DAY, NO_TIME


def instants(local: np.ndarray, timezone: str) -> tuple[np.ndarray, np.ndarray]:
    """The earliest and latest UTC time that each local time can mean; NO_TIME in a skipped hour."""
    times = pl.Series(local).cast(pl.Datetime("us"))
    early, late = (
        times.dt.replace_time_zone(timezone, ambiguous=which, non_existent="null")
        .dt.epoch("us")
        .fill_null(NO_TIME)
        .to_numpy()
        for which in ("earliest", "latest")
    )
    return early, late


def local_days(micros: np.ndarray, timezone: str | None) -> np.ndarray:
    """The calendar day of each time, where the machine stands."""
    if timezone is None:
        return micros // DAY
    times = pl.Series(micros).cast(pl.Datetime("us", "UTC")).dt.convert_time_zone(timezone)
    return times.dt.date().to_physical().to_numpy()


def unfold(early: np.ndarray, late: np.ndarray) -> np.ndarray:
    """Place one series' stamps in the hour that autumn repeats, from the order of its rows.

    Where the order does not tell, the result is NO_TIME.
    """
    if np.sign(np.diff(early)).sum() < 0:  # newest first
        return unfold(early[::-1], late[::-1])[::-1]
    result = early.copy()
    twice = np.flatnonzero(early != late)
    for rows in np.split(twice, np.flatnonzero(np.abs(np.diff(early[twice])) > DAY) + 1):
        steps = np.diff(early[rows])
        back = np.flatnonzero(steps < 0)
        if len(back) > 1:
            result[rows] = NO_TIME
        elif len(back) == 1:
            result[rows[back[0] + 1 :]] = late[rows[back[0] + 1 :]]
        elif (steps == 0).any():  # hourly rows, or rows sorted by their local time
            again = rows[1:][steps == 0]
            result[again] = late[again]
        elif len(rows) and rows[0] == 0 and rows[-1] < len(early) - 1:
            result[rows] = late[rows]  # the series starts in the second pass and runs on from it
    return result
