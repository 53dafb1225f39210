"""The figures of a diagnosis, and the diagnosis paper's Figures 5 to 8."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from faultlens.report.charts import beeswarm, confusion
from faultlens.report.style import (
    BLUE,
    DARK,
    GREEN,
    GREY,
    RED,
    Figures,
    Stored,
    panels,
    shortened,
)

TOP = 20
MOST_CLASSES = 12
LEADING = 6


def diagnosis_figures(stored: Stored) -> Figures:
    return stored.figures(
        ("class_confusion", "confusion", lambda stored: confusion(stored.data["confusion"])),
        ("class_importance", "importance", _importance),
        ("reliability", "calibration", _reliability),
        ("figure5_f_measure_by_fold", "folds", _folds),
        ("figure6_lime_sample", "lime", _lime),
        ("figure7_shap_sample", "shap", _waterfall),
        ("figure8_shap_summary", "class_shap", _summary),
    )


def _importance(stored: Stored) -> Figure:
    classes = list(stored.data["importance"].groupby("label"))[:MOST_CLASSES]
    columns = min(3, len(classes))
    figure, grid = panels(-(-len(classes) // columns), columns, 1.9)
    for axes, (label, rows) in zip(grid, classes, strict=False):
        rows = rows.head(LEADING)[::-1]
        names = [shortened(name, 22) for name in rows["feature"]]
        axes.barh(range(len(rows)), rows["importance"], tick_label=names)
        axes.xaxis.set_major_locator(MaxNLocator(3))
        axes.set_title(shortened(label, 28))
    for axes in grid[len(classes) :]:
        axes.remove()
    figure.supxlabel(f"mean absolute SHAP value ({stored.notes['shap_unit']})", fontsize="medium")
    return figure


def _reliability(stored: Stored) -> Figure:
    bins = stored.data["calibration"]
    figure, (axes,) = panels(1, 1, 3.8, 5.5)
    axes.plot([0, 1], [0, 1], color=GREY, label="perfectly calibrated")
    axes.plot(bins["confidence"], bins["right"], "o-", label="tested rows, with their number")
    for x, y, rows in bins[["confidence", "right", "rows"]].itertuples(index=False):
        axes.annotate(f"{rows:,}", (x, y), (0, 6), textcoords="offset points", ha="center", size=8)
    axes.set(xlabel="probability of the likeliest class", ylabel="share that is right")
    axes.legend(loc="best")
    return figure


def _folds(stored: Stored) -> Figure:
    import seaborn as sns

    folds = stored.data["folds"]
    figure, (axes,) = panels(1, 1, 4)
    names = list(folds["classifier"].unique())
    sns.boxplot(folds, x="classifier", y="f_measure", color="white", showfliers=False, ax=axes)
    x = folds["classifier"].map(names.index) + 0.5 * (folds["fold"] / folds["fold"].max() - 0.5)
    axes.scatter(x, folds["f_measure"], 14, BLUE, zorder=3)
    axes.set(xlabel="a dot for each fold, from left to right", ylabel="F-measure (Eq. 11)")
    return figure


def _named(rows: pd.DataFrame) -> list[str]:
    return [f"{shortened(name)} = {value:.5g}" for name, value in rows["value"].items()]


def _lime(stored: Stored) -> Figure:
    weights, focus = stored.data["lime"][::-1], shortened(stored.notes["focus"])
    shares = stored.data["probabilities"]["probability"].nlargest(5)[::-1]
    figure, (left, right) = panels(1, 2, 1.6 + 0.2 * len(weights), width_ratios=[1, 2])
    bars = left.barh(
        range(len(shares)), shares, tick_label=[shortened(n, 20) for n in shares.index]
    )
    left.bar_label(bars, fmt="%.2f", padding=2)
    left.set(title="Prediction", xlabel="probability", xlim=(0, 1.25), xticks=[0, 0.5, 1])
    left.set_box_aspect(1)
    left.set_anchor("N")
    colours = np.where(weights["weight"] > 0, GREEN, RED)
    right.barh(range(len(weights)), weights["weight"], color=colours, tick_label=_named(weights))
    right.axvline(0, color=DARK, lw=0.8)
    right.xaxis.set_major_locator(MaxNLocator(5))
    right.set(title=f"Against and for {focus}", xlabel="LIME weight")
    return figure


def _waterfall(stored: Stored) -> Figure:
    rows, base = stored.data["shap"], stored.notes["base"]
    top = rows.loc[rows["shap"].abs().nlargest(TOP).index]
    steps = list(top["shap"])
    names = _named(top)
    if rest := len(rows) - len(top):
        steps, names = [*steps, rows["shap"].sum() - sum(steps)], [*names, f"{rest} other features"]
    sizes = np.array(steps[::-1])
    ends = base + sizes.cumsum()
    figure, (axes,) = panels(1, 1, 1.6 + 0.22 * len(sizes), 7.5)
    axes.use_sticky_edges = False
    colours = np.where(sizes > 0, RED, BLUE)
    axes.barh(range(len(sizes)), sizes, left=ends - sizes, color=colours, tick_label=names[::-1])
    for y, (size, end) in enumerate(zip(sizes, ends, strict=True)):
        at = max(end, end - size), y
        axes.annotate(f"{size:+.3f}", at, (3, 0), textcoords="offset points", va="center", size=8)
    for x in (base, ends[-1]):
        axes.axvline(x, color=GREY, ls="--", zorder=0)
    axes.margins(0.1, 0.02)
    axes.set_title(f"From E[f(x)] = {base:.3f} to f(x) = {ends[-1]:.3f}")
    axes.set_xlabel(f"{stored.notes['shap_unit']} of {shortened(stored.notes['focus'])}")
    return figure


def _summary(stored: Stored) -> Figure:
    shap, values = stored.data["class_shap"], stored.data["class_values"]
    names = shap.abs().mean().nlargest(TOP).index
    figure, (axes,) = panels(1, 1, 1.6 + 0.24 * len(names), 7.5)
    beeswarm(axes, shap[names], values)
    axes.set_title(f"{shortened(stored.notes['focus'])}: {len(shap)} correct predictions")
    axes.set_xlabel(f"SHAP value ({stored.notes['shap_unit']})")
    return figure
