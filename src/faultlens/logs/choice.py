"""The columns of some readings that an analysis or a model asks for."""

from collections.abc import Iterable, Mapping

import pandas as pd

from faultlens.config.base import nearest
from faultlens.errors import InputError
from faultlens.logs.names import matching


def sensors_named(
    setting: str, patterns: Iterable[str], names: list[str], groups: Mapping[str, list[str]]
) -> list[str]:
    """What a setting's patterns mean, in their order. Each must fit one of `names`, or a group."""
    found: list[str] = []
    for pattern in patterns:
        members = [member for group in matching([pattern], groups) for member in groups[group]]
        if not (hits := [*matching([pattern], names), *members]):
            hint = nearest(pattern, [*names, *groups])
            raise InputError(f"'{setting}' names '{pattern}', which is not a sensor. {hint}")
        found += hits
    return found


def require_columns(readings: pd.DataFrame, names: Iterable[str]) -> None:
    for name in set(names).difference(readings.columns):
        raise InputError(f"The readings lack '{name}'. {nearest(name, readings.columns)}")
