import numpy as np
import pandas as pd
import pytest

from faultlens import score

CONFIG = """
datasets:
  furnace: {simulate: {machine: furnace, size: 0.02, severity: 2}}
  rig: {files: rig samples.csv, label: Fault, group: run, conditions: noise}
analyses:
  causes: {kind: diagnosis, dataset: rig, folds: 3, trees: 50, explained_rows: 3}
  paper:
    {kind: diagnosis, dataset: furnace, recipe: published, folds: 2, compare: [dt], epochs: 40,
     batch: 16, widths: [32, 16], explained_rows: 4, lime_rows: 1, lime_samples: 300}
"""


def write_rig(path):
    """Six runs of each condition. A worn bearing runs hot, and a leak loses pressure."""
    rng = np.random.default_rng(0)
    fault = np.repeat(["ok", "bearing wear", "leak/seal"] * 6, 10)
    table = pd.DataFrame(rng.normal(size=(180, 3)), columns=["temp", "pressure", "noise"])
    table["temp"] += 8 * (fault == "bearing wear")
    table["pressure"] -= 8 * (fault == "leak/seal")
    table = table.assign(rated=50, run=np.arange(180) // 10, Fault=fault)
    table.loc[5, "noise"] = table.loc[11, "Fault"] = np.nan
    table.to_csv(path, sep=";", decimal=",", index=False)
    return table


@pytest.fixture(scope="module")
def mini(new_project):
    project = new_project().configure(CONFIG)
    project.rig = write_rig(project.folder / "rig samples.csv")
    project.run()
    return project


def test_a_labelled_table_gets_a_prediction_for_each_row_in_order(mini):
    found = mini.table("causes", "predictions.parquet")
    assert found["actual"].fillna("").tolist() == mini.rig["Fault"].fillna("").tolist()
    assert (found["fold"].groupby(mini.rig["run"]).nunique() == 1).all()
    assert found.loc[11, "predicted"] == "bearing wear"
    assert pd.isna(found.loc[11, "fold"])
    np.testing.assert_allclose(found[["p_ok", "p_bearing wear", "p_leak/seal"]].sum(axis=1), 1)
    metrics = mini.metrics("causes")
    assert metrics["accuracy"] == pytest.approx((found["actual"] == found["predicted"]).sum() / 179)
    assert metrics["macro_f1"] > 0.95 > 0.3 > metrics["majority_macro_f1"]


def test_each_fault_is_put_down_to_its_own_sensor(mini):
    importance = mini.table("causes", "importance.csv")
    assert "noise" not in importance["feature"].tolist()  # a condition is never blamed
    first = importance.groupby("label")["feature"].first()
    assert (first["bearing wear"], first["leak/seal"]) == ("temp", "pressure")


def test_the_stored_models_read_and_classify_new_files(mini):
    (new := mini.folder / "new.csv").write_text("noise,pressure,temp\n0,0.1,8\n0,-8,0\n0,60,-60\n")
    found = score(mini.results / "analyses/causes/model", new).predictions
    assert found["predicted"].tolist() == ["bearing wear", "leak/seal", "unknown"]

    logs = sorted(mini.results.glob("work/simulated/furnace/logs/*"))
    found = score(mini.results / "analyses/paper/model", logs).predictions
    known = mini.table("paper", "predictions.parquet")
    assert found["time"].equals(known["time"])
    assert (found["predicted"] == known["predicted"])[known["fold"].isna()].all()


def test_the_papers_tables_and_figures_are_produced(mini):
    folder = mini.results / "analyses/paper"
    assert {path.name[:6] for path in folder.glob("tables/table*")} == {f"table{n}" for n in "2345"}
    assert {path.name[6] for path in folder.glob("figures/figure*")} == set("5678")
    mini.assert_reproduces("paper", "diagnosis")
    cases = mini.table("paper", "tables/table2_fault_statistics.csv").set_index("fault")
    assert cases.loc["Temperature", ["cases", "samples"]].tolist() == [2, round(2 * 1007 / 86)]
    assert cases["samples"].sum() == mini.metrics("paper")["rows"]
    assert mini.metrics("paper")["features"] == 203
    table = mini.table("paper", "tables/table3_performance.csv")
    assert table["classifier"].tolist() == ["DNN", "DT", "majority class"]
    np.testing.assert_allclose(table["precision"], table["accuracy"])
    assert "Table 5. Global explanations" in (mini.results / "report.html").read_text("utf-8")


def test_deep_shap_adds_up_and_finds_the_injected_parameters(mini):
    metrics = mini.metrics("paper")
    assert metrics["shap"]["largest_residual"] < 1e-4
    assert metrics["hit_rate"]["DeepSHAP"] > 1.5 * metrics["hit_rate"]["chance"]


def test_a_new_setting_reruns_only_its_own_stage(mini):
    mini.configure(CONFIG.replace("explained_rows: 3", "explained_rows: 2"))
    plan = mini.faultlens("run", "--dry-run")
    assert "rule explain_diagnoses" in plan
    assert not any(f"rule {r}" in plan for r in ("label_samples", "validate_", "fit_classifier"))


def test_a_table_with_one_class_fails_the_run_with_its_reason(project):
    (project.folder / "a.csv").write_text("x,y\n" + "1,ok\n2,ok\n" * 10)
    console = project.configure("datasets: {a: {files: a.csv, label: y}}").faultlens(
        "run", fails=True
    )
    assert "needs at least two classes, and the rows have only 'ok'" in console
    assert "Traceback" not in console
    assert (project.results / "report.html").exists()
