"""The inputs and settings of the rules for recordings and for the kind `compound`."""

from pathlib import Path
from typing import Any

from faultlens.config import public
from faultlens.config.compound import Compound, Cutting, Holding, Learning
from faultlens.config.reading import Reading
from faultlens.config.recordings import SHEET
from faultlens.config.variants import MAIN, Variant, section
from faultlens.hashing import digest
from faultlens.jobs.fingerprint import files_hash
from faultlens.jobs.plan import WORK, Plan, as_param, recordings

ALL = "all"


class CompoundPlan:
    """Methods that take `wildcards` serve as the rules' input and params functions."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.datasets = plan, plan.config.datasets
        self.simulated = [name for name in plan.sheets if self.datasets[name].simulate]

    def sheet(self, wildcards: Any) -> str:
        dataset, files = self.datasets[wildcards.dataset], self.plan.sheets[wildcards.dataset]
        base = next(iter(self.plan.raw_folder(wildcards)), None)
        stamp: str | None = files_hash(files)
        if dataset.public:
            files = [Path(public.__file__).with_name(str(public.SOURCES[dataset.public].sheet))]
            stamp = digest(files[0].read_text("utf-8"))
        elif dataset.simulate:
            files = [Path(str(base), SHEET)]
        assert dataset.recordings
        return as_param(
            recordings=dataset.recordings.model_dump(), files=files, base=base, stamp=stamp
        )

    def reading(self, wildcards: Any) -> str:
        return as_param(**section(self.datasets[wildcards.dataset], Reading))

    def recordings_hash(self, wildcards: Any, listing: str) -> str:
        """Changes when one of a user's recordings appears, goes or is replaced."""
        if not self.plan.sheets[wildcards.dataset]:
            return ""
        return files_hash(recordings(Path(listing)))

    def cutting(self, wildcards: Any) -> str:
        variants = (v for name in self.plan.named("compound") for v in self.plan.variants_of(name))
        wanted = next(v for v in variants if _cut(v.settings) == wildcards.cut)
        return as_param(**section(wanted.settings, Cutting))

    def segments(self, wildcards: Any) -> str:
        """Analyses and variants that cut a dataset alike share the result."""
        return self._segments(self.plan.variant(wildcards))

    def all_segments(self, wildcards: Any) -> list[str]:
        return [self._segments(variant) for variant in self.plan.variants_of(wildcards.analysis)]

    def catalogue(self, wildcards: Any) -> str:
        return f"{WORK}/datasets/{self.plan.dataset_of(wildcards)}/catalogue.json"

    def validation(self, wildcards: Any) -> str:
        variant = self.plan.variant(wildcards)
        settings = variant.settings
        return as_param(
            learning=section(settings, Learning),
            holding=section(settings, Holding),
            seed=variant.seed,
            methods=settings.methods if variant.name == MAIN else [settings.method],
            splits=_jobs(variant)[wildcards.shard],
        )

    def validated(self, wildcards: Any) -> list[str]:
        return [
            f"{WORK}/analyses/{wildcards.analysis}/{variant.name}/{job}/validated"
            for variant in self.plan.variants_of(wildcards.analysis)
            for job in _jobs(variant)
        ]

    def _segments(self, variant: Variant[Compound]) -> str:
        return f"{WORK}/datasets/{variant.settings.dataset}/segments/{_cut(variant.settings)}"


def _cut(settings: Compound) -> str:
    return f"{settings.inputs}_{digest(section(settings, Cutting))}"


def _jobs(variant: Variant[Compound]) -> dict[str, list[str | None]]:
    """The splits of each job. None stands for the strictest one that the sheet allows."""
    settings = variant.settings
    others = settings.splits if variant.name == MAIN else []
    splits: list[str | None] = list(dict.fromkeys([settings.split, *others]))
    # Spectra take less time to fit than a job takes to start.
    if settings.inputs == "spectra" or settings.split is None:
        return {ALL: splits}
    return {str(split): [split] for split in splits}
