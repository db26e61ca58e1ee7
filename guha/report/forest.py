"""The forest plot of the findings. matplotlib is slow to import, so import this module late.

Each group is named above its interval, so that the figure fits one column of a journal, or a phone.
"""

import math
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from rich.console import Console
from rich.text import Text

from guha.report.axis import Axis
from guha.report.findings_table import Finding, FindingsTable
from guha.report.pictures import picture
from guha.report.text import plain
from guha.report.views.parts import Estimate

# In inches. The vertical axis counts lines of text, downwards.
_WIDTH, _MARGIN, _LINE = 3.8, 0.2, 0.165
_FONT_SIZE, _LINE_LENGTH = 8.5, 50
_INK, _SOFT, _BLUE, _ORANGE = "#1c2430", "#5b6573", "#2b66b1", "#b8620f"
_TEXT: dict[str, Any] = {"fontsize": _FONT_SIZE, "parse_math": False, "va": "center", "color": _INK}


class _ShownFigure(Figure):
    """A notebook shows it without `%matplotlib inline`."""

    def _repr_png_(self) -> bytes:
        return picture(self, "png", dpi=150)


def forest_plot(table: FindingsTable) -> Figure:
    caption = _wrapped(table.caption if table.findings else "No rules were found.")
    labels = [_label(table, finding) for finding in table.findings]
    series = 1 + table.is_adjusted
    keys = _keys(table)
    top, bottom = len(caption) + 0.8, 3.4 + 1.1 * len(keys)
    lines = sum(len(label) + series + 0.5 for label in labels) or 1
    height = top + lines + bottom
    figure = _ShownFigure(figsize=(_WIDTH, height * _LINE), dpi=150)
    side = _MARGIN / _WIDTH
    axes = figure.add_axes((side, bottom / height, 1 - 2 * side, lines / height))
    for at, line in enumerate(caption):
        axes.text(0, at + 0.9 - top, line, transform=axes.get_yaxis_transform(), weight="bold", **_TEXT)
    axes.set_ylim(lines, 0)
    if not table.findings:
        axes.set_axis_off()
        return figure
    axis, y = _draw_axis(axes, table), 0.5
    behind = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    for finding, label in zip(table.findings, labels, strict=True):
        for line in label:
            axes.text(0, y, line, transform=axes.get_yaxis_transform(), bbox=behind, **_TEXT)
            y += 1
        estimates = finding.comparison.effect, finding.comparison.adjusted
        for estimate, colour, marker in list(zip(estimates, (_BLUE, _ORANGE), "oD", strict=True))[:series]:
            _draw_interval(axes, axis, y, estimate, _marker(colour, marker, finding.verdict))
            y += 1
        y += 0.5
    figure.legend(
        handles=keys,
        loc="lower left",
        frameon=False,
        fontsize=_FONT_SIZE,
        labelspacing=0.3,
        borderaxespad=0.3,
    )
    return figure


def _label(table: FindingsTable, finding: Finding) -> list[str]:
    outcome = "" if table.outcome else f" → {finding.comparison.groups.outcome}"
    lines, compared = _wrapped(table.group(finding) + outcome), finding.comparison
    return lines + [f"n = {compared.size:,} of {compared.total:,}"] * table.view.is_weighted


def _wrapped(text: str) -> list[str]:
    """Unlike `textwrap`, rich knows that a Chinese character is twice as wide."""
    capitals = sum(map(str.isupper, text)) / len(text)
    length = round(_LINE_LENGTH / (1 + 0.4 * capitals))
    return [line.plain.rstrip() for line in Text(plain(text)).wrap(Console(), length)]


def _marker(colour: str, shape: str, verdict: str) -> dict[str, Any]:
    face = {"confirmed": colour, "not tested": "#c9ced6"}.get(verdict, "white")
    return {"color": colour, "marker": shape, "markerfacecolor": face, "markersize": 5, "linewidth": 1.3}


def _keys(table: FindingsTable) -> list[Line2D]:
    verdicts = sorted({finding.verdict for finding in table.findings})
    line: Any = "-" if table.has_intervals else ""
    keys = [Line2D([], [], label=each, linestyle=line, **_marker(_BLUE, "o", each)) for each in verdicts]
    if table.is_adjusted:
        keys.append(
            Line2D([], [], label=f"adjusted {table.scale.name}", **_marker(_ORANGE, "D", verdicts[0]))
        )
    return keys


def _draw_axis(axes: Axes, table: FindingsTable) -> Axis:
    scale = table.scale
    estimates = [each for row in table.findings for each in (row.comparison.effect, row.comparison.adjusted)]
    values = [scale.neutral, *(value for estimate in estimates for value in estimate or ())]
    axis = Axis.over(table.effect_heading, scale.style, values, logarithmic=scale.logarithmic)
    axes.set_xscale("log" if axis.logarithmic else "linear")
    axes.minorticks_off()
    ticks = axis.round_values()
    ticks = ticks[:: math.ceil(sum(len(axis.label(tick)) + 2 for tick in ticks) / _LINE_LENGTH) or 1]
    axes.set_xticks(ticks, map(axis.label, ticks), fontsize=_FONT_SIZE)
    axes.set_xlim(*axis.limits)
    axes.set_xlabel(axis.title, fontsize=_FONT_SIZE)
    axes.set_yticks([])
    axes.spines[["top", "left", "right"]].set_visible(False)
    if scale.neutral is not None:
        axes.axvline(scale.neutral, color=_SOFT, linewidth=0.7, linestyle="--", zorder=0)
    return axis


def _draw_interval(
    axes: Axes, axis: Axis, y: float, estimate: Estimate | None, style: dict[str, Any]
) -> None:
    """An arrowhead stands for a value beyond the axis, such as an infinite odds ratio."""
    if estimate is None or estimate.value is None:
        words: dict[str, Any] = _TEXT | {"color": _SOFT, "style": "italic"}
        axes.text(0.05, y, "cannot be estimated", transform=axes.get_yaxis_transform(), **words)
        return
    least, greatest = axis.limits
    value, *ends = (min(max(each, least), greatest) for each in estimate if each is not None)
    axes.add_line(Line2D(ends, [y] * len(ends), **style)).set_marker("")
    for point in {value, *ends}:
        if shape := {least: "<", greatest: ">"}.get(point, style["marker"] if point == value else ""):
            axes.add_line(Line2D([point], [y], clip_on=False, **style)).set_marker(shape)
