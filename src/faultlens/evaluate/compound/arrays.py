"""The arrays of the compound paper's Figures 6 and 7, and whether they keep in step."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from faultlens.evaluate.study import Study
from faultlens.vibration.recording import Recording
from faultlens.vibration.rotations import NEAR, compensated, folded, squarest
from faultlens.vibration.segments import Cutter
from faultlens.vibration.sheet import Entry

LAST_TURN, MOST_CONDITIONS = 300, 6


def paper_arrays(
    study: Study, entries: Sequence[Entry], read: Callable[[Entry], Recording], cutter: Cutter
) -> None:
    """The first recording of each of the simplest conditions, on the first axis."""
    firsts: dict[str, Entry] = {}
    for entry in entries:
        firsts.setdefault(entry.labels, entry)
    shown, steady = [], []
    for labels in sorted(firsts, key=lambda text: text.count(";"))[:MOST_CONDITIONS]:
        recording = read(firsts[labels])
        starts = recording.starts[: LAST_TURN + 1]
        signal = cutter.signal(firsts[labels], recording)[: int(starts[-1]) + 9000, :1]
        arrays = folded(signal, starts, cutter.shape)[..., 0]
        shown.append(_cells(arrays, labels))
        steady.append((arrays.mean(axis=0).var() / arrays.var(), firsts[labels], signal, starts))
    study.figure_data["arrays_by_condition"] = pd.concat(shown, ignore_index=True)

    # Drift shows best where the most vibration repeats with each turn.
    _, entry, signal, starts = max(steady, key=lambda found: found[0])
    length = float(np.median(np.diff(starts)))
    near = abs(length / np.prod(cutter.shape) - 1) <= NEAR
    shape = cutter.shape if near else squarest(length)
    cells, rest = shape[0] * shape[1], signal[round(starts[0]) :, 0]
    count = min(len(starts) - 1, len(rest) // cells)
    before = rest[: count * cells].reshape(count, *shape)
    after = compensated(signal, starts, shape)[:count, ..., 0]
    both = [_cells(before, "(a) not compensated"), _cells(after, "(b) compensated")]
    study.figure_data["arrays_compensated"] = pd.concat(both, ignore_index=True)
    study.figure_notes |= {"array_file": entry.file, "array_axis": cutter.axes[0]}
    drifting, locked = _likeness(before), _likeness(after)
    study.metrics["array_likeness"] = {"not_compensated": drifting, "compensated": locked}
    holds = locked > max(0.5, drifting)
    doubtful = not holds and entry.tachometer is None
    study.claim(
        "With compensation, late arrays still look like the first ones.",
        None if doubtful else holds,
        f"Over {count} turns of {entry.file}, the mean of each tenth of the arrays correlates with "
        f"that of the first tenth by {locked:.2f}, and by {drifting:.2f} without compensation."
        + " It has no tachometer, and any error in a logged speed makes the arrays drift."
        * doubtful,
    )


def _likeness(arrays: np.ndarray) -> float:
    means = [part.mean(axis=0).ravel() for part in np.array_split(arrays, min(10, len(arrays)))]
    return float(np.corrcoef(means)[0, 1:].mean())


def _cells(arrays: np.ndarray, title: str) -> pd.DataFrame:
    """Turns 1, 2, 3, 100, 200 and 300, or their like in a shorter recording."""
    turns = np.unique([1, 2, 3, *(len(arrays) * part // 3 for part in (1, 2, 3))])
    turns = turns[(turns >= 1) & (turns <= len(arrays))]
    index = pd.MultiIndex.from_product(
        [turns, *map(range, arrays.shape[1:])], names=["turn", "row", "column"]
    )
    return pd.DataFrame({"title": title, "value": arrays[turns - 1].ravel()}, index).reset_index()
