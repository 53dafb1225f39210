"""One run at a time in a folder.

Snakemake's own lock lets two runs through that start together, and `--unlock` lifts it under a
live run. This one is the kernel's, so it lasts exactly as long as a run or one of its jobs lives.
"""

import fcntl
from contextlib import suppress
from pathlib import Path
from typing import IO

from faultlens.errors import InputError

LOCK = Path(".snakemake/faultlens.lock")


def claim(folder: Path = Path()) -> IO[str]:
    """Take the folder for a run, until the returned file is closed."""
    file = (folder / LOCK).open("a+")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        raise InputError(
            f"Another run, or a job that outlived one, is at work in {folder.absolute()}. "
            "Wait for it to end, or run in another folder."
        ) from None
    except OSError:
        pass  # a file system without locks, where Snakemake's has to do
    return _shared(file)


def join() -> IO[str]:
    """Keep new runs out while a job works, even if its own run is killed."""
    return _shared(LOCK.open("a+"))


def _shared(file: IO[str]) -> IO[str]:
    with suppress(OSError):
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    return file
