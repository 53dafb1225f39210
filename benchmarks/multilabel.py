"""The six methods as the workflow runs them, beside scikit-multilearn with random forests.

Both get the same 6,720 convolutional features of the simulated pump, and one thread.
"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits
from timing import beside, duration, print_table

from faultlens.classify.convolution import Convolution
from faultlens.classify.labelsets import indicators, labels_in
from faultlens.classify.multilabel import fit_method, fit_seeded, library_method
from faultlens.classify.projection import Projection
from faultlens.config.compound import PAPER_METHODS, Learning
from faultlens.config.reading import Reading
from faultlens.config.recordings import SHEET, Pump, Recordings
from faultlens.simulate.pump_export import write_recordings
from faultlens.vibration.recording import read_recording
from faultlens.vibration.rotations import folded
from faultlens.vibration.sheet import read_sheets

TRAINING, TURNS, SEED = 1200, 80, 0


def features() -> tuple[np.ndarray, np.ndarray]:
    """In random order. The filters are learned from the first `TRAINING` arrays."""
    with TemporaryDirectory() as folder:
        write_recordings(Pump(turns=TURNS), SEED, Path(folder))
        entries = read_sheets([Path(folder, SHEET)], Recordings())
        recordings = [read_recording(entry, Recordings(), Reading()) for entry in entries]
    arrays = np.concatenate([folded(r.signal, r.starts, (28, 31)) for r in recordings])
    sets = np.repeat([entry.labels for entry in entries], TURNS)
    order = np.random.default_rng(SEED).permutation(len(arrays))
    labels, epochs = indicators(sets, labels_in(sets))[order], Learning().filter_epochs
    convolution = Convolution.fit(arrays[order[:TRAINING]], labels[:TRAINING], epochs, SEED)
    return np.concatenate(list(convolution.batches(arrays, order))), labels


def rows(X: np.ndarray, Y: np.ndarray) -> Iterator[dict[str, str]]:
    train, test, settings = slice(TRAINING), slice(TRAINING, None), Learning()
    start = perf_counter()
    codes = Projection.fit(X[train], settings.components, SEED).apply(X)
    projecting, results = perf_counter() - start, []
    for method in PAPER_METHODS:
        start = perf_counter()
        ours = fit_method(method, codes[train], Y[train], SEED).predict(codes[test])
        middle = perf_counter()
        forests = library_method(
            method, RandomForestClassifier(random_state=SEED), Y.shape[1], 3, 3
        )
        theirs = fit_seeded(forests, X[train], Y[train], SEED).predict(X[test]).toarray() > 0
        times = [middle - start, perf_counter() - middle]
        results.append(
            [*times, *((named == Y[test]).all(axis=1).mean() for named in (ours, theirs))]
        )
        yield _row(method.replace("_", " "), *results[-1])
    total, mean = np.sum(results, axis=0), np.mean(results, axis=0)
    yield _row("all six, with the projection", total[0] + projecting, total[1], *mean[2:])


def _row(name: str, ours: float, theirs: float, right: float, forests: float) -> dict[str, str]:
    times = {"method": name, "ours": duration(ours), "forests": beside(theirs, ours)}
    return times | {"our subset accuracy": f"{right:.3f}", "forests'": f"{forests:.3f}"}


if __name__ == "__main__":
    with threadpool_limits(1):
        print_table(rows(*features()))
