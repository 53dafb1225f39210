"""From a config to what the workflow's rules need: their inputs and their own settings."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from faultlens.config.base import Settings
from faultlens.config.load import load_config
from faultlens.config.public import SOURCES, public_files
from faultlens.config.reading import Reading
from faultlens.config.variants import MAIN, Variant, section, variants
from faultlens.errors import InputError
from faultlens.hashing import digest
from faultlens.jobs.fingerprint import code_hash, files_hash
from faultlens.jobs.shard import folder_name
from faultlens.jobs.siblings import version
from faultlens.logs.files import find_files

WORK = "results/work"
# An asset smaller than this costs less than a job's start-up, so it shares its jobs with others.
SMALL_BYTES = 5_000_000
ASSETS_PER_JOB = 50

Assets = dict[str, list[Path]]


class Plan:
    """Checks the config and finds the files, so that mistakes stop the run before any job.

    Methods that take `wildcards` serve as the rules' input and params functions. Settings are
    passed as JSON with sorted keys, so that only a change in meaning reruns a job.
    """

    def __init__(
        self, configfiles: Sequence[Path], overrides: Mapping[str, Any], workflow: Path
    ) -> None:
        self.config = config = load_config([Path(path) for path in configfiles], overrides)
        self.workflow, self.configfiles = workflow, [Path(p).resolve() for p in configfiles]
        # Tells the configs of one folder apart, wherever it and the workflow are moved to.
        self.identity = ", ".join(
            f"bundled {file.name}" if file.parent == workflow / "config" else os.path.relpath(file)
            for file in self.configfiles
        )
        self.variants = {name: variants(a, config.seed) for name, a in config.analyses.items()}
        self.sheets = {
            name: _find(dataset.recordings.files, f"datasets.{name}.recordings").get("", [])
            for name, dataset in config.datasets.items()
            if dataset.recordings
        }
        self.shards = {n: self._shards(n) for n in config.datasets if n not in self.sheets}
        self.logs = [name for name in self.shards if not config.datasets[name].label]
        self.event_files = {name: self._event_files(name) for name in config.datasets}
        if config.mirror and not Path(config.mirror).is_dir():
            raise InputError(f"mirror: there is no folder {config.mirror}.")

    def code(self, script: str) -> Callable[[Any], str]:
        """A hash of a script, and of the code that it reaches. Only a rule with jobs needs one."""
        return lambda wildcards: code_hash(self.workflow / "scripts" / f"{script}.py")

    def _raw(self, dataset: str) -> Path:
        public = self.config.datasets[dataset].public
        return Path(WORK, "public", public) if public else Path(WORK, "simulated", dataset)

    def _shards(self, name: str) -> dict[str, Assets]:
        dataset = self.config.datasets[name]
        if dataset.simulate:
            return {"all": {"": [self._raw(name) / "logs"]}}
        if dataset.public:
            assets: Assets = {}
            for file in public_files(dataset.public):
                if file.role == "log":
                    assets.setdefault(file.asset, []).append(self._raw(name) / file.path)
            return {"all": assets}
        assets = _find(dataset.files or [], f"datasets.{name}.files")
        if dataset.events:  # an events file may well lie among the logs
            events = self._event_files(name)
            assets = {a: [f for f in files if f not in events] for a, files in assets.items()}
            assets = {asset: files for asset, files in assets.items() if files}
            if not assets:
                raise InputError(f"datasets.{name}.files: matches only the events file.")
        if "" in assets:
            return {"all": assets}
        shards: dict[str, Assets] = {}
        small = 0
        for asset, files in assets.items():
            if sum(file.stat().st_size for file in files) < SMALL_BYTES:
                shard, small = f"small-{small // ASSETS_PER_JOB}", small + 1
            else:
                shard = folder_name(f"{asset} ")
            shards.setdefault(shard, {})[asset] = files
        return shards

    def _event_files(self, name: str) -> list[Path]:
        dataset = self.config.datasets[name]
        if dataset.events and dataset.events.files:
            found = _find(dataset.events.files, f"datasets.{name}.events")
            return [file for files in found.values() for file in files]
        if dataset.public:
            files = public_files(dataset.public)
            return [self._raw(name) / file.path for file in files if file.role == "events"]
        has_events = dataset.simulate and dataset.simulate.has_events
        return [self._raw(name) / "events.csv"] if has_events else []

    def raw_files(self, name: str) -> list[Path]:
        """What readings come from. A sheet's recordings are known once it has been read."""
        dataset = self.config.datasets[name]
        if dataset.simulate or dataset.public:
            files = self._raw(name).rglob("*")
            return sorted(file for file in files if file.is_file() and file.name[0] != ".")
        if name in self.sheets:
            return [*self.sheets[name], *recordings(Path(WORK, "datasets", name, "sheet.json"))]
        logs = (f for shard in self.shards[name].values() for own in shard.values() for f in own)
        return list(logs)

    def own_files(self) -> list[Path]:
        """The user's files: the config, and the raw files that no rule makes."""
        datasets = self.config.datasets.items()
        raw = [f for n, d in datasets if not (d.simulate or d.public) for f in self.raw_files(n)]
        events = [file for files in self.event_files.values() for file in files]
        return [*self.configfiles, *raw, *(file for file in events if file.is_absolute())]

    def raw_folder(self, wildcards: Any) -> list[str]:
        """The folder that a rule makes for this dataset. Users' own files have none."""
        name = wildcards.dataset
        own = self.config.datasets[name].files or self.sheets.get(name)
        return [] if own else [str(self._raw(name))]

    def simulation(self, wildcards: Any) -> str:
        machine = self.config.datasets[wildcards.dataset].simulate
        return as_param(machine=machine, seed=self.config.seed)

    def ingestion(self, wildcards: Any) -> str:
        dataset, shards = self.config.datasets[wildcards.dataset], self.shards[wildcards.dataset]
        assets = shards[wildcards.shard]
        own = [file for files in assets.values() for file in files] if dataset.files else []
        output = Path(WORK, "datasets", wildcards.dataset, wildcards.shard, "ingested")
        return as_param(
            reading=section(dataset, Reading),
            assets=assets,
            files=files_hash(own),
            siblings=version(output, self._fleet(wildcards.dataset)) if own else "",
        )

    def _fleet(self, dataset: str) -> list[Path]:
        assets = [files for shard in self.shards[dataset].values() for files in shard.values()]
        return [file for files in assets for file in files] if len(assets) > 1 else []

    def siblings(self, wildcards: Any, input: Any) -> list[str]:
        """All files of a fleet. Taking `input` tells Snakemake not to rerun when they change."""
        return list(map(str, self._fleet(wildcards.dataset)))

    def mirror(self, wildcards: Any, input: Any) -> str | None:
        """Taking `input` tells Snakemake not to rerun when it changes: the checksums hold."""
        return self.config.mirror

    def injection(self, wildcards: Any) -> str:
        dataset = self.config.datasets[self.dataset_of(wildcards)]
        return as_param(inject=dataset.inject, timezone=dataset.timezone, seed=self.config.seed)

    def truth(self, wildcards: Any) -> str:
        return self._listed(wildcards.dataset)

    def known_faults(self, wildcards: Any) -> str:
        """The events that training may use: a user's own, and never a benchmark's answers."""
        analysis = self.variant(wildcards).settings
        dataset = self.config.datasets[analysis.dataset]
        if not (analysis.exclude_events and dataset.events and dataset.events.files):
            return as_param()
        return self._listed(analysis.dataset, lead_window=analysis.lead_window.total_seconds())

    def _listed(self, name: str, **more: Any) -> str:
        dataset, files = self.config.datasets[name], self.event_files[name]
        stamp = files_hash(file for file in files if file.is_absolute())
        reading = section(dataset, Reading)
        return as_param(events=dataset.events, reading=reading, files=files, stamp=stamp, **more)

    def dataset_of(self, wildcards: Any) -> str:
        return wildcards.get("dataset") or self.config.analyses[wildcards.analysis].dataset

    def readings(self, wildcards: Any) -> list[str]:
        """The readings to analyse: the job's own shard, or else all of them."""
        name = self.dataset_of(wildcards)
        stage = "injected" if self.config.datasets[name].inject else "ingested"
        shards = [wildcards.shard] if wildcards.get("shard") else self.shards[name]
        return [f"{WORK}/datasets/{name}/{shard}/{stage}" for shard in shards]

    def events(self, wildcards: Any) -> str:
        return f"{WORK}/datasets/{self.dataset_of(wildcards)}/events.parquet"

    def named(self, *kinds: str) -> list[str]:
        """The analyses of some kinds."""
        return [name for name, analysis in self.config.analyses.items() if analysis.kind in kinds]

    def variants_of(self, analysis: str) -> list[Variant[Any]]:
        return list(self.variants[analysis].values())

    def variant(self, wildcards: Any) -> Variant[Any]:
        """The job's variant, or the first of those that share the job."""
        name = wildcards.get("variant") or MAIN
        return next(v for v in self.variants_of(wildcards.analysis) if name in v.stages)

    def shared(self, stage: str, part: type[Settings]) -> Callable[[Any], str]:
        """The output of an earlier stage for this job's shard. Its last settings are `part`."""
        return lambda wildcards: _output(
            wildcards, self.variant(wildcards).through(part), wildcards.shard, stage
        )

    def stage(
        self,
        stage: str,
        wanted: Callable[[Variant[Any]], bool] = lambda v: v.name == MAIN,
        part: type[Settings] | None = None,
    ) -> Callable[[Any], list[str]]:
        """One stage's output for all shards: of the main variant, or of those `wanted`.

        If its last settings are `part`, variants that differ only in later ones share it.
        """

        def of(wildcards: Any) -> list[str]:
            chosen = filter(wanted, self.variants_of(wildcards.analysis))
            return [
                _output(wildcards, name, shard, stage)
                for name in dict.fromkeys(v.through(part) if part else v.name for v in chosen)
                for shard in self.shards[self.dataset_of(wildcards)]
            ]

        return of

    def settings(self, part: type[Settings], fitting: bool = False) -> Callable[[Any], str]:
        """One section of a variant's settings. A fit also gets the seed and the reader's."""

        def of(wildcards: Any) -> str:
            variant = self.variant(wildcards)
            if not fitting:
                return as_param(**section(variant.settings, part))
            dataset = self.config.datasets[variant.settings.dataset]
            training = section(variant.settings, part)
            return as_param(training=training, seed=variant.seed, reading=section(dataset, Reading))

        return of

    def sections(self, *parts: type[Settings]) -> Callable[[Any], str]:
        """Some sections of a variant's settings, by their names in lower case, and its seed."""

        def of(wildcards: Any) -> str:
            variant = self.variant(wildcards)
            found = {part.__name__.lower(): section(variant.settings, part) for part in parts}
            return as_param(**found, seed=variant.seed)

        return of

    def evaluation(self, wildcards: Any) -> str:
        analysis = self.config.analyses[wildcards.analysis]
        dataset = self.config.datasets[analysis.dataset]
        return as_param(
            # As text, because the order of a sweep's keys is the order of its table's columns.
            analysis=analysis.model_dump_json(),
            seed=self.config.seed,
            has_truth=dataset.has_truth,
            public=dataset.public,
            timezone=dataset.timezone,
            synthetic=bool(dataset.simulate or dataset.inject),
            published=digest([Path(file).read_text("utf-8") for file in self.published(wildcards)]),
        )

    def published(self, wildcards: Any) -> list[str]:
        """The figures of the analysis's paper and of the public leaderboards."""
        folder, kind = (
            self.workflow / "config/published",
            self.config.analyses[wildcards.analysis].kind,
        )
        return [*sorted(map(str, folder.glob(f"{kind}_*.csv"))), str(folder / "leaderboards.csv")]

    def contents(self, wildcards: Any) -> str:
        """What the report says of each dataset and analysis, in the config's order."""
        datasets = [
            {"name": name, "simulated": bool(dataset.simulate), "injected": bool(dataset.inject)}
            | {"credit": SOURCES[dataset.public].credit if dataset.public else None}
            for name, dataset in self.config.datasets.items()
        ]
        analyses = [
            {"name": name} | analysis.model_dump(include={"kind", "recipe", "dataset"})
            for name, analysis in self.config.analyses.items()
        ]
        return as_param(datasets=datasets, analyses=analyses)


def recordings(listing: Path) -> list[Path]:
    """Those of a sheet's recordings that exist. None, if the sheet is yet to be read."""
    try:
        entries = json.loads(listing.read_bytes())["entries"]
    except (FileNotFoundError, ValueError):
        return []
    return [path for entry in entries if (path := Path(entry["path"])).is_file()]


def _output(wildcards: Any, variant: str, shard: str, stage: str) -> str:
    return f"{WORK}/analyses/{wildcards.analysis}/{variant}/{shard}/{stage}"


def _find(patterns: list[str], key: str) -> Assets:
    try:
        return find_files(patterns, Path.cwd())
    except InputError as error:
        raise InputError(f"{key}: {error}") from None


def as_param(**settings: Any) -> str:
    """JSON with sorted keys."""

    def plain(value: Any) -> Any:
        return value.model_dump(mode="json") if isinstance(value, Settings) else str(value)

    return json.dumps(settings, sort_keys=True, default=plain)
