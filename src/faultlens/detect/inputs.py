"""What the residual detector makes of its inputs: their standstills, gaps and basis.

Whatever looks back takes what it remembers of earlier rows, and returns it brought up to date.
"""

import numpy as np

from faultlens.detect.limits import by_columns, caution, habitual_limit, lasting, trailing_mean

LAGS = (4, 16, 64)  # temperatures follow the load of the last rows, not only the present one


def basis(
    scaled: np.ndarray, is_condition: np.ndarray, knots: np.ndarray, memory: int
) -> np.ndarray:
    """The sensors, then the conditions with their hinges and their recent means."""
    conditions = scaled[:, is_condition]
    hinges = [np.maximum(conditions - knot, 0) for knot in knots]
    lagged = [
        trailing_mean(conditions, lag) / trailing_mean(np.isfinite(conditions), lag).clip(1e-9)
        for lag in LAGS
        if lag <= memory
    ]
    return np.hstack([scaled[:, ~is_condition], conditions, *hinges, *lagged])


def wild(
    scaled: np.ndarray, is_condition: np.ndarray, floor: np.ndarray, zero: np.ndarray, days: float
) -> tuple[np.ndarray, np.ndarray]:
    """The cells that would ruin even a first fit, and each condition's largest credible size.

    A condition far from its habit is a rare way to run if it lasts and a sensor goes along.
    One that is also several times as far as its `zero` is a logger's code for no reading.
    """
    habit = [habitual_limit(rows, caution(rows, days)) for _, rows in by_columns(scaled)]
    tame = np.maximum(np.concatenate(habit), 5 * np.sqrt(floor))
    sizes = np.abs(scaled)
    cells = sizes > tame
    followed = (sizes[:, ~is_condition] > tame[~is_condition] / 2).any(axis=1, keepdims=True)
    conditions = np.nan_to_num(sizes[:, is_condition])
    seen = (
        np.minimum(lasting(conditions), np.maximum(10 * tame, 3 * np.abs(zero))[is_condition])
        * followed
    )
    credible = np.maximum(tame[is_condition], 1.5 * seen.max(axis=0))
    rare = (cells[:, is_condition] & (conditions <= credible)).any(axis=1, keepdims=True)
    return cells & ~rare & ~is_condition, credible


def standstill(X: np.ndarray, memory: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For how many readings each value has stood. `memory` is the last values and their counts."""
    values = np.vstack([memory[0], X])
    known = np.isfinite(values)
    filled = values if known.all() else np.take_along_axis(values, _latest(known), axis=0)
    count = np.cumsum(known[1:], axis=0)
    changed = known[1:] & (filled[1:] != filled[:-1])
    stood = count - np.maximum.accumulate(np.where(changed, count, -memory[1]), axis=0)
    return stood, np.array([filled[-1], stood[-1]])


def usual_gaps(X: np.ndarray) -> np.ndarray:
    """The rows for which each column may go without a reading before it counts as silent."""
    steps = [np.diff(np.flatnonzero(np.isfinite(column))) for column in X.T]
    return np.array([3 * np.quantile(step, 0.9) for step in steps])


def bridged(
    deviations: np.ndarray, longest: np.ndarray, memory: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Between a sensor's readings, the lesser of its last two deviations stands.

    Otherwise one that reports in every other row could never keep an alarm up. `deviations` are
    (view, row, sensor), and `memory` holds those last two rows and then the rows since.
    """
    rows = np.concatenate([memory[:, :2], deviations], axis=1)
    read = np.isfinite(rows[1])
    if len(read) > 3 and read[2:].all():
        return deviations, np.concatenate([rows[:, -2:], np.zeros_like(rows[:, :1])], axis=1)
    read[:2] = True
    latest = _latest(read)[2:]
    previous = np.take_along_axis(_latest(read), latest - 1, axis=0)
    older, newer = (np.take_along_axis(rows, at[None], axis=1) for at in (previous, latest))
    since = np.arange(2, len(read))[:, None] - latest + (latest == 1) * memory[0, 2]
    lesser = np.where(np.abs(newer) < np.abs(older), newer, older)
    filled = np.where(read[2:], deviations, np.where(since <= longest, lesser, np.nan))
    return filled, np.stack([older[:, -1], newer[:, -1], since[[-1, -1]]], axis=1)


def _latest(known: np.ndarray) -> np.ndarray:
    return np.maximum.accumulate(known * np.arange(len(known))[:, None], axis=0)
