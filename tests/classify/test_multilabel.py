import random

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.signal import correlate
from sklearn import metrics

from faultlens.classify.convolution import Convolution
from faultlens.classify.labelsets import as_text
from faultlens.classify.multilabel import Linear, fit_method, fit_seeded, library_method
from faultlens.config.compound import PAPER_METHODS
from faultlens.evaluate.compound.scores import multilabel_scores


def problem(labels, rows=400):
    rng = np.random.default_rng(labels)
    truth = rng.random((rows, labels)) < 0.35
    return truth @ rng.normal(size=(labels, 8)) + rng.normal(size=(rows, 8)), truth


@pytest.mark.parametrize("labels", [2, 4, 6])
@pytest.mark.parametrize("method", PAPER_METHODS)
def test_plain_arrays_predict_what_the_library_does(method, labels):
    X, Y = problem(labels)
    library = fit_seeded(library_method(method, Linear(), labels, 3, 3), X[:300], Y[:300], 5)
    ours = fit_method(method, X[:300], Y[:300], 5).predict(X[300:])
    np.testing.assert_array_equal(ours, sparse.csr_array(library.predict(X[300:])).toarray() > 0)
    assert (ours == Y[300:]).mean() > 0.7


@pytest.mark.parametrize("method", PAPER_METHODS)
def test_a_single_label_and_one_that_never_changes(method):
    X, Y = problem(1)
    assert (fit_method(method, X, Y, 0).predict(X) == Y).mean() > 0.8
    assert fit_method(method, X, np.column_stack([Y, Y | True]), 0).predict(X)[:, 1].all()


def test_rakel_follows_its_seed_and_leaves_the_global_generator_alone():
    X, Y = problem(6)
    state = random.getstate()
    first, again, other = (fit_method("rakel_o", X, Y, seed).votes for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert random.getstate() == state


def test_the_convolution_is_the_papers():
    arrays = np.random.default_rng(0).normal(size=(12, 28, 31, 3)).astype(np.float32)
    layer = Convolution.fit(arrays, problem(2, 12)[1], epochs=1, seed=0)
    (features,) = layer.batches(arrays, np.array([7]))
    assert features.shape == (1, 6720)
    padded = np.pad(arrays[7], [(1, 1), (1, 1), (0, 0)])
    filtered = correlate(padded, layer.kernels[5].transpose(1, 2, 0), "valid")[..., 0]
    pooled = (
        np.maximum(filtered + layer.biases[5], 0)[:, :30].reshape(14, 2, 15, 2).max(axis=(1, 3))
    )
    np.testing.assert_allclose(features.reshape(14, 15, 32)[..., 5], pooled, atol=1e-5)


def test_the_scores_are_scikit_learns():
    actual, labels = problem(4)[1], list("abcd")
    predicted = actual ^ (np.random.default_rng(0).random(actual.shape) < 0.2)
    pairs = {"actual": as_text(actual, labels, "a"), "predicted": as_text(predicted, labels, "a")}
    expected = {
        "hamming_loss": metrics.hamming_loss(actual, predicted),
        "subset_accuracy": metrics.accuracy_score(actual, predicted),
    }
    for prefix, average in (("", "samples"), ("weighted_", "weighted")):
        found = metrics.precision_recall_fscore_support(
            actual, predicted, average=average, zero_division=0
        )
        expected |= {prefix + n: found[i] for i, n in enumerate(["precision", "recall", "f1"])}
    assert multilabel_scores(pd.DataFrame(pairs), labels) == pytest.approx(expected)
