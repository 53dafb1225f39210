"""Say why a run failed, from the logs of the jobs that did."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from faultlens.jobs.job import CACHE, DONE, FAILED

REPORT = Path("results/report.html")
PROBLEMS = Path("results/logs/check_assets.log")
FULL_BYTES = 1_000_000


def reasons(logs: Iterable[str]) -> list[str]:
    """A paragraph for each failure. A group of jobs fails as one, so some logs may be sound."""
    found = []
    for log in map(Path, sorted(logs)):
        text = log.read_text("utf-8", "replace") if log.is_file() else ""
        job = f"{log.stem} failed (see {log})"
        if log == PROBLEMS and text:
            found.append(f"{text}\nAll else is in {REPORT.absolute()}")
        elif FAILED in text:
            found.append(f"{job}: {text.rpartition(FAILED)[2].strip()}")
        elif text and DONE not in text:
            found.append(f"{job}: it was killed, most likely for lack of memory or time.")
    if shutil.disk_usage(REPORT.parent).free < FULL_BYTES:
        found.append(f"The disk is full. Make room ({CACHE} may go) and run again.")
    return found
