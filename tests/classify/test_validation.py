import numpy as np
import pandas as pd
import pytest

import faultlens.evaluate.diagnosis.classes as classes
from faultlens.classify.folds import grouped_folds
from faultlens.classify.preparation import Preparation
from faultlens.classify.samples import NO_CASE
from faultlens.classify.selection import fit_classifier
from faultlens.classify.validation import cross_validate, hold_out_classes, split
from faultlens.config.diagnosis import Classifying, Interpreting
from faultlens.errors import InputError
from faultlens.explain.diagnoses import Validated, explain_diagnoses

QUICK = Classifying(candidates=["qda", "lr"])


def fitted(samples, settings=QUICK):
    return fit_classifier(*samples.part(samples.labelled), settings, 0)


def test_without_cases_the_folds_are_consecutive_blocks_of_each_class():
    folds = grouped_folds(np.array(list("aabbaaaabc")), np.full(10, NO_CASE), 3)
    assert folds.tolist() == [0, 0, 0, 1, 1, 1, 2, 2, 2, 0]


def test_no_case_is_split_and_each_class_reaches_several_folds():
    cases = np.repeat(np.arange(12), 5)
    labels = np.where(cases < 2, "rare", "common")
    folds = pd.Series(grouped_folds(labels, cases, 5))
    assert (folds.groupby(cases).nunique() == 1).all()
    assert folds.groupby(labels).nunique().to_dict() == {"common": 5, "rare": 2}


def test_groups_that_are_the_classes_are_refused(blobs):
    samples = blobs()
    samples.rows["case"] = pd.factorize(samples.rows["label"])[0]
    with pytest.raises(InputError, match="single case or group"):
        split(samples, "grouped", 5, 0)


def test_a_folds_predictions_know_nothing_of_its_labels_or_its_other_rows(blobs):
    samples = blobs(shift=2)
    folds = split(samples, "grouped", 3, 0)
    before = cross_validate(samples, folds, QUICK, 0)
    test = np.flatnonzero(folds == 0)
    samples.rows.loc[test, "label"] = "c2"
    samples.features.loc[test[1::2]] *= 100
    after = cross_validate(samples, folds, QUICK, 0)
    pd.testing.assert_frame_equal(before.loc[test[::2]], after.loc[test[::2]])


def test_shuffling_the_rows_changes_no_prediction(blobs):
    model, new = fitted(blobs(shift=2), Classifying(trees=30)), blobs(shift=2, seed=1).features
    shuffled = model.predict(new.sample(frac=1, random_state=0)).sort_index()
    pd.testing.assert_frame_equal(model.predict(new), shuffled)


@pytest.mark.parametrize("how", ["grouped", "random"])
def test_rare_classes_constant_columns_and_gaps_work(blobs, how):
    samples = blobs((60, 40, 3, 1), shift=8)
    samples.features = samples.features.assign(flat=1.0, empty=np.nan)
    samples.features.loc[::7, "f4"] = np.nan
    found = cross_validate(samples, split(samples, how, 5, 0), QUICK, 0)
    assert (found["predicted"] == samples.rows["label"])[:100].mean() > 0.95
    assert found["p_c3"].iloc[-1] == 0  # its only row was never learned
    np.testing.assert_allclose(found.filter(like="p_").sum(axis=1), 1)


def test_one_undeclared_sentinel_does_not_spoil_a_feature(blobs):
    samples, new = blobs((60, 60), shift=6), blobs((60, 60), shift=6, seed=1)
    samples.features.loc[7, ["f0", "f1"]] = -9999
    assert (fitted(samples).predict(new.features)["predicted"] == new.rows["label"]).mean() > 0.95


def test_auto_prefers_the_model_that_fits_the_shape_of_the_classes(blobs):
    samples = blobs((150, 150), shift=0)
    samples.features.loc[150:] *= 4  # same mean, so no line separates them
    assert fitted(samples).weights["qda"] > 0.6


def test_probabilities_are_calibrated_even_if_a_class_is_thinned(blobs):
    model = fitted(
        blobs((3000, 300), shift=1), Classifying(candidates=["dt", "lr"], class_rows=300)
    )
    new = blobs((3000, 300), shift=1, seed=1)
    found = model.predict(new.features)
    assert found["p_c1"].mean() == pytest.approx(1 / 11, abs=0.02)
    assert classes.calibration(new.rows["label"], found)["calibration_error"] < 0.03


def test_the_unfamiliar_is_unknown_and_the_familiar_is_not(blobs):
    samples, new = blobs((200, 200, 200), shift=10), blobs((200, 200, 200), shift=10, seed=1)
    model = fitted(samples)
    assert (model.predict(new.features)["predicted"] == "unknown").mean() < 0.02
    for strange in (new.features.assign(f4=40.0), new.features * np.nan, new.features * 1e200):
        assert (model.predict(strange)["predicted"] == "unknown").all()
    assert hold_out_classes(samples, QUICK, 0)["called_unknown"].min() > 0.95


@pytest.mark.parametrize(
    ("rows", "columns", "value"),
    [
        ([5], ["f0"], -9999),
        ([5], ["f0", "f1", "f2", "f3"], 50),
        ([5], ["flag"], 1),
        (range(12), ["flag"], 1),
    ],
)
def test_a_glitch_or_a_rare_flag_in_training_does_not_silence_unknown(blobs, rows, columns, value):
    samples, new = blobs(), blobs(seed=1).features.assign(flag=0.0)
    samples.features["flag"] = 0.0
    samples.features.loc[rows, columns] = value
    model = fitted(samples)
    assert (model.predict(new.assign(f0=-30.0))["predicted"] == "unknown").all()
    assert (model.predict(new)["predicted"] == "unknown").mean() < 0.05


def test_a_refused_row_of_a_class_called_unknown_is_not_explained(blobs):
    samples, models = blobs((30, 30, 1), shift=40), {}
    samples.rows.loc[60, "label"] = "unknown"
    found = cross_validate(samples, split(samples, "grouped", 2, 0), QUICK, 0, models.setdefault)
    assert found.loc[60, "predicted"] == "unknown"
    validated, few = Validated(found, models.get), Interpreting(explained_rows=1)
    explained = explain_diagnoses(samples, {"auto": validated}, few, False, 0)
    assert explained.about["label"].tolist() == ["c0", "c1"]


def test_the_least_correlated_features_are_dropped(blobs):
    table, labels, _ = (samples := blobs()).part(samples.labelled)
    prepare = Preparation.fit(table, Classifying(scaler="minmax", drop_weakest=0.4), labels)
    assert prepare.names.tolist() == ["f0", "f1", "f2"]
    assert (prepare(table).min(), prepare(table).max()) == (0, 1)


def test_the_scores_match_a_worked_example():
    actual, predicted = pd.Series(list("aaab")), pd.Series(["a", "a", "b", "b"])
    paper = classes.weighted(actual, predicted, by=predicted)
    assert list(paper.values()) == pytest.approx([0.75, 0.75, 5 / 6, (0.8 + 2 / 3) / 2])
    assert classes.weighted(actual, predicted, by=actual)["recall"] == 0.75
    refused = classes.summary(actual, pd.Series(["a", "a", "unknown", "b"]))
    assert (refused["macro_f1"], refused["accuracy"]) == pytest.approx((0.9, 0.75))
