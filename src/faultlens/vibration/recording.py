"""One recording, checked: its vibration, and where each turn starts."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from faultlens.config.base import nearest
from faultlens.config.reading import Reading
from faultlens.config.recordings import Column, Recordings
from faultlens.errors import InputError
from faultlens.logs.names import key
from faultlens.vibration.shaft import starts_from_rpm, starts_from_tachometer
from faultlens.vibration.sheet import Entry
from faultlens.vibration.signals import Columns, read_columns

FEWEST_TURNS = 4
FEWEST_SAMPLES = 16  # in a turn; fewer cannot show even the low harmonics


@dataclass(frozen=True)
class Recording:
    signal: np.ndarray  # (samples, axes), each with a mean of 0
    starts: np.ndarray
    sample_rate: float
    names: list[str]  # of the axes; "" where the file gives none
    tracked: bool  # by a tachometer; a logged speed is only close
    notes: list[str] = field(default_factory=list)

    @property
    def turns(self) -> int:
        return len(self.starts) - 1

    @property
    def rpm(self) -> float:
        return float(60 * self.sample_rate * self.turns / (self.starts[-1] - self.starts[0]))


def read_recording(entry: Entry, settings: Recordings, reading: Reading) -> Recording:
    """Every error names the file."""
    columns = read_columns(Path(entry.path), reading, settings.variable)
    try:
        return _checked(columns, entry, settings)
    except InputError as error:
        raise InputError(f"{entry.path}: {error}") from None


def order_of(channels: list[str], names: list[str], file: str) -> list[int]:
    """Where a file with these `names` has the channels of the other recordings, or of a model."""
    own, wanted = [key(name) for name in names], [key(name) for name in channels]
    if len(own) != len(wanted):
        raise InputError(
            f"{file} has {len(own)} vibration channels, not the expected {len(wanted)}. Check its "
            "`tachometer` or `rpm_channel`, and the dataset's `channels` and `axes`."
        )
    if all(own) and sorted(own) == sorted(wanted):
        return [own.index(name) for name in wanted]
    if own != wanted and set(own) & set(wanted) - {""}:
        raise InputError(
            f"{file} has the channels {', '.join(names)}, not the expected {', '.join(channels)}."
        )
    return list(range(len(own)))


def _checked(columns: Columns, entry: Entry, settings: Recordings) -> Recording:
    samples = max((len(column) for column in columns.values if column is not None), default=0)
    if samples < FEWEST_TURNS * FEWEST_SAMPLES:
        raise InputError(f"the file is too short: it has {samples} samples.")
    clocks = [n for n, column in enumerate(columns.values) if _is_clock(column)]
    rate = _sample_rate(columns, clocks, entry)
    speeds = {
        role: _position(columns, given, role)
        for role, given in (("tachometer", entry.tachometer), ("rpm_channel", entry.rpm_channel))
        if given is not None
    }
    chosen = [_position(columns, given, "channels") for given in settings.channels or []] or [
        n
        for n, column in enumerate(columns.values)
        if column is not None and n not in (*clocks, *speeds.values())
    ]
    if not chosen:
        raise InputError("no column is left for vibration besides the time and the speed.")
    starts, notes = _starts(columns, speeds, entry, rate, samples)
    if len(starts) <= FEWEST_TURNS:
        raise InputError(
            f"the file is too short: {samples:,} samples at {rate:g} Hz are {len(starts) - 1} "
            f"whole turns, and at least {FEWEST_TURNS} are needed."
        )
    if (per_turn := np.median(np.diff(starts))) < FEWEST_SAMPLES:
        raise InputError(
            f"a turn has only {per_turn:.0f} samples, and at least {FEWEST_SAMPLES} are needed. "
            "Check `sample_rate`, the speed and `pulses_per_rev`."
        )
    signal = np.empty((samples, len(chosen)), np.float32)
    for axis, n in enumerate(chosen):
        values = _finite(columns, n)
        low, high = values.min(), values.max()
        if low == high:
            raise InputError(
                f"column {n} never changes: a dead sensor. Leave it out of `channels`."
            )
        if (clipped := np.mean((values == low) | (values == high))) > 0.01:
            notes.append(f"Column {n} is {clipped:.0%} at its extremes: clipped, or not vibration.")
        signal[:, axis] = (values - values.mean(dtype=float)) * columns.scale
    names = [columns.names[n] for n in chosen]
    recording = Recording(signal, starts, rate, names, "tachometer" in speeds, notes)
    if speeds and entry.rpm and abs(recording.rpm / entry.rpm - 1) > 0.2:
        raise InputError(
            f"its {next(iter(speeds))} gives {recording.rpm:,.0f} rpm, but the sheet says "
            f"{entry.rpm:,.0f}. Check `pulses_per_rev` and `sample_rate`."
        )
    return recording


def _is_clock(column: np.ndarray | None) -> bool:
    """Seconds or sample numbers: unlike vibration, they never go down."""
    if column is None or len(known := column[~np.isnan(column)]) < len(column) / 2:
        return False
    return bool(known[-1] > known[0] and (known[1:] >= known[:-1]).all())


def _sample_rate(columns: Columns, clocks: list[int], entry: Entry) -> float:
    stated = columns.sample_rate
    for n in clocks:
        unit = re.fullmatch(r"(?:t|time|seconds)?[\W_]*(s|sec|ms)?\W*", key(columns.names[n]))
        if not (unit and columns.names[n]):
            continue
        time = _finite(columns, n)
        gaps, step = np.diff(time), float(time[-1] - time[0]) / (len(time) - 1)
        # Times may be rounded coarsely, so the usual gap is that between distinct ones.
        if gaps.max() > 3 * np.median(gaps[gaps > 0]):
            raise InputError(
                f"its time jumps at {time[gaps.argmax()]:g}, so samples are lost. Split it there."
            )
        # Without a unit, only steps well below 1 can be taken for seconds.
        if unit[1] or (step < 0.01 and not entry.sample_rate):
            stated = (1000 if unit[1] == "ms" else 1) / step
    if stated and entry.sample_rate and abs(entry.sample_rate / stated - 1) > 0.01:
        raise InputError(
            f"the file was sampled at {stated:g} Hz, but `sample_rate` is {entry.sample_rate:g}."
        )
    if rate := entry.sample_rate or stated:
        return rate
    raise InputError("its sample rate is not known. Give `sample_rate` in the sheet.")


def _position(columns: Columns, given: Column, setting: str) -> int:
    if isinstance(given, str):
        names = [key(name) for name in columns.names]
        if key(given) not in names:
            hint = nearest(given, columns.names) if any(names) else "Give its number, from 0."
            raise InputError(f"there is no column '{given}' (`{setting}`). {hint}")
        return names.index(key(given))
    if given >= len(columns.values):
        raise InputError(
            f"`{setting}` is column {given}, but the file has columns 0 to "
            f"{len(columns.values) - 1}."
        )
    return given


def _finite(columns: Columns, n: int) -> np.ndarray:
    if (values := columns.values[n]) is None:
        raise InputError(f"column {n} does not hold numbers.")
    if len(bad := np.flatnonzero(~np.isfinite(values))):
        raise InputError(f"column {n} lacks {len(bad):,} values, the first at sample {bad[0]:,}.")
    return np.ascontiguousarray(values)


def _starts(
    columns: Columns, speeds: dict[str, int], entry: Entry, rate: float, samples: int
) -> tuple[np.ndarray, list[str]]:
    """From the most exact source that the recording has."""
    if "tachometer" in speeds:
        pulses = _finite(columns, speeds["tachometer"])
        starts, mended = starts_from_tachometer(pulses, int(entry.pulses_per_rev or 1))
        notes = [f"{mended} lost or spurious tachometer pulses were mended."] * bool(mended)
        if len(starts) > FEWEST_TURNS:
            covered = (starts[-1] - starts[0] + 2 * np.diff(starts).max()) / samples
            if covered < 0.5:
                raise InputError(f"the tachometer is dead for {1 - covered:.0%} of the file.")
            notes += [f"The tachometer covers only {covered:.0%} of the file."] * int(covered < 0.9)
        return starts, notes
    if "rpm_channel" in speeds:
        rpm = _finite(columns, speeds["rpm_channel"])
        if rpm.min() <= 0:
            raise InputError(
                f"the rpm channel reads {rpm.min():g} at sample {rpm.argmin():,}. The shaft must "
                "turn throughout. Check that `rpm_channel` counts columns from 0."
            )
        return starts_from_rpm(rpm, samples, rate), []
    return starts_from_rpm(entry.rpm or 0, samples, rate), []
