"""What the diagnosis rules need of the plan: their inputs and their own settings."""

import json
from collections.abc import Callable
from typing import Any

from faultlens.config.base import Settings
from faultlens.config.diagnosis import TABLE4, Interpreting, Labelling
from faultlens.config.labelled import Labelled
from faultlens.config.reading import Reading
from faultlens.config.variants import Variant, section
from faultlens.hashing import digest
from faultlens.jobs.fingerprint import files_hash
from faultlens.jobs.plan import WORK, Plan


class DiagnosisPlan:
    """A diagnosis pools the assets of its dataset, so its jobs have no shards."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.datasets = plan, plan.config.datasets
        self.tables = [name for name, dataset in self.datasets.items() if dataset.label]

    def _reader(self, name: str) -> dict[str, Any]:
        dataset = self.datasets[name]
        return {"reading": section(dataset, Reading), "named": section(dataset, Labelled)}

    def table(self, wildcards: Any) -> str:
        shards = self.plan.shards[wildcards.dataset].values()
        assets = dict(sorted(entry for shard in shards for entry in shard.items()))
        own = [file for files in assets.values() for file in files if file.is_absolute()]
        settings = self._reader(wildcards.dataset) | {"assets": assets, "files": files_hash(own)}
        return json.dumps(settings, sort_keys=True, default=str)

    def sources(self, wildcards: Any) -> dict[str, list[str]]:
        """The readings, and for logs their events."""
        name = self.plan.dataset_of(wildcards)
        if name in self.tables:
            return {"readings": [f"{WORK}/datasets/{name}/table"], "events": []}
        return {"readings": self.plan.readings(wildcards), "events": [self.plan.events(wildcards)]}

    def labelling(self, wildcards: Any) -> str:
        variants = self.plan.variants[wildcards.analysis].values()
        sections = (section(variant.settings, Labelling) for variant in variants)
        settings = next(each for each in sections if digest(each) == wildcards.labelling)
        reader = self._reader(self.plan.dataset_of(wildcards))
        return json.dumps(reader | {"labelling": settings}, sort_keys=True)

    def samples(self, wildcards: Any) -> str:
        """Variants that label alike share one job."""
        return _samples(wildcards.analysis, self.plan.variant(wildcards))

    def all_samples(self, wildcards: Any) -> list[str]:
        return [_samples(wildcards.analysis, v) for v in self._variants(wildcards)]

    def validated(self, wildcards: Any) -> list[str]:
        return [_validated(wildcards.analysis, v) for v in self._variants(wildcards)]

    def _variants(self, wildcards: Any) -> list[Variant[Any]]:
        return list(self.plan.variants[wildcards.analysis].values())

    def _explained(self, wildcards: Any) -> list[Variant[Any]]:
        """The main variant, and with `paper` the other models of Table 4."""
        main, *others = self._variants(wildcards)
        settings = main.settings
        wanted = [settings.varied(c) for c in settings.comparisons() if c["model"] in TABLE4]
        return [main, *(v for v in others if v.seed == main.seed and v.settings in wanted)]

    def explained(self, wildcards: Any) -> list[str]:
        return [_validated(wildcards.analysis, variant) for variant in self._explained(wildcards)]

    def explaining(self, wildcards: Any) -> str:
        main, models = self.plan.variant(wildcards), self._explained(wildcards)
        settings = {"interpreting": section(main.settings, Interpreting), "seed": main.seed}
        about = {"paper": main.settings.paper, "models": [v.settings.model for v in models]}
        return json.dumps(settings | about, sort_keys=True)

    def settings(self, *parts: type[Settings]) -> Callable[[Any], str]:
        """Some sections of a variant's settings, by their names in lower case, and its seed."""

        def of(wildcards: Any) -> str:
            variant = self.plan.variant(wildcards)
            found = {part.__name__.lower(): section(variant.settings, part) for part in parts}
            return json.dumps(found | {"seed": variant.seed}, sort_keys=True)

        return of


def _samples(analysis: str, variant: Variant[Any]) -> str:
    return f"{WORK}/analyses/{analysis}/samples/{digest(section(variant.settings, Labelling))}"


def _validated(analysis: str, variant: Variant[Any]) -> str:
    return f"{WORK}/analyses/{analysis}/{variant.name}/validated"
