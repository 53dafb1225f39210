"""The warning paper's Figures 16 to 22."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from faultlens.report.overview_figures import mark_faults
from faultlens.report.style import (
    BLUE,
    DARK,
    GREY,
    RED,
    Figures,
    Stored,
    broken,
    by_asset,
    compress_high_scores,
    over_time,
)


def warning_figures(stored: Stored) -> Figures:
    yield "figure16_failed_sensor", _failed_sensor(stored)
    if "scores_mt" in stored.data:
        yield "figure17_mt_scores", _scores(stored, "mt", "MT method", "D²/M")
    for position, gamma in enumerate(stored.notes["gammas"]):
        if f"scores_svm_{gamma:g}" in stored.data:
            title = f"One-Class SVM, ν = {stored.notes['nu']:g}, γ = {gamma:g}"
            figure = _scores(stored, f"svm_{gamma:g}", title, "minus the decision function")
            yield f"figure{min(18 + position, 21)}_svm_gamma_{gamma:g}", figure
    yield "figure22_thresholds", _detections(stored)


def _mark_defects(axes: Axes, rows: pd.DataFrame, column: str) -> None:
    if len(defects := rows[rows["defect"]]):
        at = defects["time"], defects[column]
        axes.plot(*at, "*", color=RED, mec="black", mew=0.5, ms=11, label="defect")


def _failed_sensor(stored: Stored) -> Figure:
    figure, assets = by_asset(stored.data["failed_sensor"], 2.9)
    for axes, _, rows in assets:
        axes.plot(*broken(rows["time"], rows["value"]), color=BLUE, lw=0.5, label="reading")
        _mark_defects(axes, rows, "value")
        axes.set_ylabel(stored.label(rows["sensor"].iloc[0]))
    return over_time(figure, stored)


def _scores(stored: Stored, key: str, title: str, unit: str) -> Figure:
    figure, assets = by_asset(stored.data[f"scores_{key}"], 2.9, title)
    for axes, _, rows in assets:
        for alarm, part in rows.groupby("alarm"):
            colour, label = (BLUE, "anomalous") if alarm else (GREY, "normal")
            axes.plot(part["time"], part["score"], ".", color=colour, markersize=2.5, label=label)
        axes.step(rows["time"], rows["threshold"], color=DARK, where="post", label="threshold")
        _mark_defects(axes, rows, "score")
        if key == "mt":
            compress_high_scores(axes, rows["threshold"].max())
        axes.set_ylabel(f"degree of anomaly\n({unit})")
    return over_time(figure, stored)


def _detections(stored: Stored) -> Figure:
    detections, names = stored.data["detections"], stored.notes["detectors"]
    height, title = 1.3 + 0.35 * len(names), "Each tick is a detected row"
    figure, assets = by_asset(stored.data["timeline"], height, title)
    for axes, asset, rows in assets:
        mark_faults(axes, stored, asset)
        own, span = detections[detections["asset"] == asset], rows["time"]
        for row, name in enumerate(names):
            times = own["time"][own["detector"] == name]
            colour = DARK if row == len(names) - 1 else BLUE
            axes.plot(times, [row] * len(times), "|", color=colour, markersize=13, mew=0.25)
        axes.set_yticks(range(len(names)), names)
        axes.set(ylim=(len(names) - 0.5, -0.5), xlim=(span.min(), span.max()))
    return over_time(figure, stored)
