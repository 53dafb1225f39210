"""How well compound faults are named, and the paper's Figures 6 and 7."""

from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from faultlens.report.charts import confusion
from faultlens.report.style import (
    BLUE,
    GREY,
    ORANGE,
    Figures,
    Stored,
    cluster_style,
    panels,
    shared_legend,
    shortened,
)

MOST_SETS = 20


def compound_figures(stored: Stored) -> Figures:
    if "splits" in stored.data:
        yield "accuracy_by_split", _splits(stored.data["splits"], stored.data["folds"])
        yield "named_sets", _confusion(stored.data["confusion"], stored.notes["tested_on"])
    if "methods" in stored.data:
        yield "methods_compared", _methods(stored.data["methods"])
        axis = shortened(stored.notes["array_axis"])
        title = f"{shortened(stored.notes['array_file'], 60)}, {axis}"
        yield "figure6_compensation", _arrays(stored.data["arrays_compensated"], title)
        yield "figure7_conditions", _arrays(stored.data["arrays_by_condition"], axis)


def _splits(splits: pd.DataFrame, folds: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(1, 1, 1.2 + 0.55 * len(splits))
    rows = np.arange(len(splits))
    bars = (("subset_accuracy", "model", BLUE), ("overall_level", "overall level", ORANGE))
    for shift, (column, label, colour) in enumerate([*bars, ("commonest_set", "commonest", GREY)]):
        axes.barh(rows + 0.26 * (shift - 1), splits[column], 0.24, color=colour, label=label)
    at = folds["split"].map(dict(zip(splits["split"], rows, strict=True))) - 0.26
    axes.plot(folds["subset_accuracy"], at, "|", color="black", markersize=9, label="each fold")
    for row, value in zip(rows, splits["subset_accuracy"], strict=True):
        axes.text(1.02, row - 0.26, f"{value:.3f}", va="center", color=BLUE)
    axes.set_yticks(rows, [fill(text, 36) for text in splits["tested_on"]])
    axes.set(xlim=(0, 1.08), xlabel="subset accuracy", ylabel="tested on")
    axes.invert_yaxis()
    shared_legend(figure)
    return figure


def _confusion(counts: pd.DataFrame, tested_on: str) -> Figure:
    actual = sorted(counts["actual"].unique(), key=lambda text: (text.count(";"), text))[:MOST_SETS]
    counts = counts[counts["actual"].isin(actual)]
    common = counts.groupby("predicted")["size"].sum().sort_values(ascending=False).index
    named = [*actual, *[text for text in common if text not in actual][:3]]
    counts = counts.assign(
        predicted=counts["predicted"].where(counts["predicted"].isin(named), "(other)")
    )
    named += ["(other)"] * bool((counts["predicted"] == "(other)").any())
    table = counts.pivot_table("size", "actual", "predicted", "sum")
    table = table.reindex(index=actual, columns=named).fillna(0)
    figure = confusion(table.rename(index=_said, columns=_said), as_shares=True)
    figure.suptitle(f"Tested on {tested_on}", fontsize="medium")
    return figure


def _said(labels: str) -> str:
    return labels.replace(";", " + ") or "(nothing)"


def _methods(table: pd.DataFrame) -> Figure:
    methods = list(table["method"].unique())
    figure, (axes,) = panels(1, 1, 3.6)
    for number, (split, rows) in enumerate(table.groupby("split", sort=False), 1):
        at = rows["method"].map(methods.index) + 0.12 * (number - 2)
        label = "the paper, on its own data" if split == "paper" else f"{split} split"
        axes.plot(rows["subset_accuracy"], at, linestyle="", label=label, **cluster_style(number))
    axes.set_yticks(range(len(methods)), [name.replace("_", " ") for name in methods])
    axes.set(xlim=(0, 1.02), xlabel="subset accuracy")
    axes.grid(axis="x", color="#EEEEEE")
    axes.invert_yaxis()
    shared_legend(figure)
    return figure


def _arrays(cells: pd.DataFrame, title: str) -> Figure:
    rows = list(cells.groupby("title", sort=False))
    columns = max(row["turn"].nunique() for _, row in rows)
    figure, grid = panels(len(rows), columns, 1.35 + 0.4 / len(rows))
    for axes in grid:
        axes.set(xticks=[], yticks=[], frame_on=False)
    for line, (name, row) in zip(grid.reshape(len(rows), columns), rows, strict=True):
        reach = row["value"].abs().quantile(0.99)
        line[0].set_ylabel(fill(_said(name), 16))
        for axes, (turn, array) in zip(line, row.groupby("turn"), strict=False):
            values = array.pivot(index="row", columns="column", values="value")
            image = axes.imshow(values, cmap="RdBu_r", vmin=-reach, vmax=reach, aspect="auto")
            axes.set_title(f"turn {turn}", fontsize=8.5)
        figure.colorbar(image, ax=line, aspect=10, pad=0.01)
    figure.suptitle(f"{title} (in the file's unit)")
    return figure
