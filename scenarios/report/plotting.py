"""Draws charts with matplotlib, which only this module imports."""

from __future__ import annotations

import io
import math
import textwrap
import warnings
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from scenarios.report.charts import Chart, Lines, Series, Tree
from scenarios.terminal import printable

_STYLE = {
    "text.parse_math": False,
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#7a828e",
    "axes.axisbelow": True,
    "grid.color": "#e6e8ec",
    "svg.fonttype": "none",
    "svg.hashsalt": "veilsim",
    "pdf.fonttype": 42,  # TrueType: publishers refuse the default, Type 3.
}
_UNDATED: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None},
}
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5d3a9b", "#8c564b")
_MARKERS = "osD^v<>PX"
_DASHES = ("--", ":", "-.")
_GREY = "#555c66"
_MOST_MARKED_POINTS = 25


def pictures(chart: Chart) -> dict[str, bytes]:
    """The chart as SVG and as PDF, whatever the user's matplotlibrc says."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure, files = _figure(chart), {}
        for suffix, metadata in _UNDATED.items():
            figure.savefig(file := io.BytesIO(), format=suffix, metadata=metadata)
            files[suffix] = file.getvalue()
            figure.set_layout_engine("none")
        return files


def _figure(chart: Chart) -> Figure:
    count = len(chart.axes)
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    width = (6.0, 8.0, 9.6)[columns - 1]
    figure = Figure((width, 2.9 * rows), layout="constrained")
    styles: dict[str, dict[str, Any]] = {}
    legend: dict[str, Any] = {}
    for number, shown in enumerate(chart.axes, 1):
        axes = figure.add_subplot(rows, columns, number)
        if isinstance(shown, Tree):
            _draw_tree(axes, shown)
            figure.set_figheight(1 + 0.16 * max(len(shown.leaves), 10))
            continue
        for series in shown.series:
            style = styles.setdefault(series.label, _next_style(series, list(styles.values())))
            legend[series.label] = _draw_series(axes, series, style)
        _label(axes, shown)
        if shown.x_names:
            legend.clear()
    legend.pop("", None)
    if legend:
        labels = [_brief(label, 70) for label in legend]
        across = max(1, min(len(labels), int(width / (0.7 + 0.075 * max(map(len, labels))))))
        figure.legend(
            legend.values(), labels, loc="outside lower center", ncols=across, frameon=False
        )
        figure.set_figheight(figure.get_figheight() + 0.22 * math.ceil(len(labels) / across))
    return figure


def _next_style(series: Series, used: list[dict[str, Any]]) -> dict[str, Any]:
    """Markers and dashes tell the lines apart in black and white too."""
    levels = sum(style["color"] == _GREY for style in used)
    if series.is_reference:
        return {"color": _GREY, "linestyle": _DASHES[levels % len(_DASHES)], "linewidth": 1.1}
    number = len(used) - levels
    return {
        "color": _COLOURS[number % len(_COLOURS)],
        "marker": _MARKERS[number % len(_MARKERS)],
        "markersize": 4,
        "linewidth": 1.4,
    }


def _draw_series(axes: Axes, series: Series, style: dict[str, Any]) -> Any:
    x, y, low, high = zip(*series.points, strict=True)
    if series.is_reference or len(x) > _MOST_MARKED_POINTS:
        axes.fill_between(x, low, high, color=style["color"], alpha=0.15, linewidth=0)
        style = style | {"marker": ""}
        return axes.plot(x, y, **style)[0]
    axes.vlines(x, low, high, color=style["color"], linewidth=1)
    if low != high:
        axes.plot(x + x, low + high, color=style["color"], marker="_", linestyle="")
    return axes.plot(x, y, **style)[0]


def _label(axes: Axes, lines: Lines) -> None:
    axes.set_title(textwrap.fill(_brief(lines.title, 130), 42))
    axes.set_xlabel(_brief(lines.x_label, 45))
    axes.set_ylabel(_brief(lines.y_label, 35))
    axes.grid(axis="y")
    points = [point for series in lines.series for point in series.points]
    xs, ys = sorted({point.x for point in points}), [point.y for point in points]
    if lines.is_share:
        axes.set_ylim(-0.03, 1.03)
    elif min(ys) > 0 and max(ys) > 200 * min(ys):
        axes.set_yscale("log")
        axes.yaxis.set_minor_locator(NullLocator())
    elif min(ys) >= 0 and "error" not in lines.y_label:
        axes.set_ylim(0, 1.06 * max(point.high for point in points) or 1)
    if len(xs) <= 10:
        if xs[0] > 0 and xs[-1] >= 10 * xs[0]:
            axes.set_xscale("log")
            axes.xaxis.set_minor_locator(NullLocator())
        axes.set_xticks(xs)
    elif all(float(x).is_integer() for x in xs):
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_formatter(FuncFormatter(lambda value, _: _tick(value)))
    if lines.x_names:
        names = [_brief(name, 20) for name in lines.x_names]
        axes.set_xticks(range(len(names)), names, rotation=30, horizontalalignment="right")
        axes.margins(x=0.12)


def _draw_tree(axes: Axes, tree: Tree) -> None:
    for x, y in tree.joins:
        axes.plot(x, y, color=_COLOURS[0], linewidth=1.1)
    for height, start in enumerate(tree.starts):
        axes.plot([1, start], [height, height], color="#c3c8d0", linewidth=0.8, linestyle=":")
    if tree.cut is not None:
        axes.axvline(tree.cut, color=_COLOURS[1], linestyle="--", linewidth=1)
    axes.set_yticks(range(len(tree.leaves)), [_brief(leaf, 30) for leaf in tree.leaves], size=8)
    axes.set(xlim=(1, -0.02), ylim=(len(tree.leaves) - 0.4, -0.6), xlabel="similarity")
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)


def _tick(value: float) -> str:
    for size, suffix in (1e9, "G"), (1e6, "M"), (1e4, "k"):
        if abs(value) >= size:
            return f"{value / (1e3 if suffix == 'k' else size):g}{suffix}"
    return f"{round(value, 12):g}"


def _brief(text: object, most: int) -> str:
    shown = printable(text)
    return shown if len(shown) <= most else f"{shown[: most - 1]}…"
