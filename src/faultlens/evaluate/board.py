"""What the report's interactive part shows of an analysis that watches logs."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from faultlens.evaluate.board_lines import Watched, board_lines
from faultlens.evaluate.fleet import frozen, rank_assets
from faultlens.evaluate.study import Study
from faultlens.evaluate.wording import amount, lasting

LEADS = 5
FALSE = "false alarm"  # as an alarm's `tag`
TIME = "datetime64[us]"
# Beside the public table's columns. `at` is where the timeline points to it, `since` and `until`
# bound its close-up, and `stuck` says that its first sensor is at fault.
ALARMS = {"asset": "str", "id": int, "start": TIME, "end": TIME, "pattern": int, "at": TIME}
ALARMS |= {"since": TIME, "until": TIME, "excess": float, "rows": int, "ongoing": bool}
ALARMS |= {"stuck": bool, "what": "str", "brief": "str", "note": "str", "tag": "str"}
FAULTS: dict[str, Any] = {"asset": "str", "label": "str", "start": TIME, "end": TIME, "at": TIME}
FAULTS |= {"onset_known": bool, "when": "str", "verdict": "str", "timing": "str", "alarm": "Int64"}


def fill_board(
    study: Study,
    watched: Mapping[str, Watched],
    alarm_rows: list[dict[str, Any]],
    sensors: pd.DataFrame,
    fault_rows: list[dict[str, Any]],
) -> None:
    """The rows have the keys of `ALARMS` and `FAULTS`; `sensors` is `alarm_sensors` with units."""
    alarms = pd.DataFrame(alarm_rows, columns=list(ALARMS)).astype(ALARMS)
    spans = [(watched[row.asset].clock, row.start, row.end) for row in alarms.itertuples()]
    alarms["when"] = [clock.span(start, end) for clock, start, end in spans]
    alarms["lasted"] = [lasting(end - start + clock.step) for clock, start, end in spans]
    # Length counts, but not so much that a slight lasting shift outranks a sudden great one.
    alarms["size"] = alarms.pop("excess").clip(lower=1e-9) * np.log2(1 + alarms.pop("rows"))
    leads = alarms.sort_values(["ongoing", "size"], ascending=False, kind="stable")
    leads = leads.drop_duplicates(["asset", "pattern"]).head(LEADS)
    alarms["lead"] = pd.Series(range(len(leads)), leads.index, float)
    like = alarms.value_counts(["asset", "pattern"]) - 1
    for row in leads.itertuples():
        others = int(like[row.asset, row.pattern])
        aside = ["Still in alarm."] * row.ongoing + ["A false alarm."] * (row.tag == FALSE)
        aside += [f"{others:,} more like it."] * bool(others)
        study.lead(
            f"{row.asset}{', ' * bool(row.asset)}{row.when}: {row.what}.", row.id, " ".join(aside)
        )

    stills = {asset: frozen(one) for asset, one in watched.items()}
    for asset in [asset for asset in stills if stills[asset]][:LEADS]:
        study.lead(f"{asset}{': ' * bool(asset)}{stills[asset]}")
    ranked = rank_assets(watched, alarms, stills)
    if "" not in watched:
        study.tables["assets"] = ranked
    sensors = sensors.astype({"id": int})
    values = list(zip(sensors["observed"], sensors["expected"], sensors["unit"], strict=True))
    study.board |= {
        "assets": ranked.assign(
            trained_to=pd.Series([watched[a].trained_to for a in ranked["asset"]], dtype=TIME)
        ),
        "alarms": alarms.drop(columns=["lead", "brief", "stuck", "ongoing"]),
        "sensors": sensors[["id", "sensor", "share", "unit"]].assign(
            observed=[amount(seen, unit, usual) for seen, usual, unit in values],
            expected=[amount(usual, unit, seen) for seen, usual, unit in values],
            level=sensors["expected"],
            kind=sensors["kind"].replace({"level": "", "scatter": "jumps about"}),
        ),
        "faults": pd.DataFrame(fault_rows, columns=list(FAULTS)).astype(FAULTS),
        "lines": board_lines(watched, alarms, sensors),
    }
    study.figure_notes["zone"] = next(iter(watched.values())).clock.zone


def by_alarm(table: pd.DataFrame) -> dict[int, list[Any]]:
    """A table's rows by their `id`. With thousands of alarms, groupby would take seconds."""
    rows: dict[int, list[Any]] = {}
    for row in table.itertuples():
        rows.setdefault(row.id, []).append(row)
    return rows


def count_faults(
    study: Study, faults: int, found: int, lead: pd.Timedelta, words: str, days: float
) -> None:
    """The headline figures against the known faults. `lead` is a median, named by `words`."""
    if faults:
        study.headline |= {
            "faults found": f"{found:,} of {faults:,}",
            "missed": f"{faults - found:,}",
        }
    if pd.notna(lead):
        study.headline[words] = lasting(lead)
    study.headline["false alarms"] = f"{study.metrics['false_alarms']:,}"
    if study.metrics["false_alarms"] and days >= 7:
        rate = study.metrics["false_alarms_per_30_days"]
        study.headline["false alarms per 30 days"] = amount(float(f"{rate:.2g}"))
