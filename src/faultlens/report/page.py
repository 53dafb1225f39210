"""The report: one HTML page that opens offline."""

import base64
import re
import tomllib
from collections.abc import Iterable, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from faultlens import __version__
from faultlens.report.board import CELLS, alarm_strips, board_data, packed
from faultlens.report.tables import shown

Section = dict[str, Any]
Tables = Mapping[str, pd.DataFrame]
PAPER = re.compile(r"(table|figure)\d|paper_")


def render(
    attention: pd.DataFrame,
    attention_csv: str,
    datasets: list[Section],
    analyses: list[Section],
    studies: list[Section],
) -> str:
    """`attention` ranks the assets. The sections are those that the functions below make."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("web")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    origins = {
        d["name"]: "simulated data" if d["simulated"] else "injected faults" * d["injected"]
        for d in datasets
    }
    plotly = files("plotly") / "package_data" / "plotly.min.js"
    return environment.get_template("report.html.j2").render(
        attention=attention.astype(object).where(attention.notna(), None).to_dict("records"),
        attention_csv=attention_csv,
        datasets={d["name"]: d | {"origin": origins[d["name"]]} for d in datasets},
        analyses={a["name"]: a | {"origin": origins[a["dataset"]]} for a in analyses},
        studies=studies,
        plotly=any(a["board"] for a in analyses) and packed(plotly.read_bytes()),
        cells=CELLS,
        version=__version__,
    )


def dataset_section(quality: dict[str, Any], figures: Iterable[Path]) -> Section:
    """The account of every row, and what looks wrong."""
    assets = quality.get("assets", {"": quality})
    read = {asset: entry for asset, entry in assets.items() if "error" not in entry}
    fates = pd.DataFrame(
        {"read": entry["rows"]["read"], **entry["rows"]["dropped"], "kept": entry["rows"]["kept"]}
        for entry in read.values()
    ).sum()
    order = sorted(fates.index, key=lambda fate: (fate != "read") + (fate == "kept"))
    names = [fate if fate in ("read", "kept") else f"left out: {fate}" for fate in order]
    return {
        "errors": [{"asset": a, "error": q["error"]} for a, q in assets.items() if "error" in q],
        "account": shown(pd.DataFrame({"rows": names, "count": fates[order].to_numpy(int)})),
        "notes": quality.get("notes", []),
        "assets": {asset: entry["notes"] for asset, entry in read.items() if asset},
        "utc": any(entry.get("clock") == "UTC" for entry in read.values()),
        "figures": _figures(figures, _captions("common")),
    }


def analysis_section(
    kind: str,
    summary: dict[str, Any],
    tables: Tables,
    figures: Iterable[Path],
    board: Tables,
    downloads: Mapping[str, str],
) -> Section:
    """`board` is empty unless the analysis watches logs; it offers the `downloads` by name."""
    captions = _captions("common") | _captions(kind)
    said = [lead["text"] for lead in summary["leads"]]
    return summary | {
        "leads": sorted(summary["leads"], key=lambda lead: not lead["alarm"]),
        "result": next(iter(summary["findings"] if board else said), ""),
        "findings": [finding for finding in summary["findings"] if finding not in said],
        "tables": _tables(tables, captions, summary["notes"].get("zone")),
        "figures": _figures(figures, captions),
        "ranked": board.get("assets"),
        "board": board
        and {
            "data": board_data(board, summary["notes"], downloads),
            "assets": board["assets"].to_dict("records"),
            "alarms": len(board["alarms"]),
            "faults": board["faults"].to_dict("records"),
            "strips": alarm_strips(board),
            "files": list(downloads),
        },
    }


def study_section(name: str, summary: dict[str, Any], tables: Tables) -> Section:
    """Tables across analyses. `captions/study_<name>.toml` titles them, and the `[study]` too."""
    captions = _captions(f"study_{name}")
    analyses = {name for table in tables.values() for name in table.get("analysis", ())}
    about = {"name": name, "analyses": analyses, "tables": _tables(tables, captions, None)}
    return summary | captions["study"] | about


def _captions(kind: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).with_name("captions") / f"{kind}.toml").read_text("utf-8"))


def _tables(tables: Tables, captions: dict[str, Any], zone: str | None) -> list[dict[str, Any]]:
    return [
        {"name": name, "folded": False, "paper": bool(PAPER.match(name))}
        | captions[name]
        | shown(tables[name], zone)
        for name in sorted(tables, key=list(captions).index)
    ]


def _figures(paths: Iterable[Path], captions: dict[str, Any]) -> list[dict[str, Any]]:
    """Without those that are drawn only as files, since the board shows the same."""
    about = {path: captions[re.sub(r"_\d[\d.e+-]*$", "", path.stem)] for path in sorted(paths)}
    return [
        caption
        | {"paper": bool(PAPER.match(path.stem))}
        | {"data": base64.b64encode(path.read_bytes()).decode()}
        for path, caption in about.items()
        if not caption.get("file_only")
    ]
