"""The board of a `forecast` analysis. Its known faults are the crossings of the limit."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from faultlens.evaluate.board import FALSE, by_alarm, count_faults, fill_board
from faultlens.evaluate.board_lines import Watched
from faultlens.evaluate.forecast.run import Run, Runs
from faultlens.evaluate.study import Study
from faultlens.evaluate.wording import amount, causes, lasting
from faultlens.forecast.triggers import watched as watched_column

MARKS = ["id", "sensor", "start", "end"]


def forecast_board(study: Study, runs: Runs, alarms: pd.DataFrame, sensors: pd.DataFrame) -> None:
    """`alarms` and `sensors` are the public tables, and the study has its `regions`."""
    watched = {asset: _watched(run) for asset, run in runs.items()}
    units = {asset: run.quality["columns"]["units"] for asset, run in runs.items()}
    owners = zip(sensors["asset"], sensors["sensor"], strict=True)
    sensors = sensors.assign(
        unit=[units[asset].get(name, "") for asset, name in owners], kind="level"
    )
    marks = study.tables.get("regions", pd.DataFrame(columns=MARKS))
    # The marks of a standing alarm hold only noise.
    marks = marks[marks["id"].isin(alarms["id"][~alarms["standing"].astype(bool)])]
    named, marked = by_alarm(sensors), by_alarm(marks)
    rows: list[dict[str, Any]] = []
    faults: list[dict[str, Any]] = []
    for asset, run in runs.items():
        own, one = alarms[alarms["asset"] == asset], watched[asset]
        rows += [
            _alarm(run, one, alarm, side, named[alarm.id], marked.get(alarm.id, []))
            for alarm, side in zip(own.itertuples(), run.alarms["side"], strict=True)
        ]
        faults += [{"asset": asset} | row for row in _crossings(run, own)]
    fill_board(study, watched, rows, sensors, faults)
    study.board["marks"] = marks[MARKS]

    run, figures = next(iter(runs.values())), study.metrics
    if run.alarming.limits:
        study.headline["alarms"] = f"{len(alarms):,}"
        lead = pd.to_timedelta(figures["median_lead_hours"], "h")
        count_faults(
            study,
            figures["faults"],
            figures["faults_warned"],
            lead,
            "median lead time",
            figures["days"],
        )
    study.headline["typical error (RMSE)"] = amount(figures["rmse"], run.unit)
    if len(runs) == 1:
        study.lead(_outlook(run, *watched.values()))
    study.figure_notes["labels"] = {
        "value": "actual",
        "reference": f"forecast, {run.grid.labels[-1]} ahead",
        "target": f"{run.target} and its forecast",
        "title": run.target + f" ({run.unit})" * (run.unit not in run.target),
        "unit": run.unit,
        "levels": list(run.alarming.limits.values()),
    }


def _watched(run: Run) -> Watched:
    rows = run.forecasts[run.forecasts["horizon"] == run.grid.labels[-1]].set_index("time")
    forecast = rows.filter(["predicted", "low", "high"]).rename(columns={"predicted": "reference"})
    # Every reading, since a crossing may fall between the moments that were forecast.
    actual = run.part(2)[run.target].dropna()
    line = actual.to_frame("value").join(forecast, how="outer")
    line["value"] = line["value"].fillna(rows["actual"])
    due = rows.index.to_series().reindex(line.index)
    near = due.bfill() - due.ffill() <= 2 * run.grid.between_forecasts
    line[forecast.columns] = line[forecast.columns].interpolate("time").where(near)
    return Watched(
        run.clock,
        line,
        lambda name: run.part(2)[name].to_frame("value"),
        run.forecasts["issued"].max(),
        run.forecasts["alarm"].mean(),
        [run.readings[name] for name in run.sensors],
    )


def _alarm(
    run: Run, one: Watched, alarm: Any, side: int, named: list[Any], marks: list[Any]
) -> dict[str, Any]:
    limit, clock = run.alarming.limits[side], one.clock
    verb = "may rise above" if side > 0 else "may fall below"
    verb = "is heading fast for" if alarm.trigger == "rise" else verb
    brief = f"{run.target} {verb} {limit:g} {run.unit}".strip()
    brief += f" at {clock.moment(alarm.expected_at, alarm.start)}"
    if alarm.standing:
        what = f"{brief}. No brief sign, but a lasting level: {causes(named)}"
        note = "Each sensor's median in the window is set against its mean in training."
    else:
        signs = [mark for mark in marks if mark.sensor == named[0].sensor]
        began = max(signs, key=lambda mark: mark.contribution).start if signs else alarm.start
        what = f"{brief}. The sign, from {clock.moment(began, alarm.start)}: {causes(named)}"
        note = "Each sensor is read where it contributed most, against its median in the window."
    ongoing = alarm.end == one.last
    banded = watched_column(run.forecasts.columns, run.alarming, side) != "predicted"
    reached = f"{'band' if banded else 'forecast'} reached {amount(alarm.peak, run.unit, limit)}"
    return alarm._asdict() | {
        "at": alarm.start,
        "since": alarm.start - run.grid.window,
        "until": alarm.end + 2 * run.pause,
        "excess": side * (alarm.peak - limit),
        "rows": (alarm.end - alarm.start) // clock.step + 1,
        "ongoing": ongoing,
        "stuck": False,
        "what": what,
        "brief": brief,
        "note": f"The {reached}. {note}",
        "tag": "still in alarm" if ongoing else FALSE * bool(alarm.false),
    }


def _crossings(run: Run, alarms: pd.DataFrame) -> Iterator[dict[str, Any]]:
    for fault in run.faults.itertuples():
        peak = amount(fault.peak, run.unit, run.alarming.limits[fault.side])
        row: dict[str, Any] = {
            "label": f"{run.target} reached {peak}",
            "when": run.clock.span(fault.onset, fault.end),
        }
        row |= {"start": fault.onset, "end": fault.end, "at": fault.onset, "onset_known": True}
        if pd.notna(fault.warned):
            row |= {
                "verdict": "found",
                "timing": f"Alarm {lasting(fault.onset - fault.warned)} before.",
            }
            row["alarm"] = alarms["id"][alarms["start"] <= fault.warned].iloc[-1]
        elif fault.foreseeable:
            row |= {"verdict": "missed", "timing": ""}
        else:
            row |= {"verdict": "not counted", "timing": "No forecast was issued before it."}
        yield row


def _outlook(run: Run, one: Watched) -> str:
    latest = run.forecasts.iloc[-1]
    text = f"The latest forecast, for {one.clock.span(latest['time'])}: {run.target} at "
    if "high" not in latest:
        return f"{text}{amount(latest['predicted'], run.unit)}."
    value, low, high = latest[["predicted", "low", "high"]]
    band = f"{amount(low, against=high)} to {amount(high, against=low)}"
    return f"{text}{amount(value, run.unit, value + high - low)} (band: {band})."
