import json
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from faultlens.config.public import SOURCES, public_files
from faultlens.errors import InputError
from faultlens.jobs.files import write_csv, write_json
from faultlens.jobs.fingerprint import PACKAGE, files_hash, reached
from faultlens.jobs.shard import folder_name
from faultlens.logs.download import download

ROOT = Path(__file__).parents[2]
MIRROR = ROOT.parent / "shared" / "data"


def scripts_that_reach(name):
    return {s.stem for s in (ROOT / "scripts").glob("*/*.py") if PACKAGE / name in reached(s)}


def test_an_edit_reruns_only_the_rules_that_reach_it():
    drawing = scripts_that_reach("report/figures.mplstyle")
    assert "plot_detection" in drawing
    assert all(name.startswith("plot_") for name in drawing)
    assert scripts_that_reach("report/web/board.js") == {"render_report"}
    assert scripts_that_reach("report/captions/anomaly.toml") == {"render_report"}
    assert scripts_that_reach("explain/rbf_kernel.py") == {
        "explain_scores",
        "evaluate_results",
        "compare_detectors",
        "collect_scoreboard",
    }
    assert "fit_detector" in scripts_that_reach("detect/reconstruction.py")
    assert not {"fit_detector", "ingest_logs"} & scripts_that_reach("simulate/inject.py")


def test_a_file_replaced_by_an_older_one_of_the_same_size_is_noticed(tmp_path):
    (log := tmp_path / "a.csv").write_text("1")
    before = files_hash([log])
    assert files_hash([log]) == before
    log.write_text("2")
    os.utime(log, (0, 0))
    assert files_hash([log]) != before


def test_any_asset_gets_a_safe_folder_of_its_own():
    names = ["", ".", "..", "a/b", "a_b", "a b", "a\\b", "터빈", "ポンプ", "x" * 300, "-rf", "<b>"]
    folders = [folder_name(name) for name in names]
    assert len(set(folders)) == len(names)
    assert all(
        f.isascii() and len(f) < 99 and Path(f).name == f and f[0] not in ".-" for f in folders
    )


def test_names_stay_text_in_a_spreadsheet_and_numbers_stay_numbers(tmp_path):
    write_csv(pd.DataFrame({"=x": ["=1+1", "@a", "b"], "n": [-1.5, 2, 3]}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text().split() == ["'=x,n", "'=1+1,-1.5", "'@a,2", "b,3"]


def test_json_is_strict(tmp_path):
    write_json({"a": np.nan, "b": np.int64(2), "c": [np.float32("inf")]}, tmp_path / "m.json")
    assert json.loads((tmp_path / "m.json").read_text()) == {"a": None, "b": 2, "c": [None]}


def test_a_changed_or_absent_public_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="Cannot fetch"):
        download("skab_anomaly_free", tmp_path / "out", tmp_path)
    file = tmp_path / "skab" / public_files("skab_anomaly_free")[0].path
    file.parent.mkdir(parents=True)
    file.write_text("something else")
    with pytest.raises(InputError, match="SHA-256"):
        download("skab_anomaly_free", tmp_path / "out", tmp_path)
    assert not list((tmp_path / "out").rglob("*.csv"))


@pytest.mark.skipif(not MIRROR.is_dir(), reason="the public datasets are not in ../shared/data")
@pytest.mark.parametrize("name", SOURCES)
def test_the_ledgers_checksums_are_those_of_the_real_files(name, tmp_path):
    download(name, tmp_path, MIRROR)
    assert all((tmp_path / file.path).stat().st_size for file in public_files(name))
    shutil.rmtree(tmp_path)
