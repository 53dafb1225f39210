"""What a run does around its jobs: the ledger, the cache, the lock and the account of a failure."""

import errno
import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from faultlens.atomic import replacing
from faultlens.errors import InputError
from faultlens.jobs import cache, failures, ledger, lock
from faultlens.jobs.job import CACHE, DONE, FAILED
from faultlens.jobs.shard import Shard

OLD, NEW = "0" * 12, "1" * 12


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(*names, text="x"):
    for path in map(Path, names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return list(names)


def files(folder):
    return {str(path.relative_to(folder)) for path in Path(folder).rglob("*") if path.is_file()}


def test_only_what_the_same_config_declared_and_dropped_is_removed():
    write("results/analyses/a/tables/t.csv", "results/analyses/a/notes.txt")
    kept = write("results/analyses/b/alarms.csv")
    ledger.update("one", ["results/analyses/a/tables", *kept], [], whole=True)
    ledger.update("two", write("results/analyses/c/alarms.csv"), [], whole=True)
    assert ledger.update("one", kept, [], whole=False) == []
    assert ledger.update("one", kept, [], whole=True) == ["results/analyses/a/tables"]
    assert files("results/analyses") == {"a/notes.txt", "b/alarms.csv", "c/alarms.csv"}


def test_another_config_that_takes_a_name_clears_its_folder():
    ledger.update("one", write("results/analyses/a/scores.parquet"), [], whole=True)
    ledger.update("two", write("results/analyses/a/importance.csv"), [], whole=True)
    assert files("results/analyses") == {"a/importance.csv"}


def test_a_result_that_has_become_an_input_is_neither_removed_nor_replaced():
    (log,), folder = write("results/work/simulated/a/logs/1.csv"), "results/work/simulated/a"
    ledger.update("one", [folder], [], whole=True)
    with pytest.raises(InputError, match=f"would replace {folder}"):
        ledger.update("one", [folder], [Path(log)], whole=True)
    ledger.update("one", [], [Path(log)], whole=True)
    assert Path(log).exists()


def test_a_stale_link_goes_and_what_it_points_to_stays():
    write("mine/model.json", "results/analyses/a/notes.txt")
    Path("results/analyses/a/model").symlink_to(Path("mine").absolute())
    ledger.update("one", ["results/analyses/a/model", "mine"], [], whole=True)
    assert ledger.update("one", [], [], whole=True) == ["results/analyses/a/model"]
    assert files("mine") == {"model.json"}


def test_the_cache_loses_old_code_leftovers_and_then_what_was_used_longest_ago():
    ours = [f"fit-{NEW}/{name}" for name in ("a/output.pkl", "b.pt", "c.zip")]
    others = [f"unused-{OLD}/d.pt", "mine/e.pt"]
    for used, name in enumerate([*ours, *others]):
        os.utime(*write(CACHE / name, text="x" * 100), (used, 0))
    write(CACHE / f"fit-{OLD}/f.pt", CACHE / f"fit-{NEW}/g.1.part", CACHE / f"fit-{NEW}/a/m.json")
    assert cache.prune({"fit": NEW}, most_bytes=250) == 200
    assert files(CACHE) == {ours[2], *others}


def test_a_shared_job_works_only_on_the_assets_that_changed():
    worked = []

    def run(name, values, setting=0):
        source = Shard(f"{name}/in")
        source.fill(dict.fromkeys(values), lambda a, folder: write(folder / "v", text=values[a]))

        def work(asset, folder):
            worked.append(asset)
            write(folder / "model/v", text=(source[asset] / "v").read_text() * 2)

        params = type("Params", (list,), {"code": NEW})([setting])
        job = SimpleNamespace(rule="double", input=[source.path], params=params)
        (made := Shard(f"{name}/out")).fill(source.errors, cache.unless_unchanged(job, work))
        return [(made[asset] / "model/v").read_text() for asset in values]

    assert run("first", {"A": "1", "B": "1"}) == ["11", "11"]
    assert run("changed", {"A": "1", "B": "2"}) == ["11", "22"]
    assert worked == ["A", "B", "B"]
    run("setting", {"A": "1", "B": "2"}, setting=1)
    for path in CACHE.rglob("*.zip"):
        path.write_bytes(path.read_bytes()[:-30])
    assert run("damaged", {"A": "1", "B": "2"}) == ["11", "22"]
    assert worked[3:] == ["A", "B", "A", "B"]


def test_a_full_disk_is_not_stored_as_an_assets_error():
    def work(asset, folder):
        raise InputError("Cannot unpack.") from OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(InputError):
        Shard("out").fill({"A": None}, work)


def test_an_interrupted_write_leaves_the_old_file():
    (path,) = write(Path("a/record.json"), text="old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as part:
        part.write_text("half")
        raise KeyboardInterrupt
    assert (files("a"), path.read_text()) == ({"record.json"}, "old")


def test_a_run_or_its_job_keeps_other_runs_out():
    lock.LOCK.parent.mkdir()
    with lock.claim():
        job = lock.join()
        with pytest.raises(InputError, match="Another run"):
            lock.claim()
    with job, pytest.raises(InputError, match="Another run"):
        lock.claim()
    lock.claim().close()


def test_each_failed_job_of_a_group_gets_its_reason():
    logs = write("results/a.log", text=f"Started\nTraceback\n{FAILED}KeyError: 'x'\n")
    logs += write("results/b.log", text="Started\n") + write("results/c.log", text=DONE)
    crashed, killed = failures.reasons([*logs, "results/never_started.log"])
    assert crashed == "a failed (see results/a.log): KeyError: 'x'"
    assert killed.startswith("b failed (see results/b.log): it was killed")


def test_an_asset_that_trips_a_bug_costs_the_others_nothing(tmp_path):
    shard = Shard(tmp_path)
    shard.fill({"A": None, "B": None}, lambda asset, folder: {"B": 1}[asset])
    assert "KeyError('A')" in shard.errors["A"]
    assert shard.errors["B"] is None
