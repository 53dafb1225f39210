"""What an evaluation hands to the report."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd


@dataclass
class Study:
    """An analysis's metrics, tables, plain-word findings and verdicts, and its figures' data."""

    metrics: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    findings: list[str] = field(default_factory=list)
    claims: list[dict[str, str]] = field(default_factory=list)
    figure_data: dict[str, pd.DataFrame] = field(default_factory=dict)
    figure_notes: dict[str, Any] = field(default_factory=dict)
    leads: list[dict[str, Any]] = field(default_factory=list)
    headline: dict[str, str] = field(default_factory=dict)  # a few figures, by name
    board: dict[str, pd.DataFrame] = field(default_factory=dict)  # see board.py

    def lead(self, text: str, alarm: int | None = None, aside: str = "") -> None:
        """Record a finding that the report opens with, and the alarm that it is about."""
        self.leads.append({"text": text, "alarm": alarm, "aside": aside})

    def claim(self, text: str, holds: bool | None, evidence: str) -> None:
        """Record a paper's claim. `holds` is None if this dataset cannot test it."""
        verdict = "not testable" if holds is None else "holds" if holds else "does not hold"
        self.claims.append({"claim": text, "verdict": verdict, "evidence": evidence})


def beside(ours: pd.DataFrame, paper: pd.DataFrame, key: str = "sensor") -> pd.DataFrame:
    """Our table with the paper's figures for the same rows, and without empty columns."""
    return ours.merge(paper, "left", key).dropna(axis=1, how="all")


def paper_numbers(ours: dict[str, Any], paper: pd.DataFrame) -> pd.DataFrame:
    """Our value of each quantity that the paper states."""
    table = pd.Series(ours, name="ours", dtype=float).rename_axis("quantity").reset_index()
    return table.merge(paper, on="quantity")
