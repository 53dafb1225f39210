"""Name the ways in which new data are not what a model learned from."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from difflib import get_close_matches
from shlex import quote
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from faultlens.config.base import spell
from faultlens.config.reading import Reading
from faultlens.logs.columns import split_unit
from faultlens.logs.names import key, listed, matching
from faultlens.logs.sentinels import stands_apart
from faultlens.logs.tally import Tally
from faultlens.scoring.profile import beat
from faultlens.scoring.units import changed_units

OTHER_RATE = 1.3  # times the step of a regular log
OTHER_PACE = 4  # times that of a log that is written on change


class Doubt(NamedTuple):
    """It stops a file if it has a `remedy`, unless its `topic` is allowed."""

    topic: str
    text: str
    remedy: str = ""


def missing_sensors(absent: Sequence[str], needs: Sequence[str], tally: Tally) -> Iterator[Doubt]:
    """With the column that each may have become."""
    others = {k: n for k, n in tally.spelling.items() if not matching(needs, [n])}
    lost = []
    for name in absent:
        stem, unit = split_unit(name)
        close = [other for k, other in others.items() if key(stem) in k]
        close = close or [others[k] for k in get_close_matches(key(name), others, 1)]
        if not close:
            lost.append(f"'{name}'")
            continue
        found = min(close, key=len)
        other_stem, other_unit = split_unit(found)
        if (
            key(other_stem) == key(stem)
            and unit
            and other_unit
            and _bare(unit) != _bare(other_unit)
        ):
            text = f"'{name}' is missing, and '{found}' has another unit."
            yield Doubt("missing", text, "Export it as in training")
        else:
            remedy = f"If it is now '{found}', add --rename {quote(f'{found}={name}')}"
            yield Doubt("missing", f"'{name}' is missing.", remedy)
    if lost:
        text = f"{listed(lost, 30)} {'is' if len(lost) == 1 else 'are'} missing."
        yield Doubt("missing", text, "If a name has changed, add --rename OLD=NEW")


def silent_sensors(rows: pd.DataFrame) -> Iterator[Doubt]:
    if len(rows) and (names := list(rows.columns[rows.isna().all()])):
        yield Doubt("missing", f"No readings of {listed(names, 12)}.")


def new_sentinels(rows: pd.DataFrame, tally: Tally, settings: Reading) -> Iterator[Doubt]:
    """They are scored, since a failed sensor is worth an alarm."""
    for name, column in rows.items():
        for value in [value for own, value in tally.suspects if own == key(name)]:
            if (column == value).any() and stands_apart(value, column.to_numpy()):
                setting = quote(f"missing={json.dumps([*settings.missing, value])}")
                remedy = f"If that is no reading, add --set {setting} --rescore."
                yield Doubt("missing", f"'{name}' holds {value:.10g}. {remedy}")


def other_units(
    rows: pd.DataFrame,
    before: pd.DataFrame,
    tally: Tally,
    profile: Mapping[str, Any],
    settings: Reading,
) -> Iterator[Doubt]:
    """By the units that a file states, and by its values."""
    remedy = "Convert it"
    declared = set(matching(settings.units, rows))  # then the stored unit is the config's spelling
    declared |= set(matching([m for g in settings.units for m in settings.groups.get(g, [])], rows))
    for name in rows.columns.difference(list(declared), sort=False):
        old, new = profile.get("units", {}).get(name), tally.units.get(key(name))
        if old and new and _bare(old) != _bare(new):
            yield Doubt(
                "units", f"The unit of '{name}' is {new}, and was {old} in training.", remedy
            )
            rows = rows.drop(columns=name)
    for text, certain in changed_units(rows, before, profile["sensors"]):
        yield Doubt("units", text, remedy * certain)


def _bare(unit: str) -> str:
    return key(unit).replace("°", "").replace("deg", "").replace(" ", "")


def other_rate(
    rows: pd.DataFrame, stamps: pd.Index, profile: Mapping[str, Any], settings: Reading
) -> Iterator[Doubt]:
    """`rows` are as the model gets them, and `stamps` as they were logged."""
    verdicts: Counter[tuple[float, float, bool] | None] = Counter()
    for name, column in rows.items():
        usual = profile["sensors"].get(name, {})
        if "step" in usual and (found := beat(column)):
            sure = usual["regular"] and found["regular"]
            ratio = max(found["step"] / usual["step"], usual["step"] / found["step"])
            differs = ratio > (OTHER_RATE if sure else OTHER_PACE)
            verdicts[(found["step"], usual["step"], sure) if differs else None] += 1
    if verdicts and (verdict := verdicts.most_common(1)[0][0]):
        yield Doubt("rate", _rates(*verdict[:2]), "Export it at that rate" * verdict[2])
    elif settings.resample and (old := profile.get("logged_every_seconds")):
        new = beat(pd.Series(0, stamps)).get("step", old)
        if abs(np.log(new / old)) > np.log(1.6):
            resampled = f"They are resampled to {spell(settings.resample)} as then."
            yield Doubt("rate", f"{_rates(new, old)} {resampled}")


def _rates(new: float, old: float) -> str:
    now, then = (spell(timedelta(seconds=seconds)) for seconds in (new, old))
    return f"Another sampling rate: the rows come every {now}, and came every {then} in training."


def other_clock(tally: Tally, profile: Mapping[str, Any], settings: Reading) -> Iterator[Doubt]:
    clock = tally.clock(settings.timezone)
    if profile.get("clock", clock) != clock:
        now, then = ("in UTC", "as written")[:: 1 if clock == "UTC" else -1]
        yield Doubt("clock", f"The times are taken {now}, and were taken {then} in training.")
