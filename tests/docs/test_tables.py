"""The tool that fills the docs' tables, and the pages that it has filled."""

import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

DOCS = Path(__file__).parents[2] / "docs"
tables = SimpleNamespace(**runpy.run_path(str(DOCS / "tables.py")))
QUERY = """SELECT method AS Method, f1, rate AS [False alarms:.1%], rows
FROM [mine/analyses/a/scores.csv] WHERE method != 'chance'"""


def page(query=QUERY, form=""):
    return f"Before.\n\n<!-- table{form}\n{query}\n-->\n<!-- end -->\n\nAfter.\n"


def rows(text):
    return [line for line in text.splitlines() if line.startswith("|")]


@pytest.fixture
def runs(tmp_path):
    for name, f1 in (("a", 0.126), ("b", 0.5)):
        (folder := tmp_path / "analyses" / name).mkdir(parents=True)
        (folder / "scores.csv").write_text(
            f"method,f1,rate,rows\n|z|,{f1},0.25,1200\nforest,1,,3\nchance,0,0,0\n"
        )
        (folder / "metrics.json").write_text(f'{{"shap": {{"hits": {f1}}}, "labels": [1, 2]}}')
    return {"mine": [tmp_path]}


def test_a_table_is_selected_rounded_and_renamed(runs):
    filled = tables.fill(page(), runs)
    assert rows(filled) == [
        "| Method | f1 | False alarms | rows |",
        "| --- | ---: | ---: | ---: |",
        r"| \|z\| | 0.13 | 25.0% | 1,200 |",
        "| forest | 1.00 |  | 3 |",
    ]
    assert filled.startswith("Before.")
    assert filled.endswith("After.\n")
    assert tables.fill(filled, runs) == filled
    assert not tables.faults(filled)


def test_files_and_folders_are_stacked(runs):
    query = "SELECT run, analysis, [shap.hits], labels FROM [mine/analyses/*/metrics.json]"
    filled = tables.fill(page(query, " .3f"), {"mine": runs["mine"] * 2})
    assert rows(filled)[3:5] == ["| 0 | b | 0.500 | 2 |", "| 1 | a | 0.126 | 2 |"]


def test_only_the_tables_of_the_given_runs_are_refreshed(runs):
    other = page(QUERY.replace("mine/", "other/"))
    assert tables.fill(other + page(), runs) == other + tables.fill(page(), runs)


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("0.13", "0.31", "was edited"),
        ("'chance'", "'forest'", "was edited"),
        ("[mine/analyses/a/scores.csv]", "(SELECT 1)", "has no source"),
        ("<!-- end", "<!-- gone", "incomplete"),
    ],
)
def test_an_edit_is_noticed_without_results(runs, old, new, fault):
    (found,) = tables.faults(tables.fill(page(), runs).replace(old, new))
    assert fault in found


@pytest.mark.parametrize(
    ("old", "new", "message"), [("/a/", "/c/", "there is no"), ("!= 'chance'", "= ''", "no rows")]
)
def test_a_table_is_never_left_empty(runs, old, new, message):
    with pytest.raises(ValueError, match=message):
        tables.fill(page(QUERY.replace(old, new)), runs)


@pytest.mark.parametrize("path", sorted(DOCS.rglob("*.md")), ids=lambda path: path.name)
def test_the_pages_tables_are_as_generated(path):
    assert not tables.faults(path.read_text("utf-8"))


@pytest.mark.parametrize("study", ["anomaly", "warning", "forecast", "compound", "diagnosis"])
def test_a_studys_results_are_generated_and_not_typed(study):
    text = (DOCS / "studies" / f"{study}.md").read_text("utf-8")
    assert "claims.csv]" in text
    assert not re.findall(r"\| *[\d.,]+%? *\|", tables.BLOCK.sub("", text))
