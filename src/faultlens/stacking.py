"""Several tables as one."""

from collections.abc import Mapping

import pandas as pd


def stack(parts: Mapping[str, pd.DataFrame], by: str = "asset") -> pd.DataFrame:
    """The rows of all `parts`, led by a column `by` that holds each one's key."""
    columns = list(dict.fromkeys(name for part in parts.values() for name in part))
    # Empty ones would blur the columns' types.
    filled = {name: part for name, part in parts.items() if len(part)} or parts
    table = pd.concat(filled, names=[by]).reindex(columns=columns)
    return table.rename(columns={by: f"{by} (sensor)"}).reset_index(by).reset_index(drop=True)
