"""A machine's forecaster, through its life: fit, save, load and score."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import pandas as pd
import torch

from faultlens.clock import TICK, ticks
from faultlens.config.forecast import Alarming, Architecture, Fitting, Masking
from faultlens.config.variants import section
from faultlens.errors import InputError
from faultlens.forecast.networks import build, run
from faultlens.forecast.samples import Framing, Samples
from faultlens.forecast.triggers import alarmed, triggers
from faultlens.forecast.windows import HELD, Grid, Windows, split
from faultlens.logs.choice import require_columns
from faultlens.stored import read_model, write_model
from faultlens.training import prepare

if TYPE_CHECKING:
    from faultlens.forecast.selection import Selection

OUTPUTS = ("predicted", "low", "high")


class State(NamedTuple):
    """What scoring must remember, so that a log scored in pieces equals the log scored whole."""

    recent: pd.DataFrame  # the last readings
    first: int  # the log's first time, in microseconds


@dataclass(frozen=True)
class Forecaster:
    """Forecasts from readings, which are a frame of floats indexed by time."""

    framing: Framing
    architecture: Architecture
    network: torch.nn.Module
    conditions: list[str]  # inputs that are never blamed
    usual: list[float]  # the target's 10%, 50% and 90% points in training
    record: dict[str, Any]  # when each part of the split began, and each epoch's losses
    alarming: Alarming = field(default_factory=Alarming)
    masking: Masking = field(default_factory=Masking)
    reading: dict[str, Any] = field(default_factory=dict)  # how its logs are read

    def __post_init__(self) -> None:
        low, median, high = self.usual
        for side, limit in self.alarming.limits.items():
            if side * ((low if side > 0 else high) - limit) > 0:
                keys = ("limit", "lower_limit")[::side]
                raise InputError(
                    f"'{self.framing.target}' is usually about {median:.4g}, so it is nearly "
                    f"always beyond the {keys[0]} of {limit:g}. Did you mean '{keys[1]}'?"
                )

    @classmethod
    def fit(
        cls,
        readings: pd.DataFrame,
        columns: dict[str, Any],
        settings: Fitting,
        seed: int,
        label: str = "",
    ) -> tuple[Self, "Selection"]:
        """`columns` describes the dataset, as its quality report does."""
        # They import scikit-learn, for which daily scoring need not wait.
        from faultlens.forecast.learn import learn
        from faultlens.forecast.selection import resolve, select

        target, _ = resolve(columns, settings)
        parts = training, validation, test = split(readings, settings)
        grid = Grid.of(training.index, settings, training[target].dropna().index)
        selection = select(training, validation, columns, grid, settings, seed)
        framing = Framing.of(training, grid, target, selection.inputs)
        samples = Samples(framing, training, validation, settings.most_windows)
        if not np.isfinite(framing.windows(test).actual(test[target])).any():
            raise InputError(
                f"The test part, from {test.index[0]}, has no whole window with a reading of "
                f"'{target}' a horizon later. Use a longer log, or begin the test earlier."
            )
        network, history = learn(settings.network, samples, settings, seed, label)
        starts = [str(part.index[0]) for part in parts]
        record = {"parts": starts, "windows": len(samples.training), "history": history}
        conditions = [name for name in columns["conditions"] if name != target]
        usual = training[target].quantile([0.1, 0.5, 0.9]).tolist()
        return cls(framing, settings.network, network, conditions, usual, record), selection

    @property
    def pause(self) -> timedelta:
        return self.framing.grid.pause

    @property
    def test_from(self) -> pd.Timestamp:
        """The first time that neither training nor validation saw."""
        return pd.Timestamp(self.record["parts"][-1])

    def score(
        self, readings: pd.DataFrame, state: State | None = None
    ) -> tuple[pd.DataFrame, State]:
        """A row for each forecast and horizon. `actual` is NaN until the log reaches its `time`.

        Pass the returned state with the next readings. Rows that it has seen are skipped.
        """
        forecasts, state = self.issue(readings, state)
        return alarmed(forecasts), state

    def issue(
        self, readings: pd.DataFrame, state: State | None = None
    ) -> tuple[pd.DataFrame, State]:
        """As `score`, but with the columns of `triggers` in place of `alarm`."""
        readings, windows = self.windows(readings, state)
        grid = self.framing.grid
        forecasts = self._forecasts(windows, readings[self.framing.target])
        forecasts = forecasts.join(triggers(forecasts, self.alarming, self.usual[1]))
        if state:
            forecasts = forecasts[forecasts["issued"] > state.recent.index[-1]]
        # A rapid rise is judged against earlier forecasts, which need their own windows.
        memory = (grid.window + (HELD + 2) * grid.step + self.pause) // TICK
        kept = int(np.searchsorted(windows.clock, windows.clock[-1] - memory))
        kept -= kept % grid.stride if grid.joined else 0
        first = state.first if state else int(windows.times[0])
        return forecasts.reset_index(drop=True), State(readings.iloc[kept:], first)

    def windows(
        self, readings: pd.DataFrame, state: State | None = None
    ) -> tuple[pd.DataFrame, Windows]:
        """The readings that are needed, led by those of the `state`, and their windows."""
        require_columns(readings, self.framing.means)
        readings = readings[list(self.framing.means)]
        if state:
            readings = pd.concat([state.recent, readings[readings.index > state.recent.index[-1]]])
        if readings.empty or (np.diff(ticks(readings.index)) <= 0).any():
            raise InputError("A forecast needs readings, with times that rise from row to row.")
        return readings, self.framing.windows(readings, state.first if state else None)

    def _forecasts(self, windows: Windows, target: pd.Series) -> pd.DataFrame:
        labels = self.framing.grid.labels
        values = np.empty((0, 3 if self.architecture == "conv" else 1))
        if len(windows):
            scaled = run(self.network, windows, np.arange(len(windows)))
            values = self.framing.in_units(scaled).reshape(-1, values.shape[1])
        return pd.DataFrame(
            {
                "issued": windows.issued.repeat(len(labels)),
                "time": windows.moment(windows.ahead.ravel()),
                "horizon": pd.array(labels * len(windows), "str"),
                **dict(zip(OUTPUTS, values.T, strict=False)),
                "actual": windows.actual(target).ravel(),
            }
        )


def save(model: Forecaster, folder: Path) -> None:
    plain = ("architecture", "conditions", "usual", "record", "reading")
    description = {name: getattr(model, name) for name in plain} | {
        "framing": asdict(model.framing),
        "alarming": section(model.alarming, Alarming),
        "masking": section(model.masking, Masking),
    }
    weights = {name: value.cpu().numpy() for name, value in model.network.state_dict().items()}
    write_model(folder, "forecaster", description, weights)


def load(folder: Path | str) -> Forecaster:
    return read_model(folder, "forecaster", _forecaster)


def _forecaster(stored: dict[str, Any], weights: Mapping[str, Any]) -> Forecaster:
    framing = Framing(**stored["framing"] | {"grid": Grid(**stored["framing"]["grid"])})
    device = prepare(0)
    network = build(stored["architecture"], framing)
    try:
        network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
    except RuntimeError as error:
        raise ValueError("its weights do not fit its network") from error
    return Forecaster(
        framing,
        stored["architecture"],
        network.to(device).eval().requires_grad_(False),
        stored["conditions"],
        stored["usual"],
        stored["record"],
        Alarming(**stored["alarming"]),
        Masking(**stored["masking"]),
        stored["reading"],
    )
