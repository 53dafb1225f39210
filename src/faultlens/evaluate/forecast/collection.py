"""The tables of several forecast analyses as one, with a row for each as in the paper."""

from collections.abc import Mapping

import pandas as pd

from faultlens.stacking import stack

STACKED = ("table2_behaviour", "table6_window", "warnings", "explanation_scores", "variants")


def collect(studies: Mapping[str, Mapping[str, pd.DataFrame]]) -> dict[str, pd.DataFrame]:
    """`studies` holds each analysis's tables by name."""

    def across(*names: str) -> pd.DataFrame:
        found = {a: tables[n] for a, tables in studies.items() for n in names if n in tables}
        return stack(found, "analysis") if found else pd.DataFrame()

    tables = {name: across(name) for name in STACKED}
    if len(errors := across("errors", "table8_prediction_error")):
        for name, column in (("table8_prediction_error", "scaled_mse"), ("table8_rmse", "rmse")):
            wide = errors.pivot_table(column, ["analysis", "horizon"], "method", sort=False)
            wide["lowest"] = wide.idxmin(axis=1)
            if column == "scaled_mse" and "paper_mse" in errors:
                theirs = errors.assign(model="paper " + errors["method"].str.split().str[0])
                wide = wide.join(theirs.pivot_table("paper_mse", ["analysis", "horizon"], "model"))
            tables[name] = wide.reset_index()
    if len(scores := across("table9_interpretability")):
        wide = scores.pivot_table("precision", "analysis", "feature", sort=False)
        if "paper" in scores:
            averages = scores[scores["feature"] == "average"].set_index("analysis")
            wide["paper average"] = averages["paper"]
        tables["table9_interpretability"] = wide.reset_index()
    return {name: table for name, table in tables.items() if len(table)}
