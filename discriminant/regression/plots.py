"""The plots of a regression's residuals."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from discriminant.design import Design
from discriminant.frames import Floats, Integers
from discriminant.plotting import (
    MAX_POINTS,
    Dots,
    ShownFigure,
    canvas,
    finished,
    label,
    most_tied,
    sample,
    say_what_is_drawn,
)
from discriminant.regression.normality import normal_scores

# However few rows are drawn, this many of the most extreme are among them.
_EXTREMES = 20
_PANELS_ACROSS = 3


def _shown(residuals: Floats, size: int) -> Integers:
    extremes = min(_EXTREMES, len(residuals))
    return np.union1d(sample(len(residuals), size), np.abs(residuals).argpartition(-extremes)[-extremes:])


def _draw(panels: Sequence[Axes], columns: Floats, residuals: Floats) -> int:
    """The residuals against each column. Returns the most rows that one dot holds."""
    dots = [Dots(x, residuals) for x in columns.T]
    most = most_tied(dots)
    for axes, each in zip(panels, dots, strict=True):
        axes.axhline(0, color="black", linewidth=0.8)
        axes.margins(0.1)
        each.draw(axes, most)
    return most


def against_fitted(residuals: Floats, fitted: Floats) -> Figure:
    figure, axes = canvas("Fitted value", "Residual")
    rows = _shown(residuals, MAX_POINTS)
    most = _draw([axes], fitted[rows, None], residuals[rows])
    say_what_is_drawn(figure, len(rows), len(residuals), most)
    return figure


def against_columns(residuals: Floats, design: Design, columns: Sequence[int]) -> Figure:
    across = min(len(columns), _PANELS_ACROSS)
    down = ceil(len(columns) / across)
    figure = ShownFigure(figsize=(max(6.4, 2.8 * across), max(3.6, 2.5 * down)), layout="constrained")
    figure.supylabel("Residual", size="medium")
    rows = _shown(residuals, MAX_POINTS // across)
    panels = [
        figure.add_subplot(down, across, place, xlabel=label(name))
        for place, name in enumerate(design.labels(columns), 1)
    ]
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
    most = _draw(panels, design.matrix(columns, rows), residuals[rows])
    say_what_is_drawn(figure, len(rows), len(residuals), most)
    return finished(figure)


def histogram(standardised: Floats) -> Figure:
    figure, axes = canvas("Standardised residual", "Density")
    density, edges = np.histogram(standardised, min(60, ceil(2 * len(standardised) ** (1 / 3))), density=True)
    axes.stairs(density, edges, fill=True, alpha=0.6)
    z = np.linspace(-3.5, 3.5, 141)
    axes.plot(z, np.exp(-z * z / 2) / np.sqrt(2 * np.pi), color="black", linewidth=1)
    return figure


def normal(standardised: Floats) -> Figure:
    figure, axes = canvas("Expected under normality", "Standardised residual")
    n = len(standardised)
    ranks = np.arange(n)
    if n > MAX_POINTS:
        evenly = np.linspace(0, n - 1, MAX_POINTS, dtype=np.intp)
        ranks = np.unique(np.concatenate([ranks[: 10 * _EXTREMES], evenly, ranks[-10 * _EXTREMES :]]))
    axes.axline((0, 0), slope=1, color="black", linewidth=0.8)
    axes.scatter(normal_scores(ranks + 1, n), np.sort(standardised)[ranks], s=14, alpha=0.6, linewidths=0)
    say_what_is_drawn(figure, len(ranks), n)
    return figure
