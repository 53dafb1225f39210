"""Read the Parquet files that faultlens itself has written."""

from pathlib import Path

import pandas as pd
from pyarrow.fs import LocalFileSystem


def read_parquet(path: str | Path) -> pd.DataFrame:
    """Through a file of Arrow's own. pandas would open one of Python's, which an Arrow thread may
    close only as the interpreter exits, and that aborts a process whose work is done."""
    return pd.read_parquet(str(path), filesystem=LocalFileSystem(), partitioning=None)
