"""The tables of a page on figures, outputs, what was learned and the settings."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from msgspec.structs import replace

from scenarios.dotted import flattened
from scenarios.overview import learned_rows
from scenarios.report.answer import apart_from
from scenarios.report.charts import SHARED_METRICS, short_label
from scenarios.report.outputs import as_saved, columns_of, has_keys, holds_records, is_list
from scenarios.result import Result, Run, encode_json
from scenarios.summary import describe_params
from scenarios.terminal import PLOTTED_OUTPUTS, scalar_in_words

_MOST_ROWS = 50
_MOST_COLUMNS = 40
_MOST_CHARACTERS = 300


class Excerpt(NamedTuple):
    title: str
    columns: list[str]
    rows: list[list[Any]]
    size: int
    """How many rows there are in all."""


def excerpts(run: Run) -> Iterator[Excerpt]:
    for name, value in (run.output or {}).items():
        if name in PLOTTED_OUTPUTS:
            continue
        size = len(value) if is_list(value) else 1
        head = as_saved(value[:_MOST_ROWS] if is_list(value) else value)
        if is_list(head) and all(has_keys(one, "title", "columns", "rows") for one in head):
            yield from (_excerpt(t["title"], t["columns"], t["rows"], len(t["rows"])) for t in head)
        elif holds_records(head):
            columns = columns_of(head)
            yield _excerpt(name, columns, [list(map(row.get, columns)) for row in head], size)
        elif isinstance(head, dict):
            yield _excerpt(name, [], list(map(list, head.items())), len(head))
        elif size and head is not None:
            yield _excerpt(name, [], [[one] for one in head] if is_list(head) else [[head]], size)


def figures(result: Result) -> Iterator[Excerpt]:
    """The protocol's own metrics, such as its overhead, for each combination."""
    cells: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    for row in result.summary:
        if row.attack is None and row.metric not in SHARED_METRICS:
            spread = f" [{in_words(row.low)}, {in_words(row.high)}]" * (row.low != row.high)
            value = in_words(row.mean) + spread
            cells[short_label(row.params, "channel")].setdefault(row.metric, value)
    metrics = list(dict.fromkeys(metric for cell in cells.values() for metric in cell))
    rows = [[label, *map(cell.get, metrics)] for label, cell in cells.items()]
    if rows:
        yield _excerpt("figures", ["", *(m.replace("_", " ") for m in metrics)], rows, len(rows))


def learned(result: Result) -> dict[str, list[tuple[str, list[str]]]]:
    """What each party learned, for each combination apart from its channel."""
    groups = defaultdict(list)
    for run in result.runs:
        channel = {key: value for key, value in run.params.items() if key == "channel"}
        groups[describe_params(apart_from(run.params, "channel"))].append(
            replace(run, params=channel)
        )
    found = {title: learned_rows(replace(result, runs=runs)) for title, runs in groups.items()}
    return {title: rows for title, rows in found.items() if rows}


def fixed_settings(result: Result) -> dict[str, Any]:
    """Those that all runs share."""
    swept = tuple(f"{key}." for key in result.settings.get("matrix", {}))
    shown = {k: v for k, v in as_saved(result.settings).items() if k not in ("matrix", "expect")}
    return {
        key: value
        for key, value in flattened(shown).items()
        if not f"{key}.".startswith(swept) and value not in ([], {}, "")
    }


def in_words(value: Any) -> str:
    if isinstance(value, list):
        text = ", ".join(map(in_words, value[:_MOST_CHARACTERS]))
    else:
        text = encode_json(value).decode() if isinstance(value, Mapping) else scalar_in_words(value)
    return text[:_MOST_CHARACTERS] + "…" * (len(text) > _MOST_CHARACTERS)


def _excerpt(title: str, columns: list[str], rows: list[list[Any]], size: int) -> Excerpt:
    shown = [row[:_MOST_COLUMNS] for row in rows[:_MOST_ROWS]]
    return Excerpt(title, columns[:_MOST_COLUMNS], shown, size)
