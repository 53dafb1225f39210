"""A table as the page shows it."""

from typing import Any

import numpy as np
import pandas as pd

MOST_ROWS = 60


def on_site(table: pd.DataFrame, zone: str | None) -> pd.DataFrame:
    """With its times as a clock in `zone` shows them."""
    table = table.copy()
    for name in table.select_dtypes("datetime") if zone else ():
        table[name] = table[name].dt.tz_localize("UTC").dt.tz_convert(zone).dt.tz_localize(None)
    return table


def shown(table: pd.DataFrame, zone: str | None = None) -> dict[str, Any]:
    head = on_site(table.head(MOST_ROWS), zone)
    numeric = head.select_dtypes("number").columns
    cells = [[_cell(value, name) for value in column] for name, column in head.items()]
    return {
        "columns": [{"name": name.replace("_", " "), "numeric": name in numeric} for name in head],
        "rows": list(zip(*cells, strict=True)),
        "more": len(table) - len(head),
    }


def _cell(value: Any, column: str) -> str:
    if pd.isna(value):
        return "–"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, pd.Timestamp):
        return f"{value:%Y-%m-%d %H:%M:%S}".removesuffix(":00")
    if isinstance(value, str):
        return value.replace(";", "; ") if column == "sensors" else value
    if "alarm_rate" in column or column == "cut":
        return f"{value:.2%}"
    return format(value, ",.0f" if abs(value) >= 1000 else ".4g" if abs(value) >= 1 else ".3g")
