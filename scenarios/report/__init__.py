"""A result for people: CSV tables, plots, sequence diagrams and one page that holds them."""

from __future__ import annotations

from pathlib import Path

from scenarios.report.sheets import write_sheets
from scenarios.result import Result


def write_report(result: Result, folder: Path) -> None:
    write_sheets(result, folder)
