"""The one training loop for torch networks: seeded, with early stopping and resumable epochs."""

import logging
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import joblib
import numpy as np
import torch

from faultlens.atomic import replacing
from faultlens.errors import InputError

logger = logging.getLogger(__name__)
SAVING_SHARE = 0.05  # of the time; only epochs of a few milliseconds are not each saved

# The mean loss of a network on the samples with these numbers.
Loss = Callable[[torch.nn.Module, np.ndarray], torch.Tensor]


@dataclass(frozen=True)
class Regime:
    """How long and in what steps to train."""

    epochs: int
    batch: int
    patience: int  # epochs without a better validation loss before training stops
    clip: float | None = None  # the largest gradient norm
    least_gain: float = 0  # a loss that is lower by no more than this is not better


def prepare(seed: int) -> torch.device:
    """Make what follows repeatable, and return the device to use. Call it before building a net."""
    # Sums come out differently on another thread count, so jobs run in parallel instead.
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    torch.backends.cudnn.deterministic = True
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def checkpoint_for(*all_that_matters: Any, cached: bool = False) -> Path | None:
    """A checkpoint that lasts until the workflow's job has finished. Outside a job, none.

    A `cached` one stays, so that a later job with the same training rows need not train.
    """
    if not (own := os.environ.get("FAULTLENS_CHECKPOINTS")):
        return None
    return (Path(own).parent if cached else Path(own)) / f"{joblib.hash(all_that_matters)}.pt"


def train(
    network: torch.nn.Module,
    optimizer: torch.optim.Optimizer,
    loss: Loss,
    samples: np.ndarray,
    validation: np.ndarray,
    regime: Regime,
    seed: int,
    checkpoint: Path | None = None,
    label: str = "",
) -> list[dict[str, float]]:
    """Leave `network` in eval mode with its best epoch's weights, and return each epoch's losses.

    With a `label`, progress goes to the console. A `checkpoint`, whose name must identify the
    data and all settings, lets an interrupted training go on from its last epoch.
    """
    history: list[dict[str, float]] = []
    best, due = _copy(network), 0.0
    if checkpoint and (saved := _load(checkpoint)):
        network.load_state_dict(saved["network"])
        optimizer.load_state_dict(saved["optimizer"])
        history, best = saved["history"], saved["best"]
        logger.info("%s goes on after epoch %d", label or "Training", len(history))
    while not _is_over(history, regime):
        # Seeding each epoch makes a resumed training equal to an unbroken one.
        rng = np.random.default_rng([seed, len(history)])
        torch.manual_seed(int(rng.integers(2**63)))
        network.train()
        total = 0.0
        for batch in _batches(rng.permutation(samples), regime.batch):
            optimizer.zero_grad()
            value = loss(network, batch)
            value.backward()
            if regime.clip:
                torch.nn.utils.clip_grad_norm_(network.parameters(), regime.clip)
            optimizer.step()
            total += value.item() * len(batch)
        network.eval()
        with torch.no_grad():
            held = sum(loss(network, b).item() * len(b) for b in _batches(validation, regime.batch))
        if not np.isfinite(held):
            raise InputError(
                "Training diverged. Lower the learning rate, or check for wild values."
            )
        history.append({"training": total / len(samples), "validation": held / len(validation)})
        if history[-1]["validation"] < _best(history[:-1]):
            best = _copy(network)
        if checkpoint and ((began := time.monotonic()) >= due or _is_over(history, regime)):
            state = {"network": network.state_dict(), "optimizer": optimizer.state_dict()}
            # Through a file of Python's, so that a full disk is reported as one.
            with replacing(checkpoint) as part, part.open("wb") as file:
                torch.save(state | {"history": history, "best": best}, file)
            due = began + (time.monotonic() - began) / SAVING_SHARE
        progress = (
            f"{label} epoch {len(history)}/{regime.epochs}: loss {history[-1]['validation']:.4g}"
        )
        logger.info(progress)
        if label:
            print(progress, file=sys.stderr, flush=True)
    network.load_state_dict(best)
    network.eval()
    return history


def _load(checkpoint: Path) -> dict[str, Any] | None:
    """A checkpoint that a power cut has damaged only costs its epochs."""
    try:
        return torch.load(checkpoint, map_location="cpu", weights_only=True)
    except (OSError, EOFError, RuntimeError, UnpicklingError):
        return None


def _is_over(history: list[dict[str, float]], regime: Regime) -> bool:
    before, lately = _best(history[: -regime.patience]), _best(history[-regime.patience :])
    return len(history) >= regime.epochs or before - lately <= regime.least_gain


def _batches(samples: np.ndarray, size: int) -> list[np.ndarray]:
    """Of nearly equal size, since batch normalization fails on a last batch of one."""
    return np.array_split(samples, -(-len(samples) // size))


def _best(history: list[dict[str, float]]) -> float:
    return min((epoch["validation"] for epoch in history), default=np.inf)


def _copy(network: torch.nn.Module) -> dict[str, torch.Tensor]:
    return {name: value.detach().clone() for name, value in network.state_dict().items()}
