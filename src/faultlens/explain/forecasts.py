"""From forecasts to alarms, each with the sensors and the times in its window that raised it."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from faultlens.clock import TICK
from faultlens.explain.game import Game, Model, highest, moving_average, window_median
from faultlens.explain.gradients import integrated_gradients
from faultlens.explain.masks import SMALLEST_RISE, find_masks, marked_cells
from faultlens.forecast.forecaster import OUTPUTS, Forecaster, State
from faultlens.forecast.triggers import crossings, episodes, triggers, watched
from faultlens.forecast.windows import Windows

STEPS_AT_ONCE = 8000
LEVELS_LEAD = 3  # times the rise, for a window's levels to be the cause instead of its marks
SHIFTS = 8  # random regions to which each marked one is compared


class Explained(NamedTuple):
    """`moments` has a row for each forecast explained, and `cells` for each cell of its window."""

    moments: pd.DataFrame
    cells: pd.DataFrame


def alarm_moments(model: Forecaster, raised: pd.DataFrame) -> pd.DataFrame:
    """Of forecasts with a trigger, the first of each alarm, with that alarm's `end` and `peak`."""
    by_alarm = raised.assign(excess=raised["side"] * raised["value"]).groupby(
        episodes(raised["issued"], raised["side"], model.pause)
    )
    moments = by_alarm.first(skipna=False).assign(end=by_alarm["issued"].max())
    return moments.assign(peak=by_alarm["excess"].max() * moments["side"])


def choose_moments(model: Forecaster, forecasts: pd.DataFrame, target: pd.Series) -> pd.DataFrame:
    """The first forecast of each alarm; then, of each crossing without one, the forecast of it."""
    rows = forecasts.join(triggers(forecasts, model.alarming, model.usual[1]))
    raised = rows[rows["side"] != 0]
    moments = alarm_moments(model, raised)
    missed, stride = [], model.framing.grid.between_forecasts
    for fault in crossings(target, model.alarming, model.pause).itertuples():
        since = fault.onset - 2 * model.pause
        own = raised[raised["side"] == fault.side]
        of_it = rows[rows["time"].between(fault.onset, fault.end + stride)]
        of_it = of_it[of_it["issued"] < fault.onset]
        if len(of_it) and not own["issued"].between(since, fault.onset, "left").any():
            missed.append(of_it.head(1).assign(side=fault.side, trigger="actual"))
    moments = pd.concat([moments, *missed], ignore_index=True)
    moments.insert(0, "id", np.arange(1, len(moments) + 1))
    return moments[["id", "issued", "end", "time", "horizon", "side", "trigger", "value", "peak"]]


def explain_forecasts(
    model: Forecaster, readings: pd.DataFrame, forecasts: pd.DataFrame, state: State | None = None
) -> Explained:
    """Explain what `model.score(readings, state)` returned."""
    moments = choose_moments(model, forecasts, readings[model.framing.target])
    return explain_moments(model, model.windows(readings, state)[1], moments, forecasts.columns)


