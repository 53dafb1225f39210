"""Random processes and linear dynamics on an even grid. Times are counted in steps."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.signal import lfilter, lfilter_zi

from faultlens.simulate.streams import stream

Signal = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Chance:
    """The randomness of one simulation of `steps` steps. Each process draws from its own stream."""

    seed: int
    steps: int

    def normal(self, name: str) -> Signal:
        """Independent standard normal values."""
        return stream(self.seed, name).standard_normal(self.steps)

    def uniform(self, name: str) -> Signal:
        """Independent values between 0 and 1."""
        return stream(self.seed, name).random(self.steps)

    def wander(self, name: str, sd: float, memory: float) -> Signal:
        """A stationary Ornstein-Uhlenbeck process, with autocorrelation exp(-lag / memory)."""
        return sd * wander(stream(self.seed, name), memory, self.steps)

    def held(self, name: str, sd: float, epoch: NDArray[np.integer[Any]]) -> Signal:
        """A normal value that is drawn anew whenever the counter `epoch` goes up."""
        return stream(self.seed, name).normal(0, sd, epoch[-1] + 1)[epoch]

    def adjusted(self, name: str, sd: float, every: float) -> Signal:
        """A setting that someone changes at random times, on average `every` steps apart."""
        return self.held(name, sd, np.cumsum(self.uniform(f"{name} times") < 1 / every))


def wander(rng: np.random.Generator, memory: float, *shape: int) -> Signal:
    """Unit-variance noise along the last axis that forgets in `memory` steps."""
    kept = np.exp(-1 / memory)
    shocks = rng.standard_normal(shape)
    shocks[..., 1:] *= np.sqrt(1 - kept**2)
    return lfilter([1], [1, -kept], shocks)


def _respond(numerator: list[float], denominator: list[float], signal: Signal) -> Signal:
    settled = lfilter_zi(numerator, denominator) * signal[0]
    return lfilter(numerator, denominator, signal, zi=settled)[0]


def lag(signal: Signal, tau: float) -> Signal:
    """A first-order lag with time constant `tau`, settled at the first value."""
    kept = np.exp(-1 / tau)
    return _respond([1 - kept], [1, -kept], signal)


def control_error(disturbance: Signal, tau: float, gain: float, reset: float) -> Signal:
    """What a PI controller leaves of a disturbance to a first-order plant.

    The plant has time constant `tau`; the controller acts a step late, with proportional `gain`
    and integral time `reset`. A step in the disturbance gives a swing that dies out.
    """
    kept = np.exp(-1 / tau)
    plant = 1 - kept
    poles = [1, plant * gain * (1 + 1 / reset) - 1 - kept, kept - plant * gain]
    return _respond([plant, -plant], poles, disturbance)


def elapsed_days(start: datetime, steps: int, per_day: int) -> Signal:
    """Days since the New Year before `start`: the whole part sets the season, the rest the hour."""
    new_year = datetime(start.year, 1, 1, tzinfo=start.tzinfo)
    return (start - new_year).total_seconds() / 86_400 + np.arange(steps) / per_day


def summer(days: Signal) -> Signal:
    """The northern season: 1 in mid-August and -1 in mid-February."""
    return np.cos(2 * np.pi * (days - 227) / 365.25)


def afternoon(days: Signal) -> Signal:
    """The time of day: 1 at 15:00 and -1 at 03:00."""
    return np.cos(2 * np.pi * (days - 15 / 24))
