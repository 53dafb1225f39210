"""Parse each file once into a small digest, and put the digests of an asset together."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from faultlens.config.reading import Reading
from faultlens.errors import InputError
from faultlens.logs.bins import RECORDS, Bins, collapse, contested, label
from faultlens.logs.layout import Layout
from faultlens.logs.records import Records, read_records
from faultlens.logs.tally import Tally
from faultlens.logs.work import cached, each

MAX_CELLS = 200_000_000  # in the readings: 1.6 GB
BATCH_CELLS = 8_000_000  # raw readings held at once where files overlap

logger = logging.getLogger(__name__)


@dataclass
class Digest:
    """What a file holds, by asset."""

    layouts: Sequence[Layout]  # one, unless the rows have no times and are counted through
    bins: dict[str, list[Bins]] = field(default_factory=dict)
    tallies: dict[str, Tally] = field(default_factory=dict)

    @property
    def cells(self) -> int:
        """The number of values held."""
        return sum(part.totals.size for parts in self.bins.values() for part in parts)


def fingerprint(settings: Reading) -> str:
    """The settings on which parsing depends."""
    later = {"units", "running", "min_rows_per_day", "date_order", "decimal"}
    return settings.model_dump_json(exclude=later) + repr(sorted(settings.running))


def digest_all(layouts: Sequence[Layout], settings: Reading, cache: Path | None) -> list[Digest]:
    """A digest of each file."""
    depends = fingerprint(settings)

    def one(files: Sequence[Layout]) -> Digest:
        return cached(cache, partial(_digest, files, settings), "digest", files, depends)

    digests, cells = [], 0
    for digest in each(one, [layouts] if settings.interval else [[one] for one in layouts]):
        digests.append(digest)
        _check_size(cells := cells + digest.cells)
    return digests


def _digest(layouts: Sequence[Layout], settings: Reading) -> Digest:
    logger.debug("Parsing %s", layouts[0].table.source)
    digest, cells = Digest(layouts), 0
    for asset, records in read_records(layouts, settings, digest.tallies):
        digest.bins.setdefault(asset, []).append(part := collapse([records], settings))
        _check_size(cells := cells + part.totals.size)
    return digest


def _check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(
            f"The readings would hold more than {MAX_CELLS:,} values, which is the limit. Set a "
            "longer `resample` (such as 10min), or choose fewer `sensors`."
        )


def disjoint_bins(
    digests: Sequence[Digest], asset: str, settings: Reading, cache: Path | None
) -> list[Bins]:
    """An asset's totals, in which no stamp is counted twice.

    Totals cannot be deduplicated. So the intervals in which chunks interleave are made again
    from their records, which are read a second time.
    """
    parts = [part for digest in digests for part in digest.bins.get(asset, [])]
    if not parts or not len(shared := contested(parts, settings)):
        return parts
    result, sizes = [], np.zeros(len(shared), int)
    involved = []
    for digest in digests:
        own = []
        for part in digest.bins.get(asset, []):
            index, inside = _locate(label(part.span[0], settings), shared)
            sizes[index[inside]] += part.counts[RECORDS, inside].astype(int) * len(part.names)
            result.append(part.where(~inside))
            own.append(index[inside])
        if own:
            involved.append((digest.layouts, np.unique(np.concatenate(own))))
    batch_of = np.cumsum(sizes) // BATCH_CELLS

    def records_of(batch: int, file: tuple[Sequence[Layout], np.ndarray]) -> list[Records]:
        layouts, wanted = file[0], shared[file[1][batch_of[file[1]] == batch]]
        if not len(wanted):
            return []
        depends = layouts, asset, fingerprint(settings), wanted.tobytes()
        return cached(
            cache, lambda: list(_extract(layouts, asset, wanted, settings)), "rows", *depends
        )

    for batch in np.unique(batch_of):
        records = [r for found in each(partial(records_of, batch), involved) for r in found]
        result.append(collapse(records, settings))
    return result


def _locate(times: np.ndarray, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    index = np.searchsorted(among, times).clip(max=len(among) - 1)
    return index, among[index] == times


def _extract(
    layouts: Sequence[Layout], asset: str, wanted: np.ndarray, settings: Reading
) -> Iterator[Records]:
    logger.debug("Parsing the overlapping rows of %s", layouts[0].table.source)
    for _, records in read_records(layouts, settings, {}, only=asset):
        if (inside := _locate(label(records.time, settings), wanted)[1]).any():
            yield records.where(inside)
