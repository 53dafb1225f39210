"""What the benchmarks share: their data, stopwatches and a Markdown table."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

# A process inherits the peak memory of its parent, so a small one stands between.
_METER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(status, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


def sensor_rows(count: int, width: int) -> np.ndarray:
    """Standardized readings of sensors that share four hidden causes."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(count, 4)) @ rng.normal(size=(4, width))
    X += rng.normal(scale=0.5, size=X.shape)
    return (X - X.mean(axis=0)) / X.std(axis=0)


def best_time(call: Callable[[], Any], budget: float = 2.0) -> tuple[float, Any]:
    """The least seconds of up to five calls, and the result. It stops once the budget is spent."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < budget:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def command_cost(program: str, *words: str, **options: Any) -> tuple[float, float]:
    """The CPU-seconds of an installed command with its children, and the MB of the largest."""
    meter = [sys.executable, "-c", _METER, Path(sys.executable).with_name(program)]
    done = subprocess.run([*meter, *words], capture_output=True, text=True, **options)
    status, seconds, megabytes = map(float, done.stdout.split())
    assert status in (0, 3), done.stderr  # 3 is an alarm
    return seconds, megabytes


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def beside(theirs: float, ours: float) -> str:
    """A peer's time, and how many times ours that is."""
    return f"{duration(theirs)} ({theirs / ours:,.0f}×)"


def print_table(rows: Iterable[dict[str, str]]) -> None:
    """Print each row as soon as it is measured."""
    for index, row in enumerate(rows):
        if index == 0:
            print("|", " | ".join(row), "|")
            print("|" + "---:|" * len(row))
        print("|", " | ".join(row.values()), "|", flush=True)