def explain_moments(
    model: Forecaster, windows: Windows, moments: pd.DataFrame, columns: pd.Index
) -> Explained:
    """`columns` are those of the forecasts that the moments were chosen from."""
    size = max(STEPS_AT_ONCE // model.framing.grid.steps, 1)
    parts = [
        _explain(model, windows, moments.iloc[first : first + size], columns)
        for first in range(0, len(moments), size)
    ]
    if not parts:
        return Explained(moments, pd.DataFrame(columns=["id", "sensor"]))
    return Explained(*(pd.concat(tables, ignore_index=True) for tables in zip(*parts, strict=True)))


def games(
    model: Forecaster, windows: Windows, moments: pd.DataFrame, columns: pd.Index
) -> tuple[Game, Game]:
    """The moments' windows, fading to their medians, and fading as the mask's settings say."""
    framing, masking, device = model.framing, model.masking, next(model.network.parameters()).device
    cells = torch.from_numpy(windows[np.searchsorted(windows.issued, moments["issued"])]).to(device)
    fixed = torch.tensor([name in model.conditions for name in framing.inputs], device=device)
    value = _watched_output(model, moments, columns, device)
    plain = Game(value, cells, window_median(cells), fixed)
    if masking.fade == "median":
        return plain, plain
    reach = max(round((masking.blur or framing.grid.window / 6) / framing.grid.step), 1)
    return plain, Game(value, cells, moving_average(cells, reach), fixed)


def _watched_output(
    model: Forecaster, moments: pd.DataFrame, columns: pd.Index, device: torch.device
) -> Model:
    horizon = [model.framing.grid.labels.index(label) for label in moments["horizon"]]
    output = [OUTPUTS.index(watched(columns, model.alarming, side)) for side in moments["side"]]
    place = torch.tensor([range(len(moments)), horizon, output], device=device)
    sides = torch.tensor(moments["side"].to_numpy(np.float32), device=device)

    def value(windows: Tensor) -> Tensor:
        outputs = model.network(windows.flatten(0, -3)).unflatten(0, windows.shape[:-2])
        return sides * outputs[..., place[0], place[1], place[2]]

    return value


def _explain(
    model: Forecaster, windows: Windows, moments: pd.DataFrame, columns: pd.Index
) -> Explained:
    plain, game = games(model, windows, moments, columns)
    mask = find_masks(game, model.masking)
    marked, parts = marked_cells(game, mask, model.masking), integrated_gradients(plain)
    # The rivals mark as many cells as the mask does.
    counts, unfree = marked.sum(dim=(1, 2)), torch.where(plain.free, 0, -torch.inf)
    marks = {
        "marked": marked,
        "by_gradients": highest(parts + unfree, counts),
        "by_deviation": highest(plain.deviation.abs() + unfree, counts),
    }
    # A random region is the marked one moved in time, so it has the same size and sensors.
    steps = marked.shape[1]
    shifts = np.random.default_rng(0).integers(1, steps, SHIFTS)
    random = torch.stack([plain.removed(marked.roll(int(n), dims=1)) for n in shifts]).mean(dim=0)
    scale, undefined = model.framing.scales[model.framing.target], plain.rise < SMALLEST_RISE
    # A slow drift fills the window. The marks then hold only noise, and the levels are the cause.
    medians = plain.windows - plain.deviation
    levels = Game(plain.model, medians, torch.zeros_like(medians), ~plain.free)
    standing = plain.rise <= (levels.rise / LEVELS_LEAD).clamp(min=0)
    of_level = integrated_gradients(levels) if standing.any() else torch.zeros_like(parts)
    figures = {
        "area": counts / plain.free.sum(dim=(1, 2)),
        "rise": plain.rise * scale,
        "standing": standing,
        "faithfulness": plain.removed(marked).masked_fill(undefined, torch.nan),
        "faithfulness_at_random": random.masked_fill(undefined, torch.nan),
        "additivity_residual": (plain.rise - parts.sum(dim=(1, 2))) * scale,
    }
    values = {"observed": plain.windows, "expected": window_median(plain.windows)}
    values |= {"mask": mask, "contribution": parts * scale, "free": plain.free} | marks
    values["of_level"] = of_level * standing[:, None, None] * scale
    return Explained(
        moments.assign(**{name: value.cpu().numpy() for name, value in figures.items()}),
        _cells(model, windows, moments, {k: value.cpu().numpy() for k, value in values.items()}),
    )


def _cells(
    model: Forecaster, windows: Windows, moments: pd.DataFrame, values: dict[str, np.ndarray]
) -> pd.DataFrame:
    """A cell holds the readings after its `start`, up to and with its `end`."""
    framing, grid = model.framing, model.framing.grid
    last = windows.ends[np.searchsorted(windows.issued, moments["issued"])]
    edges = windows.moment(last[:, None] + np.arange(-grid.steps, 1) * (grid.step // TICK))
    tables = []
    for column, name in enumerate(framing.inputs):
        table = {"id": moments["id"].to_numpy().repeat(grid.steps), "sensor": name}
        table |= {"start": edges[:, :-1].ravel(), "end": edges[:, 1:].ravel()}
        table |= {key: value[..., column].ravel() for key, value in values.items()}
        table |= {key: framing.in_units(table[key], name) for key in ("observed", "expected")}
        tables.append(pd.DataFrame(table | {"usual": framing.means[name]}))
    return pd.concat(tables).sort_values("id", kind="stable")
