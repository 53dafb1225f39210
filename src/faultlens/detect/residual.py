"""The recommended detector: how far each sensor is from its expected value, against its habit.

A sensor's *level* is compared with what the operating conditions alone predict, which catches
sensors that go wrong together. Its *relation* is compared with what the conditions and the other
sensors predict, which is far sharper and ignores load and weather. Both are judged row by row
and as means, beside the size of the relation's scatter and the time since the value changed.
"""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import NamedTuple, Self

import numpy as np

from faultlens.detect import budget, checks
from faultlens.detect.acceptance import accepted
from faultlens.detect.calibration import Calibration, calibrate, scaling
from faultlens.detect.daily import fit_profile, usual_for_the_hour
from faultlens.detect.gaussian import Gaussian, no_drift
from faultlens.detect.inputs import LAGS, basis, bridged, standstill, usual_gaps, wild
from faultlens.detect.limits import CELLS, stuck_limit, usual_spread
from faultlens.detect.timing import DAY, NO_MEMORY, Timing

SUPPORT = 3
RARE = 3.0  # usual spreads


class Verdict(NamedTuple):
    """For each row and input."""

    ratios: np.ndarray  # its deviation as a multiple of its limit; 0 while settling
    expected: np.ndarray
    stuck: np.ndarray  # whether it has stood still for too long
    rarity: np.ndarray  # its distance from what is usual for the hour, in usual spreads


class History(NamedTuple):
    """Rows in time order, which may hold NaN, and what is known of their columns."""

    X: np.ndarray
    times: np.ndarray  # seconds
    is_condition: np.ndarray
    harmless: np.ndarray  # 1 if it may be too high, -1 if too low, or 0
    repaired: np.ndarray  # the time of its last known repair, or NaN


