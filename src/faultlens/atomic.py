"""Write a file so that a kill or a full disk leaves either the old one or the whole new one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

PART = ".part"


@contextmanager
def replacing(path: Path, alone: bool = False) -> Iterator[Path]:
    """Yield a file to write, which then takes the place of `path`. Jobs may do so at once.

    A writer that is `alone` keeps to one hidden name, so that kills leave no pile of them.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f".{path.name}{PART}" if alone else f"{path.stem}.{uuid4().hex}{PART}")
    try:
        yield part
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)
