"""The figure style, and the drawing steps that several figures share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import findSystemFonts, fontManager
from matplotlib.ticker import FuncFormatter
from PIL import Image

BLUE, RED, GREEN, PINK = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
ORANGE, SKY, GREY, DARK = "#E69F00", "#56B4E9", "#B8B8B8", "#333333"
WIDTH = 9.0  # inches
_FALLBACK_FONTS = (
    "Noto Sans CJK JP",
    "Hiragino Sans",
    "Apple SD Gothic Neo",
    "Malgun Gothic",
    "Yu Gothic",
    "NanumGothic",
    "IPAGothic",
)

Figures = Iterator[tuple[str, Figure]]


@dataclass(frozen=True)
class Stored:
    """What an evaluation stored for its figures."""

    data: dict[str, pd.DataFrame]
    notes: dict[str, Any]

    def label(self, name: str) -> str:
        """An axis label, with the unit if it is known."""
        unit = self.notes["units"].get(name, "")
        named = not unit or f"[{unit}]" in name or f"({unit})" in name
        return shortened(name) + f" ({unit})" * (not named)

    def figures(self, *entries: tuple[str, str, Callable[["Stored"], Figure]]) -> Figures:
        """Of these (name, the data that it needs, how to draw it), those whose data have rows."""
        for name, needs, draw in entries:
            if len(self.data.get(needs, ())):
                yield name, draw(self)

    @property
    def time_label(self) -> str:
        return "time (UTC)" if self.notes["clock"] == "UTC" else "time"


def use_style() -> None:
    mpl.use("agg")
    mpl.style.use(Path(__file__).with_name("figures.mplstyle"))
    # matplotlib lists the fonts once, and would never see one that was installed since.
    if not set(_FALLBACK_FONTS) & set(fontManager.get_font_names()):
        for path in findSystemFonts():
            if "NotoSansCJK" in path:
                fontManager.addfont(path)
    installed = set(fontManager.get_font_names())
    mpl.rcParams["font.family"] = ["DejaVu Sans", *(f for f in _FALLBACK_FONTS if f in installed)]


def save_all(figures: Figures, folder: Path) -> None:
    """With 256 colours, which takes under half the bytes, here and in the page."""
    for name, figure in figures:
        # Not `savefig`, which goes through every figure once more just for the layout.
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        image = image.quantize(method=Image.Quantize.MAXCOVERAGE)
        image.save(folder / f"{name}.png", dpi=(figure.dpi, figure.dpi))


def panels(
    rows: int, columns: int, height: float, width: float = WIDTH, **options: Any
) -> tuple[Figure, Any]:
    """A figure and its axes in reading order. `height` is that of one row, in inches."""
    figure = Figure(figsize=(width, height * rows))
    return figure, figure.subplots(rows, columns, squeeze=False, **options).ravel()


def shortened(name: str, most: int = 36) -> str:
    return name if len(name) <= most else f"{name[: most // 2 - 1]}…{name[-most // 2 :]}"


def cluster_style(number: int) -> dict[str, Any]:
    """Clusters differ in marker too, since there can be more of them than safe colours."""
    colours = (BLUE, RED, GREEN, PINK, ORANGE, SKY, "#000000")
    return {"color": colours[(number - 1) % 7], "marker": "os^DvPXh<>"[(number - 1) % 10]}


def broken(time: pd.Series, *values: pd.Series) -> list[np.ndarray]:
    """The times and values, with an empty point wherever the log pauses."""
    steps, x = time.diff(), time.to_numpy()
    pauses = np.flatnonzero(steps > 8 * steps.quantile(0.75))
    ys = (np.insert(y.to_numpy(float), pauses, np.nan) for y in values)
    return [np.insert(x, pauses, x[pauses]), *ys]


def shade(axes: Axes, starts: Any, ends: Any, top: float = 1, **options: Any) -> None:
    """Stretches of time as one collection, which stays quick where a patch for each would not."""
    if len(starts):
        x = np.column_stack([starts, ends, ends]).ravel()
        inside = np.tile([True, True, False], len(starts))
        options.setdefault("lw", 0)
        axes.fill_between(x, 0, top, where=inside, transform=axes.get_xaxis_transform(), **options)


def compress_high_scores(axes: Axes, linear_to: float) -> None:
    """Linear up to about the threshold, and logarithmic above, so that one peak hides nothing."""
    if axes.get_ylim()[1] > 10 * linear_to:
        axes.set_yscale("symlog", linthresh=linear_to)
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.set_ylim(bottom=0)


def by_asset(
    table: pd.DataFrame, height: float, title: str = ""
) -> tuple[Figure, list[tuple[Axes, str, pd.DataFrame]]]:
    """A column of titled panels, each with its asset and its rows. Several are less high."""
    assets = list(table.groupby("asset"))
    figure, all_axes = panels(len(assets), 1, height if len(assets) == 1 else 0.75 * height)
    for axes, (asset, _) in zip(all_axes, assets, strict=True):
        axes.set_title(": ".join(filter(None, [shortened(asset), title])))
    return figure, [(axes, *part) for axes, part in zip(all_axes, assets, strict=True)]


def over_time(figure: Figure, stored: Stored) -> Figure:
    """Finish a column of panels: the time's label under the last, and one legend."""
    figure.axes[-1].set_xlabel(stored.time_label)
    shared_legend(figure)
    return figure


def shared_legend(figure: Figure) -> None:
    """One legend under all panels, with each label once."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    columns = len(entries) if len(entries) <= 6 else min(-(-len(entries) // 2), 6)
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns or 1)
