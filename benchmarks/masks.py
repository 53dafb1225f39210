"""Time the masks against the literal method and DynaMask, on the model of a finished analysis.

    python benchmarks/masks.py results/analyses/forecast_4 results/datasets/lng_4

The DynaMask row needs `pip install time-interpret`.
"""

import argparse
import logging
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numba
import numpy as np
import pandas as pd
import torch
from timing import duration, print_table

from faultlens.clock import TICK
from faultlens.config.forecast import Masking
from faultlens.evaluate.forecast.masks import explanation_of, signs_of, true_shares
from faultlens.explain.forecasts import explain_forecasts, games
from faultlens.explain.masks import AREA_WEIGHTS, SMALLEST_RISE, find_masks, marked_cells
from faultlens.forecast.forecaster import load
from faultlens.forecast.triggers import crossings
from faultlens.jobs.files import read_by_time

PUBLISHED = Masking(fade="average", area=0.1)
LITERAL = PUBLISHED.model_copy(update={"mask_solver": "literal", "mask_steps": 1000})


class Bench:
    """The earliest prediction of some test faults, and the truth of each cell of its window."""

    def __init__(self, analysis: Path, dataset: Path, faults: int) -> None:
        self.model = model = load(analysis / "model")
        test = read_by_time(dataset / "readings.parquet").loc[model.test_from :]
        events = pd.read_csv(dataset / "events.csv", parse_dates=["start", "end", "failure"])
        forecasts, _ = model.score(test)
        moments, cells = explain_forecasts(model, test, forecasts)
        truths, interval = {}, model.framing.grid.interval * TICK
        for _, fault in crossings(
            test[model.framing.target], model.alarming, model.pause
        ).iterrows():
            if (number := explanation_of(fault, moments, model.pause)) and len(truths) < faults:
                signs = signs_of(fault, events, model.pause)
                shares = true_shares(cells[cells["id"] == number], signs, interval)
                truths[number] = shares.reshape(len(model.framing.inputs), -1).T
        self.truth = np.stack(list(truths.values()))
        self.moments = moments.set_index("id").loc[list(truths)]
        self.windows, self.columns = model.windows(test)[1], forecasts.columns

    def ours(self, masking: Masking, moments: pd.DataFrame) -> torch.Tensor:
        _, game = games(replace(self.model, masking=masking), self.windows, moments, self.columns)
        return marked_cells(game, find_masks(game, masking), masking)

    def literal(self) -> torch.Tensor:
        return torch.cat(
            [self.ours(LITERAL, self.moments[n : n + 1]) for n in range(len(self.truth))]
        )

    def dynamask(self) -> torch.Tensor:
        """The literal method's objective, solver and steps, with all windows in one batch."""
        from pytorch_lightning import Trainer
        from tint.attr import DynaMask
        from tint.attr.models import MaskNet

        class Regularized(MaskNet):
            """Lightning 2 no longer calls the hook in which Eq. 10 and 11 are added."""

            def training_step(self, batch: list, batch_idx: int) -> torch.Tensor:
                return self.training_step_end(super().training_step(batch, batch_idx))

        _, game = games(
            replace(self.model, masking=LITERAL), self.windows, self.moments, self.columns
        )
        cells, (first, last) = game.windows.nan_to_num(), AREA_WEIGHTS

        def model(windows: torch.Tensor) -> torch.Tensor:
            return game.model(windows) / game.rise.abs().clamp(min=SMALLEST_RISE)

        net = Regularized(
            model,
            "fade_moving_average_window",
            window_size=round(self.model.framing.grid.steps / 6),
            keep_ratio=LITERAL.area,
            size_reg_factor_init=first,
            size_reg_factor_dilation=last / first,
            time_reg_factor=first * LITERAL.smoothness,
            optim="sgd",
            lr=len(cells),  # its loss is a mean over the batch
        )
        quiet = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False}
        trainer = Trainer(max_epochs=1000, accelerator="cpu", enable_model_summary=False, **quiet)
        mask = DynaMask(model).attribute(
            cells, trainer=trainer, mask_net=net, batch_size=len(cells)
        )
        return marked_cells(game, mask, LITERAL)

    def rows(self) -> Iterator[dict[str, str]]:
        methods: dict[str, Callable[[], torch.Tensor]] = {
            "literal: 1,000 steps, a window at a time": self.literal,
            "`published` mask": lambda: self.ours(PUBLISHED, self.moments),
            "`recommended` mask": lambda: self.ours(Masking(), self.moments),
        }
        if find_spec("tint"):
            methods["time-interpret's DynaMask"] = self.dynamask
        literal = 0.0
        for name, method in methods.items():
            start = time.process_time()
            marked = method().cpu().numpy()
            seconds = (time.process_time() - start) / len(marked)
            literal, hits = literal or seconds, (marked * self.truth).sum(axis=(1, 2))
            yield {
                "method": name,
                "per window": duration(seconds),
                "speed": f"{literal / seconds:.1f}×",
                "precision": f"{np.mean(hits / marked.sum(axis=(1, 2))):.2f}",
                "recall": f"{np.mean(hits / self.truth.sum(axis=(1, 2))):.2f}",
            }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("analysis", type=Path)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--faults", type=int, default=12)
    given = parser.parse_args()
    numba.set_num_threads(1)  # it shares OpenMP with torch, which the workflow holds to one thread
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    print_table(Bench(given.analysis, given.dataset, given.faults).rows())
