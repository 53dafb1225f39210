"""Turn the Application Server Dataset's pickled arrays into logs and an events file."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd

# The arrays have no stamps. These put the start of every server's test part at one moment.
TEST_START = pd.Timestamp("2020-02-01")
STEP = pd.Timedelta(minutes=5)


def convert(folder: Path) -> None:
    """Unpickling runs code, so call this only on files whose checksums hold."""
    events = []
    for labels in sorted(folder.glob("interpretation_label/omi-*.txt")):
        train, test = (
            pickle.loads((folder / "processed" / f"{labels.stem}_{part}.pkl").read_bytes())
            for part in ("train", "test")
        )
        log = pd.DataFrame(np.vstack([train, test]).astype(float))
        log.columns = [f"metric {number + 1}" for number in log]
        log.insert(0, "time", TEST_START + STEP * np.arange(-len(train), len(test)))
        log.to_parquet(folder / f"{labels.stem}.parquet", index=False)
        for line in labels.read_text("ascii").split():
            rows, metrics = line.split(":")
            start, end = (TEST_START + STEP * int(row) for row in rows.split("-"))
            sensors = ";".join(f"metric {number}" for number in metrics.split(","))
            events.append({"asset": labels.stem, "start": start, "end": end, "sensors": sensors})
    pd.DataFrame(events).assign(label="anomaly").to_csv(folder / "events.csv", index=False)
