"""Check all of a sheet's recordings, alone and against each other."""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from joblib import Memory

from faultlens.config.reading import Reading
from faultlens.config.recordings import Recordings
from faultlens.errors import InputError
from faultlens.logs.sources import Source
from faultlens.vibration.recording import Recording, order_of, read_recording
from faultlens.vibration.sheet import NORMAL, Entry, healthy_label
from faultlens.vibration.signals import BINARY


@dataclass(frozen=True)
class Reader:
    """Reads recordings. Parsed text is kept in `cache`; binary files are as quick to read again."""

    recordings: dict[str, Any]
    reading: dict[str, Any]
    cache: str | None = None

    def __call__(self, entry: Entry) -> Recording:
        path = Path(entry.path)
        read: Callable[..., Recording] = _read
        stamp = None
        if path.is_file() and path.suffix.lower() not in BINARY:
            read, stamp = Memory(self.cache, verbose=0).cache(_read), Source.of(path)
        # Without the labels, so that correcting one does not read the file again.
        unlabelled = asdict(entry) | {"labels": "", "group": ""}
        return read(unlabelled, self.recordings | {"files": []}, self.reading, stamp)


def _read(entry: dict[str, Any], settings: dict[str, Any], reading: dict[str, Any], _: Any) -> Any:
    return read_recording(Entry(**entry), Recordings(**settings), Reading(**reading))


def check_all(entries: Sequence[Entry], reader: Reader) -> tuple[dict[str, Any], dict[str, Any]]:
    """The catalogue of the sound recordings, and the quality report on all of them."""
    settings = Recordings(**reader.recordings)
    healthy = healthy_label(entries, settings)
    found: dict[str, dict[str, Any]] = {}
    reports: dict[str, dict[str, Any]] = {}
    contents: dict[str, str] = {}
    for entry in entries:
        try:
            recording = reader(entry)
            content = hashlib.sha256(recording.signal[:100_000].tobytes()).hexdigest()
            if (first := contents.setdefault(content, entry.file)) != entry.file:
                raise InputError(f"{entry.path} is a copy of {first}. Remove one from the sheet.")
        except InputError as error:
            reports[entry.file] = {"error": str(error)}
            continue
        reports[entry.file] = _report(
            recording, entry, unlabelled=bool(healthy) and not entry.labels
        )
        found[entry.file] = {
            "entry": asdict(entry) | {"labels": entry.labels or ("" if healthy else NORMAL)},
            "names": recording.names,
        } | {name: getattr(recording, name) for name in ("turns", "rpm", "sample_rate")}

    channels = _usual_channels([item["names"] for item in found.values()], settings)
    for file, item in list(found.items()):
        try:
            reports[file]["notes"] += renamed(channels, item["names"], item["entry"]["path"])
        except InputError as error:
            reports[file] = {"error": str(error)}
            del found[file]
    axes = settings.axes or [name or f"axis {n + 1}" for n, name in enumerate(channels)]
    axes = [f"{name} ({n + 1})" if axes.count(name) > 1 else name for n, name in enumerate(axes)]
    catalogue = {
        "recordings": [item for item in found.values() if item["entry"]["labels"]],
        "channels": channels,
        "axes": axes,
        "healthy": healthy or NORMAL,
        "reader": asdict(reader),
    }
    notes = [f"{len(found)} of {len(entries)} recordings can be used."]
    if not healthy and (empty := sum(not entry.labels for entry in entries)):
        notes.append(f"The {empty} recordings without labels are taken for healthy.")
    elif not healthy:
        notes.append(
            "No recording is marked healthy, so the model cannot recognise a sound machine. If one "
            "of the labels means healthy, give it as `normal` under `recordings`."
        )
    return catalogue, {"assets": reports, "notes": notes}


def renamed(channels: list[str], names: list[str], path: str) -> list[str]:
    """A note, if a recording's channels have other `names` than the usual ones."""
    differ = [names[n] for n in order_of(channels, names, path)] != channels
    named = all([*names, *channels])
    return ["Its channels have other names: matched by position."] * (differ and named)


def _usual_channels(names: list[list[str]], settings: Recordings) -> list[str]:
    """Those of most recordings, so that the odd one out is blamed."""
    counts = Counter(map(len, names)).most_common(1)
    count = len(settings.axes) if settings.axes else counts[0][0] if counts else 0
    usual = Counter(tuple(own) for own in names if len(own) == count).most_common(1)
    return list(usual[0][0]) if usual else [""] * count


def _report(recording: Recording, entry: Entry, unlabelled: bool) -> dict[str, Any]:
    samples = len(recording.signal)
    used = min(round(recording.starts[-1] - recording.starts[0]), samples)
    summary = (
        f"{entry.labels or 'No labels'}: {recording.turns:,} turns at {recording.rpm:,.0f} rpm, "
        f"sampled at {recording.sample_rate:,.0f} Hz."
    )
    left_out = ["It is left out, since other rows mark healthy recordings by name."] * unlabelled
    return {
        "rows": {"read": samples, "dropped": {"part of a turn": samples - used}, "kept": used},
        "rpm": recording.rpm,
        "seconds": samples / recording.sample_rate,
        "labels": entry.labels,
        "notes": [summary, *left_out, *recording.notes],
    }
