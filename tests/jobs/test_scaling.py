import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import zscore
from sklearn.preprocessing import minmax_scale

from faultlens.scaling import Scaling

TABLE = pd.DataFrame(np.random.default_rng(0).normal([0, 50], [1, 7], (500, 2)))


def scaled(table, scaler):
    centre, scale = Scaling.of(table, scaler)
    return (table - centre) / scale


def test_the_scalers_are_the_usual_ones():
    assert_allclose(scaled(TABLE, "minmax"), minmax_scale(TABLE), atol=1e-12)
    assert_allclose(scaled(TABLE, "standard"), zscore(TABLE, ddof=1))
    assert scaled(TABLE, "none").equals(TABLE)


@pytest.mark.parametrize("scaler", ["minmax", "standard", "robust"])
def test_a_constant_column_is_not_blown_up(scaler):
    assert Scaling.of(TABLE.assign(still=0.1), scaler).scale["still"] == 1


def test_a_loggers_code_hardly_moves_the_robust_scaler():
    spoilt = pd.concat([TABLE, pd.DataFrame([[-9999.0, -9999.0]])])
    assert_allclose(Scaling.of(spoilt, "robust").scale, [1, 7], rtol=0.1)
