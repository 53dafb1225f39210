"""Share the parsing among threads, and remember what it gave."""

import hashlib
import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar, cast

import polars as pl

from faultlens.atomic import replacing

MAX_THREADS = 4  # each holds two blocks in memory

Item = TypeVar("Item")
Result = TypeVar("Result")


def cached(folder: Path | None, work: Callable[[], Result], *depends_on: Any) -> Result:
    """The result of `work`, which the reprs of `depends_on` must determine, kept in `folder`."""
    if folder is None:
        return work()
    # joblib.Memory pickles in Python, which takes as long as parsing a day's file.
    entry = folder / f"{hashlib.sha256(repr(depends_on).encode()).hexdigest()}.pkl"
    with suppress(Exception):  # an absent or damaged entry is made again
        return cast(Result, pickle.loads(entry.read_bytes()))
    result = work()
    with replacing(entry) as part, part.open("wb") as stream:
        pickle.dump(result, stream, pickle.HIGHEST_PROTOCOL)
    return result


def each(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """`map`, on threads: polars and numpy release the interpreter's lock."""
    if len(items) < 2:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(min(MAX_THREADS, pl.thread_pool_size())) as pool:
        yield from pool.map(work, items)


def ahead(items: Iterator[Item]) -> Iterator[Item]:
    """The same items, each prepared while the one before it is in use."""
    # A small file is a single item, and starting a thread would cost more than it saves.
    yield from islice(items, 1)
    if (item := next(items, None)) is None:
        return
    with ThreadPoolExecutor(1) as pool:
        while item is not None:
            coming = pool.submit(lambda: next(items, None))
            yield item
            item = coming.result()
