"""Find the part of some files' paths that tells machines apart."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from faultlens.logs.files import ASSET


def asset_patterns(files: Sequence[Path]) -> Iterator[str]:
    """Patterns with `{asset}` that may cover the files, those with the fewest assets first."""
    root = Path(os.path.commonpath(files))
    names = [file.relative_to(root).as_posix() for file in files]
    found = []
    if all("/" in name for name in names):
        found.append((len({name.partition("/")[0] for name in names}), ASSET))
    for marks in ("/_. ", "/_. -"):
        split = [re.split(f"([{marks}])", name) for name in names]
        if len(set(map(len, split))) > 1:
            continue
        places = [set(words) for words in zip(*split, strict=True)]
        fixed = [min(words) if len(words) == 1 else "*" for words in places]
        for count, at in ((len(words), at) for at, words in enumerate(places) if len(words) > 1):
            found.append((count, "".join([*fixed[:at], ASSET, *fixed[at + 1 :]])))
    yield from (f"{root.as_posix()}/{rest}" for _, rest in sorted(found, key=lambda one: one[0]))
