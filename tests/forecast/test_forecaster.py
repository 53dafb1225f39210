from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from pydantic import ValidationError

from faultlens.config.forecast import Alarming
from faultlens.errors import InputError
from faultlens.explain.forecast_alarms import alarm_tables
from faultlens.explain.forecasts import explain_forecasts
from faultlens.forecast.baselines import baseline_forecasts
from faultlens.forecast.forecaster import load, save
from faultlens.forecast.networks import Dnn, Lstm
from faultlens.forecast.selection import strongest


def weights(model):
    return torch.cat([value.flatten() for value in model.network.state_dict().values()])


def test_it_learns_a_leading_sensor_and_its_band_holds_what_it_promises(log, model):
    rows = model.score(log.loc[model.test_from :])[0].dropna()
    assert (rows["predicted"] - rows["actual"]).std() < log["temp"].std() / 2
    assert rows["actual"].between(rows["low"], rows["high"]).mean() == pytest.approx(0.8, abs=0.1)
    assert (rows["low"] <= rows["predicted"]).all() and (rows["predicted"] <= rows["high"]).all()


def test_the_lagged_selection_finds_a_sensor_that_leads(log, fit):
    assert fit(log, features=1, epochs=1).framing.inputs == ["temp", "lead"]


def test_the_papers_selection_keeps_two_places_for_falling_sensors():
    ranking = pd.DataFrame(
        {"pearson": [1, -1, 1, -1, -1, 1, 1], "score": range(7, 0, -1)}, [*"abcdefg"]
    )
    assert strongest(ranking, 5, 2) == [*"acfbd"]
    assert strongest(ranking, 5, 0) == [*"abcde"]
    assert strongest(ranking.loc[[*"bde"]], 3, 2) == [*"ebd"]


def test_the_test_part_changes_nothing_that_is_fitted(log, fit, model):
    changed = log.copy()
    changed.loc[model.test_from :] *= -3
    again = fit(changed, horizon=["30min", "1h"], steps=12)
    assert again.framing == model.framing
    assert torch.equal(weights(again), weights(model))


def test_another_seed_gives_another_model_and_a_checkpoint_the_same(
    log, fit, model, tmp_path, monkeypatch
):
    monkeypatch.setenv("FAULTLENS_CHECKPOINTS", str(tmp_path / "unfinished"))
    first, resumed = (fit(log, 1, horizon=["30min", "1h"], steps=12) for _ in range(2))
    assert len(list(tmp_path.glob("*.pt"))) == 1
    assert torch.equal(weights(first), weights(resumed))
    assert not torch.equal(weights(first), weights(model))


def test_a_stored_model_scores_a_log_in_pieces_as_it_does_whole(log, model, tmp_path):
    model = replace(model, alarming=Alarming(limit=58, lower_limit=42, rise=0.9))
    save(model, tmp_path)
    stored, state, pieces = load(tmp_path), None, []
    for first, last in ((0, 1), (1, 300), (250, 401), (401, 402), (402, 900), (900, len(log))):
        piece, state = stored.score(log.iloc[first:last], state)
        pieces.append(piece)
    whole = model.score(log)[0].drop(columns="actual")
    assert 0 < whole["alarm"].mean() < 1
    assert len(state.recent) < 50
    pd.testing.assert_frame_equal(
        pd.concat(pieces, ignore_index=True).drop(columns="actual"), whole
    )


def test_a_sensor_that_falls_silent_stops_no_forecast(log, model):
    rows, _ = model.score(log.assign(idle0=np.nan))
    assert len(rows) == len(model.score(log)[0])
    assert np.isfinite(rows["predicted"]).all()


def test_an_alarm_for_the_lower_limit_is_explained_by_a_fall(log, model):
    model, test = replace(model, alarming=Alarming(lower_limit=42)), log.loc[model.test_from :]
    moments, cells = explain_forecasts(model, test, model.score(test)[0])
    assert (moments["side"] == -1).all()
    first = cells.loc[cells[cells["marked"]].groupby("id")["contribution"].idxmax()]
    assert (first["sensor"] == "lead").all()
    assert (first["observed"] < first["expected"]).all()
    assert moments["additivity_residual"].abs().max() < 0.05 * moments["rise"].mean()


