"""The anomaly paper's Figures 7 to 14: the data, the scores, SHAP values and their clusters."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from faultlens.report.charts import beeswarm
from faultlens.report.style import (
    BLUE,
    DARK,
    GREY,
    RED,
    Figures,
    Stored,
    cluster_style,
    panels,
    shared_legend,
    shortened,
)

MOST_SENSORS = 20
VIEWS = {
    "actual": ("actual values", "each sensor's own unit"),
    "standardized": ("standardized values", "standard deviations"),
    "shap": ("SHAP values", "contribution to the score"),
}


def anomaly_figures(stored: Stored) -> Figures:
    return stored.figures(
        ("figure07_cylinder_correlation", "correlations", _correlations),
        ("figure08_distributions", "inputs", _distributions),
        ("figure09_score_cuts", "scores", _cuts),
        ("figure10_local_explanations", "instances", _instances),
        ("figure11_global_explanation", "shap", _beeswarm),
        ("figure12_dendrogram", "tree", _dendrogram),
        ("figure13_silhouettes", "tree", _silhouettes),
        ("figure14_cluster_heatmaps", "tree", _heatmaps),
    )


def _correlations(stored: Stored) -> Figure:
    import seaborn as sns

    groups = list(stored.data["correlations"].groupby("group", sort=False))[:3]
    named = bool(groups[0][0])
    figure, all_axes = panels(1, len(groups), 3.3 if len(groups) > 1 else 6.5)
    for axes, (group, pairs) in zip(all_axes, groups, strict=True):
        names = pairs["one"].unique()
        matrix = pairs.pivot(index="one", columns="other", values="r").loc[names, names]
        labels = _distinct_parts(list(names)) if named else [shortened(n, 28) for n in names]
        sns.heatmap(
            matrix,
            ax=axes,
            vmin=-1,
            vmax=1,
            cmap="RdBu_r",
            annot=len(names) <= 10,
            fmt=".2f",
            annot_kws={"size": 8},
            xticklabels=labels,
            yticklabels=labels,
            cbar=False,
            linewidths=0.5,
        )
        axes.set(title=shortened(group), xlabel="", ylabel="")
        axes.tick_params(labelsize=8)
    figure.colorbar(all_axes[-1].collections[0], ax=all_axes[-1], label="Pearson correlation")
    return figure


def _distinct_parts(names: list[str]) -> list[str]:
    """CYL1 and CYL2, say, from names that are otherwise the same."""
    words = [name.replace(" ", "_").split("_") for name in names]
    shared = set(words[0]).intersection(*words)
    return [shortened("_".join(w for w in ws if w not in shared) or ws[-1], 16) for ws in words]


def _distributions(stored: Stored) -> Figure:
    inputs = stored.data["inputs"].iloc[:, :24]
    columns = min(3, inputs.shape[1])
    figure, all_axes = panels(-(-inputs.shape[1] // columns), columns, 1.55)
    for axes, (name, values) in zip(all_axes, inputs.items(), strict=False):
        axes.hist(values.dropna(), 50, color=BLUE, histtype="stepfilled")
        axes.set_xlabel(stored.label(name), fontsize=8.5)
        axes.tick_params(labelsize=8)
    for axes in all_axes[inputs.shape[1] :]:
        axes.remove()
    figure.supylabel("rows", fontsize="medium")
    return figure


def _cuts(stored: Stored) -> Figure:
    bins = stored.data["scores"]
    figure, (whole, tail) = panels(1, 2, 3.3)
    cuts = stored.data["cuts"]
    for axes in (whole, tail):
        axes.stairs(bins["rows"], [*bins["left"], bins["right"].iloc[-1]], fill=True, color=GREY)
        for number, cut in enumerate(cuts.itertuples()):
            style = ("-", "--", ":")[number % 3]
            axes.axvline(cut.threshold, color=RED, ls=style, label=f"top {100 * cut.cut:g}%")
        axes.set(xlabel=f"score ({stored.notes['score_unit']})", ylabel="rows")
    upper = bins[bins["right"] >= min(cuts["threshold"], default=bins["left"].median())]
    if len(upper):
        tail.set_xlim(left=upper["left"].iloc[0] - 2 * (bins["right"] - bins["left"]).iloc[0])
        tail.set_ylim(0, 1.3 * upper["rows"].max() + 1)
    whole.set_title("All rows")
    tail.set_title("The tail")
    tail.legend(*whole.get_legend_handles_labels())
    return figure


def _instances(stored: Stored) -> Figure:
    table, usual = stored.data["instances"], stored.notes.get("usual_path")
    shown = min(len(table), 13)
    figure, all_axes = panels(2, 1, 1.0 + 0.21 * shown, sharex=True)
    for axes, letter, name in zip(all_axes, "ab", ("anomalous", "normal"), strict=True):
        rows = table.loc[table[f"{name}_contribution"].abs().nlargest(shown).index]
        parts, about = rows[f"{name}_contribution"], stored.notes["instances"][name]
        axes.barh(range(shown), parts, color=np.where(parts > 0, RED, BLUE))
        labels = [
            f"{shortened(sensor)} = {value:.4g} {stored.notes['units'].get(sensor, '')}".strip()
            for sensor, value in zip(rows["sensor"], rows[name], strict=True)
        ]
        axes.set_yticks(range(shown), labels, fontsize=8)
        axes.axvline(0, color=DARK, lw=0.8)
        axes.invert_yaxis()
        title = f"({letter}) {name.capitalize()} row, {about['time'][:16]}\n"
        title += f"score {about['score']:.2f} from a base of {about['base']:.2f}"
        if usual:
            title += f" (path length {usual - about['score']:.2f} from {usual - about['base']:.2f})"
        axes.set_title(title)
    all_axes[-1].set_xlabel(f"contribution to the score ({stored.notes['score_unit']})")
    return figure


def _beeswarm(stored: Stored) -> Figure:
    shap = stored.data["shap"]
    names = shap.abs().mean().nlargest(MOST_SENSORS).index
    figure, (axes,) = panels(1, 1, 1.6 + 0.3 * len(names))
    beeswarm(axes, shap[names], stored.data["shap_inputs"])
    axes.set_xlabel(f"contribution to the score ({stored.notes['score_unit']})")
    return figure


def _heatmap(axes: Axes, stored: Stored, view: str) -> None:
    """Anomalies side by side in the dendrogram's order, with each cluster's number beneath."""
    rows = stored.data[f"clusters_{view}"]
    strongest = stored.data["clusters_shap"].abs().mean().nlargest(MOST_SENSORS).index
    rows = rows[[name for name in rows if name in strongest]]
    reach = np.abs(rows.to_numpy()).max() or 1
    colours = (
        {"cmap": "cividis"} if view == "actual" else {"cmap": "RdBu_r", "clim": (-reach, reach)}
    )
    image = axes.imshow(rows.T, aspect="auto", interpolation="nearest", **colours)
    axes.figure.colorbar(image, ax=axes, label=VIEWS[view][1], pad=0.01)
    axes.set_yticks(range(rows.shape[1]), map(shortened, rows), fontsize=8)
    places = pd.Series(range(len(rows)), rows.index).groupby(level=0).agg(["min", "max"])
    for edge in places["min"][places["min"] > 0]:
        axes.axvline(edge - 0.5, color="black", lw=1)
    middles = places.mean(axis=1).sort_values()
    # Of neighbours too close for their numbers, every second one goes a line lower.
    lines = middles.groupby((middles.diff() > len(rows) / 30).cumsum()).cumcount() % 2
    axes.set_xticks(middles, ["\n" * line + str(number) for number, line in lines.items()])
    axes.set_xlabel("anomalies, by cluster")


def _dendrogram(stored: Stored) -> Figure:
    from scipy.cluster.hierarchy import dendrogram

    tree, labels = stored.data["tree"].to_numpy(), stored.data["clusters_shap"].index
    figure, (top, bottom) = panels(2, 1, 2.9, height_ratios=[2, 3], sharex=True)
    count = labels.nunique()
    cut = tree[-count:, 2][:2].mean() if count > 1 else tree[-1, 2]
    drawn = dendrogram(tree, no_plot=True)
    links = np.dstack([np.array(drawn["icoord"]) / 10 - 0.5, drawn["dcoord"]])
    colours = [
        cluster_style(labels[round(x[0])])["color"] if max(y) <= cut else DARK
        for x, y in links.transpose(0, 2, 1)
    ]
    top.add_collection(LineCollection(list(links), colors=colours, lw=0.8))
    top.autoscale_view()
    top.axhline(cut, color=DARK, ls="--", label=f"cut at {count} clusters")
    top.set(ylabel="mean distance\nof SHAP values", ylim=(0, None))
    top.tick_params(bottom=False)
    top.legend(loc="lower right", bbox_to_anchor=(1, 0.97))
    _heatmap(bottom, stored, "shap")
    return figure


def _silhouettes(stored: Stored) -> Figure:
    figure, all_axes = panels(1, 3, 2.8, sharey=True)
    curves = stored.data["silhouettes"]
    for axes, (view, (title, _)) in zip(all_axes, VIEWS.items(), strict=True):
        rows = curves[curves["values"] == view]
        best = rows.sort_values("silhouette", ascending=False, kind="stable").head(1)
        axes.plot(rows["clusters"], rows["silhouette"], "o-", markersize=3)
        axes.plot(
            best["clusters"], best["silhouette"], "*", color=RED, markersize=12, label="chosen"
        )
        axes.set(title=title[0].upper() + title[1:], xlabel="clusters", xticks=rows["clusters"])
    all_axes[0].set_ylabel("mean silhouette")
    shared_legend(figure)
    return figure


def _heatmaps(stored: Stored) -> Figure:
    sensors = min(stored.data["clusters_shap"].shape[1], MOST_SENSORS)
    figure, all_axes = panels(3, 1, max(2.2, 0.9 + 0.16 * sensors))
    for axes, letter, (view, (title, _)) in zip(all_axes, "abc", VIEWS.items(), strict=True):
        _heatmap(axes, stored, view)
        axes.set_title(f"({letter}) Clustered on {title}")
    return figure
