"""The warning paper's claims, each with the measurement that decides it."""

import pandas as pd

from faultlens.config.detection import EarlyWarning
from faultlens.evaluate.study import Study

NO_FAILURE = "It needs a dated failure with its sensors."
ABOUT_A_MONTH = 21  # days


def judge_claims(study: Study, settings: EarlyWarning, detector: str) -> None:
    """`study` must hold the paper's tables already. `detector` names the main one."""
    _selection(study)
    _warning(study, settings, detector)
    _attribution(study, detector)


def _selection(study: Study) -> None:
    claim = "γ = 1 is best: it gives the most signs before the defect without any far from it."
    table = study.tables.get("table2_gamma_selection")
    if table is None or 1 not in table["gamma"].tolist():
        study.claim(claim, None, "It needs a dated failure, and γ = 1 in the grid.")
        return
    one, selected = table[table["gamma"] == 1].iloc[0], study.metrics["selected_gamma"]
    study.claim(
        claim,
        selected == 1 and one["elsewhere"] == 0,
        f"Table 2's rule selects {'no γ' if selected is None else f'γ = {selected:g}'}. At γ = 1, "
        f"{one['month_before']} rows are in range in the month before, and {one['elsewhere']} "
        "far from any defect.",
    )


def _warning(study: Study, settings: EarlyWarning, detector: str) -> None:
    claim = f"The {detector} warns about a month before the defect."
    faults = study.tables.get("faults", pd.DataFrame())
    if "named_lead_days" in faults:
        early = faults["named_lead_days"] >= ABOUT_A_MONTH
        # A detector that is often in alarm "warns" of anything, so luck must be ruled out.
        earned = early & (faults["chance_of_named_lead"] <= 0.2)
        leads = ", ".join(
            "none" if pd.isna(d) else f"{d:.1f}" for d in faults["named_lead_days"][:8]
        )
        study.claim(
            claim,
            earned.mean() >= 0.5,
            f"Days of warning by a sustained alarm that names a failed sensor: {leads}. At least "
            f"{ABOUT_A_MONTH} days, and earlier than 80% of time-shifted alarms: {earned.sum()} of "
            f"{len(faults)}.",
        )
    else:
        study.claim(claim, None, NO_FAILURE)

    table = study.tables["thresholds"].set_index("detector")
    usual = f"MT > {settings.mt_thresholds[0]:g}"
    claim = f"The MT method shows far fewer signs before the defect than the {detector}."
    if "alarm_rate_in_month_before" in table and usual in table.index:
        # What a detector flags on healthy days as well is no sign of anything.
        before, healthy = table["alarm_rate_in_month_before"], table["false_alarm_rate"]
        theirs, ours = (before - healthy)[[usual, detector]]
        evidence = (
            f"In the month before, {usual} flags {before[usual]:.0%} of the rows "
            f"({healthy[usual]:.0%} when healthy), and the {detector} {before[detector]:.0%} "
            f"({healthy[detector]:.0%})."
        )
        study.claim(claim, ours > 0.05 and theirs < ours / 2, evidence)
    else:
        study.claim(claim, None, NO_FAILURE)
    claim = "A threshold of 1 makes the MT method flag too much to be of use (30% of all rows)."
    if "MT > 1" in table.index:
        rate = table["alarm_rate"]["MT > 1"]
        study.claim(claim, rate >= 0.2, f"It flags {rate:.0%} of the scored rows.")
    else:
        study.claim(claim, None, "1 is not among mt_thresholds.")


def _attribution(study: Study, detector: str) -> None:
    claim = "At the defect, SHAP and the S/N ratio both rank the failed sensor first."
    table = study.tables.get("table3_defect_attribution")
    if table is not None and table["failed"].any() and "sn_ratio_db" in table:
        defects = table.dropna(subset="sn_ratio_db").groupby(["defect", "asset"])
        shap, ratio = (table["failed"][defects[c].idxmax()] for c in ("shap", "sn_ratio_db"))
        evidence = (
            f"Of {len(shap)}, SHAP does so at {shap.sum()} and the S/N ratio at {ratio.sum()}."
        )
        study.claim(claim, shap.all() and ratio.all(), evidence)
    else:
        study.claim(claim, None, NO_FAILURE)

    table = study.tables.get("table4_month_before")
    for method, share, how_many in (
        (detector, 0.9, "nearly all detections in the month before (198 of 204)"),
        ("S/N ratios", 0.5, "most of the MT method's too, by the S/N ratio (16 of 23)"),
    ):
        claim = f"The failed sensor leads {how_many}."
        row = None if table is None else table[table["method"] == method].iloc[0]
        if row is not None and pd.notna(row["led_by_failed_sensor"]):
            led, detections = row["led_by_failed_sensor"], row["detections"]
            evidence = f"It leads {led:.0f} of {detections:.0f}."
            study.claim(claim, detections > 0 and led >= share * detections, evidence)
        else:
            study.claim(claim, None, NO_FAILURE)
