"""Signs that a column is not a working sensor: constant, stuck, counting or unplugged."""

from typing import Any

import numpy as np

from faultlens.clock import written
from faultlens.logs.names import key
from faultlens.logs.sentinels import stands_apart, tidy
from faultlens.logs.tally import Tally

MIN_STUCK_ROWS = 12
MIN_RUNS = 20  # a column that changes less often has no habits to judge it by
HABITUAL = 8  # a pause that occurs this often is a habit
STUCK_FACTOR = 5


def examine(name: str, time: np.ndarray, values: np.ndarray, tally: Tally) -> dict[str, Any]:
    """One column's figures and flags."""
    present = ~np.isnan(values)
    time, readings = time[present], values[present]
    steps = np.diff(readings)
    sentinels = {
        tidy(value): count
        for (column, value), count in tally.suspects.items()
        if column == key(name) and count and stands_apart(value, readings)
    }
    stuck = _stuck(time, readings, steps)
    flags = {
        "empty": not len(readings),
        "constant": len(readings) > 1 and not steps.any(),
        "stuck": stuck is not None,
        "counter": _counts_up(steps),
        "sentinel": bool(sentinels),
    }
    figures = np.quantile(readings, [0, 0.5, 1]).tolist() if len(readings) else [None] * 3
    return {
        "present": float(present.mean()),
        **dict(zip(("min", "median", "max"), figures, strict=True)),
        **{
            fate: tally.cells[key(name), fate]
            for fate in ("unreadable", "missing", "beyond_limits")
        },
        "flags": [flag for flag, raised in flags.items() if raised],
        "stuck": stuck,
        "likely_sentinels": [{"value": v, "count": n} for v, n in sorted(sentinels.items())],
    }


def _stuck(time: np.ndarray, readings: np.ndarray, steps: np.ndarray) -> dict[str, Any] | None:
    """The longest run of one value, if it is far longer than this sensor's usual pauses."""
    starts = np.append(0, np.flatnonzero(steps) + 1)
    if len(starts) < MIN_RUNS:
        return None
    lengths = np.diff(starts, append=len(readings))
    usual = int(np.partition(lengths, -HABITUAL)[-HABITUAL])
    start, rows = starts[lengths.argmax()], int(lengths.max())
    if rows < max(MIN_STUCK_ROWS, STUCK_FACTOR * usual):
        return None
    return {
        "start": written(time[start]),
        "end": written(time[start + rows - 1]),
        "value": float(readings[start]),
        "rows": rows,
        "usual_rows": usual,
    }


def _counts_up(steps: np.ndarray) -> bool:
    """Whether a column only rises, apart from rare resets that undo many steps at once."""
    rises, falls = steps[steps > 0], -steps[steps < 0]
    if len(rises) < 10 or len(falls) > len(rises) / 20:
        return False
    # A power cut can also set a counter back a little, to the last value that was saved.
    return len(falls) <= len(rises) / 1000 or bool(np.median(falls) > 10 * np.median(rises))
