"""The board of an `anomaly` or `warning` analysis."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from faultlens.config.detection import Detection
from faultlens.evaluate.board import by_alarm, count_faults, fill_board
from faultlens.evaluate.board_lines import Watched
from faultlens.evaluate.detection.overview import DETECTORS
from faultlens.evaluate.detection.run import Run, Runs
from faultlens.evaluate.study import Study
from faultlens.evaluate.wording import amount, causes, lasting

MARGIN = 36  # the least rows on either side of an alarm in its close-up


def detection_board(
    study: Study, runs: Runs, settings: Detection, alarms: pd.DataFrame, sensors: pd.DataFrame
) -> None:
    """`alarms` and `sensors` are the public tables, and the study has been judged."""
    # The other detectors expect one value of a sensor throughout, which each alarm carries.
    modelled = settings.detector == "residual"
    watched = {asset: _watched(run, modelled) for asset, run in runs.items() if len(run.scores)}
    if not watched:
        return
    owners = zip(sensors["asset"], sensors["sensor"], strict=True)
    sensors = sensors.assign(unit=[runs[a].monitor.features.units[name] for a, name in owners])
    named, judged = by_alarm(sensors), "false_alarms" in study.metrics
    rows = [
        row
        for asset, own in alarms.groupby("asset")
        for row in _alarms(runs[asset], own, named, judged)
    ]
    table = study.tables.get("faults", pd.DataFrame(columns=["asset"]))
    faults = [
        {"asset": asset} | row
        for asset in watched
        for row in _faults(
            runs[asset], table[table["asset"] == asset], alarms[alarms["asset"] == asset]
        )
    ]
    fill_board(study, watched, rows, sensors, faults)
    if alarms.empty:
        study.lead(study.findings[0])
    study.headline["alarms"] = f"{len(alarms):,}"
    study.headline["tested rows in alarm"] = f"{amount(100 * study.metrics['alarm_rate'])}%"
    if judged:
        ahead = "lead_days" in table
        spans = [row["lead" if ahead else "delay"] for row in faults if row["verdict"] == "found"]
        count_faults(
            study,
            study.metrics["faults"],
            study.metrics["faults_found"],
            pd.to_timedelta(pd.Series(spans)).median(),
            "median lead time" if ahead else "median time to alarm",
            study.metrics["healthy_days"],
        )
    peak = max(
        (one.timeline["value"] / one.timeline["reference"]).max() for one in watched.values()
    )
    study.figure_notes["labels"] = {
        "value": "score",
        "reference": "threshold",
        "title": f"score ({DETECTORS[settings.detector][1]})",
        "log": study.figure_notes["log_scores"] and peak > 10,
    }


def _watched(run: Run, modelled: bool) -> Watched:
    def sensor(name: str) -> pd.DataFrame:
        frame = run.inputs[name].to_frame("value")
        return frame.assign(reference=run.explained.expected[name]) if modelled else frame

    return Watched(
        run.clock,
        run.scores[["score", "threshold"]].set_axis(["value", "reference"], axis=1),
        sensor,
        run.scores.index[-1],
        run.tested["alarm"].mean(),
        [run.inputs[name] for name in run.monitor.features.sensors],
        run.monitor.terms[0].trained_to,
    )


def _alarms(
    run: Run, alarms: pd.DataFrame, named: dict[int, list[Any]], judged: bool
) -> Iterator[dict[str, Any]]:
    """`judged` says that the dataset's faults are known."""
    scores = run.scores.loc[run.ids.index]
    peaks = scores["score"].groupby(run.ids).idxmax()
    counts, last = run.ids.groupby(run.ids).size(), run.scores.index[-1]
    trained_to = pd.Timestamp.min if run.in_sample else run.monitor.terms[0].trained_to
    limits = scores["threshold"][peaks]
    for alarm, at, limit, rows in zip(alarms.itertuples(), peaks, limits, counts, strict=True):
        margin = max(alarm.end - alarm.start, MARGIN * run.step)
        stuck = named[alarm.id][0].kind == "stuck"
        during = [f for f in run.faults if f.begin <= alarm.end and alarm.start <= f.end]
        tags = ["still in alarm"] * (alarm.end == last) + ["sensor fault"] * stuck
        if alarm.end <= trained_to:
            tags.append("in training")
        if during:
            relation = "during" if during[0].onset_known else "before"
            tags.append(f"{relation} {during[0].label or 'a known fault'}")
        elif judged and alarm.end > trained_to:
            tags.append("no known fault")
        yield alarm._asdict() | {
            "at": at,
            "since": max(alarm.start - margin, run.readings.index[0]),
            "until": min(alarm.end + margin, last + MARGIN // 6 * run.step),
            "excess": alarm.peak - limit,
            "rows": rows,
            "ongoing": alarm.end == last,
            "stuck": stuck,
            "what": causes(named[alarm.id]),
            "brief": causes(named[alarm.id], 1),
            "note": f"The score peaked at {amount(alarm.peak)}, against a threshold of "
            f"{amount(limit)}. Each sensor is read where it contributed most.",
            "tag": ", ".join(tags),
        }


def _faults(run: Run, table: pd.DataFrame, alarms: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """`table` has a row for each of the asset's tested faults."""
    tested = dict(zip(map(id, run.tested_faults), table.itertuples(), strict=False))
    for fault in run.faults:
        judged = tested.get(id(fault))
        if not (judged or fault.covers(run.scores.index).any()):
            continue
        fails = not fault.onset_known or fault.failure < fault.end
        row = {
            "label": fault.label or "fault",
            "start": fault.begin,
            "end": fault.end,
            "at": fault.failure if fails else fault.begin,
            "onset_known": fault.onset_known,
            "when": run.clock.span(
                fault.begin if fault.onset_known else fault.failure, fault.failure
            ),
            "verdict": "missed" if judged else "not counted",
            "timing": "" if judged else "It lies in the training period.",
        }
        if judged and judged.found:
            raised = judged.first_alarm
            first = max(raised, fault.begin)
            delay, lead = first - fault.begin, fault.failure - first
            words = [f"{lasting(delay)} after it began" if delay else "already on when it began"]
            words *= fault.onset_known
            outcome = "the failure" if fails else "it ended"
            early = lead >= pd.Timedelta(0)
            words.append(
                f"{lasting(lead)} before {outcome}" if early else "on the day of the failure"
            )
            row |= {
                "verdict": "found",
                "timing": f"Alarm {', '.join(words)}.",
                "alarm": alarms["id"][alarms["start"] <= raised].iloc[-1],
                "delay": delay,
                "lead": lead if early else pd.NaT,
            }
        elif judged:
            brief = alarms["id"][(alarms["start"] <= fault.end) & (alarms["end"] >= fault.begin)]
            if len(brief):
                row |= {"timing": "Only an alarm too brief to count.", "alarm": brief.iloc[-1]}
        yield row
