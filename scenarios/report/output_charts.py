"""Plots of the outputs `supports`, `evaluation` and `dendrogram`, whoever made them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import Any

from scenarios.listing import Record
from scenarios.report.charts import (
    MOST_AXES,
    MOST_SERIES,
    Chart,
    Lines,
    Point,
    Series,
    Tree,
    left_out,
    short_label,
)
from scenarios.report.outputs import has_keys, is_evaluation, output_of
from scenarios.result import Result

_MOST_LEAVES = 40
_MEASURES = {"mae": "mean absolute error", "coverage": "coverage", "seconds": "CPU time (s)"}
_SYMBOLS = {"clusters": "K", "gamma": "γ"}


def output_charts(result: Result) -> Iterator[Chart]:
    yield from _supports(result)
    yield from _evaluation(result)
    yield from _dendrogram(result)


def _supports(result: Result) -> Iterator[Chart]:
    groups: defaultdict[str, dict[int, Any]] = defaultdict(dict)
    for run in result.runs:
        counts = output_of(run, "supports")
        if has_keys(counts, "real", "uploaded") and _are_numbers(
            counts["real"], counts["uploaded"]
        ):
            groups[short_label(run.params, "channel")][run.seed] = counts
    padded = {
        title: list(trials.values())
        for title, trials in groups.items()
        if any(counts["real"] != counts["uploaded"] for counts in trials.values())
    }
    axes = [
        Lines(
            title,
            "items, from the most frequent",
            "baskets that hold the item",
            [_by_rank("with the fakes", trials, "uploaded"), _by_rank("real", trials, "real")],
        )
        for title, trials in list(padded.items())[:MOST_AXES]
    ]
    if axes:
        caption = "Items at one height have the same count in the upload."
        if any(len(trials) > 1 for trials in padded.values()):
            caption += " Lines show the first trial, and bands the range of all."
        caption += left_out(len(padded), MOST_AXES, "result.json")
        yield Chart("Counts before and after the fakes", caption, axes)


def _by_rank(label: str, trials: Sequence[Any], key: str) -> Series:
    ranks = enumerate(zip(*(counts[key] for counts in trials), strict=False), 1)
    return Series(label, [Point(rank, at[0], min(at), max(at)) for rank, at in ranks])


def _evaluation(result: Result) -> Iterator[Chart]:
    """K and γ may vary inside one evaluation or across the matrix: the records say which."""
    groups: defaultdict[str, list[Record]] = defaultdict(list)
    for run in result.runs:
        swept = [key for key in run.params if key.rpartition(".")[2] in ("channel", *_SYMBOLS)]
        if (records := output_of(run, "evaluation")) and is_evaluation(records):
            groups[short_label(run.params, *swept)] += records
    if not groups:
        return
    where, records = next(iter(groups.items()))
    caption = (
        f"At {where}. " * bool(where)
        + "Bars span the 95% intervals of the error over the test ratings, and the range of the "
        + "timings, in all trials."
        + left_out(len(groups), 1, "evaluation.csv")
    )
    own = _where(records, "method", records[0]["method"])
    values = {key: sorted({record[key] for record in own} - {None}) for key in _SYMBOLS}
    if varied := [key for key in _SYMBOLS if len(values[key]) > 1]:
        for key in varied:
            yield _against(records, key, values[key], caption)
        return
    methods = list(dict.fromkeys(record["method"] for record in records))[:MOST_SERIES]
    lines = {name: {place: _where(records, "method", name)} for place, name in enumerate(methods)}
    axes = [axis._replace(x_names=methods) for axis in _measures(lines, "", lambda _: False)]
    yield Chart("Error and time by method", caption, axes)


def _against(records: Sequence[Record], key: str, values: Sequence[float], caption: str) -> Chart:
    """The first method at each value of the other parameter, and its rivals at the middle one."""
    (other,) = set(_SYMBOLS) - {key}
    lines: dict[str, dict[float, list[Record]]] = {}
    levels = set()
    for number, method in enumerate(dict.fromkeys(record["method"] for record in records)):
        own = _where(records, "method", method)
        settings = sorted({record[other] for record in own} - {None}) or [None]
        middle = settings[(len(settings) - 1) // 2]
        few = settings if len(settings) <= 4 else [settings[0], middle, settings[-1]]
        for setting in [middle] if number else few:
            name = str(method) + f", {_SYMBOLS[other]} = {setting}" * (setting is not None)
            line = _where(own, other, setting)
            lines[name] = {x: at for x in values if (at := _where(line, key, x))}
            if len({record[key] for record in own}) == 1:
                lines[name] = dict.fromkeys((values[0], values[-1]), line)
                levels.add(name)
    caption += f" Dashed methods do not depend on {_SYMBOLS[key]}." * bool(levels)
    axes = _measures(lines, _SYMBOLS[key], levels.__contains__)
    return Chart(f"Error and time against {'K' if key == 'clusters' else key}", caption, axes)


def _measures(
    lines: dict[str, dict[Any, list[Record]]], x_label: str, is_level: Callable[[str], bool]
) -> list[Lines]:
    axes = []
    for measure, label in _MEASURES.items():
        series = [
            Series(name, points, is_level(name))
            for name, line in list(lines.items())[:MOST_SERIES]
            if (points := [p for x, at in line.items() for p in _pooled(x, at, measure)])
        ]
        axes += [Lines("", x_label, label, series, measure == "coverage")] if series else []
    return axes


def _pooled(x: float, records: Sequence[Record], measure: str) -> Iterator[Point]:
    if records := [record for record in records if _are_numbers([record.get(measure)])]:
        low, high = (
            [record.get(f"{measure}_{end}") or record[measure] for record in records]
            for end in ("low", "high")
        )
        yield Point(x, fmean(record[measure] for record in records), min(low), max(high))


def _where(records: Sequence[Record], key: str, value: Any) -> list[Record]:
    return [record for record in records if record[key] == value]


def _are_numbers(*lists: Any) -> bool:
    return all(
        isinstance(values, list) and values and all(type(one) in (int, float) for one in values)
        for values in lists
    )


def _dendrogram(result: Result) -> Iterator[Chart]:
    run = next((run for run in result.runs if "dendrogram" in (run.output or {})), None)
    tree: Any = run and output_of(run, "dendrogram")
    if not run or not has_keys(tree, "ids", "merges") or not tree["merges"]:
        return
    ids, merges = tree["ids"], tree["merges"]
    first_shown = len(ids) + max(len(ids) - _MOST_LEAVES, 0)
    leaves: list[str] = []
    starts, joins = [], []

    def place(node: int) -> tuple[float, float]:
        """The similarity and the height at which this node's branch starts."""
        merge = merges[node - len(ids)] if node >= len(ids) else None
        if merge is None or node < first_shown:
            leaves.append(f"{merge['size']:,} items" if merge else str(ids[node]))
            starts.append(merge["similarity"] if merge else 1.0)
            return starts[-1], len(leaves) - 1
        (x0, y0), (x1, y1), x = place(merge["left"]), place(merge["right"]), merge["similarity"]
        joins.append(([x0, x, x, x1], [y0, y0, y1, y1]))
        return x, (y0 + y1) / 2

    place(len(ids) + len(merges) - 1)
    caption = f"How the {len(ids):,} items merge, the most similar first."
    caption += f" Only the last {len(leaves) - 1} merges are drawn." * (len(ids) > len(leaves))
    caption += f" At {short_label(run.params)}." * bool(run.params)
    count, cut = len(output_of(run, "clusters") or ()), None
    if 1 < count < len(ids):
        cut = fmean(merge["similarity"] for merge in merges[len(ids) - count - 1 :][:2])
        caption += f" The dashed line is where merging stops, at {count:,} clusters."
    yield Chart("Dendrogram", caption, [Tree(leaves, starts, joins, cut)])
