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
from faultlens.detect.limits import CELLS, stuck_limit, trailing_mean, usual_spread
from faultlens.detect.timing import DAY, NO_MEMORY, Timing

LAGS = (4, 16, 64)  # temperatures follow the load of the last rows, not only the present one
SUPPORT = 3
RARE = 3.0  # usual spreads


class Verdict(NamedTuple):
    """For each row and input."""

    ratios: np.ndarray  # its deviation as a multiple of its limit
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
    rate: float  # at which the offsets follow slow drift
    patience: float  # the rows after which they follow a small deviation that crept in
    peaks: np.ndarray  # of the held-out scores
    days: float  # for which the history has rows

    drift: np.ndarray  # see `reconstruct`
    last_times: np.ndarray  # see `Timing.read`
    last_inputs: np.ndarray  # (rows, inputs)
    last_deviations: np.ndarray  # (level and relation, rows, sensors)
    unchanged: np.ndarray  # the rows for which each sensor has kept its value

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
        conditions = (X[:, is_condition] - center[is_condition]) / scale[is_condition]
        bends = [0.2, 0.5, 0.8] if len(X) >= 300 * conditions.shape[1] else []
        knots = np.nanquantile(conditions, bends, axis=0) if conditions.size else np.empty((0, 0))
        memory = LAGS[-1] if bends else LAGS[1]  # a short history cannot tell long lags apart
        timing = Timing.fit(times, settling.total_seconds() if settling else None)
        span = (times[-1] - times[0]) / DAY

        def calibrated(timing: Timing) -> Calibration:
            terms, unsettled, _ = timing.read(times, NO_MEMORY)
            design = _design((X - center) / scale, is_condition, knots, memory)
            design[unsettled, :count] = np.nan
            return calibrate(design, terms, floor[sensors], span)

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
            stuck_rows=stuck_limit(_unchanged(X, np.zeros(X.shape[1]))[:, sensors]),
            rate=follow_drift / (len(X) / 2),
            patience=len(X),
            peaks=budget.peaks(scores),
            days=min(span, len(X) * timing.step / DAY),
            drift=no_drift(limits),
            last_times=NO_MEMORY,
            last_inputs=np.full((memory, X.shape[1]), np.nan),
            last_deviations=np.zeros((2, checks.memory(limits), count)),
            unchanged=np.zeros(X.shape[1]),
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
        inputs = np.vstack([self.last_inputs, X])
        terms, unsettled, last_times = Timing(*self.timing).read(times, self.last_times)
        design = _design((inputs - self.center) / self.scale, self.is_condition, self.knots, seen)[
            seen:
        ]
        drift, window = self.drift.copy(), self.last_deviations.shape[1]
        design[unsettled, : drift.shape[1]] = np.nan
        level, gap, relation = Gaussian(self.mean, self.covariance, drift.shape[1]).deviations(
            np.hstack([design, terms]), self.limits, drift, self.rate, self.patience
        )
        deviations = np.concatenate([self.last_deviations, [level, relation]], axis=1)
        counted = _outside(deviations, self.slack)
        by_level, by_relation = checks.ratios(counted, self.limits, int(self.support))[:, window:]
        unchanged = _unchanged(inputs[seen - 1 :], self.unchanged)
        by_standstill = unchanged[1:, sensors] / self.stuck_rows
        untimely = level - usual_for_the_hour(self.profile, times)
        rarity = np.fmax(np.abs(_outside(untimely, self.slack[:, 0])) / self.spread, 0)

        verdict = Verdict(np.zeros(X.shape), X.copy(), np.zeros(X.shape, bool), np.zeros(X.shape))
        verdict.ratios[:, sensors] = np.max([by_level, by_relation, by_standstill], axis=0)
        # Sensors that move together each agree with the others, so those cannot say what is due.
        together = (by_level > (0.99 * by_relation).clip(1)) | ((rarity > RARE) & (by_relation < 1))
        verdict.expected[:, sensors] -= np.where(together, untimely, gap) * self.scale[sensors]
        verdict.stuck[:, sensors], verdict.rarity[:, sensors] = by_standstill > 1, rarity
        after = replace(
            self,
            drift=drift,
            last_times=last_times,
            last_inputs=inputs[-seen:],
            last_deviations=deviations[:, -window:],
            unchanged=unchanged[-1],
        )
        return verdict, deviations[:, window:], after


def _outside(deviations: np.ndarray, slack: np.ndarray) -> np.ndarray:
    return deviations - deviations.clip(*slack[..., None, :]) if slack.any() else deviations


def _design(
    scaled: np.ndarray, is_condition: np.ndarray, knots: np.ndarray, memory: int
) -> np.ndarray:
    """The sensors, then the conditions with their hinges and their recent means."""
    conditions = scaled[:, is_condition]
    hinges = [np.maximum(conditions - knot, 0) for knot in knots]
    lagged = [
        trailing_mean(conditions, lag) / trailing_mean(np.isfinite(conditions), lag).clip(1e-9)
        for lag in LAGS
        if lag <= memory
    ]
    return np.hstack([scaled[:, ~is_condition], conditions, *hinges, *lagged])


def _unchanged(X: np.ndarray, before: np.ndarray) -> np.ndarray:
    """For how many rows each value has stood. `before` is that count for the first row."""
    row = np.arange(len(X))[:, None]
    changed = np.diff(X, axis=0, prepend=X[:1]) != 0
    return row - np.maximum.accumulate(np.where(changed & (row > 0), row, -before), axis=0)
