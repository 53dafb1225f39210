"""The model's life cycle, its explanations and its splits, on a pump at two speeds."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.io import wavfile

from faultlens.classify.compound import CompoundModel
from faultlens.classify.prototypes import Prototypes
from faultlens.config.compound import Compound, Cutting, Holding, Learning
from faultlens.config.load import load_config
from faultlens.config.recordings import Pump, Recordings
from faultlens.config.variants import MAIN, variants
from faultlens.errors import InputError
from faultlens.evaluate.compound.analysis import evaluate
from faultlens.evaluate.compound.folds import validate
from faultlens.evaluate.compound.splits import MEANINGS, folds_of, strictest
from faultlens.explain.spectra import Evidence, explain, ranked
from faultlens.jobs.compound_scoring import score_sheets
from faultlens.jobs.segments import read_segments, write_segments
from faultlens.simulate.pump import OUTER_RACE
from faultlens.simulate.pump_export import write_recordings
from faultlens.vibration.catalogue import Reader, check_all
from faultlens.vibration.sheet import read_sheets
from faultlens.vibration.spectra import Grid


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pump")
    write_recordings(Pump(recordings=2, turns=60, speeds=[1500, 1770]), 7, folder)
    return folder


@pytest.fixture(scope="module")
def data(folder):
    entries = read_sheets([folder / "runs.csv"], Recordings())
    write_segments(check_all(entries, Reader({}, {}))[0], Cutting(), folder)
    return read_segments(folder)


@pytest.fixture(scope="module")
def singles(data, folder):
    """A stored model that has seen no compound fault."""
    rows = np.flatnonzero(~data.rows["labels"].str.contains(";"))
    CompoundModel.fit(data, rows, Learning(), 0).save(folder / "model")
    return CompoundModel.load(folder / "model")


def test_combinations_that_were_never_seen_are_named(data, singles):
    named = singles.predict(data.values, data.rows["rpm"].to_numpy())
    assert (named == data.rows["labels"])[data.rows["labels"].str.contains(";")].mean() > 0.8


def test_contributions_add_up_and_point_at_the_faults_own_orders(data, singles):
    found = {e.label: e for e in explain(singles, data.values, data.rows["rpm"].to_numpy())}
    assert max(evidence.residual for evidence in found.values()) < 1e-9
    assert all(0.5 < evidence.contributions.sum() < 1.5 for evidence in found.values())
    tables = {label: ranked(found[label], singles.cutter.layout()) for label in found}
    assert tables["misalignment"]["order"][0] in (2, 4)
    order = tables["bearing"].query("spectrum == 'envelope'")["order"].iloc[0]
    assert min(abs(order - n * OUTER_RACE) for n in range(1, 5)) < 0.17


@pytest.mark.parametrize("method", ["prototypes", "classifier_chain", "ml_knn"])
def test_nothing_is_learned_from_test_data(data, method):
    fold, settings = folds_of("recording", data.rows, Holding(), 0)[0], Learning(method=method)
    values, rows = np.array(data.values), data.rows.copy()
    values[fold.test[1:]] += 50
    rows.loc[fold.test, "labels"] = "other"
    rows.loc[fold.test[1:], "rpm"] = 99.0
    first, second = (
        CompoundModel.fit(given, fold.train, settings, 0)
        for given in (data, replace(data, values=values, rows=rows))
    )
    for name, value in vars(first.classifier).items():
        np.testing.assert_array_equal(value, getattr(second.classifier, name))
    stored = validate(data, {"recording": [fold]}, [method], settings, 0)[0].query(
        "method == @method"
    )
    direct = first.predict(data.values[fold.test], data.rows["rpm"].to_numpy()[fold.test])
    assert stored["predicted"].tolist() == direct.tolist()


@pytest.mark.parametrize("split", MEANINGS)
def test_no_split_has_its_unit_on_both_sides(data, split):
    rows = data.rows.assign(row=data.rows.index)
    unit = {"random": "row", "block": "row", "recording": "file", "group": "group"}.get(
        split, "labels"
    )
    folds = folds_of(split, rows, Holding(), 0)
    assert folds
    assert not any(set(rows[unit][fold.train]) & set(rows[unit][fold.test]) for fold in folds)
    if split in ("block", "recording", "group"):
        assert sorted(np.concatenate([fold.test for fold in folds])) == rows["row"].tolist()


def test_the_headline_uses_the_strictest_split_that_the_sheet_allows(data):
    rows = data.rows
    once = rows[rows["file"].str.endswith("1770rpm_1.wav")].reset_index(drop=True)
    assert strictest(rows, Holding()) == "group"
    assert strictest(rows.assign(group=rows["labels"]), Holding()) == "recording"
    assert strictest(once, Holding()) == "block"
    assert strictest(once[once["segment"] == 0], Holding()) is None


def test_new_recordings_are_scored_from_a_nameplate_speed_without_labels(singles, folder, tmp_path):
    write_recordings(Pump(recordings=1, turns=45), 8, tmp_path)
    files = ["normal_1770rpm_1.wav", "bearing-misalignment-seal_1770rpm_1.wav"]
    for file in files:
        rate, counts = wavfile.read(tmp_path / file)
        wavfile.write(tmp_path / file, rate, counts[:, :3].copy())
    sheet = pd.DataFrame({"file": [*files, "seal_1770rpm_1.wav"], "labels": "", "rpm": 1780})
    sheet.to_csv(tmp_path / "new.csv", index=False)
    with pytest.raises(InputError, match=r"/seal_1770rpm_1\.wav has 4 vibration channels"):
        score_sheets(folder / "model", [tmp_path / "new.csv"], tmp_path / "out")
    table = pd.read_csv(tmp_path / "out/diagnoses.csv")
    assert table["predicted"].tolist() == ["normal", "bearing;misalignment;seal"]
    assert "misalignment: order" in table["evidence"][1]
    predictions = pd.read_parquet(tmp_path / "out/predictions.parquet")
    assert list(predictions) == ["file", "segment", "fold", "predicted", "actual"]
    assert len(predictions) == 4


@pytest.mark.parametrize(
    ("dataset", "analysis", "message"),
    [
        ("{recordings: r.csv}", "{kind: anomaly}", "goes with `kind: compound`"),
        ("{files: r.csv}", "{kind: compound}", "goes with `kind: compound`"),
        ("{recordings: r.csv, files: x}", "{kind: compound}", "'files' is for logs"),
        ("{simulate: pump, resample: 1s}", "{kind: compound}", "'resample' is for logs"),
        ("{recordings: r.csv, simulate: pump}", "{kind: compound}", "exactly one"),
        ("{simulate: pump}", "{kind: compound, inputs: arrays}", "needs `inputs: spectra`"),
    ],
)
def test_a_mismatch_is_refused_before_any_job(tmp_path, dataset, analysis, message):
    (tmp_path / "c.yaml").write_text(f"datasets: {{d: {dataset}}}\nanalyses: {{a: {analysis}}}")
    with pytest.raises(InputError, match=message):
        load_config([tmp_path / "c.yaml"])


def test_a_fault_at_one_order_is_found_from_one_recording_each_despite_a_new_gain():
    rng, layout = np.random.default_rng(0), Grid(30, 4000, 64).layout(["x"])
    sign = ((layout["spectrum"] == "order") & (layout["at"] == 3)).to_numpy()

    def segments(faulty, gain):
        floor = gain * (layout["spectrum"] == "floor").to_numpy()
        return rng.normal(0, 2, (4, len(layout))) + 15 * faulty * sign + floor

    faults, rpm = np.repeat([[False], [True]], 4, axis=0), np.full(8, 1500.0)
    known, new = (np.vstack([segments(0, gain), segments(1, -gain)]) for gain in (-1, 1))
    model = Prototypes.fit(known, rpm, faults, layout, shrinkage=0.03, novelty=0.1)
    assert model.predict(new, rpm).tolist() == faults.tolist()


def test_a_models_only_fault_is_explained_against_the_healthy_machine(data):
    rows = np.flatnonzero(data.rows["labels"].isin(["normal", "misalignment"]))
    model = CompoundModel.fit(data, rows, Learning(), 0)
    (evidence,) = explain(model, data.values[rows], data.rows["rpm"].to_numpy()[rows])
    assert (evidence.label, evidence.rival) == ("misalignment", "normal")
    assert evidence.contributions.sum() == pytest.approx(1)


def test_a_peak_that_few_turns_blur_is_one_finding_at_its_own_order():
    layout = Grid(8, 4000, 64).layout(["x"])
    peak = np.flatnonzero((layout["spectrum"] == "order") & ((layout["at"] - 1).abs() < 0.2))
    flat, observed, contributions = np.zeros((3, len(layout)))
    observed[peak], contributions[peak] = [11, 12, 11], [0.4, 0.3, 0.3]
    table = ranked(Evidence("a", "normal", 1, 1500, contributions, observed, flat, 8, 0), layout)
    assert table.loc[0, ["order", "hertz", "contribution"]].tolist() == pytest.approx([1, 25, 1])


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_model_that_may_be_guessing_is_called_so(data, shuffled):
    if shuffled:
        data = replace(data, values=np.random.default_rng(0).permutation(data.values))
    settings = Compound(kind="compound", dataset="pump", split="recording")
    splits = {"recording": folds_of("recording", data.rows, settings, 0)}
    predictions = validate(data, splits, ["prototypes"], settings, 0)[0].reset_index(drop=True)
    predictions = predictions.join(data.rows.rename(columns={"labels": "actual"}), on="row")
    text = " ".join(evaluate([(variants(settings, 0)[MAIN], predictions)], data.rows)[0].findings)
    assert "a guess 11.1%" in text
    assert ("better than guessing" in text) == shuffled
