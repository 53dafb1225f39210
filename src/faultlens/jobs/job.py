"""What every script starts with: a log, a clear failure, and access to the cache."""

import atexit
import faulthandler
import gc
import json
import logging
import os
import resource
import shutil
import sys
import time
from functools import partial
from pathlib import Path
from traceback import format_exception_only
from types import TracebackType
from typing import Any

from faultlens.errors import InputError
from faultlens.hashing import digest
from faultlens.jobs import lock

CACHE = Path("results/cache")
# How a log ends. One with neither ending belongs to a job that was killed.
DONE, FAILED = "The job is done", "The job failed: "

logger = logging.getLogger(__name__)


def start(job: Any) -> dict[str, Any]:
    """Log to the job's log file, keep its failure on the console too, and return its settings."""
    atexit.register(lock.join().close)
    gc.freeze()  # the imported libraries hold no garbage
    logging.basicConfig(
        handlers=[logging.FileHandler(job.log[0], "w", encoding="utf-8")],
        level=logging.WARNING,
        format="%(asctime)s %(levelname)s %(message)s",
    )
    logging.getLogger("faultlens").setLevel(logging.INFO)
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # on a full disk, the job's own error says enough
    faulthandler.enable()
    logger.info("Started with %s threads, in %s.", job.threads, sys.prefix)
    checkpoints = cache_folder(job) / f"unfinished-{digest(job.log[0])}"
    os.environ["FAULTLENS_CHECKPOINTS"] = str(checkpoints)
    sys.excepthook = partial(_fail, job)
    atexit.register(_finish, time.monotonic(), checkpoints)
    return json.loads(job.params.get("settings", "{}"))


def cache_folder(job: Any) -> Path:
    """A cache that outlives the job's outputs, and is valid for this code and environment only."""
    return CACHE / f"{job.rule}-{job.params.code}" / digest(sys.prefix)


def remove(path: Path) -> None:
    """A file or a whole folder, if it is there. Of a link, only the link."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _finish(began: float, checkpoints: Path) -> None:
    remove(checkpoints)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # in kB, but on macOS in bytes
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    logger.info("%s, after %.1f s and with %.0f MB.", DONE, time.monotonic() - began, megabytes)


def _fail(
    job: Any, kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    atexit.unregister(_finish)
    # Snakemake would do this too, but not if a full disk keeps it from its own records.
    for path in job.output:
        remove(Path(path))
    plain = isinstance(error, InputError)
    reason = str(error) if plain else "".join(format_exception_only(error)).strip()
    logger.error("Where it happened:", exc_info=(kind, error, trace))
    logger.error("%s%s", FAILED, reason)
    if plain:
        print(f"\nError: {error}\n", file=sys.stderr)
    elif kind is not KeyboardInterrupt:
        sys.__excepthook__(kind, error, trace)
