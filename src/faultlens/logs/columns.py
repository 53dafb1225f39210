"""Give each column of a dataset its role, and check the names that the settings use."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from faultlens.config.base import nearest
from faultlens.config.reading import Reading
from faultlens.errors import InputError
from faultlens.logs.header import UNIT
from faultlens.logs.layout import to_read
from faultlens.logs.names import key, matching
from faultlens.logs.tally import Tally

MIN_NUMERIC_SHARE = 0.1  # a sensor may say "I/O timeout" most of the time
_UNIT_IN_NAME = re.compile(rf"\[\s*([^\[\]]*[^\[\]\d\s][^\[\]]*?)\s*\]$|\(\s*({UNIT})\s*\)$")


@dataclass
class Columns:
    """Column names by role, as the files spell them."""

    sensors: list[str]
    conditions: list[str]
    context: list[str]
    truth: str | None
    groups: dict[str, list[str]]
    units: dict[str, str]
    text: list[str]  # left out, like the empty ones
    empty: list[str]

    @property
    def kept(self) -> list[str]:
        """The columns of the readings, in order."""
        return [*self.sensors, *self.conditions, *self.context, *filter(None, [self.truth])]


def check_names(names: Sequence[str], settings: Reading) -> None:
    """Stop at a name or pattern in the settings that fits no column of any file."""
    used = {
        "sensors": [name for name in settings.sensors or [] if name not in settings.groups],
        "truth": [settings.truth] if settings.truth else [],
        **{
            s: getattr(settings, s)
            for s in ("ignore", "context", "conditions", "limits", "running")
        },
        "units": [name for name in settings.units if name not in settings.groups],
        **{f"groups.{group}": members for group, members in settings.groups.items()},
    }
    for setting, patterns in used.items():
        for pattern in patterns:
            if not matching([pattern], names):
                # A name typed without its unit is too far from the real one for `nearest`.
                hint = nearest(pattern, matching([f"{pattern} *"], names) or names)
                raise InputError(f"`{setting}`: the files have no column '{pattern}'. {hint}")


def assign_roles(tally: Tally, settings: Reading) -> Columns:
    """The roles of the columns that an asset's rows filled."""
    parsed = [name for k, name in tally.spelling.items() if (k, "read") in tally.cells]
    text = [name for name in parsed if _is_text(key(name), tally)]
    truth = next(iter(matching([settings.truth or ""], parsed)), None)
    _check_numeric(text, settings, tally)
    # `time` is the readings' own column.
    numeric = [name for name in parsed if name not in (*text, truth, "time")]
    conditions = matching(settings.conditions, numeric)
    context = [name for name in matching(settings.context, numeric) if name not in conditions]
    sensors = [name for name in measured(numeric, settings) if name not in conditions]
    named = {key(name) for name in settings.sensors or []}
    empty = [n for n in sensors if not tally.cells[key(n), "read"] and key(n) not in named]
    sensors = [name for name in sensors if name not in empty]
    if not any(tally.cells[key(name), "read"] for name in sensors):
        raise InputError(_no_sensors(text, empty + sensors, tally))
    groups = {group: matching(members, sensors) for group, members in settings.groups.items()}
    groups = {group: members for group, members in groups.items() if members}
    columns = Columns(sensors, conditions, context, truth, groups, {}, text, empty)
    for name in columns.kept:
        if unit := tally.units.get(key(name)) or split_unit(name)[1]:
            columns.units[name] = unit
    # The most specific pattern wins, whatever the order in the config.
    for pattern, unit in sorted(
        settings.units.items(), key=lambda item: len(item[0].replace("*", ""))
    ):
        columns.units |= dict.fromkeys(
            groups.get(pattern) or matching([pattern], columns.kept), unit
        )
    return columns


def measured(names: Sequence[str], settings: Reading) -> list[str]:
    """Those of some numeric columns that are sensors or conditions."""
    only_sensors = settings.model_copy(update={"context": [], "running": {}})
    aside = set(matching([*settings.context, settings.truth or ""], names))
    aside -= set(matching(settings.conditions, names))
    return [name for name in to_read(names, only_sensors) if name not in aside]


def split_unit(name: str) -> tuple[str, str]:
    """A name such as `Oil [°C]` without its unit, and that unit or ""."""
    suffix = _UNIT_IN_NAME.search(name)
    return (name[: suffix.start()].strip(), suffix[1] or suffix[2]) if suffix else (name, "")


def _is_text(name: str, tally: Tally) -> bool:
    numbers = sum(tally.cells[name, fate] for fate in ("read", "missing", "beyond_limits"))
    return numbers < MIN_NUMERIC_SHARE * (numbers + tally.cells[name, "unreadable"])


def _check_numeric(text: list[str], settings: Reading, tally: Tally) -> None:
    for setting in ("sensors", "conditions", "context", "running", "truth"):
        given = getattr(settings, setting) or []
        named = {key(name) for name in ([given] if isinstance(given, str) else given)}
        for name in text:
            if key(name) in named:
                example = tally.examples.get(f"cell {key(name)}", "a long table's tag")
                raise InputError(f"`{setting}`: '{name}' holds text, not numbers ({example}).")


def _no_sensors(text: list[str], empty: list[str], tally: Tally) -> str:
    causes = []
    if text:
        example = tally.examples.get(f"cell {key(text[0])}")
        causes.append(f"{', '.join(text[:5])}: text" + (f" ({example})" if example else ""))
    if empty:
        causes.append(f"{', '.join(empty[:5])}: all empty, `missing` or beyond `limits`")
    cause = "; ".join(causes) or "Check `sensors`, `ignore`, `context` and `separator`"
    return f"No column is left to model. {cause}."
