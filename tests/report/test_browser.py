"""The page as an engineer uses it, in headless Chromium."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

ALARMS = [(314, 8, "exhaust", 41), (900, 40, "oil", -7), (1500, 5, "exhaust", 12)]
ALARMS += [(900, 40, "exhaust", 3)]


def plotted(page, plot, name):
    """One trace of a plot, by time."""
    trace = page.locator(plot).first.evaluate("(p, n) => p.data.find((t) => t.name === n)", name)
    return pd.Series(trace["y"], pd.to_datetime(trace["x"]), float).dropna()


def in_view(page):
    ends = page.locator(".timeline").evaluate("(plot) => plot.layout.xaxis.range")
    return pd.to_datetime(ends, format="ISO8601")


def test_an_alarm_is_explained_on_a_click_or_a_key_and_on_the_sites_clock(run, report, visit):
    one = run(ALARMS, zone="Asia/Seoul")
    folder = report({"": one})
    page = visit(folder)
    title, detail = page.locator(".detail h3"), page.locator(".detail")

    page.get_by_role(
        "link", name="14 Mar 2024 11:00 to 18:00 KST: exhaust 41 °C above"
    ).last.click()
    expect(title).to_have_text("Alarm 1")
    expect(detail).to_contain_text("the first of its kind")
    seen, usual = (plotted(page, ".close-up .plot", name) for name in ("observed", "expected"))
    during = (seen - usual)["2024-03-14 11:00":"2024-03-14 18:00"]
    assert list(during) == pytest.approx([41] * 8, abs=0.02)
    assert seen["2024-03-14 10:00"] == pytest.approx(one.readings["exhaust"].iloc[313], abs=0.01)

    sign = page.locator(".timeline .trace:last-child .point").nth(1).bounding_box()
    page.mouse.click(sign["x"] + sign["width"] / 2, sign["y"] + sign["height"] / 2, delay=100)
    expect(title).to_have_text("Alarm 2")
    flag = page.locator(".flag").bounding_box()
    assert flag["x"] + flag["width"] / 2 == pytest.approx(sign["x"] + sign["width"] / 2, abs=2)
    expect(detail.locator(".share")).to_have_text(["70%", "30%"])
    expect(detail.locator(".close-up h4")).to_have_text(["oil", "exhaust"])
    detail.get_by_label("oil").uncheck()
    expect(detail.locator(".close-up h4")).to_have_text(["exhaust"])

    page.locator(".timeline").press("ArrowRight")
    expect(title).to_have_text("Alarm 3")
    detail.locator(".like").get_by_role("button", name="14 Mar 2024").press("Enter")
    expect(title).to_have_text("Alarm 1")
    page.locator(".list [aria-current]").press("ArrowUp")
    expect(page.locator(".list :focus")).to_contain_text("oil 7 °C below expected")
    expect(title).to_have_text("Alarm 2")

    page.get_by_role("button", name="Around the alarm").click()
    assert in_view(page).mean() == pd.Timestamp("2024-03-01 09:00") + pd.Timedelta(hours=919.5)
    page.get_by_role("button", name="Whole log").click()
    box = page.locator(".timeline .nsewdrag").first.bounding_box()
    page.mouse.move(box["x"] + 0.5 * box["width"], box["y"] + 100)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.75 * box["width"], box["y"] + 100, steps=3)
    page.mouse.up()
    # Of the three peaks only the one of 12 is left in view, and the height follows.
    page.wait_for_function("10 ** document.querySelector('.timeline').layout.yaxis.range[1] < 30")
    assert list((in_view(page) - pd.Timestamp("2024-03-01")).days) == pytest.approx([50, 75], abs=1)

    with page.expect_download() as saved:
        page.get_by_role("button", name="alarms.csv").click()
    assert saved.value.path().read_bytes() == (folder / "alarms.csv").read_bytes()


def test_names_stay_text_everywhere(run, report, visit):
    odd = "=</script><b>%{y} $x$ &amp; 온도/排気"
    start = pd.Timestamp("2024-04-20")
    events = [{"start": start, "end": start + pd.Timedelta(days=1), "label": odd}]
    one = run([(2390, 10, odd, 9)], sensors=(odd, "oil"), events=events)
    one.monitor.features.units[odd] = "<i>"
    folder = report({odd: one, "__proto__": run()}, unreadable=[f"{odd}2"])
    page = visit(folder)

    expect(page.locator("#attention .row b")).to_have_text([odd, f"{odd}2", "__proto__"])
    expect(page.locator(".close-up h4")).to_have_text(odd)
    expect(page.locator(".close-up .ytitle")).to_have_text("<i>")
    expect(page.locator(".faults")).to_contain_text(odd)
    for name in ("alarm", "fault missed"):
        page.locator(".timeline").evaluate(
            "(p, n) => Plotly.Fx.hover(p, [{curveNumber: p.data.findIndex((t) => t.name === n),"
            "pointNumber: 0}], 'xy2')",
            name,
        )
        expect(page.locator(".timeline .hovertext")).to_contain_text(odd)
    for role, name in (("button", "alarms.csv"), ("link", "attention.csv")):
        with page.expect_download() as saved:
            page.get_by_role(role, name=name).click()
        assert pd.read_csv(saved.value.path())["asset"][0] == f"'{odd}"

    page.locator("#attention .row").last.click()
    expect(page.locator(".asset option:checked")).to_have_text("__proto__ (no alarm)")
    expect(page.locator(".detail")).to_be_hidden()


def test_a_wild_or_missing_reading_leaves_the_rest_of_its_line_exact(run, report, visit):
    one = run([(314, 8, "exhaust", 41)])
    one.readings.iloc[300, 1], one.explanation.expected.iloc[302, 1] = -3.4e38, np.nan
    page = visit(report({"": one}))
    for name, true in (("observed", one.readings), ("expected", one.explanation.expected)):
        drawn, true = plotted(page, ".close-up .plot", name), true["exhaust"][290:330].dropna()
        assert dict(drawn[true.index[0] : true.index[-1]]) == pytest.approx(dict(true), abs=0.01)


def test_a_year_of_minutes_stays_small_and_keeps_every_peak(run, report, visit):
    rng, sensors = np.random.default_rng(1), tuple("abcd")
    rows = np.arange(1000, 525_000, 250) + rng.integers(0, 200, 2096)
    spikes = [(row, 1, rng.choice(sensors), rng.uniform(2, 50)) for row in rows]
    one = run(spikes, rows=525_600, step="1min", sensors=sensors)
    one.scores.iloc[300_123, 0] = 0.99  # a near miss
    folder = report({"": one})
    assert (folder / "report.html").stat().st_size < 6e6

    page = visit(folder)
    drawn, peaks = plotted(page, ".timeline", "score"), one.scores["score"].iloc[[*rows, 300_123]]
    assert list(drawn[peaks.index]) == pytest.approx(list(peaks), abs=1e-3)
    assert len(drawn) < len(one.scores) / 5
    page.get_by_role("link", name="expected").nth(1).click()  # the largest, far down the list
    largest = one.scores["score"].idxmax()
    expect(page.locator(".list [aria-current]")).to_contain_text(f"{largest:%d %b %Y %H:%M}")
    assert page.locator(".list li").count() <= 50
    page.get_by_label("Search the alarms").fill("25 dec")
    on_the_day = one.scores.index[rows].normalize() == "2024-12-25"
    assert page.locator(".list li").count() >= on_the_day.sum() > 0
    expect(page.locator(".list li").filter(has_not_text="Dec")).to_have_count(0)
