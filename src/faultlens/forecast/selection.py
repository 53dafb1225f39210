"""Choose a forecaster's inputs, from the training and validation rows only."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from sklearn.linear_model import Ridge

from faultlens.config.base import nearest
from faultlens.config.forecast import Fitting
from faultlens.errors import InputError
from faultlens.forecast.networks import TABLE_3, centred, dense
from faultlens.forecast.samples import Framing, Samples
from faultlens.forecast.windows import Grid
from faultlens.logs.choice import sensors_named
from faultlens.logs.names import matching
from faultlens.training import Regime, prepare, train

LEAST_FILLED = 0.1  # of the training rows, for a sensor to be an input
RANKED_WINDOWS = 4000
RANKED_CELLS = 40_000_000  # bounds the memory for a log of many sensors
SHAP_ROWS = {"training": 20_000, "validation": 4000, "explained": 300, "background": 100}


class Selection(NamedTuple):
    inputs: list[str]
    ranking: pd.DataFrame  # a row for each candidate, strongest first
    shap: pd.DataFrame  # the values behind the ranking: sensor, scaled reading and SHAP value


def resolve(columns: dict[str, Any], settings: Fitting) -> tuple[str, list[str]]:
    """The target and the candidates, given the `columns` of a dataset's quality report."""
    names, groups = [*columns["sensors"], *columns["conditions"]], columns["groups"]
    targets = matching([settings.target], names + columns["context"])
    if len(targets) != 1:
        problem = "matches several sensors" if targets else "is not a sensor"
        hint = nearest(settings.target, targets or names)
        raise InputError(f"The target '{settings.target}' {problem}. {hint}")
    chosen = sensors_named("sensors", settings.sensors or [], names, groups)
    taken = [*targets, *columns["conditions"]]
    return targets[0], [name for name in dict.fromkeys(chosen or names) if name not in taken]


