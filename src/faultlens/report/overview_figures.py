"""The figure that every detection analysis has: its timeline."""

from textwrap import fill

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from faultlens.report.style import (
    BLUE,
    DARK,
    GREY,
    ORANGE,
    RED,
    Figures,
    Stored,
    compress_high_scores,
    over_time,
    panels,
    plot_series,
    shortened,
)


def overview_figures(stored: Stored) -> Figures:
    if len(stored.data.get("timeline", ())):
        yield "timeline", _timeline(stored)


def mark_faults(axes: Axes, faults: pd.DataFrame) -> None:
    for fault in faults.itertuples():
        if fault.onset_known:
            axes.axvspan(
                fault.begin, fault.end, color=ORANGE, alpha=0.3, lw=1.5, label="known fault"
            )
        if not fault.onset_known or fault.failure < fault.end:
            axes.axvline(fault.failure, color=DARK, linestyle=":", label="failure")


def _timeline(stored: Stored) -> Figure:
    assets, faults = stored.data["timeline"].groupby("asset"), stored.data["faults"]
    figure, all_axes = panels(len(assets), 1, 3.2 if len(assets) == 1 else 2.1)
    for axes, (asset, rows) in zip(all_axes, assets, strict=True):
        mark_faults(axes, faults[faults["asset"] == asset])
        for training, part in rows.groupby("training"):
            colour, label = (GREY, "score in training") if training else (BLUE, "score")
            plot_series(axes, part["time"], part["score"], color=colour, lw=0.7, label=label)
        axes.step(
            rows["time"], rows["threshold"], "--", color=DARK, where="post", label="threshold"
        )
        alarmed = rows[rows["alarm"]]
        axes.plot(alarmed["time"], alarmed["score"], ".", color=RED, markersize=4, label="alarm")
        if stored.notes["log_scores"]:
            compress_high_scores(axes, max(rows["threshold"].max(), 1))
        axes.set(title=shortened(asset), ylabel=fill(f"score ({stored.notes['score_unit']})", 22))
    return over_time(figure, stored)
