"""The plots of a regression's residuals."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from discriminant.design import Design
from discriminant.frames import Floats, Integers
from discriminant.plotting import MAX_POINTS, canvas, label, sample, say_sampled
from discriminant.regression.normality import normal_scores

# However few rows are drawn, this many of the most extreme are among them.
_EXTREMES = 20
_PANELS_ACROSS = 3


def _shown(residuals: Floats, size: int) -> Integers:
    extremes = min(_EXTREMES, len(residuals))
    return np.union1d(sample(len(residuals), size), np.abs(residuals).argpartition(-extremes)[-extremes:])


def _draw(axes: Axes, x: Floats, residuals: Floats) -> None:
    axes.axhline(0, color="black", linewidth=0.8)
    axes.scatter(x, residuals, s=14, alpha=0.6, linewidths=0)


def against_fitted(residuals: Floats, fitted: Floats) -> Figure:
    figure, axes = canvas("Fitted value", "Residual")
    rows = _shown(residuals, MAX_POINTS)
    _draw(axes, fitted[rows], residuals[rows])
    say_sampled(figure, len(rows), len(residuals))
    return figure


def against_columns(residuals: Floats, design: Design, columns: Sequence[int]) -> Figure:
    across = min(len(columns), _PANELS_ACROSS)
    down = ceil(len(columns) / across)
    figure = Figure(figsize=(max(6.4, 2.8 * across), max(3.6, 2.2 * down)), layout="constrained")
    figure.supylabel("Residual", size="medium")
    rows = _shown(residuals, MAX_POINTS // across)
    for place, (name, x) in enumerate(
        zip(design.names(columns), design.matrix(columns, rows).T, strict=True)
    ):
        axes = figure.add_subplot(down, across, place + 1, xlabel=label(name))
        axes.spines[["top", "right"]].set_visible(False)
        _draw(axes, x, residuals[rows])
    say_sampled(figure, len(rows), len(residuals))
    return figure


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
    say_sampled(figure, len(ranks), n)
    return figure
