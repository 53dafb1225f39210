import numpy as np
import pytest
import torch

from faultlens.training import Regime, checkpoint_for, prepare, train

ROWS = torch.linspace(-1, 1, 40)[:, None]


def trained(checkpoint=None, batches=np.inf):
    """The weights, and how many batches it took. It is interrupted after `batches`."""
    prepare(0)
    network = torch.nn.Sequential(torch.nn.Linear(1, 8), torch.nn.Dropout(), torch.nn.Linear(8, 1))
    taken = []

    def loss(network, rows):
        taken.extend([rows] * network.training)
        if len(taken) > batches:
            raise KeyboardInterrupt
        return (network(ROWS[rows]) - 3 * ROWS[rows]).square().mean()

    optimizer, regime = torch.optim.Adam(network.parameters(), 0.01), Regime(6, 10, patience=6)
    train(network, optimizer, loss, np.arange(30), np.arange(30, 40), regime, 0, checkpoint)
    return torch.nn.utils.parameters_to_vector(network.parameters()).tolist(), len(taken)


def test_an_interrupted_training_goes_on_from_its_last_epoch(tmp_path, monkeypatch):
    monkeypatch.setattr("faultlens.training.SAVING_SHARE", np.inf)
    monkeypatch.setenv("FAULTLENS_CHECKPOINTS", str(tmp_path))
    whole, checkpoint = trained()[0], checkpoint_for(ROWS.numpy())
    assert checkpoint != checkpoint_for(-ROWS.numpy())
    with pytest.raises(KeyboardInterrupt):
        trained(checkpoint, batches=4 * 3 + 1)
    assert trained(checkpoint) == (whole, 2 * 3)

    checkpoint.write_bytes(checkpoint.read_bytes()[:500])
    assert trained(checkpoint) == (whole, 6 * 3)


@pytest.mark.parametrize(
    ("losses", "least_gain", "epochs", "best"),
    [
        ([5, 4, 4, 4, 1], 0, 4, 2),
        ([5, 4, 6, 3, 6, 6, 1], 0, 6, 4),
        ([5, 4, 3.9, 3.8, 3.7, 1], 0.25, 4, 4),
        ([5, 4, 3.8, 3.6, 3.4, 3.2], 0.25, 6, 6),  # small gains that add up
    ],
)
def test_training_stops_when_two_epochs_gain_too_little(losses, least_gain, epochs, best):
    network, held = torch.nn.Linear(1, 1), iter(losses)
    torch.nn.init.zeros_(network.bias)  # it counts the epochs

    def loss(network, rows):
        return -network.bias.sum() if network.training else torch.tensor(next(held))

    optimizer = torch.optim.SGD(network.parameters(), 1)
    regime = Regime(len(losses), 1, patience=2, least_gain=least_gain)
    history = train(network, optimizer, loss, np.arange(1), np.arange(1), regime, 0)
    assert (len(history), network.bias.item()) == (epochs, best)
