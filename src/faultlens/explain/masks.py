"""Masks over sensor and time that keep a forecast as it is: Eq. 9 to 13, the Dynamask method."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.optim.adam import adam
from torch.optim.sgd import sgd

from faultlens.config.forecast import Masking
from faultlens.explain.game import Game, highest

SMALLEST_RISE = 0.01  # in standard deviations of the target
# The weight of Eq. 10 grows a hundredfold, so that the mask finds its place before its size.
AREA_WEIGHTS = (0.005, 0.5)
GOLDEN = (5**0.5 - 1) / 2  # its multiples, less their whole parts, fill 0 to 1 evenly
Step = Callable[[list[Tensor]], None]


def find_masks(game: Game, settings: Masking) -> Tensor:
    """A mask between 0 and 1 for each window. They are solved together, and do not interact."""
    mask, literal = torch.full_like(game.deviation, 0.5), settings.mask_solver == "literal"
    if literal:
        descend = _sgd(mask, lr=1.0, momentum=0.9)
    else:
        descend = _sgd(mask, lr=0.3, momentum=0.5) if settings.area else _adam(mask)
    loss = _with_area if settings.area else _with_price
    for step in range(settings.mask_steps):
        gradient = game.gradient(mask, partial(loss, game, settings, step))
        if settings.area and not literal:
            # Cells compete for a fixed area, so their gradients must keep their proportions, which
            # Adam would even out. Scaling each window's as a whole takes long steps all the same.
            gradient /= gradient.abs().amax(dim=(1, 2), keepdim=True).clamp(min=1e-12)
        descend([gradient])
        mask.clamp_(0, 1)
    return mask * game.free


# These are torch's optimizers as functions. Its classes import its compiler, which takes a second.
def _sgd(mask: Tensor, lr: float, momentum: float) -> Step:
    plain: dict[str, Any] = {
        "weight_decay": 0,
        "dampening": 0,
        "nesterov": False,
        "maximize": False,
    }
    return partial(sgd, [mask], momentum_buffer_list=[None], lr=lr, momentum=momentum, **plain)


def _adam(mask: Tensor) -> Step:
    state: Any = [torch.zeros_like(mask)], [torch.zeros_like(mask)], [], [torch.tensor(0.0)]
    plain: dict[str, Any] = {"weight_decay": 0, "eps": 1e-8, "amsgrad": False, "maximize": False}
    return lambda gradients: adam([mask], gradients, *state, lr=0.1, beta1=0.9, beta2=0.99, **plain)


def marked_cells(game: Game, mask: Tensor, settings: Masking) -> Tensor:
    """The cells that a mask marks: `area` of them, or those above one half, and at least one."""
    counts = (mask > 0.5).sum(dim=(1, 2))
    if settings.area:
        counts = (settings.area * game.free.sum(dim=(1, 2))).round()
    # Among equals the larger deviation goes first, since a cell without one changes nothing.
    order = mask + 1e-6 * game.deviation.abs() - 2.0 * ~game.free
    return highest(order, counts.clamp(min=1))


def area_loss(mask: Tensor, area: float) -> Tensor:
    """Eq. 10, per cell."""
    ordered = mask.flatten(1).sort(dim=1).values
    ones = torch.arange(ordered.shape[1], device=mask.device) >= round(
        (1 - area) * ordered.shape[1]
    )
    return (ordered - ones.float()).square().mean(dim=1)


def time_loss(mask: Tensor) -> Tensor:
    """Eq. 11, per cell."""
    return mask.diff(dim=1).abs().mean(dim=(1, 2))


def _with_area(game: Game, settings: Masking, step: int, mask: Tensor) -> Tensor:
    """Eq. 9. The error is a share of the rise, so that one set of weights suits every window."""
    first, last = AREA_WEIGHTS
    weight = first * (last / first) ** (step / settings.mask_steps)
    error = (game(mask) - game.whole) / game.rise.abs().clamp(min=SMALLEST_RISE)
    size, roughness = area_loss(mask, settings.area or 0), time_loss(mask)
    return error.square() + weight * size + first * settings.smoothness * roughness


def _with_price(game: Game, settings: Masking, step: int, mask: Tensor) -> Tensor:
    """The marked cells should make the rise alone and leave none to the rest, at a price each.

    Eq. 12 is content with any one sign that suffices, and a network that is sure of a fault has
    no gradient left. So each step weakens the whole window by another factor, at some of which
    every sign that the network uses makes a difference.
    """
    strength = 1 - step * GOLDEN % 1
    kept, left = game(strength * torch.stack([mask, 1 - mask]))
    gain = (kept - left) / (2 * strength * game.rise.abs().clamp(min=SMALLEST_RISE))
    return settings.price * (mask.mean(dim=(1, 2)) + settings.smoothness * time_loss(mask)) - gain
