"""The figure that every detection analysis has: its timeline."""

from textwrap import fill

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
    broken,
    by_asset,
    compress_high_scores,
    over_time,
    shade,
)


def overview_figures(stored: Stored) -> Figures:
    return stored.figures(("timeline", "timeline", _timeline))


def mark_faults(axes: Axes, stored: Stored, asset: str) -> None:
    faults = stored.data["faults"][stored.data["faults"]["asset"] == asset]
    if faults.empty:
        return
    known = faults[faults["onset_known"]]
    shade(axes, known["begin"], known["end"], color=ORANGE, alpha=0.3, lw=1.5, label="known fault")
    for time in faults["failure"][~faults["onset_known"] | (faults["failure"] < faults["end"])]:
        axes.axvline(time, color=DARK, linestyle=":", label="failure")


def _timeline(stored: Stored) -> Figure:
    figure, assets = by_asset(stored.data["timeline"], 3.2)
    for axes, asset, rows in assets:
        mark_faults(axes, stored, asset)
        for training, part in rows.groupby("training"):
            colour, label = (GREY, "score in training") if training else (BLUE, "score")
            axes.plot(*broken(part["time"], part["score"]), color=colour, lw=0.7, label=label)
        axes.step(
            rows["time"], rows["threshold"], "--", color=DARK, where="post", label="threshold"
        )
        alarmed = rows[rows["alarm"]]
        axes.plot(alarmed["time"], alarmed["score"], ".", color=RED, markersize=4, label="alarm")
        if stored.notes["log_scores"]:
            compress_high_scores(axes, max(rows["threshold"].max(), 1))
        axes.set_ylabel(fill(f"score ({stored.notes['score_unit']})", 22))
    return over_time(figure, stored)
