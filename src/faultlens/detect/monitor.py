"""A machine's model: its inputs, one fit per period, and the rule that raises alarms."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import joblib
import numpy as np
import pandas as pd

from faultlens.config.detection import Alarming, Training
from faultlens.detect.features import Features
from faultlens.detect.fit import Fit, detector_settings, fit_detector
from faultlens.detect.growth import suspected
from faultlens.detect.known import repairs, without
from faultlens.detect.residual import Residual
from faultlens.detect.schedule import MIN_ROWS, schedule
from faultlens.detect.timing import PAUSE, seconds
from faultlens.errors import InputError
from faultlens.logs.truth import Fault


@dataclass(frozen=True)
class Term:
    """A fit, the rows that it learned from, and the time from which it scores (None: all)."""

    fit: Fit
    start: pd.Timestamp | None
    trained_from: pd.Timestamp
    trained_to: pd.Timestamp
    rows: int
    digest: str


class State(NamedTuple):
    """What scoring must remember, so that a log scored in pieces equals the log scored whole."""

    last: pd.Timestamp | None = None  # the time of the last row
    fit: Fit | None = None  # the one that scored it, with what it remembers
    alarm: bool = False
    run: int = 0  # rows in a row that have disagreed with `alarm`


@dataclass(frozen=True)
class Monitor:
    """Scores readings, which are a frame of floats indexed by time."""

    features: Features
    terms: list[Term]
    alarming: Alarming = field(default_factory=Alarming)
    reading: dict[str, Any] = field(default_factory=dict)  # how its logs are read
    step: float | None = None  # the usual seconds between two rows

    @classmethod
    def fit(
        cls,
        readings: pd.DataFrame,
        features: Features,
        training: Training,
        seed: int,
        fitter: Callable[..., Fit] = fit_detector,
        faults: Sequence[Fault] = (),
    ) -> Self:
        """Fit each period's detector. `fitter` may be a cached `fit_detector`."""
        inputs = features.of(readings)
        terms: list[Term] = []
        suspects: list[Fault] = []
        for rows, start in schedule(inputs.index, training):
            history = inputs.iloc[rows]
            # A fresh frame: a slice would carry the whole log's layout into the cache key.
            values = pd.DataFrame(
                history.to_numpy().copy(order="C"), history.index.to_numpy().copy(), list(history)
            )
            if terms:
                since = inputs.iloc[: rows.stop].loc[terms[-1].start :]
                ongoing = {f.sensors[0] for f in suspects if f.end == terms[-1].trained_to}
                suspects += suspected(terms[-1].fit, since, ongoing)
            sound = without(values, [*faults, *suspects], rolling=start is not None)
            settings = detector_settings(training)
            if training.detector == "residual":
                settings |= {"harmless": features.harmless, "repaired": repairs(values, faults)}
                values = sound
            elif faults:  # the others need whole rows, and would rather drop a sensor
                values = values[sound.count(axis=1) == values.count(axis=1)]
            if faults and values.drop(columns=features.conditions).count().max() < MIN_ROWS:
                continue  # the last model stays on
            fit = fitter(values, features.conditions, seed, **settings)
            first, last = history.index[[0, -1]]
            terms.append(Term(fit, start, first, last, len(history), joblib.hash(values)))
        if not terms:
            raise InputError(
                f"The events leave fewer than {MIN_ROWS} rows to train on. Train on another "
                "period, or set `exclude_events: false`."
            )
        return cls(features, terms, step=float(np.median(np.diff(seconds(inputs.index)))))

    def periods(self, rows: pd.DataFrame) -> Iterator[tuple[Term, pd.DataFrame]]:
        """Each term with the rows that it scores in one pass.

        A fit remembers the end of its training, and each pass goes on from there. So a term that
        also scores its own training rows does that in a pass of its own.
        """
        passes = [(term, term.start) for term in self.terms]
        if (first := self.terms[0]).start is None:
            passes.insert(1, (first, first.trained_to + pd.Timedelta(microseconds=1)))
        starts = [rows.index.searchsorted(start) if start else 0 for _, start in passes]
        for (term, _), start, stop in zip(passes, starts, [*starts[1:], len(rows)], strict=True):
            if stop > start:
                yield term, rows.iloc[start:stop]

    def passes(
        self, readings: pd.DataFrame, state: State | None = None
    ) -> Iterator[tuple[Fit, pd.DataFrame]]:
        """The inputs that `state` has not seen, each stretch with the fit that goes on into it."""
        last, fit, *_ = state or State()
        inputs = self.features.of(readings[readings.index > last] if last else readings)
        if last:  # this row tells which pass the state belongs to
            inputs = inputs.reindex(inputs.index.insert(0, last))
        for term, rows in self.periods(inputs):
            resumed = rows.index[0] == last
            if len(rows) > resumed:
                yield fit if fit and resumed else term.fit, rows.iloc[int(resumed) :]

    def score(
        self, readings: pd.DataFrame, state: State | None = None
    ) -> tuple[pd.DataFrame, State]:
        """The `score`, `threshold` and `alarm` of each row that can be scored, from the past only.

        Pass the returned state with the next readings. Rows that it has seen are skipped.
        """
        last, fit, alarm, run = state or State()
        parts = [pd.DataFrame(0.0, readings.index[:0], ["score", "threshold", "clear"])]
        for before, rows in self.passes(readings, state):
            values, fit = before.score(rows)
            threshold = fit.threshold(self.alarming)
            share = self.alarming.hysteresis if isinstance(fit.detector, Residual) else 1
            columns = {"score": values, "threshold": threshold, "clear": share * threshold}
            parts.append(pd.DataFrame(columns, rows.index))
        scores = pd.concat(parts)
        gaps = np.diff(seconds(scores.index), prepend=seconds(pd.Index([last])) if last else np.nan)
        fresh = gaps > PAUSE * (self.step or np.inf)
        # A row without a score says nothing, unless it is the first after a pause.
        heard = scores["score"].notna().to_numpy() | fresh
        scores = scores[heard]
        above, held = (scores["score"] > bar for bar in (scores["threshold"], scores.pop("clear")))
        flags, alarm, run = latch(above, held, fresh[heard], self.alarming.persistence, alarm, run)
        last = max([*readings.index[-1:], *filter(None, [last])], default=None)
        return scores.assign(alarm=flags).dropna(), State(last, fit, alarm, run)

    def require_scores(self, readings: pd.DataFrame, scores: pd.DataFrame) -> None:
        """Refuse a log in which none of the rows after the first training could be scored."""
        trained_to = self.terms[0].trained_to
        later = self.features.of(readings[readings.index > trained_to])
        if len(later) and not (scores.index > trained_to).any():
            raise InputError(
                f"No row after {trained_to} can be scored, for lack of readings of "
                f"{later[self.terms[0].fit.columns].count().idxmin()}. Add it to 'ignore', or use "
                "`detector: residual`, which copes with missing sensors."
            )


def latch(
    above: pd.Series,
    held: pd.Series,
    fresh: np.ndarray,
    persistence: int,
    alarm: bool = False,
    run: int = 0,
) -> tuple[np.ndarray, bool, int]:
    """An alarm that changes only when `persistence` rows in a row disagree with it.

    Rows that are `above` raise it, and those that are `held` keep it up. The first row after
    a pause is `fresh`: it clears an alarm at once, since what was before says nothing of it.
    """
    flags = []
    for raises, keeps, anew in zip(above.tolist(), held.tolist(), fresh.tolist(), strict=True):
        if anew and not keeps:
            alarm, run = False, 0
        row = keeps if alarm else raises
        run = run + 1 if row != alarm else 0
        if run >= persistence:
            alarm, run = row, 0
        flags.append(alarm)
    return np.array(flags, bool), alarm, run
