import dataclasses
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.covariance import EmpiricalCovariance
from sklearn.ensemble import IsolationForest
from sklearn.svm import OneClassSVM

from faultlens.config.detection import Training
from faultlens.detect.features import Features
from faultlens.detect.forest import Forest
from faultlens.detect.mahalanobis import Mahalanobis
from faultlens.detect.monitor import Monitor
from faultlens.detect.svm import Svm
from faultlens.detect.svm_solver import TOLERANCE, solve

FITS = {
    "forest": lambda X: Forest.fit(X, trees=20, max_samples=256, max_features=1.0, seed=0),
    "svm": lambda X: Svm.fit(X, nu=0.1, gamma=0.1, seed=0)[0],
    "mahalanobis": Mahalanobis.fit,
}


@pytest.fixture
def X():
    rng = np.random.default_rng(0)
    return rng.normal(size=(2000, 5)) @ rng.normal(size=(5, 5))


@pytest.mark.parametrize("fit", FITS.values(), ids=FITS)
class TestEveryDetector:
    def test_an_outlier_scores_higher_than_nearly_every_training_row(self, X, fit):
        model = fit(X)
        assert model.score(np.full((1, 5), 50.0))[0] > np.quantile(model.score(X), 0.999)

    def test_survives_storage_without_pickle(self, X, fit, tmp_path):
        model = fit(X)
        np.savez(tmp_path / "model.npz", **dataclasses.asdict(model))
        with np.load(tmp_path / "model.npz", allow_pickle=False) as arrays:
            assert_array_equal(type(model)(**arrays).score(X), model.score(X))

    def test_a_score_does_not_depend_on_the_other_rows(self, X, fit):
        model = fit(X)
        parts = [model.score(part) for part in np.split(X, [0, 1, 8, 1700])]
        assert_array_equal(np.concatenate(parts), model.score(np.asfortranarray(X)))

    def test_fitting_is_repeatable(self, X, fit):
        np.testing.assert_equal(dataclasses.asdict(fit(X)), dataclasses.asdict(fit(X)))

    @pytest.mark.filterwarnings("error")
    @pytest.mark.parametrize("shape", [(1, 5), (2, 5), (3, 1), (100, 5)])
    def test_scores_are_finite_after_little_training_and_on_absurd_readings(self, X, fit, shape):
        rows, width = shape
        readings = np.vstack([X[:9, :width], np.full(width, 1e308), np.full(width, -1e-320)])
        assert np.isfinite(fit(X[:rows, :width]).score(readings)).all()


def test_importing_the_detectors_is_light():
    script = (
        "import sys; from faultlens.detect import forest, mahalanobis, svm;"
        "print(sorted({'sklearn', 'scipy', 'numba'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


@pytest.mark.parametrize(
    ("max_samples", "max_features"), [(256, 1.0), (1.0, 0.5), (1, 1.0), (2, 1), (3, 1.0)]
)
def test_the_forest_scores_as_scikit_learn(X, max_samples, max_features):
    settings = {"max_samples": max_samples, "max_features": max_features}
    theirs = IsolationForest(n_estimators=20, random_state=3, **settings).fit(X)
    ours = Forest.fit(X, trees=20, seed=3, **settings)
    expected = ours.normalizer * (1 + np.log2(-theirs.score_samples(2 * X)))  # from Eq. 1
    assert_allclose(ours.score(2 * X), expected, atol=1e-11)


def test_the_forests_score_is_the_shortfall_from_an_ordinary_path_length(X):
    forest = FITS["forest"](X)
    assert forest.normalizer == pytest.approx(10.24477, abs=1e-5)
    assert_allclose(forest.score(X), 10.24477 - forest.path_length(X), atol=1e-5)


@pytest.mark.parametrize("nu", [0.0001, 0.02, 0.5, 0.999])
@pytest.mark.parametrize("gamma", [0.001, 0.1, 10.0])
def test_the_svm_scores_minus_scikit_learns_decision_function(X, nu, gamma):
    exact = OneClassSVM(nu=nu, gamma=gamma, tol=1e-9).fit(X[:1500])
    ours, own_scores = Svm.fit(X[:1500], nu=nu, gamma=gamma, seed=0)
    assert_allclose(ours.score(X), -exact.decision_function(X), rtol=0, atol=3 * TOLERANCE)
    assert_allclose(own_scores, ours.score(X[:1500]), rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda X: X,
        lambda X: X * [1e9, 1, 1, 1, 1] + 1e12,
        lambda X: np.vstack([X, np.full(5, 3e38)]),
        lambda X: np.repeat(X[:20], 100, axis=0),
        lambda X: X * 0,
    ],
    ids=["plain", "unscaled", "wild", "repeated", "constant"],
)
def test_the_svm_meets_the_conditions_of_the_optimum(X, spoil):
    X = spoil(X)
    weights, boundary, _ = solve(X, 0.05, 0.3)
    levels = np.exp(-0.3 * cdist(X, X, "sqeuclidean")) @ weights
    assert weights.sum() == pytest.approx(0.05 * len(X))
    assert 0 <= weights.min() <= weights.max() <= 1
    assert levels[weights > 0].max() - TOLERANCE < boundary < levels[weights < 1].min() + TOLERANCE


