"""From logs and a maintenance log to labelled rows: the join, cycle cropping and outlier labels."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from faultlens.classify.preparation import Preparation
from faultlens.classify.samples import NO_CASE, Samples, chosen_features
from faultlens.clock import is_midnight
from faultlens.config.base import spell
from faultlens.config.diagnosis import Classifying, Labelling
from faultlens.config.scenarios import HARMLESS
from faultlens.errors import InputError
from faultlens.logs.names import key, listed, matching
from faultlens.logs.site import Site
from faultlens.logs.spelling import one_spelling
from faultlens.sampling import evenly

NORMAL, UNNAMED = "normal", "fault"
CYCLE_STEPS, PAUSE_STEPS = 24, 2.5
MOST_FAULT_FREE = 30_000  # rows for the local outlier factor, which compares each with all others


def joined(readings: pd.DataFrame) -> pd.DataFrame:
    """Where a good part of the sensors comes from a slower export, the rows that both have."""
    present = readings.notna()
    slow = present.loc[:, present.mean().between(0, 0.5, inclusive="right")]
    both = slow.mean(axis=1) > 0.5
    # An export's sensors are there together and all along, unlike sensors that merely drop out.
    if 5 * slow.shape[1] < readings.shape[1] or both.sum() < 3 or slow[both].mean().min() < 0.9:
        return readings
    if np.median(np.diff(np.flatnonzero(both))) <= 1:
        return readings
    if present[both].drop(columns=slow.columns).mean(axis=None) < 0.5:
        raise InputError(
            f"{listed(list(slow), 3)} are logged at other times than the remaining sensors. Set "
            "the dataset's `resample` to the longer of the two intervals."
        )
    return readings[both]


def log_samples(
    logs: Mapping[str, tuple[pd.DataFrame, dict[str, Any]]],
    events: pd.DataFrame,
    settings: Labelling,
    zone: str | None = None,
) -> Samples:
    """`logs` holds each asset's readings and quality. Faults are rare, so assets are pooled."""
    cases = _cases(events[events["asset"].isin(list(logs)) & (events["label"] != HARMLESS)])
    features, parts, notes = [], [], []
    for asset, (readings, quality) in logs.items():
        names, counters = chosen_features(quality, settings)
        features.append(table := joined(readings[names]))
        its_cases = cases[cases["asset"] == asset]
        dates_only = _dates_only(its_cases, table.index, Site.of(zone, quality).zone)
        own = _crop(table.index, its_cases, dates_only, settings)
        parts.append(own.assign(asset=asset) if asset else own)
        if dates_only:
            notes.append(
                "The events have no time of day, so the rows before each one's date carry its "
                "label, and the day itself has none. Add the times to label the last hours."
            )
        if counters:
            notes.append(f"Counters tell when a row was logged, so not used: {listed(counters)}.")
        if len(table) < len(readings):
            notes.append("Some sensors are logged less often, so only their rows are classified.")
    table, rows = pd.concat(features, ignore_index=True), pd.concat(parts, ignore_index=True)
    cropped, free = rows["case"] != NO_CASE, rows.pop("fault_free")
    if not cropped.any():
        raise InputError(
            f"No reading lies in or just before any event: the events "
            f"run from {cases['first'].min()} to {cases['last'].max()}, and the log from "
            f"{rows['time'].min()} to {rows['time'].max()}. Check the dates, or `lead_window`."
        )
    fault = rows["case"].map(cases["label"]).astype("str")
    if settings.labelling == "lof":
        outlier = pd.Series(False, rows.index)
        outlier[cropped] = _outliers(table[free], table[cropped], settings)
        rows["label"] = fault.mask(cropped & ~outlier, NORMAL)
        if cases["onset"].notna().all():
            began = rows["time"] >= rows["case"].map(cases["onset"])
            rows["truth"] = fault.mask(cropped & ~began, NORMAL)
        learned = min(free.sum(), MOST_FAULT_FREE)
        notes.append(
            f"The local outlier factor learned {learned:,} fault-free rows, and finds "
            f"outliers in {outlier.sum():,} of the fault cycles' {cropped.sum():,} rows. "
            f"Its labels are the classes."
        )
    else:
        rows["label"] = fault.mask(free, NORMAL)
        notes.append(
            f"The rows in or just before an event ({cropped.sum():,} in all) carry its label, "
            f"and {free.sum():,} far from any are '{NORMAL}'."
        )
    if len(idle := cases.index.difference(rows["case"])):
        notes.append(
            f"Events without readings of their own are not used: {len(idle)}, the "
            f"first at {cases['last'][idle[0]]}."
        )
    causes = [matching(filter(None, names.split(";")), table) for names in cases["sensors"]]
    cases = cases[["label"]].assign(sensors=[";".join(names) for names in causes])
    conditions = [name for _, quality in logs.values() for name in quality["columns"]["conditions"]]
    samples = Samples(table, rows, cases, list(dict.fromkeys(notes)), conditions)
    samples.check()
    return samples


