"""The picture of a dataset: when each sensor has readings, or at which speeds it was recorded."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.dates import date2num
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from faultlens.report.style import BLUE, RED, Figures, panels, shared_legend, shortened

MOST_ASSETS = 3
MOST_SENSORS = 60


def quality_figures(quality: dict[str, Any]) -> Figures:
    """One figure for each of the first assets that could be read, those with most notes first."""
    assets = {a: q for a, q in quality.get("assets", {"": quality}).items() if "coverage" in q}
    ranked = sorted(assets, key=lambda asset: -len(assets[asset]["notes"]))
    for number, asset in enumerate(ranked[:MOST_ASSETS], 1):
        yield f"coverage_{number}" if asset else "coverage", _coverage(asset, assets[asset])


def _coverage(asset: str, quality: dict[str, Any]) -> Figure:
    coverage, sensors = quality["coverage"], quality["sensors"]
    suspect_first = sorted(coverage["share"], key=lambda name: not sensors[name]["flags"])
    names = [name for name in coverage["share"] if name in suspect_first[:MOST_SENSORS]]
    start = pd.Timestamp(coverage["time"][0])
    end = start + pd.Timedelta(seconds=coverage["bin_seconds"] * len(coverage["time"]))
    figure, (axes,) = panels(1, 1, 1.7 + 0.15 * len(names))
    image = axes.imshow(
        np.array([coverage["share"][name] for name in names]),
        extent=(date2num(start), date2num(end), len(names) - 0.5, -0.5),
        aspect="auto",
        interpolation="nearest",
        cmap="Blues",
        vmin=0,
        vmax=1.6,
    )
    axes.xaxis_date()
    labels = []
    for row, name in enumerate(names):
        flags = ", ".join(sensors[name]["flags"])
        labels.append(shortened(name) + (f" ({flags})" if flags else ""))
        if "stuck" in sensors[name]["flags"]:
            span = pd.to_datetime([sensors[name]["stuck"][edge] for edge in ("start", "end")])
            axes.plot(span, [row, row], "|-", color=RED, lw=3, label="stuck")
    axes.set_yticks(range(len(names)), labels, fontsize=8)
    axes.set(title=shortened(asset), xlabel="time (UTC)" if quality["clock"] == "UTC" else "time")
    bar = figure.colorbar(image, label="readings present", format=PercentFormatter(1), pad=0.01)
    bar.ax.set_ylim(0, 1)
    if axes.lines:
        shared_legend(figure)
    return figure


def recording_figures(quality: dict[str, Any]) -> Figures:
    """Which conditions were recorded at which speeds."""
    read = pd.DataFrame([entry for entry in quality["assets"].values() if "error" not in entry])
    if read.empty:
        return
    conditions = read["labels"].replace("", "(no labels)").str.replace(";", " + ")
    counts = conditions.value_counts(sort=False)
    figure, (axes,) = panels(1, 1, min(1 + 0.28 * len(counts), 12))
    axes.plot(read["rpm"], conditions.map(counts.index.get_loc), "o", color=BLUE, alpha=0.5)
    axes.set_yticks(range(len(counts)), [f"{shortened(c, 50)} ({n})" for c, n in counts.items()])
    axes.set(xlabel="rpm", ylim=(len(counts) - 0.5, -0.5))
    yield "recorded_speeds", figure
