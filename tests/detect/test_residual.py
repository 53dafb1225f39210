import numpy as np
import pytest
from numpy.testing import assert_allclose

from faultlens.detect.reconstruction import reconstruct
from faultlens.detect.residual import History, Residual
from faultlens.explain.scores import explain_scores

FAULT = slice(2000, 2040)


def alarmed_rows(monitor, readings):
    return np.flatnonzero(
        monitor.score(readings)[0]["alarm"].reindex(readings.index, fill_value=False)
    )


def test_reconstruction_is_the_gaussians_conditional_given_the_trusted_values():
    rng = np.random.default_rng(0)
    root = rng.normal(size=(7, 7))
    covariance, rows = root @ root.T + np.eye(7), rng.normal(size=(30, 7))
    missing = rng.random(rows.shape) < 0.4
    no_sensors = np.empty((30, 0)), np.linalg.inv(covariance), np.empty(0), np.empty((4, 0))
    _, gaps, spreads = reconstruct(
        np.where(missing, np.nan, rows), *no_sensors, np.empty((6, 0)), 0.0, 0.0
    )
    for (row, j), gap in np.ndenumerate(gaps):
        given = np.flatnonzero(~missing[row] & (np.arange(7) != j))
        slopes = np.linalg.solve(covariance[np.ix_(given, given)], covariance[given, j])
        observed = 0 if missing[row, j] else rows[row, j]
        assert_allclose(gap, observed - slopes @ rows[row, given], atol=1e-12)
        assert_allclose(spreads[row, j] ** 2, covariance[j, j] - slopes @ covariance[given, j])


@pytest.mark.parametrize("conditions", [[], ["load"]])
@pytest.mark.parametrize("seed", range(5))
def test_a_healthy_machine_raises_no_alarm(fit, machine, seed, conditions):
    readings = machine(seed=seed)
    assert len(alarmed_rows(fit(readings, conditions=conditions), readings)) == 0


@pytest.mark.parametrize("size", [9, -9, 5000])
def test_one_cylinder_within_its_usual_range_is_found_and_the_alarm_ends_with_it(
    fit, machine, size
):
    readings = machine()
    readings.iloc[FAULT, 4] += size
    monitor = fit(readings)
    rows = alarmed_rows(monitor, readings)
    assert 2000 <= rows[0] <= 2006
    assert 2039 <= rows[-1] <= 2050
    contributions, expected, *_ = explain_scores(monitor, readings, readings.index[FAULT])
    assert contributions["cyl2"].sum() > 0.9 * contributions.sum().sum()
    assert (readings["cyl2"] - expected["cyl2"]).mean() == pytest.approx(size, abs=1)


def test_sensors_that_go_wrong_together_are_blamed_and_not_their_neighbours(fit, machine):
    readings = machine()
    readings.iloc[FAULT, 3:] += 30
    monitor = fit(readings, conditions=["load"])
    assert len(alarmed_rows(monitor, readings)) >= 36
    shares = explain_scores(monitor, readings, readings.index[FAULT]).contributions.sum()
    assert set(shares.nlargest(3).index) == {"cyl1", "cyl2", "cyl3"}
    assert shares["load"] == 0


@pytest.mark.parametrize("size", [15, -9999])
def test_a_fault_in_the_training_period_is_not_learned_as_normal(fit, machine, size):
    readings = machine()
    readings.iloc[300:380, 4] += size
    readings.iloc[FAULT, 4] += 15
    rows = set(alarmed_rows(fit(readings), readings))
    assert {*range(305, 380), *range(2005, 2040)} <= rows <= {*range(300, 386), *range(2000, 2046)}


def test_a_single_sensor_is_enough(fit, machine):
    readings = machine()[["other"]]
    readings.iloc[FAULT] += 1
    assert (
        set(range(2003, 2040))
        <= set(alarmed_rows(fit(readings), readings))
        <= set(range(2000, 2047))
    )


def test_missing_constant_duplicate_and_coarse_sensors_raise_no_alarm_and_hide_none(fit, machine):
    readings = machine()
    readings = readings.assign(
        set_point=3.3, off=0.0, twin=readings["oil"], coarse=(readings["other"] * 1.07).round()
    )
    readings.iloc[1500:1800, :2] = np.nan
    readings = readings.mask(np.random.default_rng(0).random(readings.shape) < 0.1)
    readings.iloc[FAULT, 2] += 2
    rows = alarmed_rows(fit(readings), readings)
    assert len(rows) > 25
    assert set(rows) <= set(range(2000, 2046))


def test_units_change_no_score(fit, machine):
    readings = machine()
    converted = readings * [1e6, 1.8, 1e-5, 1, 1, -1] + 32
    assert_allclose(*(fit(log).score(log)[0]["score"] for log in (readings, converted)), rtol=1e-5)


def test_slow_drift_is_accepted_unless_told_otherwise_and_a_step_never_is(fit, machine):
    drifting, stepped = machine(6000), machine(6000)
    drifting["other"] += np.linspace(0, 0.8, 6000)
    stepped.iloc[2000:, 2] += 1
    assert len(alarmed_rows(fit(drifting, train_rows=600), drifting)) == 0
    assert len(alarmed_rows(fit(drifting, train_rows=600, follow_drift=False), drifting)) > 2000
    assert set(alarmed_rows(fit(stepped, train_rows=600), stepped)) >= set(range(2003, 6000))


def test_a_sensor_that_freezes_at_a_usual_value_is_found(fit, machine):
    readings = machine()
    readings.iloc[2000:2100, 2] = 5.0
    assert (
        set(range(2040, 2100))
        <= set(alarmed_rows(fit(readings), readings))
        <= set(range(2000, 2103))
    )


def test_a_sensor_that_starts_to_scatter_is_found(fit, machine):
    readings = machine()
    readings.iloc[2000:2100, 2] += np.random.default_rng(1).normal(0, 1, 100)
    rows = alarmed_rows(fit(readings), readings)
    assert len(rows) > 70
    assert set(rows) <= set(range(2000, 2106))


def test_a_long_history_gives_the_same_fit_in_parts_as_at_once(monkeypatch):
    rng = np.random.default_rng(0)
    X = np.cumsum(rng.normal(size=(2500, 1)), axis=0) + rng.normal(size=(2500, 4))
    X[970:1010, 2] += 3  # across the edge of a part
    history = History(X, 60.0 * np.arange(2500), np.zeros(4, bool), np.zeros(4), np.full(4, np.nan))
    whole, scores = Residual.fit(history)
    for module in ("checks", "limits", "residual"):
        monkeypatch.setattr(f"faultlens.detect.{module}.CELLS", 1)
    parts, again = Residual.fit(history)
    np.testing.assert_allclose(parts.limits, whole.limits, rtol=1e-10)
    np.testing.assert_allclose(parts.peaks, whole.peaks, rtol=1e-10)
    np.testing.assert_allclose(again, scores, rtol=1e-10)
