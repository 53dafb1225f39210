"""The data behind the figure of a detection analysis's timeline."""

import pandas as pd

from faultlens.evaluate.detection.run import Runs
from faultlens.evaluate.thinning import thinned
from faultlens.stacking import stack

MOST_PANELS = 4


def shown_assets(runs: Runs) -> list[str]:
    """The assets that get a panel: those that spend the most time in alarm."""
    ranked = sorted(runs, key=lambda asset: -runs[asset].tested["alarm"].mean())
    return sorted(ranked[:MOST_PANELS])


def timeline(runs: Runs, assets: list[str]) -> pd.DataFrame:
    """Scores, thresholds and alarms, and which rows were trained on."""
    frames = {}
    for asset in assets:
        run = runs[asset]
        held_out = run.scores.index.isin(run.tested.index)
        frames[asset] = thinned(run.scores.assign(training=~held_out), "score").reset_index(
            names="time"
        )
    return stack(frames)


def fault_spans(runs: Runs, assets: list[str]) -> pd.DataFrame:
    rows = [
        (asset, fault.begin, fault.end, fault.failure, fault.onset_known)
        for asset in assets
        for fault in runs[asset].faults
        if fault.covers(runs[asset].scores.index).any()
    ]
    return pd.DataFrame(rows, columns=["asset", "begin", "end", "failure", "onset_known"])