@dataclass(frozen=True)
class Residual:
    """The model, and what it remembers of the rows that it saw last."""

    is_condition: np.ndarray
    center: np.ndarray
    scale: np.ndarray
    knots: np.ndarray  # (knots, conditions)
    timing: np.ndarray  # a `Timing`
    mean: np.ndarray
    covariance: np.ndarray
    limits: np.ndarray  # (checks, sensors)
    support: int  # the newest rows that must bear a mean out
    profile: np.ndarray  # of the levels over the day
    spread: np.ndarray  # of the held-out levels around it
    slack: np.ndarray  # (low and high, level and relation, sensors): deviations that do not count
    stuck_rows: np.ndarray  # how long each sensor may stay at one value
    bridge: np.ndarray  # how long it may go without a reading, and still count
    trust: np.ndarray  # each condition's largest credible size, and its longest standstill
    rate: float  # at which the offsets follow slow drift
    patience: float  # the rows after which they follow a small deviation that crept in
    peaks: np.ndarray  # of the held-out scores
    days: float  # for which the history has rows

    drift: np.ndarray  # see `reconstruct`
    last_times: np.ndarray  # see `Timing.read`
    last_inputs: np.ndarray  # (rows, inputs)
    last_deviations: np.ndarray  # (level and relation, rows, sensors)
    last_values: np.ndarray  # see `standstill`
    last_read: np.ndarray  # see `bridged`

    @classmethod
    def fit(
        cls,
        history: History,
        follow_drift: bool = True,
        settling: timedelta | None = None,
        accept_after: timedelta | None = None,
    ) -> tuple[Self, np.ndarray]:
        """The detector and the history's scores. Faults may fill a small part of the time."""
        X, times, is_condition, harmless, repaired = history
        sensors, count = ~is_condition, int((~is_condition).sum())
        center, scale, floor = scaling(X)
        span, scaled = (times[-1] - times[0]) / DAY, (X - center) / scale
        unread = np.array([np.full(X.shape[1], np.nan), np.zeros(X.shape[1])])
        stood = standstill(X, unread)[0]
        stuck_rows = stuck_limit(np.where(np.isnan(X), np.nan, stood))
        absurd, credible = wild(scaled, is_condition, floor, center / scale, span)
        absurd |= stood > stuck_rows
        trust = np.array([credible, stuck_rows[is_condition] / 3])
        conditions = _trusted(scaled, stood, is_condition, trust)
        del stood
        bends = [0.2, 0.5, 0.8] if len(X) >= 300 * conditions.shape[1] else []
        knots = np.nanquantile(conditions, bends, axis=0) if conditions.size else np.empty((0, 0))
        memory = LAGS[-1] if bends else LAGS[1]  # a short history cannot tell long lags apart
        timing = Timing.fit(times, settling.total_seconds() if settling else None)

        def calibrated(timing: Timing) -> Calibration:
            terms, unsettled, _ = timing.read(times, NO_MEMORY)
            design = basis(scaled, is_condition, knots, memory)
            design[unsettled, :count] = np.nan
            return calibrate(design, terms, absurd[:, sensors], floor[sensors], span)

        model, limits, held_out = calibrated(timing)
        if not settling and (slower := timing.waiting_out(times, held_out[0])) != timing:
            model, limits, held_out = calibrated(timing := slower)

        slack = np.zeros((2, 2, count))
        slack[0][:, harmless[sensors] < 0], slack[1][:, harmless[sensors] > 0] = -np.inf, np.inf
        scores = checks.ratios(_outside(held_out, slack), limits, SUPPORT).max(axis=(0, 2))
        profile = fit_profile(held_out[0].clip(-limits[0], limits[0]), times, timing.step)
        spread = usual_spread(held_out[0] - usual_for_the_hour(profile, times))
        del held_out
        fresh = cls(
            *(is_condition, center, scale, knots),
            timing=np.array(timing),
            mean=model.mean,
            covariance=model.covariance,
            limits=limits,
            support=SUPPORT,
            profile=profile,
            spread=np.maximum(spread, np.sqrt(floor[sensors])),
            slack=slack,
            stuck_rows=stuck_rows[sensors],
            bridge=usual_gaps(X[:, sensors]),
            trust=trust,
            rate=follow_drift / (len(X) / 2),
            patience=len(X),
            peaks=budget.peaks(scores),
            days=min(span, len(X) * timing.step / DAY),
            drift=no_drift(limits),
            last_times=NO_MEMORY,
            last_inputs=np.full((memory, X.shape[1]), np.nan),
            last_deviations=np.zeros((2, checks.memory(limits), count)),
            last_values=unread,
            last_read=np.zeros((2, 3, count)),
        )
        verdict, deviations, primed = fresh._judge_in_parts(X, times, keep=bool(accept_after))
        if accept_after:
            ratios, least = verdict.ratios[:, sensors], accept_after.total_seconds()
            bands = [
                accepted(deviations[:, :, i], ratios[:, i], times, repair, least)
                for i, repair in enumerate(repaired[sensors])
            ]
            slack = slack + np.stack(bands, axis=-1)
        return replace(primed, slack=slack), verdict.ratios.max(axis=1)

    @property
    def accepted_shifts(self) -> np.ndarray:
        """For each input, the lasting change that no longer counts, in its own unit."""
        shifts = np.zeros(len(self.scale))
        shifts[~self.is_condition] = np.where(np.isinf(self.slack), 0, self.slack)[:, 0].sum(0)
        return shifts * self.scale

    def judge(self, X: np.ndarray, times: np.ndarray) -> tuple[Verdict, Self]:
        """The verdict on rows that follow those seen last, and the detector that has seen them."""
        verdict, _, detector = self._judge_in_parts(X, times, keep=False)
        return verdict, detector

    def _judge_in_parts(
        self, X: np.ndarray, times: np.ndarray, keep: bool
    ) -> tuple[Verdict, np.ndarray, Self]:
        size, detector = max(CELLS // X.shape[1], 1000), self
        whole = Verdict(*(np.empty(X.shape, kind) for kind in (float, float, bool, float)))
        deviations = np.empty((2, len(X) * keep, len(self.spread)))
        for rows in (slice(start, start + size) for start in range(0, len(X), size)):
            verdict, found, detector = detector._judge(X[rows], times[rows])
            for target, part in zip(whole, verdict, strict=True):
                target[rows] = part
            if keep:
                deviations[:, rows] = found
        return whole, deviations, detector

    def _judge(self, X: np.ndarray, times: np.ndarray) -> tuple[Verdict, np.ndarray, Self]:
        sensors, seen = ~self.is_condition, len(self.last_inputs)
        stood, last_values = standstill(X, self.last_values)
        scaled = (X - self.center) / self.scale
        doubted = np.isnan(_trusted(scaled, stood, self.is_condition, self.trust))
        inputs = np.vstack([self.last_inputs, X])
        inputs[seen:, self.is_condition] = np.where(doubted, np.nan, X[:, self.is_condition])
        terms, unsettled, last_times = Timing(*self.timing).read(times, self.last_times)
        scaled = (inputs - self.center) / self.scale
        design = basis(scaled, self.is_condition, self.knots, seen)[seen:]
        drift, window = self.drift.copy(), self.last_deviations.shape[1]
        design[unsettled, : drift.shape[1]] = np.nan
        level, gap, relation = Gaussian(self.mean, self.covariance, drift.shape[1]).deviations(
            np.hstack([design, terms]), self.limits, drift, self.rate, self.patience
        )
        standing, last_read = bridged(np.array([level, relation]), self.bridge, self.last_read)
        standing[:, unsettled] = np.nan
        deviations = np.concatenate([self.last_deviations, standing], axis=1)
        counted = _outside(deviations, self.slack)
        by_level, by_relation = checks.ratios(counted, self.limits, int(self.support))[:, window:]
        by_standstill = np.isfinite(standing[1]) * stood[:, sensors] / self.stuck_rows
        untimely = level - usual_for_the_hour(self.profile, times)
        rarity = np.fmax(np.abs(_outside(untimely, self.slack[:, 0])) / self.spread, 0)

        verdict = Verdict(np.zeros(X.shape), X.copy(), np.zeros(X.shape, bool), np.zeros(X.shape))
        verdict.ratios[:, sensors] = np.max([by_level, by_relation, by_standstill], axis=0)
        # Sensors that move together each agree with the others, so those cannot say what is due.
        rare = (rarity > RARE) & (by_relation < 1) & (verdict.ratios > 1).any(1, keepdims=True)
        together = (by_level > (0.99 * by_relation).clip(1)) | rare
        verdict.expected[:, sensors] -= np.where(together, untimely, gap) * self.scale[sensors]
        verdict.stuck[:, sensors], verdict.rarity[:, sensors] = by_standstill > 1, rarity
        after = replace(
            self,
            drift=drift,
            last_times=last_times,
            last_inputs=inputs[-seen:],
            last_deviations=deviations[:, -window:],
            last_values=last_values,
            last_read=last_read,
        )
        return verdict, deviations[:, window:], after


def _trusted(
    scaled: np.ndarray, stood: np.ndarray, is_condition: np.ndarray, trust: np.ndarray
) -> np.ndarray:
    """The conditions, with those that are wild or stuck made missing, in `scaled` too. The sensors
    are then judged by each other, and not blamed for disagreeing with a broken instrument."""
    conditions = scaled[:, is_condition]
    conditions[(np.abs(conditions) > trust[0]) | (stood[:, is_condition] > trust[1])] = np.nan
    scaled[:, is_condition] = conditions
    return conditions


def _outside(deviations: np.ndarray, slack: np.ndarray) -> np.ndarray:
    return deviations - deviations.clip(*slack[..., None, :]) if slack.any() else deviations
