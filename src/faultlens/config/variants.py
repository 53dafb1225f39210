"""Expand an analysis into the variants that are run: seeds, sweep points and comparisons."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from faultlens.config.base import Settings
from faultlens.config.recipes import BaseAnalysis
from faultlens.hashing import digest

MAIN = "main"
Kind = TypeVar("Kind", bound=BaseAnalysis)


@dataclass(frozen=True)
class Variant(Generic[Kind]):
    """One run of an analysis. The one named `main` gives the public results."""

    name: str
    seed: int
    settings: Kind
    swept: dict[str, Any] | None  # its point of the sweep; None for a comparison of the paper
    stages: tuple[str, ...] = ()  # its name as far as each of the settings' STAGES

    def through(self, stage: type[Settings]) -> str:
        """The name of the job that it shares with the variants that differ only after `stage`."""
        return self.stages[self.settings.STAGES.index(stage)]


def section(settings: Settings, part: type[Settings]) -> dict[str, Any]:
    """The settings that belong to one stage, as plain data."""
    return settings.model_dump(mode="json", include=set(part.model_fields))


def variants(analysis: Kind, default_seed: int) -> dict[str, Variant[Kind]]:
    """The variants by name, `main` first. Those with equal settings are run once."""
    seeds = analysis.seeds or [default_seed]
    points = analysis.sweep_points()
    first = analysis.varied(points[0])
    runs: list[tuple[int, Kind, dict[str, Any] | None]] = [
        *((seed, analysis.varied(point), point) for point in points for seed in seeds),
        *((seeds[0], first.varied(changes), None) for changes in first.comparisons()),
    ]
    found: dict[str, Variant[Kind]] = {}
    main = _keys(seeds[0], first)
    for seed, settings, swept in runs:
        # Naming by content keeps a variant's files valid when others are added or removed.
        names = tuple(MAIN if key in main else key for key in _keys(seed, settings))
        found.setdefault(names[-1], Variant(names[-1], seed, settings, swept, names))
    return found


def _keys(seed: int, settings: BaseAnalysis) -> list[str]:
    sections = [section(settings, stage) for stage in settings.STAGES]
    return [digest([seed, *sections[: last + 1]]) for last in range(len(sections))]
