"""The diagnosis paper's deep network, and its multilayer perceptron."""

from itertools import pairwise

import numpy as np
import torch
from torch import nn

from faultlens.classify.forms import Dense
from faultlens.config.diagnosis import Classifying
from faultlens.training import Regime, checkpoint_for, prepare, train

VALIDATION_SHARE = 0.1
PERCEPTRON_WIDTH = 100
# Of cross-entropy. Where the classes are apart, the loss goes on falling towards 0 for ever.
LEAST_GAIN = 1e-3


def fit_network(
    rows: np.ndarray, classes: np.ndarray, settings: Classifying, seed: int, *, deep: bool
) -> Dense:
    """Deep: batch normalization and SGD. Otherwise one hidden layer and Adam."""
    device = prepare(seed)
    sizes = [rows.shape[1], *(settings.widths if deep else [PERCEPTRON_WIDTH])]
    network = nn.Sequential()
    for inputs, outputs in pairwise(sizes):
        network.extend([nn.Linear(inputs, outputs), *[nn.BatchNorm1d(outputs)] * deep, nn.ReLU()])
    network.append(nn.Linear(sizes[-1], int(classes.max()) + 1)).to(device)
    optimizer = (
        torch.optim.SGD(network.parameters(), settings.learning_rate, momentum=0.9, fused=True)
        if deep
        else torch.optim.Adam(network.parameters(), 0.003, fused=True)
    )
    x, y = torch.tensor(rows, dtype=torch.float32).to(device), torch.tensor(classes).to(device)

    def loss(model: nn.Module, batch: np.ndarray) -> torch.Tensor:
        return nn.functional.cross_entropy(model(x[batch]), y[batch])

    # Every tenth of the rows, shuffled and then sorted by class, is a stratified sample.
    order = np.random.default_rng(seed).permutation(len(rows))
    order = order[np.argsort(classes[order], kind="stable")]
    held = order[len(order) // 2 % 10 :: round(1 / VALIDATION_SHARE)]
    regime = Regime(settings.epochs, settings.batch, settings.patience, least_gain=LEAST_GAIN)
    checkpoint = checkpoint_for(rows, classes, settings.model_dump_json(), seed, deep)
    train(network, optimizer, loss, np.setdiff1d(order, held), held, regime, seed, checkpoint)
    return as_dense(network.cpu())


def as_dense(network: nn.Sequential) -> Dense:
    """A trained batch normalization is linear, and so folds into the layer before it."""
    layers: list[nn.Linear] = []
    for module in network.eval():
        if isinstance(module, nn.Linear):
            layers.append(module)
        elif isinstance(module, nn.BatchNorm1d):
            layers[-1] = nn.utils.fuse_linear_bn_eval(layers[-1], module)
    return Dense.of([(m.weight.detach().numpy().T, m.bias.detach().numpy()) for m in layers])
