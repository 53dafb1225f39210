"""The furnace's electrical behaviour, and what each kind of fault does to it."""

from dataclasses import dataclass

import numpy as np

from faultlens.simulate.furnace_analyzer import ORDERS, Waveforms
from faultlens.simulate.signals import wander

RATED_KW, IDLE_KW = 5000.0, 40.0
PHASE_VOLTS = 20_000 / np.sqrt(3)
GRID_REACTANCE = 0.025  # per unit: a short-circuit ratio of 40
# Percent of the fundamental. Twelve pulses leave 11 and 13; the delta winding damps triplens.
_RECTIFIER = {3: 0.5, 5: 1.6, 7: 1.1, 9: 0.25, 11: 7.6, 13: 5.4, 15: 0.2, 17: 0.5, 19: 0.4, 21: 0.2}
_GRID = {3: 0.25, 5: 0.9, 7: 0.5, 11: 0.7, 13: 0.6}
CURRENT_SPECTRUM = np.array([_RECTIFIER.get(int(n), 0.5 / n**0.5) for n in ORDERS])[:, None] / 100
GRID_SPECTRUM = np.array([_GRID.get(int(n), 0.02) for n in ORDERS])[:, None] / 100
# The scatter from phase to phase and minute to minute, which is the unit of the signatures.
SCATTER = {"current": 0.006, "lag": 0.008, "voltage": 0.001, "swing": 0.2, "harmonics": 0.1}
PEAK = 3.0  # a typical signature at the moment of failure, in those units


@dataclass(frozen=True)
class Effect:
    """A fault's push on one quantity, relative to its peak."""

    quantity: str
    size: float
    orders: tuple[int, ...] = ()
    one_phase: bool = False  # the case's own phase, rather than all three


def _harmonics(size: float, *orders: int, one_phase: bool = False) -> Effect:
    return Effect("harmonics", size, orders, one_phase)


# From the mechanisms in the paper's Section 3, not from the parameters that its explainers found.
SIGNATURES = {
    # Less smoothing of the DC link: more ripple, and a shifted resonance.
    "Capacitor": (_harmonics(1, 11, 13), _harmonics(0.7, 5, 7), Effect("lag", 1)),
    # Uneven firing breaks the half-wave symmetry, and the power hunts.
    "Control System": (_harmonics(1, 2, 4, 6), _harmonics(0.5, 5, 7), Effect("swing", 1)),
    # Arcing contacts: flicker, and broadband noise.
    "Change Over Switch (COS)": (Effect("swing", 1), _harmonics(0.8, 18, 19, 20, 21, 22)),
    # Leakage unbalances the phases, which lets triplens through.
    "Earth Fault": (
        _harmonics(1, 3, 9, 15, 21),
        Effect("current", 1, one_phase=True),
        Effect("voltage", -1, one_phase=True),
    ),
    # Reactive current loses its return path in one half-cycle.
    "Flywheel Diode": (_harmonics(1, 2, 8, 10), Effect("lag", 1), _harmonics(0.5, 3)),
    # Less inductance makes commutation steeper.
    "di/dt Reactor": (_harmonics(1, 17, 19), _harmonics(0.7, 11, 13), Effect("lag", -1)),
    # One weak leg: the two bridges no longer cancel 5, 7, 17 and 19.
    "Thyristor (SCR)": (
        _harmonics(1, 5, 7),
        _harmonics(0.6, 17, 19),
        _harmonics(1, 2, 3, 4, one_phase=True),
        Effect("current", -1, one_phase=True),
    ),
    # Hot parts conduct worse, and commutation takes longer.
    "Temperature": (_harmonics(-1, 11, 13), _harmonics(-0.7, 17, 19), Effect("lag", 1)),
}


def melt(minutes: int, rng: np.random.Generator) -> np.ndarray:
    """One heat's power in kW: cold scrap couples poorly, charging dips, and the end is a hold."""
    progress = np.linspace(0, 1, minutes)
    power = np.interp(progress, [0, 0.2, 0.85, 0.92, 1], [0.55, 0.97, 0.97, 0.5, 0.45])
    for charge in rng.uniform(0.15, 0.7, 3):
        power *= 1 - 0.25 * np.exp(-(((progress - charge) * minutes / 3) ** 2))
    return RATED_KW * rng.uniform(0.88, 1) * power


def disturbances(minutes: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """A healthy stretch's randomness, in standard deviations."""
    spectrum = (len(ORDERS), minutes)
    return {
        **{name: wander(rng, 10, 3, minutes) for name in ("current", "lag", "voltage")},
        "swing": rng.standard_normal((2, 3, 3, minutes)),
        # An order moves in all phases together, and in each on its own.
        "harmonics": 0.6 * wander(rng, 60, *spectrum) + 0.8 * wander(rng, 3, 3, *spectrum),
        "neighbours": 0.7 * wander(rng, 40, minutes) + 0.7 * wander(rng, 3, 3, *spectrum),
        **{name: wander(rng, 120, minutes) for name in ("grid", "tuning")},
        **{name: wander(rng, 5, minutes) for name in ("load", "frequency")},
    }


def with_fault(
    healthy: dict[str, np.ndarray], label: str, growth: np.ndarray, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """`growth` is 0 before the onset and about 1 at the failure. Each case differs a little."""
    pushed = {name: values.copy() for name, values in healthy.items()}
    own = np.arange(3) == rng.integers(3)
    for effect in SIGNATURES[label]:
        phases = own if effect.one_phase else np.ones(3)
        push = PEAK * effect.size * rng.lognormal(0, 0.3) * phases[:, None] * growth
        if effect.orders:
            pushed["harmonics"][:, np.isin(ORDERS, effect.orders)] += push[:, None]
        elif effect.quantity == "swing":
            pushed["swing"][1, 1:] += push
        else:
            pushed[effect.quantity] += push
    return pushed


def waveforms(power: np.ndarray, noise: dict[str, np.ndarray]) -> Waveforms:
    """The supply while the furnace draws `power`."""
    own = {name: unit * noise[name] for name, unit in SCATTER.items()}
    load = power * (1 + 0.015 * noise["load"]) / RATED_KW
    voltage = PHASE_VOLTS * (1 + 0.008 * noise["grid"] - 0.008 * load + own["voltage"])
    lag = 0.30 - 0.08 * load + 0.005 * noise["tuning"] + own["lag"]
    current = 1000 * RATED_KW * load / (3 * voltage * np.cos(lag)) * (1 + own["current"])
    # Commutation overlap grows with the load, and rounds the current's edges.
    shares = CURRENT_SPECTRUM * (1.15 - 0.15 * load) * np.exp(own["harmonics"])
    drop = GRID_REACTANCE * ORDERS[:, None] * shares * load
    # Two more furnaces share the switchgear.
    background = GRID_SPECTRUM * np.exp(0.25 * noise["neighbours"])
    swing = np.exp(own["swing"])
    swing[:, 0] = 0.3 * noise["swing"][:, 0]
    swing *= np.array([0.003, 0.03])[:, None, None, None]
    frequency = 50 + 0.02 * noise["frequency"]
    return Waveforms(voltage, current, lag, np.hypot(drop, background), shares, swing, frequency)
