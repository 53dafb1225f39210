"""Train a network on windows."""

from math import ceil, cos, pi
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from faultlens.config.forecast import Architecture, Fitting
from faultlens.forecast.linear_part import begin, finish
from faultlens.forecast.networks import Conv, build
from faultlens.forecast.samples import Samples
from faultlens.training import Regime, checkpoint_for, prepare, train

LEAST_BATCHES = 90  # an epoch of a short log takes smaller batches, or it would learn nothing
WEIGHT_DECAY, LASSO = 0.1, 0.01


def learn(
    architecture: Architecture,
    samples: Samples,
    settings: Fitting,
    seed: int,
    label: str = "",
) -> tuple[nn.Module, list[dict[str, float]]]:
    """The trained network, and each epoch's losses."""
    device = prepare(seed)
    network = build(architecture, samples.framing).to(device)
    if isinstance(network, Conv):
        begin(network, samples)
    targets = torch.tensor(samples.targets, dtype=torch.float32, device=device)
    tails = torch.tensor([1 - settings.band, 1 + settings.band], device=device) / 2

    batch = min(settings.batch, max(len(samples.training) // LEAST_BATCHES, 8))
    decay = WEIGHT_DECAY if architecture == "conv" else 0.0
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=decay, fused=True)
    steps = settings.epochs * ceil(len(samples.training) / batch)

    def loss(network: nn.Module, numbers: np.ndarray) -> Tensor:
        outputs = network(torch.from_numpy(samples[numbers]).to(device))
        error = (targets[numbers, :, None] - outputs).nan_to_num()
        value, outside = error[..., 0].square().mean(), error[..., 1:]
        if isinstance(network, Conv):  # the pinball loss, whose minimum lies at a quantile
            value += torch.maximum(tails * outside, (tails - 1) * outside).sum(dim=2).mean()
        if network.training:
            progress = _anneal(optimizer, settings.learning_rate, steps)
            # At full weight from the start, the lasso would prune a weak sign before it is found.
            if isinstance(network, Conv):
                value += LASSO * min(2 * progress, 1) * network.steps_in_use()
        return value

    regime = Regime(settings.epochs, batch, settings.patience, clip=1.0)
    held = samples.judging if architecture == "conv" else samples.validation
    matters = architecture, settings.model_dump_json(), seed, _content(samples)
    checkpoint = checkpoint_for(*matters, cached=True)
    history = train(
        network, optimizer, loss, samples.training, held, regime, seed, checkpoint, label
    )
    if isinstance(network, Conv):
        finish(network, samples, settings.band)
    return network, history


def _content(samples: Samples) -> list[Any]:
    return [samples.targets, *((part.pooled, part.latest) for part in samples.parts)]


def _anneal(optimizer: torch.optim.Optimizer, rate: float, steps: int) -> float:
    """Set the next step's learning rate, and return the share of the training that is done."""
    group = optimizer.param_groups[0]
    group["taken"] = group.get("taken", -1) + 1  # kept here, so that a checkpoint holds it
    group["lr"] = rate * (1 + cos(pi * group["taken"] / steps)) / 2
    return float(group["taken"] / steps)
