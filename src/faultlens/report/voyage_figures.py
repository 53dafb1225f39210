"""The anomaly paper's Figures 1 and 15 to 19: where and in what state the anomalies occurred."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from faultlens.report.style import (
    BLUE,
    DARK,
    GREY,
    Figures,
    Stored,
    broken,
    cluster_style,
    over_time,
    panels,
    shortened,
)

AGAINST_RPM = {
    "speed": "figure15_speed_against_rpm",
    "cooling": "figure16_cooling_water_against_rpm",
    "oil": "figure17_oil_pressure_against_rpm",
}


def voyage_figures(stored: Stored) -> Figures:
    roles = stored.notes["roles"]
    if "latitude" in roles and "longitude" in roles:
        yield "figure01_route", _route(stored, with_anomalies=False)
        yield "figure19_anomalies_on_route", _route(stored, with_anomalies=True)
    if "rpm" in roles:
        yield "figure18_anomalies_in_time", _in_time(stored)
        yield from ((name, _scatter(stored, r)) for r, name in AGAINST_RPM.items() if r in roles)


def _mark_clusters(axes: Axes, rows: pd.DataFrame, x: str, y: str) -> None:
    for number, members in rows[rows["cluster"] > 0].groupby("cluster"):
        style: dict[str, Any] = cluster_style(number) | {"label": f"cluster {number}"}
        axes.plot(members[x], members[y], ms=5, mec="white", mew=0.4, ls="", **style)


def _route(stored: Stored, with_anomalies: bool) -> Figure:
    rows = stored.data["operation"].dropna(subset=["latitude", "longitude"])
    figure, (axes,) = panels(1, 1, 7, width=6.5)
    pauses = (rows["time"].diff().abs() > pd.Timedelta(hours=6)).to_numpy()
    track = [
        np.insert(rows[c].to_numpy(), np.flatnonzero(pauses), np.nan)
        for c in ("longitude", "latitude")
    ]
    axes.plot(*track, color=GREY if with_anomalies else BLUE, lw=0.8, label="under way")
    if with_anomalies:
        _mark_clusters(axes, rows, "longitude", "latitude")
    else:
        ends = rows[pauses | np.roll(pauses, -1)]
        axes.plot(
            ends["longitude"], ends["latitude"], "o", color=DARK, ms=3, label="a passage's ends"
        )
    axes.set(xlabel="longitude (°E)", ylabel="latitude (°N)")
    axes.set_aspect(1 / max(np.cos(np.radians(rows["latitude"].mean())), 0.1), "datalim")
    axes.grid(color="#EEEEEE")
    axes.legend()
    return figure


def _scatter(stored: Stored, role: str) -> Figure:
    rows, names = stored.data["operation"], stored.notes["roles"]
    figure, (axes,) = panels(1, 1, 3.8)
    normal = rows[rows["cluster"] == 0]
    axes.plot(normal["rpm"], normal[role], ".", color=GREY, markersize=2, label="normal")
    _mark_clusters(axes, rows, "rpm", role)
    axes.set(xlabel=stored.label(names["rpm"]), ylabel=stored.label(names[role]))
    figure.legend(loc="outside right center")
    return figure


def _in_time(stored: Stored) -> Figure:
    rows, names = stored.data["operation"], stored.notes["roles"]
    rows = rows[rows["asset"] == stored.notes["main_asset"]]
    roles = [role for role in ("rpm", "speed") if role in names]
    figure, all_axes = panels(len(roles), 1, 2.7, sharex=True)
    for axes, role in zip(all_axes, roles, strict=True):
        axes.plot(*broken(rows["time"], rows[role]), color=GREY, lw=0.7)
        _mark_clusters(axes, rows, "time", role)
        axes.set_ylabel(stored.label(names[role]))
    all_axes[0].set_title(shortened(stored.notes["main_asset"]))
    return over_time(figure, stored)
