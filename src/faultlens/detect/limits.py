"""How far each sensor strays when nothing is wrong, judged from its held-out deviations."""

import warnings
from collections.abc import Callable, Iterator

import numpy as np
from numpy.fft import irfft, rfft

BLOCKS = 12
# What most stretches of the history reach is habit; what only a few reach may be a fault.
HABITUAL = 2 / 3
MARGIN = 3.0
SIGMAS = 5.0
FEW_SWINGS = 18  # a signal with so many independent values in the history gets twice the limit
LEAST_STUCK = 30  # rows
CELLS = 100_000  # worked on at a time, so that they stay in the processor's cache


def by_columns(values: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """A few columns at a time, each contiguous in memory, which makes sums over rows quick."""
    width = max(1, CELLS // len(values))
    for start in range(0, values.shape[1], width):
        columns = slice(start, start + width)
        yield columns, np.asfortranarray(values[:, columns])


def trailing_mean(values: np.ndarray, window: int, stride: int = 1) -> np.ndarray:
    """The mean of each row and those before it. Absent and missing values count as 0."""
    padded = np.zeros_like(
        values, float, shape=((window - 1) * stride + len(values), values.shape[1])
    )
    missing = np.isnan(values)
    np.copyto(padded[(window - 1) * stride :], values, where=~missing)
    # Adding the same terms in the same order gives the same bits wherever the log is cut.
    total = np.zeros_like(values, float)
    for lag in range(0, window * stride, stride):
        total += padded[lag : lag + len(values)]
    total /= window
    total[missing] = np.nan
    return total


def _by_block(
    values: np.ndarray, summary: Callable[..., np.ndarray], quantile: float
) -> np.ndarray:
    """A quantile, over the stretches of the history, of each column's summary."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # all-NaN blocks
        found = np.array([summary(block, axis=0) for block in np.array_split(values, BLOCKS)])
        of = np.nanquantile if np.isnan(found).any() else np.quantile  # which is far faster
        return np.nan_to_num(of(found, quantile, axis=0))


def usual_level(deviations: np.ndarray) -> np.ndarray:
    """The mean in a typical stretch."""
    return _by_block(deviations, np.nanmean, 0.5)


def usual_spread(deviations: np.ndarray) -> np.ndarray:
    """The root mean square in a typical stretch."""
    return np.sqrt(_by_block(deviations**2, np.nanmean, 0.5))


def lasting(sizes: np.ndarray) -> np.ndarray:
    """What three rows in a row reach."""
    return np.fmin(sizes, np.fmin(np.roll(sizes, 1, axis=0), np.roll(sizes, 2, axis=0)))


def habitual_limit(deviations: np.ndarray, widen: np.ndarray | float) -> np.ndarray:
    """The size of deviation that each column would not reach by habit. Rows are in time order."""
    reach = MARGIN * _by_block(lasting(np.abs(deviations)), np.fmax.reduce, HABITUAL)
    return np.maximum(reach, SIGMAS * usual_spread(deviations) * widen)


def stuck_limit(unchanged: np.ndarray) -> np.ndarray:
    """The rows for which each column may keep its value. One that often rests has no limit."""
    pauses = _by_block(unchanged, np.fmax.reduce, HABITUAL)
    lively = (_by_block(np.sign(unchanged), np.nanmean, 0.5) < 0.5) & (pauses < LEAST_STUCK)
    return np.where(lively, np.maximum(5 * pauses, LEAST_STUCK), np.inf)


def caution(deviations: np.ndarray, days: float) -> np.ndarray:
    """How much wider a limit must be for a slow signal, of which the history shows few swings.

    Minutes tell little of how far a temperature wanders. What is still slow after weeks is ageing,
    which must not hide a fault.
    """
    bound = 1.5 * _by_block(np.abs(deviations), np.fmax.reduce, HABITUAL)
    deviations = deviations.clip(-bound, bound)
    known = np.isfinite(deviations)
    count = known.sum(axis=0).clip(1)
    centred = np.where(known, deviations - np.nansum(deviations, axis=0) / count, 0.0)
    most = np.clip(10 / np.sqrt(days), 2, 10)
    return (1 + (FEW_SWINGS * _memory(centred.T) / count) ** 2).clip(max=most)


def _memory(series: np.ndarray) -> np.ndarray:
    """The rows that count as one: the autocorrelation, summed both ways up to its first zero."""
    rows = series.shape[1]
    # That zero is seldom far, and fewer lags need less padding.
    for lags in (rows // 8 + 1, rows):
        size = min(odd << ((rows + lags) // odd).bit_length() for odd in (1, 3, 5, 9, 15))
        spectrum = rfft(series, size)
        covariance = irfft(spectrum * spectrum.conj(), size)[:, :lags]
        positive = np.logical_and.accumulate(covariance > 0, axis=1)
        if not positive[:, -1].any():
            break
    return 2 * covariance.sum(axis=1, where=positive) / covariance[:, 0].clip(1e-300) - 1
