"""What the stored model goes by for each fault, and whether that is where the fault was put."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from faultlens.classify.compound import CompoundModel
from faultlens.evaluate.study import Study
from faultlens.explain.spectra import by_feature, explain, in_words, leading, ranked
from faultlens.vibration.segments import Segments
from faultlens.vibration.spectra import STEPS

LISTED, NAMED = 8, 3  # findings for each fault, in the table and in words
Signs = Mapping[str, Mapping[str, list[float]]]


def describe_evidence(study: Study, model: CompoundModel, data: Segments, signs: Signs) -> None:
    """`signs` holds the true places of the faults, if a simulator put them there."""
    layout, rpm = model.cutter.layout(), data.rows["rpm"].to_numpy()
    found = list(explain(model, np.asarray(data.values), rpm))
    if not found:
        return
    tables, curves, checks = [], [], []
    for evidence in found:
        table, about = ranked(evidence, layout), {"label": evidence.label, "rival": evidence.rival}
        tables.append(leading(table, LISTED).assign(**about)[[*about, *table]])
        curves.append(by_feature(evidence, layout).assign(**about))
        own = set(evidence.rival.split(";"))
        having = [set(text.split(";")) for text in data.rows["labels"].unique()]
        always = set.intersection(*(faults for faults in having if evidence.label in faults))
        mixed = sorted(always - own - {evidence.label})
        study.findings.append(
            f"'{evidence.label}' is told by {in_words(leading(table, NAMED))}."
            + f" It was never recorded without {', '.join(mixed)}, whose signs these may be."
            * bool(mixed)
        )
        study.lead(study.findings[-1])
        if evidence.label in signs:
            true = _is_sign(table, signs[evidence.label])
            largest = (table["observed_db"] - table["rival_db"]).nlargest(LISTED).index
            checks.append(
                {"label": evidence.label, "contributions": true[tables[-1].index].mean()}
                | {"largest_rise": true[largest].mean(), "chance": true.mean()}
            )
    study.tables["evidence"] = pd.concat(tables, ignore_index=True)
    study.figure_data["evidence"] = pd.concat(curves, ignore_index=True)
    study.figure_data["findings"] = study.tables["evidence"]
    study.metrics["explanation"] = {
        "unit": "share of the way from the rival's prototype to the named one",
        "base_value": 0,
        "largest_additivity_residual": max(evidence.residual for evidence in found),
    }
    if checks:
        study.tables["evidence_check"] = table = pd.DataFrame(checks)
        study.metrics["explanation"]["hit_rate"] = table.drop(columns="label").mean().to_dict()


def _is_sign(findings: pd.DataFrame, signs: Mapping[str, list[float]]) -> np.ndarray:
    true = np.zeros(len(findings), bool)
    for spectrum, places in signs.items():
        if spectrum == "floor":
            near = findings["hertz"].between(*places).to_numpy()
        else:
            away = np.abs(findings["order"].to_numpy()[:, None] - places)
            near = (away < 0.9 / STEPS).any(axis=1)
        true |= near & (findings["spectrum"] == spectrum).to_numpy()
    return true
