"""The data behind the figure of a detection analysis's timeline."""

import pandas as pd

from faultlens.evaluate.detection.run import Runs
from faultlens.evaluate.thinning import most_in_alarm, thinned
from faultlens.stacking import stack


def shown_assets(runs: Runs) -> list[str]:
    return most_in_alarm({asset: run.tested["alarm"] for asset, run in runs.items()})


def timeline(runs: Runs, assets: list[str]) -> pd.DataFrame:
    """Scores, thresholds and alarms, and which rows were trained on."""
    frames = {}
    for asset in assets:
        scores = runs[asset].scores
        scores = scores.assign(training=~scores.index.isin(runs[asset].tested.index))
        frames[asset] = thinned(scores, "score").reset_index(names="time")
    return stack(frames)


def fault_spans(runs: Runs, assets: list[str]) -> pd.DataFrame:
    rows = [
        (asset, fault.begin, fault.end, fault.failure, fault.onset_known)
        for asset in assets
        for fault in runs[asset].faults
        if fault.covers(runs[asset].scores.index).any()
    ]
    return pd.DataFrame(rows, columns=["asset", "begin", "end", "failure", "onset_known"])