def _cases(events: pd.DataFrame) -> pd.DataFrame:
    """The events in the order of their ends. A lone `start` dates a breakdown."""
    if events.empty:
        raise InputError("The maintenance log has no event for this dataset, so no fault to learn.")
    last = events[["end", "failure", "start"]].max(axis=1)
    failure = events["failure"].fillna(last)
    onset = events["start"].where(events["end"].notna() | (events["start"] < failure))
    names = one_spelling(events["label"].replace("", UNNAMED))
    cases = events.assign(onset=onset, failure=failure, first=onset.fillna(failure), last=last)
    cases["label"] = names.mask(names.map(key) == NORMAL, NORMAL)
    return cases.sort_values("last", kind="stable", ignore_index=True)


def _dates_only(cases: pd.DataFrame, time: pd.DatetimeIndex, zone: str | None) -> bool:
    """Whether the readings have times of day, and the events are bare dates."""
    midnight = cases["onset"].isna().all() and all(is_midnight(t, zone) for t in cases["last"])
    return bool(len(cases) and midnight and time.normalize().has_duplicates)


def _crop(
    time: pd.DatetimeIndex, cases: pd.DataFrame, dates_only: bool, settings: Labelling
) -> pd.DataFrame:
    """Each row's case, and whether it is far from all of them."""
    steps = time.to_series().diff()
    step = steps.median() if len(time) > 1 else pd.Timedelta(seconds=1)
    longest = settings.lead_window or CYCLE_STEPS * step
    margin = settings.margin or longest
    restarts = np.flatnonzero(~(steps <= (settings.pause or PAUSE_STEPS * step)))
    case, free = np.full(len(time), NO_CASE), np.ones(len(time), bool)
    # Of a breakdown that has only its date, any hour of that day may be the time.
    rest_of_day = pd.Timedelta(days=int(dates_only))
    for number, event in cases.iterrows():
        stop, begin = time.searchsorted(event["last"], "right"), time.searchsorted(event["first"])
        if pd.isna(event["onset"]) or settings.labelling == "lof":
            before = time.searchsorted(event["failure"], "right")
            cycle = restarts[restarts < before].max(initial=0)
            begin = min(begin, max(cycle, time.searchsorted(event["failure"] - longest, "right")))
        # Rows that lead up to an earlier failure stay with it.
        case[begin:stop][case[begin:stop] == NO_CASE] = number
        free &= (time < event["first"] - margin) | (time > event["last"] + rest_of_day + margin)
    return pd.DataFrame({"time": time, "case": case, "fault_free": free & (case == NO_CASE)})


def _outliers(normal: pd.DataFrame, cycles: pd.DataFrame, settings: Labelling) -> np.ndarray:
    from sklearn.neighbors import LocalOutlierFactor  # takes longer than all other labelling

    normal = normal.iloc[evenly(len(normal), MOST_FAULT_FREE)]
    if len(normal) <= 2 * settings.neighbours:
        margin = spell(settings.margin) if settings.margin else "`lead_window`"
        raise InputError(
            f"Only {len(normal)} of the rows lie more than {margin} from every fault, too few "
            "to learn what is normal. Add fault-free days, or shorten `margin`."
        )
    prepare = Preparation.fit(normal, Classifying(scaler="standard"))
    detector = LocalOutlierFactor(
        settings.neighbours, novelty=True, contamination=settings.outlier_cut
    )
    return detector.fit(prepare(normal)).predict(prepare(cycles)) == -1
