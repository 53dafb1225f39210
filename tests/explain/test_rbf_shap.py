import numpy as np
import pandas as pd
import pytest
import shap
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.svm import SVC, SVR, LinearSVC, NuSVC, NuSVR, OneClassSVM

from faultlens.detect.svm import Svm
from faultlens.errors import InputError
from faultlens.explain import rbf_shap

EXACT = {"rtol": 0, "atol": 1e-9}


def with_every_point(svm, row, background):
    """The Shapley integral by its full, exact rule, in logarithms so that nothing underflows."""
    log_a = -svm.gamma * (row - svm.support_vectors) ** 2
    log_b = -svm.gamma * (background[:, None] - svm.support_vectors) ** 2
    integral = 0
    points, weights = np.polynomial.legendre.leggauss(len(row) // 2 + 1)
    for t, weight in zip((points + 1) / 2, weights / 2, strict=True):
        log_blend = np.logaddexp(np.log(t) + log_a, np.log1p(-t) + log_b)
        integral += weight * np.exp(log_blend.sum(axis=-1, keepdims=True) - log_blend)
    return svm.coefficients @ ((np.exp(log_a) - np.exp(log_b)) * integral).mean(axis=0)


@pytest.mark.parametrize("gamma", [0.01, 0.1, 1, 10, 1e4, "scale", "auto"])
@pytest.mark.parametrize("width", [1, 2, 5, 8])
def test_equals_brute_force(sensor_rows, interventional_shapley, width, gamma):
    X = 1.5 * sensor_rows(100, width)
    svm = OneClassSVM(nu=0.2, gamma=gamma).fit(X)
    rows, background = np.array([X[0], X[10] + 0.01, 3 * X[1]]), X[10:15]
    result = rbf_shap(svm, rows, background)
    expected = interventional_shapley(svm.decision_function, rows, background)
    assert_allclose(result.values, expected, **EXACT)
    assert_allclose(result.base_values, svm.decision_function(background).mean(), **EXACT)
    assert_allclose(result.residual, 0, **EXACT)


def test_equals_full_kernel_shap(sensor_rows):
    X = sensor_rows(300, 11) / 4
    svm = OneClassSVM(nu=0.02, gamma=1).fit(X)
    rows, background = np.array([X[0], 3 * X[1]]), X[-50:]
    theirs = shap.KernelExplainer(svm.decision_function, background)
    expected = theirs.shap_values(rows, nsamples=2**11, l1_reg=False, silent=True)
    ours = rbf_shap(svm, rows, background)
    assert_allclose(ours.values, expected, **EXACT)
    assert_allclose(ours.base_values, theirs.expected_value, **EXACT)


@pytest.mark.parametrize("far", [27.0, 40.0, 1e6, 1e300])
def test_factors_that_underflow(sensor_rows, interventional_shapley, far):
    X = sensor_rows(80, 5)
    svm, _ = Svm.fit(X, nu=0.2, gamma=1.0, seed=0)
    rows, background = X[:4].copy(), X[10:14].copy()
    rows[0, 2] = rows[1, :2] = rows[2] = background[0, 2] = far  # exp(-27²) is a denormal
    background[1, 4] = -far
    result = rbf_shap(svm, rows, background)
    expected = interventional_shapley(svm.decision_function, rows, background)
    assert_allclose(result.values, expected, **EXACT)
    assert_allclose(result.residual, 0, **EXACT)
    assert result.values[0].argmin() == 2


@pytest.mark.parametrize("gamma", [1e-6, 1e-3, 0.02, 0.1, 1, 30])
@pytest.mark.parametrize("width", [13, 48, 101])
def test_using_fewer_points_costs_only_rounding(sensor_rows, width, gamma):
    X = sensor_rows(60, width)
    svm, _ = Svm.fit(X, nu=0.5, gamma=gamma, seed=0)
    one_sensor_off = X[3] + 8 * (np.arange(width) == 5)
    rows = np.array([X[0], X[1] + 0.05, X[2] + 3, one_sensor_off, svm.support_vectors[0]])
    expected = [with_every_point(svm, row, X[:4]) for row in rows]
    rounding = 1e-14 * svm.coefficients.sum()
    assert_allclose(rbf_shap(svm, rows, X[:4]).values, expected, rtol=0, atol=rounding)


@pytest.mark.parametrize("tolerance", [1e-2, 1e-4, 1e-6])
def test_the_error_bound_holds_game_by_game(monkeypatch, tolerance):
    # One game at a time, so that no harder neighbour lends it points, and at tolerances above
    # rounding, so that the quadrature's own error shows.
    monkeypatch.setattr("faultlens.explain.rbf._TOLERANCE", tolerance)
    rng, errors = np.random.default_rng(0), []
    for _ in range(300):
        width = rng.choice([6, 20, 60])
        row, other = 10 ** rng.uniform(-2, 0.5, size=(2, 1)) * rng.normal(size=(2, width))
        svm = Svm(np.zeros((1, width)), np.ones(1), 0.0, 1.0, other[None])
        error = rbf_shap(svm, row).values - with_every_point(svm, row, svm.background)
        errors.append(np.abs(error).max())
    assert max(errors) < tolerance
    assert max(errors) > 1e-13, "no points were saved, so the bound went untested"


@pytest.mark.parametrize("width", [3, 30, 100, 1200])
def test_the_steepest_game_is_shared_equally(width):
    # The kernel is 1 if every feature is known and else 0, so the integrand is t^(width - 1).
    svm = Svm(np.zeros((1, width)), np.ones(1), 0.0, 1.0, np.full((1, width), 99.0))
    assert_allclose(rbf_shap(svm, np.zeros(width)).values, 1 / width, rtol=1e-9)


def test_many_support_vectors_and_background_rows(sensor_rows):
    X = sensor_rows(900, 6)
    svm, _ = Svm.fit(X, nu=0.5, gamma=2.0, seed=0)
    expected = [with_every_point(svm, row, X[:150]) for row in X[-2:]]
    assert_allclose(rbf_shap(svm, X[-2:], X[:150]).values, expected, **EXACT)


def test_unscaled_readings(sensor_rows, interventional_shapley):
    X = sensor_rows(100, 4) * [1, 2, 0.01, 3] + [1e6, 3000, 12, -5e4]
    svm = OneClassSVM(nu=0.2, gamma=0.5).fit(X)
    result = rbf_shap(svm, X[:2], X[10:20])
    expected = interventional_shapley(svm.decision_function, X[:2], X[10:20])
    assert_allclose(result.values, expected, **EXACT)
    assert_allclose(result.residual, 0, **EXACT)


@pytest.mark.parametrize("kind", [SVC, NuSVC, SVR, NuSVR])
@pytest.mark.parametrize("container", [np.array, sparse.csr_matrix])
def test_classifiers_and_regressors(sensor_rows, interventional_shapley, kind, container):
    X = sensor_rows(80, 4)
    svm = kind().fit(container(X), X[:, 0] * X[:, 1] > 0.1)
    output = getattr(svm, "decision_function", svm.predict)
    result = rbf_shap(svm, container(X[:2]), container(X[5:10]))
    assert_allclose(result.values, interventional_shapley(output, X[:2], X[5:10]), **EXACT)
    assert_allclose(result.base_values + result.values.sum(axis=1), output(X[:2]), **EXACT)


def test_a_regressor_without_support_vectors_is_constant(sensor_rows):
    X = sensor_rows(20, 3)
    svm = SVR(epsilon=100).fit(X, X[:, 0])
    result = rbf_shap(svm, X, X)
    assert_array_equal(result.values, np.zeros(X.shape))
    assert_allclose(result.base_values, svm.predict(X))


def test_a_constant_column_gets_nothing(sensor_rows):
    X = sensor_rows(100, 4)
    X[:, 1] = 3.0
    assert_array_equal(rbf_shap(OneClassSVM().fit(X), X[:5], X[5:]).values[:, 1], 0)


def test_a_stored_model_brings_its_background(sensor_rows):
    X = sensor_rows(200, 4)
    svm, _ = Svm.fit(X, nu=0.1, gamma=0.5, seed=0)
    result = rbf_shap(svm, X[:3])
    assert result.unit == "decision function"
    assert_array_equal(result.values, rbf_shap(svm, X[:3], svm.background).values)
    assert_allclose(result.base_values + result.values.sum(axis=1), -svm.score(X[:3]), **EXACT)


def test_no_rows(sensor_rows):
    X = sensor_rows(50, 3)
    result = rbf_shap(OneClassSVM().fit(X), X[:0], X)
    assert result.values.shape == (0, 3)
    assert result.base_values.shape == result.residual.shape == (0,)


@pytest.mark.parametrize("gamma", [0.05, 3.0])
def test_a_row_gets_the_same_bits_whatever_the_threads_and_batch(sensor_rows, use_threads, gamma):
    X = sensor_rows(203, 14)
    svm, _ = Svm.fit(X, nu=0.3, gamma=gamma, seed=0)
    use_threads(1)
    reference = rbf_shap(svm, X).values
    for threads in (2, 7):
        use_threads(threads)
        assert_array_equal(rbf_shap(svm, X).values, reference)
    assert_array_equal(rbf_shap(svm, X[77]).values, reference[[77]])


class TestInputs:
    @pytest.fixture
    def frame(self, sensor_rows):
        return pd.DataFrame(sensor_rows(30, 3), columns=["fan", "cpu", "volts"])

    @pytest.mark.parametrize("fitted_with_names", [True, False])
    def test_the_background_is_matched_by_name(self, frame, fitted_with_names):
        X = frame.to_numpy()
        svm = OneClassSVM().fit(frame if fitted_with_names else X)
        result = rbf_shap(svm, frame, frame[["cpu", "volts", "fan"]])
        assert_array_equal(result.values, rbf_shap(svm, X, X).values)

    def test_values_come_in_the_callers_order(self, frame):
        svm = OneClassSVM().fit(frame)
        result = rbf_shap(svm, frame[["cpu", "volts", "fan"]], frame)
        assert_array_equal(result.values, rbf_shap(svm, frame, frame).values[:, [1, 2, 0]])
        assert_allclose(result.residual, 0, **EXACT)

    @pytest.mark.parametrize(
        ("spoil", "message"),
        [
            (lambda X: (X.assign(cpu=np.nan), X), "X has nan in row 0, column cpu"),
            (lambda X: (X, X.assign(volts=np.inf)), "background has inf in row 0, column volts"),
            (lambda X: (X.to_numpy()[:, :2], X), "X has 2 columns, but the model has 3"),
            (lambda X: (X, X.drop(columns="fan")), "background .*missing: fan"),
            (lambda X: (X, X[:0]), "needs a background"),
            (lambda X: (X, None), "needs a background"),
        ],
    )
    def test_bad_rows_are_refused(self, frame, spoil, message):
        with pytest.raises(InputError, match=message):
            rbf_shap(OneClassSVM().fit(frame), *spoil(frame))

    @pytest.mark.parametrize(
        ("fit", "message"),
        [
            (lambda X: OneClassSVM(), "not fitted"),
            (lambda X: LinearSVC(), "not a LinearSVC"),
            (lambda X: OneClassSVM(kernel="poly").fit(X), "needs kernel='rbf', not 'poly'"),
            (lambda X: SVC().fit(X, np.arange(len(X)) % 3), "has 3 classes"),
        ],
    )
    def test_other_models_are_refused(self, frame, fit, message):
        with pytest.raises(InputError, match=message):
            rbf_shap(fit(frame), frame, frame)
