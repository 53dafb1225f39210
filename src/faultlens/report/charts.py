"""Whole charts that several studies draw."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from faultlens.report.style import DARK, GREY, panels, shortened


def beeswarm(axes: Axes, shap: pd.DataFrame, readings: pd.DataFrame) -> None:
    """A row of dots for each column of `shap`, as thick as they are dense, the first on top."""
    rng, edges = np.random.default_rng(0), np.histogram_bin_edges(shap, 100)
    for row, (name, values) in enumerate(shap.items()):
        bins = np.digitize(values, edges)
        density = np.bincount(bins)[bins]
        height = row + rng.uniform(-0.4, 0.4, len(bins)) * np.sqrt(density / density.max())
        rank = ((readings[name].rank() - 0.5) / readings[name].count()).fillna(0.5).to_numpy()
        order = rng.permutation(len(bins))  # so that no kind of row covers the others
        style: dict[str, Any] = {"cmap": "coolwarm", "vmin": 0, "vmax": 1, "linewidths": 0}
        size = 18 if len(bins) < 200 else 6
        dots = axes.scatter(values.iloc[order], height[order], size, rank[order], **style)
    axes.axvline(0, color=GREY, zorder=0)
    axes.set_yticks(range(shap.shape[1]), [shortened(name, 44) for name in shap], fontsize=8)
    axes.set_ylim(shap.shape[1] - 0.4, -0.6)
    bar = axes.figure.colorbar(dots, ax=axes, label="reading", aspect=40)
    bar.set_ticks([0, 1], labels=["low", "high"])


def confusion(counts: pd.DataFrame, as_shares: bool = False) -> Figure:
    """What each actual class, a row, was taken for. The colour is the share of the row."""
    shares = counts.div(counts.sum(axis=1), axis=0).to_numpy()
    width = min(max(4.5 + 0.5 * counts.shape[1], 6.5), 15)
    figure, (axes,) = panels(1, 1, min(2.4 + 0.34 * len(counts), 14), width)
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    figure.colorbar(image, label="share of the row", format=PercentFormatter(1), aspect=30)
    for row, column in np.argwhere(shares > 0.005 * as_shares) if len(counts) <= 25 else ():
        text = f"{shares[row, column]:.0%}" if as_shares else f"{counts.iat[row, column]:,}"
        colour = "white" if shares[row, column] > 0.6 else DARK
        axes.text(column, row, text, ha="center", va="center", color=colour, size=8)
    across, down = ([shortened(name, 40) for name in names] for names in counts.axes[::-1])
    axes.set_xticks(range(len(across)), across, rotation=35, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(down)), down)
    axes.set(xlabel="predicted", ylabel="actual")
    return figure
