"""The forecast paper's Figures 2, 6 to 10 and 12."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from faultlens.report.charts import beeswarm
from faultlens.report.forecast_figures import close_up, few_times, mark_limits
from faultlens.report.style import (
    BLUE,
    GREY,
    ORANGE,
    PINK,
    RED,
    Figures,
    Stored,
    broken,
    over_time,
    panels,
    shared_legend,
    shortened,
)

MOST_BARS = 80
TOP_FEATURES = 20
EVENT_COLOURS = {"pre-symptom": PINK, "harmless excursion": GREY}


def paper_figures(stored: Stored) -> Figures:
    return stored.figures(
        ("figure02_correlations", "correlations", _correlations),
        ("figure06_interpolation", "interpolation", _interpolation),
        ("figure07_stop_removal", "joined", _stops),
        ("figure08_scenario", "scenario", _scenario),
        ("figure09_pearson", "ranking", _pearson),
        ("figure10_shap", "shap", _shap),
        ("figure12_explanation", "fault_moment", lambda stored: close_up(stored, "fault")),
    )


def _correlations(stored: Stored) -> Figure:
    table = stored.data["correlations"]
    figure, (axes,) = panels(1, 1, min(3.5 + 0.13 * len(table), 8.5))
    image = axes.imshow(table, cmap="RdBu_r", vmin=-1, vmax=1)
    names = [shortened(name, 40) for name in table]
    axes.set_xticks(range(len(names)), names, rotation=90, fontsize=6.5)
    axes.set_yticks(range(len(names)), names, fontsize=6.5)
    figure.colorbar(image, label="Pearson correlation", shrink=0.6)
    return figure


def _interpolation(stored: Stored) -> Figure:
    rows = stored.data["interpolation"]
    figure, (before, after) = panels(1, 2, 2.9, sharex=True, sharey=True)
    for axes, name in ((before, "before"), (after, "after")):
        axes.plot(rows["time"], rows[name], ".-", color=BLUE, ms=3, label="reading")
        axes.set(title=f"{name.capitalize()} interpolation", xlabel=stored.time_label)
    filled = rows[rows["before"].isna()]
    after.plot(filled["time"], filled["after"], ".", color=RED, ms=4, label="interpolated")
    few_times(before)
    sensor = rows["sensor"].iloc[0]
    before.set_ylabel(stored.notes["units"].get(sensor) or "reading")
    figure.suptitle(shortened(sensor, 80), fontsize="medium")
    shared_legend(figure)
    return figure


def _stops(stored: Stored) -> Figure:
    rows, stops = stored.data["joined"], stored.data["stops"]
    figure, (clock, joined) = panels(2, 1, 2.3, sharey=True)
    for stop in stops.itertuples():
        clock.axvspan(
            stop.since, stop.time, color=ORANGE, alpha=0.5, lw=0.5, label="stop or outage"
        )
        joined.axvline(stop.row, color=ORANGE, lw=0.6, zorder=0)
    clock.plot(*broken(rows["time"], rows["reading"]), color=BLUE, lw=0.5, label="reading")
    joined.plot(rows["row"], rows["reading"], color=BLUE, lw=0.5)
    clock.set(title="On the clock", xlabel=stored.time_label)
    joined.set(title="With the stops removed", xlabel="row")
    figure.supylabel(stored.label(stored.notes["target"]), fontsize="medium")
    shared_legend(figure)
    return figure


def _scenario(stored: Stored) -> Figure:
    rows, events = stored.data["scenario"], stored.data["scenario_events"]
    figure, all_axes = panels(rows.shape[1], 1, 0.9 + 1.2 / rows.shape[1], sharex=True)
    for axes, (name, values) in zip(all_axes, rows.items(), strict=True):
        for event in events.itertuples():
            if name in event.sensors.split(";"):
                colour = EVENT_COLOURS.get(event.label, RED)
                axes.axvspan(
                    event.start, event.end, color=colour, alpha=0.3, lw=0, label=event.label
                )
        axes.plot(*broken(rows.index.to_series(), values), color=BLUE)
        axes.set_title(shortened(name, 70), fontsize=8, pad=2)
        axes.set_ylabel(stored.notes["units"].get(name, ""))
    mark_limits(all_axes[0], stored)
    return over_time(figure, stored)


def _bars(axes: Axes, ranking: pd.DataFrame, column: str) -> None:
    for selected, part in ranking.groupby("selected"):
        colour, label = (RED, "selected") if selected else (BLUE, "not selected")
        axes.barh(part.index, part[column], color=colour, label=label)


def _pearson(stored: Stored) -> Figure:
    rows = stored.data["ranking"].head(MOST_BARS).sort_values("pearson", ignore_index=True)
    figure, (axes,) = panels(1, 1, 1.6 + 0.115 * len(rows))
    _bars(axes, rows, "pearson")
    axes.set_yticks(rows.index, [shortened(name, 56) for name in rows["sensor"]], fontsize=6.5)
    axes.set(xlim=(-1, 1), ylim=(-1, len(rows)))
    axes.set_xlabel(f"Pearson correlation with {shortened(stored.notes['target'])}")
    shared_legend(figure)
    return figure


def _shap(stored: Stored) -> Figure:
    top = stored.data["ranking"].nlargest(TOP_FEATURES, "shap").reset_index(drop=True)
    long = stored.data["shap"]
    wide = long.assign(row=long.groupby("sensor").cumcount()).pivot(index="row", columns="sensor")
    figure, (swarm, bars) = panels(1, 2, 1.8 + 0.2 * len(top), sharey=True, width_ratios=[2, 1])
    _bars(bars, top, "shap")
    beeswarm(swarm, wide["shap"][top["sensor"]], wide["reading"])
    unit = stored.notes["units"].get(stored.notes["target"])
    swarm.set_xlabel("SHAP value" + f" ({unit})" * bool(unit))
    bars.set_xlabel("mean absolute value")
    shared_legend(figure)
    return figure
