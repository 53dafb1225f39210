"""Save and load a monitor."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from faultlens.config.detection import Alarming
from faultlens.detect.features import Features
from faultlens.detect.fit import DETECTORS, Fit
from faultlens.detect.migrate import from_format_1
from faultlens.detect.monitor import Monitor, Term
from faultlens.stored import arrays_of, part_from, read_model, write_model

_FIT_ARRAYS = ("offset", "divisor", "typical", "quantiles")
_NAMES = {kind: name for name, kind in DETECTORS.items()}


def fit_arrays(fit: Fit, prefix: str = "") -> tuple[dict[str, Any], dict[str, Any]]:
    """A fit as plain data and as arrays, whose names start with `prefix`."""
    arrays = {f"{prefix}{name}": getattr(fit, name) for name in _FIT_ARRAYS}
    arrays |= arrays_of({f"{prefix}detector": fit.detector})
    return {"detector": _NAMES[type(fit.detector)], "columns": fit.columns}, arrays


def fit_from(entry: Mapping[str, Any], arrays: Mapping[str, Any], prefix: str = "") -> Fit:
    """The inverse of `fit_arrays`."""
    detector = part_from(arrays, f"{prefix}detector", DETECTORS[entry["detector"]])
    return Fit(entry["columns"], detector, *(arrays[f"{prefix}{name}"] for name in _FIT_ARRAYS))


def save(monitor: Monitor, folder: Path) -> None:
    arrays: dict[str, Any] = {}
    terms = []
    for number, term in enumerate(monitor.terms):
        entry, own = fit_arrays(term.fit, f"{number}.")
        terms.append({key: value for key, value in vars(term).items() if key != "fit"} | entry)
        arrays |= own
    description = {
        "reading": monitor.reading,
        "features": asdict(monitor.features),
        "alarming": monitor.alarming.model_dump(mode="json"),
        "step": monitor.step,
        "terms": terms,
    }
    write_model(folder, "monitor", description, arrays)


def load(folder: Path | str) -> Monitor:
    return read_model(folder, "monitor", _monitor)


def _monitor(description: dict[str, Any], arrays: Mapping[str, Any]) -> Monitor:
    if description["format"] == 1:
        description, arrays = from_format_1(description, arrays)
    terms = [_term(entry, arrays, n) for n, entry in enumerate(description["terms"])]
    features, alarming = Features(**description["features"]), Alarming(**description["alarming"])
    return Monitor(features, terms, alarming, description["reading"], description["step"])


def _term(entry: dict[str, Any], arrays: Mapping[str, Any], number: int) -> Term:
    fit = fit_from(entry, arrays, f"{number}.")
    start = pd.Timestamp(entry["start"]) if entry["start"] else None
    span = pd.Timestamp(entry["trained_from"]), pd.Timestamp(entry["trained_to"])
    return Term(fit, start, *span, entry["rows"], entry["digest"])
