"""Score the marked cells against the pre-symptoms that are known to have led to each fault."""

from datetime import timedelta

import numpy as np
import pandas as pd

from faultlens.config.scenarios import FAULT, HARMLESS
from faultlens.evaluate.forecast.crossings import PATIENCE
from faultlens.evaluate.metrics import method_means
from faultlens.logs.names import matching

METHODS = {
    "marked": "mask",
    "by_gradients": "integrated gradients",
    "by_deviation": "largest deviation",
}
COLUMNS = ["id", "sensor", "method", "marked", "hit", "true"]


def explanation_of(fault: pd.Series, moments: pd.DataFrame, pause: timedelta) -> int | None:
    """The id of the earliest explained forecast that concerns a crossing."""
    since = fault["onset"] - PATIENCE * pause
    own = moments[(moments["side"] == fault["side"]) & (moments["issued"] < fault["onset"])]
    own = own[own["end"].fillna(own["issued"]) >= since]
    return int(own.loc[own["issued"].idxmin(), "id"]) if len(own) else None


def signs_of(fault: pd.Series, events: pd.DataFrame, pause: timedelta) -> pd.DataFrame:
    """The events that announce a crossing: their `failure` falls in it, and they name sensors."""
    fits = events["failure"].between(fault["onset"] - pause, fault["end"])
    fits &= events["start"].notna() & (events["sensors"] != "")
    signs = events[fits & ~events["label"].isin([FAULT, HARMLESS])]
    return signs.assign(end=signs["end"].fillna(signs["failure"]))


def true_shares(cells: pd.DataFrame, signs: pd.DataFrame, interval: timedelta) -> np.ndarray:
    """The share of each cell's time in which its sensor shows one of the `signs`."""
    start, end = cells["start"].to_numpy(), cells["end"].to_numpy()
    shares, sensors = np.zeros(len(cells)), cells["sensor"].unique()
    for sign in signs.itertuples():
        # A row stands for the interval that it ends.
        since, until = (sign.start - interval).to_datetime64(), sign.end.to_datetime64()
        overlap = (np.minimum(end, until) - np.maximum(start, since)) / (end - start)
        shown = cells["sensor"].isin(matching(sign.sensors.split(";"), sensors)).to_numpy()
        shares += overlap.clip(0) * shown
    return shares.clip(max=1)


def overlaps(
    faults: pd.DataFrame,
    moments: pd.DataFrame,
    cells: pd.DataFrame,
    events: pd.DataFrame,
    interval: timedelta,
    pause: timedelta,
) -> pd.DataFrame:
    """For each fault with known signs, sensor and method: the cells `marked`, `true` and both.

    Chance marks every cell a little, to the same total as the mask.
    """
    tables, by_id = [], cells.groupby("id")
    for _, fault in faults.iterrows():
        number, signs = explanation_of(fault, moments, pause), signs_of(fault, events, pause)
        if number is None or signs.empty:
            continue
        window = by_id.get_group(number).query("free")
        true = true_shares(window, signs, interval)
        marks = {name: window[column].to_numpy(float) for column, name in METHODS.items()}
        for method, marked in (marks | {"chance": marks["mask"].mean()}).items():
            table = window[["id", "sensor"]].assign(marked=marked, hit=marked * true, true=true)
            sums = table.groupby(["id", "sensor"], sort=False, as_index=False).sum()
            tables.append(sums.assign(method=method))
    return (
        pd.concat(tables, ignore_index=True)[COLUMNS] if tables else pd.DataFrame(columns=COLUMNS)
    )


def mask_scores(overlap: pd.DataFrame) -> pd.DataFrame:
    """Each method's precision (Eq. 14 over all sensors) and recall, as means over the faults."""
    sums = overlap.groupby(["method", "asset", "id"], sort=False)[["marked", "hit", "true"]].sum()
    precision, recall = sums["hit"] / sums["marked"], (sums["hit"] / sums["true"]).fillna(0)
    return method_means(pd.DataFrame({"precision": precision, "recall": recall}), "faults")


def papers_protocol(overlap: pd.DataFrame, seed: int) -> pd.Series:
    """Eq. 14 by sensor, as the mean over five faults drawn at random. NaN if none is marked."""
    rows = overlap[overlap["method"] == "mask"]
    fault = rows.groupby(["asset", "id"]).ngroup()
    rows = rows[fault.isin(np.random.default_rng(seed).permutation(fault.max() + 1)[:5])]
    return (rows["hit"] / rows["marked"]).groupby(rows["sensor"], sort=False).mean()