def test_the_svms_background_is_fifty_training_rows_drawn_by_the_seed(X):
    first, second = (Svm.fit(X, nu=0.1, gamma=0.1, seed=seed)[0].background for seed in (0, 1))
    assert len(set(map(tuple, first)) & set(map(tuple, X))) == len(first) == 50
    assert not np.array_equal(first, second)
    assert_array_equal(FITS["svm"](X[:7]).background, X[:7])


def test_the_mt_score_is_the_squared_distance_per_sensor(X):
    model = Mahalanobis.fit(X)
    assert_allclose(model.score(2 * X), EmpiricalCovariance().fit(X).mahalanobis(2 * X) / 5)
    assert model.score(X).mean() == pytest.approx(1)


def test_the_mt_score_ignores_units(X):
    converted = X * [1e-9, 1e9, 1, -3, 1] + [0, 0, 1e7, 273, 0]
    assert_allclose(Mahalanobis.fit(converted).score(converted), Mahalanobis.fit(X).score(X), 1e-5)


@pytest.mark.parametrize("level", [0.0, 0.1, -3.3e-9, 5400.0])
def test_a_constant_sensor_is_silent_until_it_moves(X, level):
    padded = np.column_stack([X, np.full(len(X), level)])
    padded[::2, 5] *= 1 + 2e-16  # as averaging leaves it
    model = Mahalanobis.fit(padded)
    assert_allclose(6 * model.score(padded), 5 * Mahalanobis.fit(X).score(X))
    padded[:, 5] += 1e-3 * (level or 1)
    assert (model.score(padded) > 1000).all()


def test_redundant_sensors_are_silent_until_they_disagree(X):
    padded = np.column_stack([X, X[:, 0], X[:, 1] - 2 * X[:, 2]])
    model = Mahalanobis.fit(padded)
    assert_allclose(7 * model.score(padded), 5 * Mahalanobis.fit(X).score(X))
    padded[:, 5] += 0.1
    assert (model.score(padded) > 1000).all()


@pytest.mark.parametrize("name", ["ecod", "pca", "knn"])
def test_a_peer_finds_a_plain_fault_beside_a_constant_sensor(machine, name):
    pytest.importorskip("pyod", reason="the scoreboard's peers need PyOD")
    readings = machine().assign(set_point=3.0)
    readings.iloc[2000:2030, :6] *= 3
    training = Training().model_copy(update={"detector": name})
    features = Features({column: [column] for column in readings}, [], {})
    alarm = Monitor.fit(readings, features, training, 0).score(readings)[0]["alarm"]
    assert alarm[2003:2030].mean() > 0.7
    assert alarm[1200:2000].mean() < 0.02
