"""Keep account of what runs have written, so that what a config no longer asks for can go."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from faultlens.atomic import replacing
from faultlens.errors import InputError
from faultlens.jobs.job import remove

RESULTS = Path("results")
LEDGER = RESULTS / "work" / "outputs.json"


def update(owner: str, outputs: Iterable[str], inputs: Iterable[Path], whole: bool) -> list[str]:
    """Enter a config's `outputs`. If they are its `whole` list, remove and return its stale ones.

    Nothing is removed that no run declared, or that holds an input. Another config's results
    stay too, except in the folder of an analysis or dataset whose name this config has taken.
    """
    current = dict.fromkeys(map(str, outputs), owner)
    read = {part for file in map(Path.resolve, inputs) for part in (file, *file.parents)}
    if clash := next((path for path in current if Path(path).resolve() in read), None):
        raise InputError(
            f"This run would replace {clash}, from which it also reads. Copy the input out of "
            f"{RESULTS}/, or give the dataset or analysis another name."
        )
    entered = _entered()
    taken = {_subject(path) for path in current} - {None}
    stale = [
        path
        for path, by in entered.items()
        if whole and path not in current and (by == owner or _subject(path) in taken)
        if Path(path).resolve() not in read
    ]
    for path in stale:
        _retire(Path(path))
        del entered[path]
    with replacing(LEDGER) as part:
        part.write_text(json.dumps(entered | current, indent=1))
    return stale


def _entered() -> dict[str, str]:
    """Each output, and the config that last declared it."""
    try:
        entered = json.loads(LEDGER.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return {p: by for p, by in entered.items() if RESULTS in Path(p).parents and "/../" not in p}


def _subject(path: str) -> tuple[str, ...] | None:
    """The analysis or dataset that a public file belongs to."""
    public = path.startswith((f"{RESULTS}/analyses/", f"{RESULTS}/datasets/"))
    return Path(path).parts[1:3] if public else None


def _retire(path: Path) -> None:
    # Renamed first, since a folder that a kill left half removed would pass for a result.
    doomed = path.with_name(f".{path.name}.stale")
    remove(doomed)
    with suppress(FileNotFoundError):
        path.rename(doomed)
    remove(doomed)
    for folder in path.parents[:-2]:
        with suppress(OSError):  # it holds more
            folder.rmdir()