def test_each_piece_of_a_log_can_be_explained_even_one_without_a_forecast(log, model):
    model, state, named = replace(model, alarming=Alarming(limit=58)), None, []
    for piece in (log.iloc[:5], log.iloc[5:200], log.iloc[190:200], log.iloc[200:400]):
        forecasts, after = model.score(piece, state)
        alarms, sensors = alarm_tables(*explain_forecasts(model, piece, forecasts, state))
        assert set(alarms["start"]) <= set(forecasts["issued"][forecasts["alarm"]])
        assert set(sensors["id"]) == set(alarms["id"])
        state, named = after, [*named, len(alarms) > 0]
    assert named == [False, True, False, True]


def test_the_baselines_forecast_the_same_moments(log, model, settings):
    names, chosen = ["persistence", "ridge", "boosting"], settings(horizon=["30min", "1h"])
    theirs = baseline_forecasts(names, log, model.framing, chosen, 0)
    ours, _ = model.score(log.loc[model.test_from :])
    assert theirs["issued"].equals(ours["issued"])
    assert list(theirs["persistence"]) == list(log["temp"].ffill()[ours["issued"]])
    errors = theirs[names].sub(ours["actual"], axis=0).std()
    assert errors["ridge"] < errors["boosting"] < errors["persistence"] / 2


def test_the_networks_have_the_layers_of_tables_5_and_7():
    def widths(layers):
        return [layer.in_features for layer in layers[::2]]

    lstm = Lstm(5, 1)
    assert (lstm.lstm.input_size, lstm.lstm.hidden_size, lstm.lstm.num_layers) == (5, 128, 5)
    assert widths(lstm.head) == [640, 512, 256, 128, 64, 16, 8]
    assert widths(Dnn(5, 1, steps=1).layers) == [5, 1280, 512, 256, 128, 64, 16, 8]
    assert lstm(torch.zeros(2, 1800, 5)).shape == (2, 1, 1)


def test_the_papers_literal_settings_train_on_every_row_of_a_window(log, fit):
    minutely = log.set_axis(pd.date_range("2024-01-01", periods=len(log), freq="1min"))
    literal = {"recipe": "published", "steps": 1800, "stride": "1min", "selection": "lagged"}
    model = fit(minutely, **literal, window="70min", horizon="10min", epochs=1, most_windows=50)
    assert (model.framing.grid.steps, model.framing.grid.pool) == (70, 1)
    assert "temp" not in model.framing.inputs
    assert len(model.score(minutely.tail(100))[0]) == 31


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"target": "tmep"}, "Did you mean 'temp'"),
        ({"target": "idle*"}, "matches several sensors"),
        ({"sensors": "leed"}, "Did you mean 'lead'"),
        ({"horizon": "1min"}, "'horizon' must be at least 10min"),
        ({"window": "10min"}, "'window' must be at least 20min"),
        ({"window": "2D"}, "The validation part .* larger 'validation_share'"),
        ({"train_until": "2030-01-01"}, "Move 'train_until'"),
        ({"train_until": "2024-01-11 08:00"}, "The test part"),
    ],
)
def test_what_cannot_be_learned_is_refused_with_its_remedy(log, fit, changes, message):
    with pytest.raises(InputError, match=message):
        fit(log, **changes)


def test_a_dead_target_a_limit_on_the_wrong_side_and_a_lost_sensor_are_refused(log, fit, model):
    with pytest.raises(InputError, match="never changes"):
        fit(log.assign(temp=1.0))
    with pytest.raises(InputError, match="Did you mean 'lower_limit'"):
        replace(model, alarming=Alarming(limit=30))
    with pytest.raises(InputError, match="The readings lack 'lead'"):
        model.score(log.drop(columns="lead"))


def test_contradictory_settings_are_refused(settings):
    with pytest.raises(ValidationError, match="must be less than 'limit'"):
        settings(limit=1, lower_limit=2)
    with pytest.raises(ValidationError, match="nothing to test on"):
        settings(train_share=0.9)


def test_an_alarm_that_the_conditions_raise_blames_none_of_them(log, fit):
    model = fit(log[["temp", "lead"]])
    model = replace(model, alarming=Alarming(limit=54), conditions=["lead"])
    alarms, _ = alarm_tables(*explain_forecasts(model, log, model.score(log)[0]))
    assert alarms["standing"].any()
    assert set(alarms["sensors"]) == {"temp"}
