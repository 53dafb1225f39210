"""Each value's distance from what the trustworthy values of its row predict, under a Gaussian."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

SET_ASIDE = 4.0  # standard deviations off at which a value stops informing the others
UNUSUAL = 2.0
SMOOTHING = 0.15
ABRUPT = 2.5  # a deviation that is so many times its slow mean did not creep in


class _Row(NamedTuple):
    """The precision matrix, swept on the variables that one row has set aside.

    Only its diagonal is kept up. With k of n variables aside, that costs k²n instead of kn².
    """

    precision: np.ndarray  # before any sweep
    diagonal: np.ndarray
    gradient: np.ndarray
    aside: np.ndarray
    order: np.ndarray  # the variable of each turn, up to the first -1
    columns: np.ndarray  # the column of each, as it was at its turn


@njit(cache=True)
def _column(state: _Row, swept: int, k: int) -> np.ndarray:
    """The column of a variable `k` that is not among the `swept` ones."""
    column = state.columns[swept]
    if state.order[swept] == k:  # as in the row before: a sensor is seldom absent just once
        return column
    state.order[swept], state.order[swept + 1] = k, -1
    for j in range(len(column)):
        column[j] = state.precision[k, j]
    for turn in range(swept):
        earlier, pivot = state.columns[turn], state.order[turn]
        weight = earlier[k] / earlier[pivot]
        for j in range(len(column)):
            column[j] -= weight * earlier[j]
        column[pivot] = weight
    return column


@njit(cache=True, error_model="numpy")
def _sweep(state: _Row, swept: int, k: int) -> None:
    """Set variable `k` aside: the others are then predicted without it, and it from them."""
    column, gradient, diagonal = _column(state, swept, k), state.gradient, state.diagonal
    pivot = column[k]
    step = gradient[k] / pivot
    for i in range(len(column)):
        gradient[i] -= column[i] * step
        diagonal[i] -= column[i] / pivot * column[i]
    gradient[k], diagonal[k] = step, -1 / pivot
    state.aside[k] = True


@njit(cache=True)
def _culprit(state: _Row, swept: int, level: np.ndarray, level_spread: np.ndarray) -> int:
    """The next sensor to set aside, or -1."""
    gradient, diagonal, aside = state.gradient, state.diagonal, state.aside
    worst, largest = -1, SET_ASIDE**2
    for i in range(len(level)):
        if not aside[i] and gradient[i] ** 2 / diagonal[i] > largest:
            worst, largest = i, gradient[i] ** 2 / diagonal[i]
    if worst < 0:
        return -1
    # When five cylinders cool together, the simplest story is that their inlet reads too warm.
    # But if that has a usual value and would need an unusual one, those who demand it are wrong.
    demanded = abs(level[worst] - gradient[worst] / diagonal[worst])
    if demanded > max(UNUSUAL * level_spread[worst], abs(level[worst])):
        accused, hardest, column = worst, 0.0, _column(state, swept, worst)
        for i in range(len(level)):
            push = column[i] * level[i] * gradient[accused]
            unusual = abs(level[i]) > UNUSUAL * level_spread[i]
            if not aside[i] and i != accused and unusual and push > hardest:
                worst, hardest = i, push
    return worst


@njit(cache=True)
def reconstruct(
    centred: np.ndarray,
    explained: np.ndarray,
    precision: np.ndarray,
    level_spread: np.ndarray,
    limits: np.ndarray,
    drift: np.ndarray,
    rate: float,
    patience: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each row: the sensors' levels, and every variable's gap from its expected value with
    the standard deviation of that gap.

    `centred` holds the sensors and then the conditions, and NaN where one is missing. A sensor's
    level is what is left after the part `explained` by the conditions. A faulty sensor would
    distort what is expected of its neighbours, so those beyond their level's limit (`limits[0]`)
    are set aside first, and then the most deviant of the rest, one at a time.

    `drift[0]` is taken off the sensors. It follows their levels at `rate` per row, in place, but
    not into a deviation beyond a limit, row by row (`limits[:2]`) or in the running means of
    level and relation (`drift[1:-3]`, against `limits[2:]`). Only one that crept in and stays
    within twice a row's limit is followed again, after `patience` rows.
    """
    rows, size = centred.shape
    sensors = explained.shape[1]
    levels, offset = np.empty((rows, sensors)), drift[0]
    waited, before = drift[-3], drift[-2:]
    gaps, spreads = np.empty((rows, size)), np.empty((rows, size))
    values, gradient, aside = np.empty(size), np.empty(size), np.empty(size, np.bool_)
    diagonal, transposed = np.empty(size), precision.T.copy()
    order, columns = np.full(size + 1, -1), np.empty((size, size))
    state = _Row(precision, diagonal, gradient, aside, order, columns)
    for row in range(rows):
        level = levels[row]
        for i in range(size):
            values[i] = centred[row, i] - (offset[i] if i < sensors else 0.0)
            aside[i] = np.isnan(values[i])
            if aside[i]:
                values[i] = 0.0
            gradient[i], diagonal[i] = 0.0, precision[i, i]
        for i in range(sensors):
            level[i] = centred[row, i] - offset[i] - explained[row, i]
            if abs(level[i]) > limits[0, i]:  # 1e38 would drown the others' digits
                aside[i], values[i] = True, 0.0
        for j in range(size):
            value = values[j]
            for i in range(size):
                gradient[i] += transposed[j, i] * value

        swept: Any = np.int64(0)  # a literal 0 would compile the helpers once more
        for i in range(size):
            if aside[i]:
                _sweep(state, swept, i)
                swept += 1
        while True:
            worst = _culprit(state, swept, level, level_spread)
            if worst < 0:
                break
            _sweep(state, swept, worst)
            swept += 1
        for i in range(size):
            gaps[row, i] = gradient[i] if aside[i] else gradient[i] / diagonal[i]
            spreads[row, i] = np.sqrt(-diagonal[i] if aside[i] else 1 / diagonal[i])

        for i in range(sensors):
            # A missing or wrong sensor's offset follows its expected value, to stay in step.
            expected = values[i] - explained[row, i] - gaps[row, i]
            if abs(level[i]) > limits[0, i]:
                gaps[row, i] += centred[row, i] - offset[i]
            if np.isnan(level[i]):
                offset[i] += 0.0 if np.isnan(expected) else rate * expected
                continue
            wrong = gross = False
            for view, deviation in enumerate((level[i], gaps[row, i] / spreads[row, i])):
                beyond = abs(deviation) > limits[view, i]
                gross |= abs(deviation) > 2 * limits[view, i]
                newer, smoothing = deviation, SMOOTHING
                for check in range(2 + view, len(limits), 2):
                    drift[check - 1, i] += smoothing * (deviation - drift[check - 1, i])
                    mean = drift[check - 1, i]
                    beyond |= min(abs(mean), 2 * abs(newer)) > limits[check, i]
                    newer, smoothing = mean, smoothing / 4
                before[view, i] += SMOOTHING / 16 * (deviation - before[view, i])
                if beyond and abs(drift[1 + view, i]) > ABRUPT * abs(before[view, i]):
                    waited[i] = -np.inf
                wrong |= beyond
            waited[i] = waited[i] + 1 if wrong else max(waited[i] - 1, 0)
            held = gross or (wrong and waited[i] < patience)
            offset[i] += rate * (expected if held else level[i])
    return levels, gaps, spreads
