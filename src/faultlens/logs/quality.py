"""The account of an ingestion: what was read, what was left out, and what looks wrong."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from faultlens.clock import written
from faultlens.logs.columns import Columns
from faultlens.logs.layout import Layout
from faultlens.logs.names import counted, listed
from faultlens.logs.tally import Tally

GAP_FACTOR = 3
MAX_GAPS = 10
COVERAGE_BINS = 300


def find_gaps(time: np.ndarray, step: int) -> dict[str, Any]:
    """Pauses of more than three steps, each from the last stamp before it to the first after."""
    steps = np.diff(time)
    at = np.flatnonzero(steps > GAP_FACTOR * step)
    longest = at[np.argsort(-steps[at], kind="stable")[:MAX_GAPS]]
    return {
        "gap_count": len(at),
        "gap_seconds": float((steps[at] - step).sum() / 1e6),
        "gaps": [
            {
                "start": written(time[i]),
                "end": written(time[i + 1]),
                "seconds": float(steps[i] / 1e6),
            }
            for i in longest
        ],
    }


def coverage(time: np.ndarray, columns: dict[str, np.ndarray], step: int) -> dict[str, Any]:
    """The share of the expected readings that is present, by sensor and stretch of time."""
    slots = int(time[-1] - time[0]) // step + 1
    per_bin = -(-slots // COVERAGE_BINS)
    expected = np.diff(np.arange(0, slots, per_bin), append=slots)
    # To the nearest step, so that a jittery clock does not show as holes.
    index = ((time - time[0] + step // 2) // (step * per_bin)).clip(max=len(expected) - 1)
    shares = (np.bincount(index, ~np.isnan(v), len(expected)) / expected for v in columns.values())
    return {
        "time": [written(time[0] + n * per_bin * step) for n in range(len(expected))],
        "bin_seconds": per_bin * step / 1e6,
        "share": {n: s.clip(max=1).round(3).tolist() for n, s in zip(columns, shares, strict=True)},
    }


def reader_choices(layouts: Sequence[Layout]) -> dict[str, Any]:
    """The `Reading` settings that apply to these files and on which they all agree."""
    text = [layout for layout in layouts if layout.table.separator]
    # A header that is all ASCII fits any encoding, so it cannot vouch for the next file.
    telling = [
        layout.table
        for layout in text
        if layout.table.encoding != "utf-8" or not "".join(layout.table.names).isascii()
    ]
    choices: dict[str, set[str | None]] = {
        "encoding": {table.encoding for table in telling},
        "separator": {layout.table.separator for layout in text},
        "decimal": {layout.decimal for layout in text},
        "date_order": {layout.date_order for layout in layouts},
    }
    agreed = {name: found.pop() for name, found in choices.items() if len(found) == 1}
    return {name: choice for name, choice in agreed.items() if choice}


def write_notes(quality: dict[str, Any], columns: Columns, tally: Tally) -> list[str]:
    """The account in plain sentences."""
    timing = _time_notes(quality, tally) if "clock" in quality else []
    return [*_row_notes(quality, tally), *timing, *_column_notes(quality, columns)]


def reasons(dropped: dict[str, int]) -> str:
    """The reasons for which rows were left out, the commonest first."""
    return ", ".join(f"{r} ({n:,})" for r, n in sorted(dropped.items(), key=lambda item: -item[1]))


def _row_notes(quality: dict[str, Any], tally: Tally) -> list[str]:
    rows = quality["rows"]
    notes = [
        f"Read {counted(rows['read'], 'row')} from {counted(quality['files'], 'file')} and kept "
        f"{rows['kept']:,}."
        + (f" The rest: {reasons(rows['dropped'])}." if rows["dropped"] else "")
    ]
    if tally.places:
        places = [f"{Path(file).name} line {line}" for _, file, line in tally.places[:3]]
        notes.append(f"Damaged rows were left out, among them {', '.join(places)}.")
    if 2 * quality["complete_rows"] < rows["kept"]:
        notes.append(
            f"Only {counted(quality['complete_rows'], 'row')} have a reading of every sensor. If "
            "the sensors are sampled at different times, `resample` brings them together."
        )
    return notes


def _time_notes(quality: dict[str, Any], tally: Tally) -> list[str]:
    notes = []
    if quality["gaps"]:
        gap = quality["gaps"][0]
        notes.append(
            f"The log has {counted(quality['gap_count'], 'gap')}. The longest is from "
            f"{gap['start']} to {gap['end']}."
        )
    if repeated := quality["duplicates"]["rows"]:
        notes.append(
            f"{counted(repeated, 'row')} repeated an earlier stamp; the readings differed at "
            f"{counted(quality['duplicates']['conflicting_stamps'], 'stamp')}."
        )
    if steps := quality["backward_steps"]:
        first = f", first at {Path(tally.examples['backward']).name}" * (steps == tally.backward)
        notes.append(f"The clock steps back {counted(steps, 'time')}{first}. The rows were sorted.")
    return notes


def _column_notes(quality: dict[str, Any], columns: Columns) -> list[str]:
    sensors, notes = quality["sensors"], []

    def flagged(flag: str) -> list[str]:
        return [name for name in columns.sensors if flag in sensors[name]["flags"]]

    for names, sentence in (
        (columns.text, "Left out as text: {}."),
        (columns.empty, "Left out for having no readings: {}."),
        (flagged("empty"), "No readings: {}."),
        (flagged("constant"), "Constant: {}."),
        (flagged("counter"), "These only count up, and belong under `ignore`: {}."),
    ):
        if names:
            notes.append(sentence.format(listed(names)))
    for fate, words in (
        ("unreadable", "could not be read as numbers"),
        ("missing", "held a `missing` value"),
        ("beyond_limits", "lay beyond the `limits`"),
    ):
        if hit := {name: figures[fate] for name, figures in sensors.items() if figures[fate]}:
            worst = listed(sorted(hit, key=lambda name: -hit[name]), 3)
            notes.append(f"{counted(sum(hit.values()), 'cell')} {words}, in {worst}.")
    for name in flagged("stuck")[:5]:
        stuck = sensors[name]["stuck"]
        notes.append(
            f"{name} is stuck at {stuck['value']:g} from {stuck['start']} to {stuck['end']} "
            f"({stuck['rows']:,} rows; its usual pauses last up to {stuck['usual_rows']:,})."
        )
    if values := likely_sentinels(quality):
        where = listed([name for name in sensors if sensors[name]["likely_sentinels"]], 3)
        spelled = ", ".join(f"{value:.10g}" for value in values)
        notes.append(f"Likely not readings, in {where}: if so, set `missing: [{spelled}]`.")
    return notes


def likely_sentinels(quality: dict[str, Any]) -> list[float]:
    """The suspect values of all columns."""
    return sorted({s["value"] for f in quality["sensors"].values() for s in f["likely_sentinels"]})
