"""What every section of the config shares: strictness, and the types for times and names."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from difflib import get_close_matches
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainSerializer, model_validator

SECONDS = {"W": 604_800, "D": 86_400, "h": 3600, "min": 60, "s": 1, "ms": 0.001}
SPELLINGS = {
    "W": ("w", "week", "weeks"),
    "D": ("d", "day", "days"),
    "h": ("h", "hr", "hour", "hours"),
    "min": ("min", "mins", "minute", "minutes"),
    "s": ("s", "sec", "second", "seconds"),
    "ms": ("ms",),
    "MS": ("mo", "month", "months"),
}


def nearest(word: str, choices: Iterable[str]) -> str:
    """A sentence that suggests the choice closest to `word`, or else lists some."""
    known = {str(choice).casefold(): str(choice) for choice in choices}
    if close := get_close_matches(str(word).casefold(), known, n=1, cutoff=0.6):
        return f"Did you mean '{known[close[0]]}'?"
    names = list(known.values())
    return f"Choose from: {', '.join(names[:30])}{', ...' if len(names) > 30 else ''}."


def _amount_and_unit(value: Any) -> tuple[float, str]:
    if match := re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*([A-Za-z]+)\s*", str(value)):
        amount, word = float(match[1]), match[2]
        units = [word] if word == "MS" else [u for u, s in SPELLINGS.items() if word.lower() in s]
        if units and amount > 0:
            return amount, units[0]
    raise ValueError(f"'{value}' is not a length of time. Write it as 30s, 10min, 12h or 7D.")


def _duration(value: Any) -> timedelta:
    if isinstance(value, timedelta):
        return value
    amount, unit = _amount_and_unit(value)
    if unit == "MS":
        raise ValueError("months differ in length. Give days, such as 30D.")
    return timedelta(seconds=amount * SECONDS[unit])


def spell(duration: timedelta) -> str:
    """The shortest exact spelling of a duration, such as `10min`."""
    for unit in ("D", "h", "min", "s"):
        count, rest = divmod(duration, timedelta(seconds=SECONDS[unit]))
        if not rest:
            return f"{count}{unit}"
    return f"{duration / timedelta(milliseconds=1):.3f}".rstrip("0").rstrip(".") + "ms"


def _span(value: Any) -> str:
    amount, unit = _amount_and_unit(value)
    if unit != "MS":
        return spell(_duration(value))
    if not amount.is_integer():
        raise ValueError("give whole months, or days such as 45D.")
    return f"{amount:.0f}MS"


def _moment(value: Any) -> datetime:
    if isinstance(value, str | date):
        try:
            return datetime.fromisoformat(str(value).strip())
        except ValueError:
            pass
    raise ValueError(f"'{value}' is not a date. Write it as 2020-01-31 or 2020-01-31 14:00.")


def to_clock(moment: datetime, timezone: str | None) -> datetime:
    """A date from the config, on the clock of the readings."""
    if moment.tzinfo is None and timezone is not None:
        moment = moment.replace(tzinfo=ZoneInfo(timezone))
    return moment if moment.tzinfo is None else moment.astimezone(UTC).replace(tzinfo=None)


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Duration = Annotated[
    timedelta, BeforeValidator(_duration, str), PlainSerializer(spell, when_used="json")
]
Span = Annotated[str, BeforeValidator(_span)]  # a duration, or calendar months such as 24MS
Moment = Annotated[datetime, BeforeValidator(_moment)]
OneOrMore = BeforeValidator(_listed)
Names = Annotated[list[str], OneOrMore]


class Settings(BaseModel):
    """A section of the config. Each field's docstring is its entry in the reference page."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        if isinstance(values, dict) and (
            unknown := [k for k in values if k not in cls.model_fields]
        ):
            raise ValueError(
                " ".join(f"unknown key '{k}'. {nearest(k, cls.model_fields)}" for k in unknown)
            )
        return values
