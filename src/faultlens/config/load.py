"""Read and validate a config, and say in plain words what is wrong with it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.constructor import SafeConstructor

from faultlens.config.analyses import Analysis
from faultlens.config.base import Settings, nearest
from faultlens.config.datasets import Dataset
from faultlens.config.detection import Detection
from faultlens.config.diagnosis import mismatch
from faultlens.config.recipes import Seed
from faultlens.errors import InputError


class _DatesAsText(SafeConstructor):
    """An impossible date is then reported under its key, and an asset may be named like a date."""


_DatesAsText.add_constructor("tag:yaml.org,2002:timestamp", SafeConstructor.construct_yaml_str)


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w-]{0,79}", name):
        raise ValueError("a name becomes a folder: use up to 80 letters, digits, '_' and '-'.")
    return name


Name = Annotated[str, AfterValidator(_folder_name)]


def _usual_kind(dataset: Any) -> str:
    try:
        read = Dataset.model_validate(dataset)
    except ValidationError:
        return "anomaly"  # the dataset's own validation reports it
    return "compound" if read.recordings else "diagnosis" if read.label else "anomaly"


class Config(Settings):
    """Datasets, and the analyses to run on them. Paths are relative to the config file."""

    seed: Seed = 0
    """Seeds the simulators, fault injection and the detectors."""
    mirror: str | None = None
    """A folder with local copies of the public datasets, used instead of downloading."""
    gpus: NonNegativeInt = 0
    """The GPUs to request of a cluster for each job that trains a network."""
    cache_gb: NonNegativeFloat = 5
    """The size to which a run cuts back `results/cache`, by removing what was used longest ago."""
    datasets: Annotated[dict[Name, Dataset], Field(min_length=1)]
    """The datasets by name."""
    analyses: dict[Name, Analysis] = {}
    """The analyses by name. Left out: `anomaly`, `compound` or `diagnosis` for each dataset."""

    @model_validator(mode="before")
    @classmethod
    def _fill_in_the_obvious(cls, values: Any) -> Any:
        if not isinstance(values, dict) or not isinstance(values.get("datasets"), dict):
            return values
        names, analyses = list(values["datasets"]), values.get("analyses")
        if analyses is None:
            analyses = {
                name: {"kind": _usual_kind(entry), "dataset": name}
                for name, entry in values["datasets"].items()
            }
        elif isinstance(analyses, dict) and len(names) == 1:
            analyses = {
                name: {"dataset": names[0]} | entry if isinstance(entry, dict) else entry
                for name, entry in analyses.items()
            }
        return values | {"analyses": analyses}

    @model_validator(mode="after")
    def _analyses_name_datasets(self) -> Self:
        for name, analysis in self.analyses.items():
            if analysis.dataset not in self.datasets:
                raise ValueError(
                    f"analyses.{name}.dataset: there is no dataset '{analysis.dataset}'. "
                    + nearest(analysis.dataset, self.datasets)
                )
            if (analysis.kind == "compound") != bool(self.datasets[analysis.dataset].recordings):
                raise ValueError(
                    f"analyses.{name}: kind '{analysis.kind}' cannot analyse '{analysis.dataset}'. "
                    "A dataset of `recordings` goes with `kind: compound`, and only with it."
                )
            if (
                isinstance(analysis, Detection)
                and analysis.compare
                and not self.datasets[analysis.dataset].has_truth
            ):
                raise ValueError(
                    f"analyses.{name}.compare: detectors are compared on known faults. Give the "
                    "dataset `events`, `truth` or `inject`, or say `healthy: true`."
                )
            if reason := mismatch(analysis.kind, self.datasets[analysis.dataset]):
                raise ValueError(f"analyses.{name}: the dataset '{analysis.dataset}' {reason}")
        return self


def load_config(paths: Sequence[Path], overrides: Mapping[str, Any] | None = None) -> Config:
    """Merge config files in order, then the overrides. Paths in the result are absolute."""
    values: dict[str, Any] = {}
    for path in paths:
        values = _merged(values, _anchored(_read(path), path.absolute().parent))
    values = _merged(values, _anchored(dict(overrides or {}), Path.cwd()))
    try:
        return Config.model_validate(values)
    except ValidationError as error:
        problems = dict.fromkeys(_describe(details, values) for details in error.errors())
        raise InputError("\n  ".join([f"{paths[-1]} is not valid:", *problems])) from None


def _read(path: Path) -> dict[str, Any]:
    if not path.is_file():
        others = [other.name for other in path.parent.glob("*.y*ml")]
        hint = nearest(path.name, others) if others else "`faultlens init LOG` writes one."
        raise InputError(f"There is no config file {path}. {hint}")
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _DatesAsText
    try:
        values = yaml.load(path)
    except YAMLError as error:
        reason = str(error).split("\n\nTo suppress")[0]
        raise InputError(f"{path} is not valid YAML: {reason}") from None
    if not isinstance(values, dict):
        raise InputError(f"{path} must hold a 'datasets' section.")
    return values


def _merged(base: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    return base | {
        key: _merged(base[key], value)
        if isinstance(value, dict) and isinstance(base.get(key), dict)
        else value
        for key, value in changes.items()
    }


def _anchored(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    """`values` with each path made absolute, so that merged files keep their own folders."""

    def anchor(entry: Any, keys: tuple[str, ...] = ()) -> Any:
        if isinstance(entry, str) and entry:
            return str(folder / Path(entry.replace("\\", "/")).expanduser())
        if isinstance(entry, list):
            return [anchor(item) for item in entry]
        if isinstance(entry, dict):
            return entry | {key: anchor(entry[key], ("files",)) for key in keys if key in entry}
        return entry

    values = anchor(values, ("mirror",))
    if isinstance(datasets := values.get("datasets"), dict):
        values["datasets"] = {
            name: anchor(entry, ("files", "events", "recordings"))
            for name, entry in datasets.items()
        }
    return values


def _users_keys(location: Sequence[int | str], values: Any) -> Iterator[str]:
    """The part of pydantic's location that the user wrote, without its union tags."""
    for part in location:
        if isinstance(values, dict) and part in values:
            values = values[part]
            yield str(part)
        elif isinstance(values, list) and isinstance(part, int) and part < len(values):
            values = values[part]
            yield str(part + 1)


def _describe(error: ErrorDetails, values: dict[str, Any]) -> str:
    context, given = error.get("ctx", {}), error["input"]
    choices = re.findall(r"'([^']*)'", context.get("expected") or context.get("expected_tags", ""))
    keys = list(_users_keys(error["loc"], values))
    tag = context.get("discriminator", "").strip("'")
    match error["type"]:
        case "value_error":
            text = str(context["error"])
        case "missing":
            text = f"'{error['loc'][-1]}' is missing."
        case "literal_error":
            text = f"'{given}' is not allowed. {nearest(given, choices)}"
        case "union_tag_invalid":
            text = f"unknown {tag} '{context['tag']}'. {nearest(context['tag'], choices)}"
        case "union_tag_not_found":
            typos = get_close_matches(tag, map(str, given), n=1)
            text = f"'{tag}' is missing."
            text += f" Did you mean it by '{typos[0]}'?" if typos else ""
        case "model_type" | "model_attributes_type" | "dict_type":
            text = f"expected a section of keys and values, not {given!r}."
        case _:
            text = f"{error['msg'].replace('Input should', 'must')}, not {given!r}."
    return f"{'.'.join(keys)}: {text}" if keys else text
