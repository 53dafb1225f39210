"""Known faults: from an events table or a truth column to the stretch of time that each covers."""

from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np
import pandas as pd

from faultlens.clock import is_midnight
from faultlens.config.scenarios import HARMLESS

EVENT_COLUMNS = ["start", "end", "failure", "label", "sensors"]
# Maintenance logs often enter one breakdown on several days, under several components.
ONE_EPISODE = pd.Timedelta(days=3)


@dataclass(frozen=True)
class Fault:
    """A fault whose signs may show from `begin` to `end`, and that comes to a head at `failure`."""

    label: str
    begin: pd.Timestamp
    end: pd.Timestamp
    failure: pd.Timestamp
    onset_known: bool  # if not, `begin` is only the earliest time at which a warning counts
    sensors: list[str]  # names or patterns

    def covers(self, times: pd.DatetimeIndex) -> np.ndarray:
        return np.asarray((times >= self.begin) & (times <= self.end))


def events_from_column(truth: pd.Series) -> pd.DataFrame:
    """One event for each run of non-zero rows in a column indexed by time."""
    edges = np.diff(truth.to_numpy() > 0, prepend=False, append=False).nonzero()[0]
    starts, ends = truth.index[edges[::2]], truth.index[edges[1::2] - 1]
    return pd.DataFrame({"start": starts, "end": ends, "label": str(truth.name)})


def combined(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """Events from any sources as one table in time order, with every column present."""
    tables = [part for part in parts if len(part)] or [pd.DataFrame()]
    events = pd.concat(tables).reindex(columns=EVENT_COLUMNS)
    times = {name: events[name].astype("datetime64[us]") for name in EVENT_COLUMNS[:3]}
    texts = {name: events[name].astype("str").fillna("") for name in EVENT_COLUMNS[3:]}
    return events.assign(**times, **texts).sort_values(["start", "failure"], ignore_index=True)


def faults_of(events: pd.DataFrame, lead_window: timedelta, zone: str | None = None) -> list[Fault]:
    """One asset's faults. An event with a lone `start` or `failure` is a dated breakdown."""
    faults: list[Fault] = []
    for event in events[events["label"] != HARMLESS].itertuples():
        failure = next(t for t in (event.failure, event.end, event.start) if pd.notna(t))
        # A maintenance log gives only the day, at any hour of which the machine may have failed.
        day_end = failure + int(is_midnight(failure, zone)) * pd.Timedelta("23:59:59.999999")
        end = day_end if pd.isna(event.end) else max(event.end, failure)
        known = pd.notna(event.start) and (pd.notna(event.end) or event.start < failure)
        begin = event.start if known else failure - lead_window
        sensors = [name for name in event.sensors.split(";") if name]
        fault = Fault(event.label, begin, end, failure, known, sensors)
        last = faults[-1] if faults else None
        if last and not (known or last.onset_known) and failure - last.failure < ONE_EPISODE:
            label = ";".join(dict.fromkeys([last.label, fault.label]))
            faults[-1] = replace(last, label=label, end=end, sensors=last.sensors + sensors)
        else:
            faults.append(fault)
    return faults
