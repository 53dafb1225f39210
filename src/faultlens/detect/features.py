"""From a dataset's readings to the columns that a detector sees."""

from dataclasses import dataclass, field
from typing import Any, Self

import pandas as pd

from faultlens.config.detection import Training
from faultlens.errors import InputError
from faultlens.logs.choice import require_columns, sensors_named
from faultlens.logs.names import matching


@dataclass(frozen=True)
class Features:
    """The model's inputs. Each is the mean of its source columns, which are usually just one."""

    sources: dict[str, list[str]]
    conditions: list[str]
    units: dict[str, str]
    harmless: dict[str, int] = field(default_factory=dict)  # 1: it may be too high; -1: too low

    @classmethod
    def select(cls, columns: dict[str, Any], training: Training) -> Self:
        """Choose from `columns`, the description of a dataset in its quality report."""
        groups: dict[str, list[str]] = columns["groups"]
        modelled = [*columns["sensors"], *columns["conditions"]]

        conditions = columns["conditions"]
        if training.conditions is not None:
            conditions = sensors_named(
                "conditions", training.conditions, modelled + columns["context"], groups
            )
        chosen = sensors_named("sensors", training.sensors or [], modelled, groups) or modelled
        group_of = {m: group for group in groups for m in groups[group] if training.average_groups}
        sources: dict[str, list[str]] = {}
        for name in dict.fromkeys([*chosen, *conditions]):
            sources.setdefault(group_of.get(name, name), []).append(name)
        conditions = [name for name in sources if set(sources[name]) <= set(conditions)]
        if len(conditions) == len(sources):
            raise InputError("Every sensor is one of the 'conditions', so none is left to watch.")
        units = {name: columns["units"].get(members[0], "") for name, members in sources.items()}
        harmless = {
            group_of.get(name, name): 1 if side == "above" else -1
            for pattern, side in training.harmless.items()
            for name in sensors_named("harmless", [pattern], modelled, groups)
        }
        return cls(sources, conditions, units, harmless)

    @property
    def columns(self) -> list[str]:
        """Those of the readings that the inputs are made from."""
        return [name for members in self.sources.values() for name in members]

    @property
    def sensors(self) -> list[str]:
        """The inputs that can be blamed."""
        return [name for name in self.sources if name not in self.conditions]

    def of(self, readings: pd.DataFrame) -> pd.DataFrame:
        """The inputs for readings indexed by time."""
        require_columns(readings, self.columns)
        means = {
            name: readings[members].mean(axis=1) if members[1:] else readings[members[0]]
            for name, members in self.sources.items()
        }
        return pd.DataFrame(means, dtype=float)

    def covering(self, patterns: list[str], groups: dict[str, list[str]]) -> list[str]:
        """The sensors that are, or average over, the columns or `groups` that `patterns` name."""
        patterns = [member for name in patterns for member in groups.get(name, [name])]
        return [s for s in self.sensors if matching(patterns, [s, *self.sources[s]])]
