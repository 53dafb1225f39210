"""The paper's features: 32 filters of 3 × 3, ReLU, 2 × 2 pooling, flattened."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from faultlens.training import Regime, checkpoint_for, prepare, train

FILTERS = 32
BATCH = 64  # arrays whose feature maps still fit in the CPU's cache


@dataclass(frozen=True)
class Convolution:
    kernels: np.ndarray  # (filters, axes, 3, 3), for the signal in its own unit
    biases: np.ndarray

    @classmethod
    def fit(cls, arrays: np.ndarray, labels: np.ndarray, epochs: int, seed: int) -> "Convolution":
        """Learn the filters under a linear head, which is dropped. 0 epochs leaves them random."""
        device = prepare(seed)
        scale = arrays.std(axis=(0, 1, 2), dtype=float).astype(np.float32) + 1e-30
        layer = nn.Conv2d(arrays.shape[-1], FILTERS, 3, padding=1)
        if epochs and len(arrays) > 1:
            head = nn.Linear(feature_count(arrays.shape[1:3]), labels.shape[1])
            network = nn.Sequential(layer, nn.MaxPool2d(2), nn.ReLU(), nn.Flatten(), head)
            inputs = _tensor(arrays / scale).to(device)
            targets = torch.tensor(labels, dtype=torch.float32, device=device)

            def loss(net: nn.Module, rows: np.ndarray) -> torch.Tensor:
                logits = net(inputs[rows].contiguous(memory_format=torch.channels_last))
                return nn.functional.binary_cross_entropy_with_logits(logits, targets[rows])

            network.to(device)
            optimizer = torch.optim.Adam(layer.parameters(), 1e-2)
            optimizer.add_param_group({"params": head.parameters(), "lr": 1e-3})
            rows, held = np.random.default_rng(seed).permutation(len(arrays)), len(arrays) // 10 + 1
            regime = Regime(epochs, batch=32, patience=2)
            checkpoint = checkpoint_for(arrays, labels, epochs, seed)
            train(network, optimizer, loss, rows[held:], rows[:held], regime, seed, checkpoint)
        kernels, biases = (tensor.detach().cpu().numpy() for tensor in layer.parameters())
        return cls(kernels / scale[:, None, None], biases)

    def batches(self, arrays: np.ndarray, rows: np.ndarray) -> Iterator[np.ndarray]:
        """The features of some arrays. All at once would take 4 GB at the paper's size."""
        torch.set_num_threads(1)
        kernels, biases = torch.tensor(self.kernels), torch.tensor(self.biases)
        for first in range(0, len(rows), BATCH):
            inputs = _tensor(arrays[rows[first : first + BATCH]])
            maps = nn.functional.conv2d(inputs, kernels, biases, padding=1)
            # Pooling before the ReLU gives the same values for a quarter of the work.
            pooled = nn.functional.max_pool2d(maps, 2).relu_()
            yield pooled.permute(0, 2, 3, 1).flatten(1).numpy()


def feature_count(shape: tuple[int, ...]) -> int:
    return FILTERS * (shape[0] // 2) * (shape[1] // 2)


def _tensor(arrays: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(np.asarray(arrays, np.float32)).permute(0, 3, 1, 2)
