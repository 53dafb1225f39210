"""Which lasting changes at the end of a history are the new normal, and not a fault."""

import numpy as np

SMALL = 2.0  # multiples of the limit
RECURRING = 0.25  # the share of its rows in which a change passes the limit
GROWTH = 1.15
SOON = 3 * 86_400  # seconds after a repair, within which a change that it made must show


def onset(beyond: np.ndarray) -> int:
    """The row from which on `beyond` recurs until the end."""
    return int(np.cumsum((beyond - RECURRING)[::-1])[::-1].argmax())


def accepted(
    deviations: np.ndarray, ratios: np.ndarray, times: np.ndarray, repaired: float, least: float
) -> np.ndarray:
    """The band of one sensor's deviations that no longer counts: (low and high, view).

    A change is accepted if it has stood for `least` seconds without growing, and is either small
    or has been there since the time at which the sensor was `repaired`.
    """
    known = np.isfinite(deviations[0])
    deviations, ratios, times = deviations[:, known], ratios[known], times[known]
    if not len(times):
        return np.zeros((2, 2))
    began = onset(ratios > 1)
    for start, largest in ((int(np.searchsorted(times, repaired)), np.inf), (began, SMALL)):
        if len(times) - start < 30 or times[-1] - times[start] < least:
            continue
        since, beyond = deviations[:, start:], ratios[start:] > 1
        if largest > SMALL and times[start + beyond.argmax()] - times[start] > SOON:
            continue
        thirds = np.array_split(np.arange(len(beyond)), 3)
        if min(beyond[rows].mean() for rows in (thirds[0], thirds[-1])) < RECURRING / 2:
            continue
        side = np.sign(np.median(since[:, beyond], axis=1, keepdims=True))
        early, late = (np.quantile((side * since)[:, rows], 0.9, axis=1) for rows in thirds[::2])
        one_sided = (side * since[:, beyond] > 0).mean(axis=1).max() > 0.9
        # The view in which the change is plainest tells whether it grows.
        view = np.argmax(late / np.std(np.diff(deviations), axis=1).clip(1e-12))
        small = np.quantile(ratios[start:], 0.9) < largest
        if one_sided and small and late[view] <= GROWTH * early[view]:
            edge = side[:, 0] * np.maximum(early, late).clip(0)
            return np.array([edge.clip(max=0), edge.clip(0)])
    return np.zeros((2, 2))
