"""The figures that every forecast analysis has: its timeline, and its gravest alarms."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

from faultlens.report.style import (
    BLUE,
    DARK,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    RED,
    WIDTH,
    Figures,
    Stored,
    broken,
    by_asset,
    over_time,
    shade,
    shared_legend,
    shortened,
)

MOST_PANELS = 6


def forecast_figures(stored: Stored) -> Figures:
    return stored.figures(
        ("forecast_timeline", "timeline", _timeline),
        ("gravest_alarm_1", "alarm1_moment", lambda stored: close_up(stored, "alarm1")),
        ("gravest_alarm_2", "alarm2_moment", lambda stored: close_up(stored, "alarm2")),
    )


def mark_limits(axes: Axes, stored: Stored) -> None:
    for limit in stored.notes["limits"]:
        axes.axhline(limit, color=DARK, linestyle="--", label="limit")


def few_times(axes: Axes) -> None:
    """The default number of time labels does not fit half a page."""
    locator = AutoDateLocator(minticks=3, maxticks=7)
    axes.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))


def _draw_forecasts(axes: Axes, rows: pd.DataFrame, width: float) -> None:
    axes.plot(*broken(rows["time"], rows["predicted"]), color=ORANGE, lw=width, label="forecast")
    if "high" in rows:
        time, low, high = broken(rows["time"], rows["low"], rows["high"])
        axes.fill_between(time, low, high, color=ORANGE, alpha=0.25, lw=0, label="band")


def _timeline(stored: Stored) -> Figure:
    table = stored.data["timeline"]
    figure, assets = by_asset(table, 3.2, f"{table['horizon'].iloc[0]} ahead")
    for axes, _, rows in assets:
        axes.plot(*broken(rows["time"], rows["actual"]), color=BLUE, lw=0.7, label="actual")
        _draw_forecasts(axes, rows, 0.7)
        mark_limits(axes, stored)
        if len(raised := rows["issued"][rows["alarm"]]):
            top: dict[str, Any] = {"transform": axes.get_xaxis_transform(), "clip_on": False}
            axes.plot(raised, [1] * len(raised), "v", color=RED, ms=4, label="alarm raised", **top)
    figure.supylabel(stored.label(stored.notes["target"]), fontsize="medium")
    return over_time(figure, stored)


def close_up(stored: Stored, prefix: str) -> Figure:
    """The forecast on the left, and on the right its window's sensors with the marked times."""
    moments, cells, course, target = (
        stored.data[f"{prefix}_{name}"] for name in ("moment", "cells", "course", "target")
    )
    moment, weight = moments.iloc[0], cells["contribution"].abs() * cells["marked"]
    heaviest = weight.groupby(cells["sensor"], sort=False).sum().nlargest(MOST_PANELS).index
    sensors = [name for name in cells["sensor"].unique() if name in heaviest]
    figure = Figure(figsize=(WIDTH + 1, max(0.85 * len(sensors), 2.6) + 1))
    grid = figure.add_gridspec(len(sensors), 2)

    axes = figure.add_subplot(grid[:, 0])
    axes.axvspan(
        cells["start"].min(), moment["issued"], color=GREY, alpha=0.25, lw=0, label="window"
    )
    axes.plot(*broken(target["time"], target["actual"]), color=BLUE, label="actual")
    _draw_forecasts(axes, course, 1.2)
    mark_limits(axes, stored)
    value = moment["value"]
    if pd.isna(value):  # no alarm was raised
        value = course["predicted"][course["issued"] == moment["issued"]].iloc[0]
    axes.plot(moment["time"], value, "o", color=RED, label="explained")
    title = "Missed crossing" if moment["trigger"] == "actual" else f"Alarm {moment['id']}"
    title += f" of {shortened(moment['asset'], 20)}" if moment.get("asset") else ""
    if moment["standing"]:
        title += ": a lasting level, not the marks"
    elif pd.notna(moment["faithfulness"]):
        change = "rise" if moment["side"] > 0 else "fall"
        title += f": the marks hold {moment['faithfulness']:z.0%} of the {change}"
    axes.set(title=title, xlabel=stored.time_label, ylabel=stored.label(stored.notes["target"]))
    few_times(axes)

    for row, name in enumerate(sensors):
        axes = figure.add_subplot(grid[row, 1], sharex=axes if row else None)
        own = cells[cells["sensor"] == name]
        marked, true = own[own["marked"]], own[own["true"] >= 0.5]
        shade(axes, marked["start"], marked["end"], color=GREEN, alpha=0.35, label="marked")
        shade(axes, true["start"], true["end"], 0.07, color=PINK, label="known pre-symptom")
        axes.plot(own["start"] + (own["end"] - own["start"]) / 2, own["observed"], color=BLUE)
        axes.set_title(shortened(name, 56), fontsize=8, pad=2)
        axes.set_ylabel(stored.notes["units"].get(name, ""), fontsize=8)
        axes.margins(y=0.15)
        axes.tick_params(labelsize=8, labelbottom=row == len(sensors) - 1)
        axes.xaxis.get_offset_text().set_visible(row == len(sensors) - 1)
    axes.set_xlabel(stored.time_label)
    few_times(axes)
    shared_legend(figure)
    return figure
