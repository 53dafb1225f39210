"""Score a log, or a table of separate rows, with a `diagnosis` model."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd

from faultlens.classify.cases import joined
from faultlens.classify.classifier import UNKNOWN, load
from faultlens.config.base import nearest
from faultlens.config.recordings import Recordings
from faultlens.errors import InputError
from faultlens.logs.names import key
from faultlens.scoring.engine import Change
from faultlens.scoring.history import History
from faultlens.scoring.outcome import Outcome
from faultlens.stored import Arrays


class ClassifierEngine:
    divisible = True

    def __init__(self, folder: Path, healthy: Collection[str]) -> None:
        self.model = load(folder)
        self.needs = self.columns = self.model.prepare.names.tolist()
        labels = {key(label): label for label in self.model.labels}
        for label in healthy:
            if key(label) not in labels:
                raise InputError(
                    f"The model has no label '{label}'. {nearest(label, labels.values())}"
                )
        named = map(key, healthy or [*Recordings().normal, "0"])
        self.healthy = [labels[word] for word in named if word in labels]

    def guessed_profile(self) -> dict[str, Any]:
        prepare = self.model.prepare
        figures = zip(self.needs, prepare.medians, 2 * prepare.scales, strict=True)
        return {"sensors": {n: {"low": m - s, "high": m + s} for n, m, s in figures}}

    def advance(
        self, readings: pd.DataFrame, state: Arrays
    ) -> tuple[dict[str, pd.DataFrame], Arrays]:
        if readings.empty:
            return {}, state
        predictions = self.model.predict(joined(readings)).reset_index(names="time")
        return {"predictions": predictions.assign(actual=None).astype({"actual": "str"})}, state

    def conclude(self, history: History, change: Change, outcome: Outcome) -> None:
        if len(rows := history.get("predictions", change.first_part)):
            self.tell(rows[rows["time"].isin(change.fresh)].assign(asset=history.asset), outcome)

    def tell(self, rows: pd.DataFrame, outcome: Outcome) -> None:
        """Sum up new predictions by label."""
        if not self.healthy:
            outcome.note(
                f"No label is known to mean healthy, so only '{UNKNOWN}' raises the alarm. "
                "Name one with --healthy."
            )
        place = "time" if "time" in rows else "line"
        for _, own in rows.groupby(list(rows.filter(["asset", "file", "predicted"])), dropna=False):
            first = own.iloc[0]
            label = first["predicted"]
            outcome.diagnoses.append(
                first.filter(["asset", "file"]).to_dict()
                | {"predicted": label, "rows": len(own)}
                | {"first": first[place], "last": own[place].iloc[-1]}
                | {"fault": label not in self.healthy if self.healthy else label == UNKNOWN}
            )
