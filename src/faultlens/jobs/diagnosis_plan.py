"""What the diagnosis rules need of the plan: their inputs and their own settings."""

from typing import Any

from faultlens.config.diagnosis import TABLE4, Interpreting, Labelling
from faultlens.config.labelled import Labelled
from faultlens.config.reading import Reading
from faultlens.config.variants import Variant, section
from faultlens.hashing import digest
from faultlens.jobs.fingerprint import files_hash
from faultlens.jobs.plan import WORK, Plan, as_param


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
        return as_param(**self._reader(wildcards.dataset), assets=assets, files=files_hash(own))

    def sources(self, wildcards: Any) -> dict[str, list[str]]:
        """The readings, and for logs their events."""
        name = self.plan.dataset_of(wildcards)
        if name in self.tables:
            return {"readings": [f"{WORK}/datasets/{name}/table"], "events": []}
        return {"readings": self.plan.readings(wildcards), "events": [self.plan.events(wildcards)]}

    def labelling(self, wildcards: Any) -> str:
        variants = self.plan.variants_of(wildcards.analysis)
        sections = (section(variant.settings, Labelling) for variant in variants)
        settings = next(each for each in sections if digest(each) == wildcards.labelling)
        return as_param(**self._reader(self.plan.dataset_of(wildcards)), labelling=settings)

    def samples(self, wildcards: Any) -> str:
        """Variants that label alike share one job."""
        return _samples(wildcards.analysis, self.plan.variant(wildcards))

    def all_samples(self, wildcards: Any) -> list[str]:
        return [_samples(wildcards.analysis, v) for v in self.plan.variants_of(wildcards.analysis)]

    def validated(self, wildcards: Any) -> list[str]:
        return [
            _validated(wildcards.analysis, v) for v in self.plan.variants_of(wildcards.analysis)
        ]

    def _explained(self, wildcards: Any) -> list[Variant[Any]]:
        """The main variant, and with `paper` the other models of Table 4."""
        main, *others = self.plan.variants_of(wildcards.analysis)
        settings = main.settings
        wanted = [settings.varied(c) for c in settings.comparisons() if c["model"] in TABLE4]
        return [main, *(v for v in others if v.seed == main.seed and v.settings in wanted)]

    def explained(self, wildcards: Any) -> list[str]:
        return [_validated(wildcards.analysis, variant) for variant in self._explained(wildcards)]

    def explaining(self, wildcards: Any) -> str:
        main, models = self.plan.variant(wildcards), self._explained(wildcards)
        settings = {"interpreting": section(main.settings, Interpreting), "seed": main.seed}
        about = {"paper": main.settings.paper, "models": [v.settings.model for v in models]}
        return as_param(**settings, **about)


def _samples(analysis: str, variant: Variant[Any]) -> str:
    return f"{WORK}/analyses/{analysis}/samples/{digest(section(variant.settings, Labelling))}"


def _validated(analysis: str, variant: Variant[Any]) -> str:
    return f"{WORK}/analyses/{analysis}/{variant.name}/validated"