def select(
    training: pd.DataFrame,
    validation: pd.DataFrame,
    columns: dict[str, Any],
    grid: Grid,
    settings: Fitting,
    seed: int,
) -> Selection:
    target, candidates = resolve(columns, settings)
    if not training[target].std() > 0:
        fault = "never changes" if training[target].count() > 1 else "has no readings"
        raise InputError(
            f"The target '{target}' {fault} up to {training.index[-1]}, where training ends, so "
            "there is nothing to learn."
        )
    usable = (training.std() > 0) & (training.notna().mean() >= LEAST_FILLED)
    candidates = [name for name in candidates if usable[name]]
    pearson = training[candidates].corrwith(training[target]).fillna(0)
    ranking, shap = pearson.to_frame("pearson"), pd.DataFrame(columns=["sensor", "reading", "shap"])
    chosen: list[str] = []
    framing = Framing.of(training, grid, target, [target, *candidates])
    if candidates and settings.selection == "lagged":
        most = np.clip(RANKED_CELLS // (grid.steps * len(framing.inputs)), 200, RANKED_WINDOWS)
        samples = Samples(framing, training, validation, int(most))
        ranking["score"], chosen = _by_lagged_correlation(samples, settings.features)
    elif candidates:
        shap = _shap_values(framing, training, validation, seed)
        ranking["shap"] = shap["shap"].abs().groupby(shap["sensor"]).mean()
        ranking["score"] = (ranking.abs() / ranking.abs().max().clip(1e-12)).mean(axis=1)
        chosen = strongest(ranking, settings.features, settings.negative)
    conditions = [name for name in columns["conditions"] if usable[name] and name != target]
    if not (chosen or settings.history):
        raise InputError(f"No other sensor varies, so '{target}' needs `history: true`.")
    ranking = ranking.assign(score=ranking.get("score", 0.0), selected=ranking.index.isin(chosen))
    ranking = ranking.sort_values("score", ascending=False, kind="stable")
    inputs = [*[target] * settings.history, *chosen, *conditions]
    return Selection(inputs, ranking.reset_index(names="sensor"), shap)


def strongest(ranking: pd.DataFrame, count: int, negative: int) -> list[str]:
    """The highest scores, `negative` of them (or as many as there are) negatively correlated."""
    ranked = ranking.sort_values("score", ascending=False, kind="stable")
    falling = list(ranked.index[ranked["pearson"] < 0][:negative])
    rising = list(ranked.index[ranked["pearson"] >= 0]) if negative else []
    others = dict.fromkeys([*rising, *ranked.index.drop(falling)])
    return [*list(others)[: count - len(falling)], *falling]


def _by_lagged_correlation(samples: Samples, count: int) -> tuple[np.ndarray, list[str]]:
    """Each candidate's strongest correlation with the change to come, at any lag and horizon.

    Twins would take every place, so a third of the places go to those that best explain what the
    others leave over.
    """
    cells, level = (part.numpy() for part in centred(torch.from_numpy(samples[samples.training])))
    change = np.nan_to_num(samples.targets[samples.training] - level[:, :1]).astype(np.float32)
    cells -= cells.mean(axis=0)
    sizes = np.sqrt(np.einsum("nts,nts->ts", cells, cells)).clip(1e-9)

    def correlation(wanted: np.ndarray) -> np.ndarray:
        wanted = wanted - wanted.mean(axis=0)
        wanted /= np.linalg.norm(wanted, axis=0).clip(1e-9)
        return np.abs(np.tensordot(wanted, cells, (0, 0)) / sizes).max(axis=(0, 1))[1:]

    score = correlation(change)
    order = list(np.argsort(-score, kind="stable"))
    if len(order) > count:
        order = order[: count - count // 3]
        rows = cells[..., [0, *(place + 1 for place in order)]].reshape(len(cells), -1)
        fitted = Ridge(0.01 * len(rows)).fit(rows, change).predict(rows).reshape(change.shape)
        order += [p for p in np.argsort(-correlation(change - fitted)) if p not in order]
    return score, [samples.framing.inputs[place + 1] for place in order[:count]]


def _shap_values(
    framing: Framing, training: pd.DataFrame, validation: pd.DataFrame, seed: int
) -> pd.DataFrame:
    """Of Table 3's network, which estimates the target from the other sensors' present values."""
    import shap

    rng, device, names = np.random.default_rng(seed), prepare(seed), framing.inputs
    parts = []
    for rows, part in ((training, "training"), (validation, "validation")):
        rows = rows[names].interpolate(limit_direction="both").dropna(subset=framing.target)
        if rows.empty:
            raise InputError(f"The target '{framing.target}' has no readings in the {part} part.")
        rows = rows.iloc[rng.permutation(len(rows))[: SHAP_ROWS[part]]]
        parts.append(((rows - pd.Series(framing.means)) / pd.Series(framing.scales))[names])
    table = torch.tensor(pd.concat(parts).fillna(0).to_numpy(np.float32), device=device)
    others, network = table[:, 1:], dense(len(names) - 1, *TABLE_3, 1).to(device)

    def loss(network: torch.nn.Module, rows: np.ndarray) -> torch.Tensor:
        return (network(others[rows]) - table[rows, :1]).square().mean()

    optimizer = torch.optim.Adam(network.parameters(), 0.003, fused=True)
    fitted, held = np.split(np.arange(len(table)), [len(parts[0])])
    train(network, optimizer, loss, fitted, held, Regime(epochs=20, batch=128, patience=4), seed)
    explained = others[fitted[: SHAP_ROWS["explained"]]]
    explainer = shap.DeepExplainer(network, others[fitted[-SHAP_ROWS["background"] :]])
    values = explainer.shap_values(explained)[..., 0] * framing.scales[framing.target]
    readings = explained.cpu().numpy().ravel()
    return pd.DataFrame(
        {"sensor": names[1:] * len(values), "reading": readings, "shap": values.ravel()}
    )
