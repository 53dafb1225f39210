"""What the report says, before any browser: findings, the ranking and the thinned lines."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.font_manager import findSystemFonts, fontManager

from faultlens.evaluate.compound.leads import lead_with_recordings
from faultlens.evaluate.diagnosis.leads import lead_with_classes
from faultlens.evaluate.fleet import attention
from faultlens.evaluate.study import Study
from faultlens.evaluate.thinning import extremes
from faultlens.evaluate.wording import Clock, amount
from faultlens.jobs.studies import save
from faultlens.report.style import panels, use_style

HOUR = pd.Timedelta(hours=1)


def at(row):
    return pd.Timestamp("2024-03-01") + row * HOUR


def section(name, ranked, errors=(), recipe="recommended"):
    about = {"name": name, "dataset": "plant", "kind": "anomaly", "recipe": recipe}
    return about | {"errors": errors, "ranked": ranked}


def leads(study):
    return [lead["text"] for lead in study.leads]


def test_findings_say_when_what_and_how_much_with_a_standing_alarm_first(run, study_of):
    jumpy = np.resize([6, -6], 10)
    alarms = [(314, 8, "exhaust [°C]", 41), (500, 3, "exhaust [°C]", 5), (700, 30, "oil", "stuck")]
    alarms += [(900, 10, "fan", jumpy), (2398, 2, "pump", -2.5)]
    study = study_of({"": run(alarms, sensors=("oil", "exhaust [°C]", "fan", "pump"))})
    assert leads(study) == [
        "08 Jun 2024 22:00 to 23:00: pump 2.5 °C below expected.",
        "30 Mar 2024 04:00 to 31 Mar 09:00: oil stuck at 412 °C (a sensor fault, not a machine "
        "fault).",
        "14 Mar 2024 02:00 to 09:00: exhaust 41 °C above expected.",
        "07 Apr 2024 12:00 to 21:00: fan jumps about, 6 °C off expected.",
    ]
    assert [lead["aside"] for lead in study.leads] == ["Still in alarm.", "", "1 more like it.", ""]


@pytest.mark.parametrize(
    ("zone", "start", "end", "words"),
    [
        (
            "Asia/Seoul",
            "2023-12-31 14:00",
            "2023-12-31 16:00",
            "31 Dec 2023 23:00 to 01 Jan 2024 01:00 KST",
        ),
        (
            "Europe/Berlin",
            "2024-10-27 00:30",
            "2024-10-27 01:10",
            "27 Oct 2024 02:30 CEST to 02:10 CET",
        ),
        (None, "2024-01-05 07:00", "2024-01-05 07:00", "05 Jan 2024 07:00 UTC"),
    ],
)
def test_times_are_the_sites_and_never_ambiguous(zone, start, end, words):
    assert Clock(zone, True, HOUR).span(pd.Timestamp(start), pd.Timestamp(end)) == words


def test_two_close_readings_get_the_digits_that_tell_them_apart():
    assert amount(101_325.4, "Pa") == "101,000 Pa"
    assert amount(101_325.4, "Pa", against=101_320) == "101,325.4 Pa"
    assert amount(0.000_012_34) == "1.23e-05"


def test_a_fleet_is_ranked_by_status_and_then_by_how_large_and_recent(run, study_of):
    fleet = {
        "quiet": run(),
        "long ago": run([(400, 50, "oil", 90)]),
        "last week": run([(2240, 5, "oil", 9)]),
        "yesterday": run([(2370, 5, "oil", 9)]),
        "gone": run(rows=1200),
        "frozen": run([(2300, 100, "oil", "stuck")]),
        "warm": run([(2390, 10, "oil", 3)]),
        "hot": run([(2390, 10, "oil", 30)]),
    }
    ranked = study_of(fleet).board["assets"]
    table = attention(
        [{"name": "plant", "errors": [{"asset": "broken", "error": "The file is empty."}]}],
        [section("health", ranked)],
    )
    assert list(zip(table["asset"], table["status"], strict=True)) == [
        ("hot", "in alarm"),
        ("warm", "in alarm"),
        ("broken", "no result"),
        ("frozen", "sensor fault"),
        ("gone", "silent"),
        ("yesterday", "recent alarm"),
        ("last week", "recent alarm"),
        ("long ago", "earlier alarm"),
        ("quiet", "no alarm"),
    ]
    why = table.set_index("asset")["why"]
    assert why["hot"] == "Since 08 Jun 2024 14:00, for 10 h: oil 30 °C above expected."
    assert "25 h before its last reading" in why["yesterday"]
    assert "50 days behind the fleet" in why["gone"]


def test_a_frozen_logger_is_not_called_fine(run, study_of):
    fleet = {name: run() for name in ("fine", "dead", "dying", "resting", "one sensor")}
    fleet["dead"].readings[:] = 7.0
    fleet["dying"].readings.iloc[2300:] = 7.0
    fleet["dying"].readings.iloc[2350::2] = np.nan
    fleet["resting"].readings.iloc[np.arange(2400) % 100 >= 60] = 7.0
    fleet["one sensor"].readings["oil"] = 7.0
    study = study_of(fleet)
    ranked = study.board["assets"].set_index("asset")
    assert list(ranked.index[:2]) == ["dead", "dying"]
    assert list(ranked["status"]) == ["sensor fault"] * 2 + ["no alarm"] * 3
    assert ranked["why"]["dying"].startswith("No reading has changed since 04 Jun 2024 20:00")
    assert leads(study)[0].startswith("dead: No reading has changed since 01 Mar 2024 00:00")


def test_an_asset_is_listed_once_under_its_most_urgent_analysis(run, study_of):
    calm = study_of({"a": run(), "b": run(), "c": run()}).board["assets"]
    hot = {name: study_of({name: run([(2390, 10, "oil", 3)])}).board["assets"] for name in "ac"}
    short = [{"asset": "b", "error": "Too short."}]
    paper = section("paper", hot["c"], recipe="published")
    table = attention([], [section("first", calm), section("second", hot["a"], short), paper])
    assert list(attention([], [paper])["status"]) == ["in alarm"]
    assert table[["rank", "asset", "status", "analysis"]].to_numpy().tolist() == [
        [1, "a", "in alarm", "second"],
        [2, "b", "no result", "second"],
        [3, "c", "no alarm", "first"],
    ]


def test_known_faults_are_found_missed_or_not_counted(run, study_of):
    events = [
        {"start": at(100), "end": at(110), "label": "early"},
        {"start": at(500), "end": at(530), "label": "leak"},
        {"start": at(900), "end": at(930), "label": "crack"},
        {"failure": at(2001), "label": "seizure"},
    ]
    alarms = [(503, 20, "oil", 5), (1200, 5, "oil", 5), (1929, 9, "exhaust", 5)]
    study = study_of({"": run(alarms, events=events)})
    faults = study.board["faults"].set_index("label")
    assert list(faults["verdict"]) == ["not counted", "found", "missed", "found"]
    assert faults["timing"]["leak"] == "Alarm 3 h after it began, 27 h before it ended."
    assert faults["timing"]["seizure"] == "Alarm 3 days before the failure."
    assert list(faults["alarm"].dropna()) == [1, 3]
    assert list(study.board["alarms"]["tag"]) == ["during leak", "no known fault", "before seizure"]
    assert [study.headline[key] for key in ("faults found", "false alarms")] == ["2 of 3", "1"]
    strict = study_of({"": run(alarms, events=events)}, sustained="12h").board["faults"].iloc[-1]
    assert list(strict[["verdict", "timing"]]) == ["missed", "Only an alarm too brief to count."]


@pytest.mark.parametrize("seed", range(5))
def test_the_extremes_of_each_bucket_are_those_that_pandas_finds(seed):
    rng = np.random.default_rng(seed)
    values = pd.Series(rng.integers(0, 9, 500), dtype=float).mask(rng.random(500) < 0.3)
    edges = np.union1d([0], rng.integers(0, 500, 150))
    buckets = values.dropna().groupby(lambda row: np.searchsorted(edges, row, "right"))
    assert list(extremes(values.to_numpy(), edges)) == sorted(
        {*buckets.idxmin(), *buckets.idxmax()}
    )


def test_a_line_is_broken_where_the_log_pauses_and_nowhere_else(run, study_of):
    one = run(rows=60_000, step="1min")
    one.scores = one.scores.drop(one.scores.index[30_000:33_000])
    lines = study_of({"": one}).board["lines"]
    (resumed,) = lines["time"][lines["paused"]]
    assert abs(resumed - one.scores.index[30_000]) < pd.Timedelta(minutes=10)


def test_a_diagnosis_leads_with_the_unlabelled_rows_and_the_signs_of_each_class():
    classes = {"label": ["leak", "wear"], "recall": [1, 0.5], "rows": [8, 4]}
    signs = {"label": ["wear"], "feature": ["rms"], "median": [4.5], "median_elsewhere": [1.0]}
    study = Study({"accuracy": 10 / 12, "majority_accuracy": 8 / 12})
    study.tables["classes"] = pd.DataFrame(classes | {"mistaken_for": [None, "leak"]})
    study.tables["signs"] = pd.DataFrame(signs)
    rows = {"actual": ["leak", None, None, None], "predicted": ["leak", "leak", "wear", "wear"]}
    lead_with_classes(study, pd.DataFrame(rows))
    assert leads(study)[1] == "Diagnosed, of 3 rows without a label: 2 as 'wear', 1 as 'leak'."
    assert leads(study)[3] == (
        "'wear' is recognised in 50% of its 4 rows, and otherwise mostly taken for 'leak'. "
        "It is told by rms (4.5, against 1 elsewhere)."
    )


def test_a_compound_analysis_leads_with_its_mistakes_and_owns_up_to_a_leaky_test():
    files = {"actual": ["a;b", "a", ""], "predicted": ["a", "a", ""], "right": [False, True, True]}
    study = Study({"split": "block"}, {"recordings": pd.DataFrame(files)})
    lead_with_recordings(study)
    assert "2 of 3 recordings" in leads(study)[0]
    assert leads(study)[0].endswith("Expect less of new recordings.")
    assert leads(study)[1] == "Wrong: a + b taken for a (1 recording)."


def test_a_study_across_analyses_gets_a_section(run, report, tmp_path):
    table = pd.DataFrame({"analysis": ["health"], "ridge": [12.345]})
    save(Study(tables={"table8_rmse": table}), [], True, tmp_path / "csv", tmp_path / "forecast")
    page = (report({"": run()}, across=[tmp_path / "forecast"]) / "report.html").read_text("utf-8")
    assert ">12.35<" in page.partition('id="study-forecast"')[2]


@pytest.mark.parametrize(
    ("compared", "heading", "rows"),
    [
        (["health"], False, []),
        (["trial"], True, []),
        (["health", "trial"], False, ["trial"]),
    ],
)
def test_a_study_calls_only_its_simulated_rows_simulated(
    run, report, tmp_path, compared, heading, rows
):
    table = pd.DataFrame({"analysis": compared, "f1": 0.5})
    save(Study(tables={"detectors": table}), [], True, tmp_path / "csv", tmp_path / "scoreboard")
    folder = report({"": run()}, across=[tmp_path / "scoreboard"], simulated_twin=True)
    page = (folder / "report.html").read_text("utf-8").partition('id="study-scoreboard"')[2]
    above, _, body = page.partition("</section>")[0].partition("<tbody>")
    assert ("simulated data" in above) == heading
    assert re.findall(r"<td>(\w+) <span[^>]*>simulated data", body) == rows


@pytest.mark.filterwarnings("error:Glyph")
def test_figure_labels_are_text_with_real_glyphs_even_of_a_font_installed_lately(monkeypatch):
    if not any("NotoSansCJK" in path for path in findSystemFonts()):
        pytest.skip("the font Noto Sans CJK is not installed")
    monkeypatch.setattr(
        fontManager, "ttflist", [f for f in fontManager.ttflist if "DejaVu" in f.name]
    )
    use_style()
    figure, (axes,) = panels(1, 1, 1)
    axes.set_title(r"온도 排気おんど $\nosuchcommand$")
    figure.savefig(io.BytesIO())
