"""The warning paper's Figures 16 to 22."""

from typing import Any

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
    compress_high_scores,
    over_time,
    panels,
    plot_series,
    shortened,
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
        style: dict[str, Any] = {
            "color": RED,
            "markeredgecolor": "black",
            "markeredgewidth": 0.5,
            "markersize": 11,
        }
        axes.plot(defects["time"], defects[column], "*", label="defect", **style)


def _titled(asset: str, title: str) -> str:
    return f"{shortened(asset)}: {title}" if asset else title


def _failed_sensor(stored: Stored) -> Figure:
    assets = stored.data["failed_sensor"].groupby("asset")
    figure, all_axes = panels(len(assets), 1, 2.9)
    for axes, (asset, rows) in zip(all_axes, assets, strict=True):
        plot_series(axes, rows["time"], rows["value"], color=BLUE, lw=0.5, label="reading")
        _mark_defects(axes, rows, "value")
        axes.set(title=shortened(asset), ylabel=stored.label(rows["sensor"].iloc[0]))
    return over_time(figure, stored)


def _scores(stored: Stored, key: str, title: str, unit: str) -> Figure:
    assets = stored.data[f"scores_{key}"].groupby("asset")
    figure, all_axes = panels(len(assets), 1, 2.9)
    for axes, (asset, rows) in zip(all_axes, assets, strict=True):
        for alarm, part in rows.groupby("alarm"):
            colour, label = (BLUE, "anomalous") if alarm else (GREY, "normal")
            axes.plot(part["time"], part["score"], ".", color=colour, markersize=2.5, label=label)
        axes.step(rows["time"], rows["threshold"], color=DARK, where="post", label="threshold")
        _mark_defects(axes, rows, "score")
        if key == "mt":
            compress_high_scores(axes, rows["threshold"].max())
        axes.set(title=_titled(asset, title), ylabel=f"degree of anomaly\n({unit})")
    return over_time(figure, stored)


def _detections(stored: Stored) -> Figure:
    detections, faults = stored.data["detections"], stored.data["faults"]
    names, spans = stored.notes["detectors"], stored.data["timeline"].groupby("asset")["time"]
    figure, all_axes = panels(len(spans), 1, 1.3 + 0.35 * len(names))
    for axes, (asset, span) in zip(all_axes, spans, strict=True):
        mark_faults(axes, faults[faults["asset"] == asset])
        for row, name in enumerate(names):
            times = detections["time"][
                detections["asset"].eq(asset) & detections["detector"].eq(name)
            ]
            colour = DARK if row == len(names) - 1 else BLUE
            axes.plot(times, [row] * len(times), "|", color=colour, markersize=13, mew=0.25)
        axes.set_yticks(range(len(names)), names)
        axes.set(ylim=(len(names) - 0.5, -0.5), xlim=(span.min(), span.max()))
        axes.set_title(_titled(asset, "Each tick is a detected row"))
    return over_time(figure, stored)
