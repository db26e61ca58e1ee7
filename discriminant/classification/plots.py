"""The plots of a discriminant analysis."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from discriminant.frames import Floats, Integers
from discriminant.plotting import (
    MAX_POINTS,
    Dots,
    canvas,
    finished,
    label,
    most_tied,
    sample,
    say_what_is_drawn,
)

_MARKERS = "os^Dv"
# More groups than this cannot be told apart in a legend, or counted in a matrix's cells.
_LEGIBLE_GROUPS = 15


def scores(values: Floats, codes: Integers, centroids: Floats, groups: Sequence[str]) -> Figure:
    """The first two functions as a scatter plot, or the only one as histograms. Centroids are marked."""
    by_group = [values[codes == code] for code in range(len(groups))]
    draw = _histograms if values.shape[1] == 1 else _scatter
    figure, handles = draw(by_group, centroids)
    if len(groups) <= _LEGIBLE_GROUPS:
        figure.legend(handles, [*map(label, groups), "Centroid"], loc="outside right center", frameon=False)
    return finished(figure)


def _scatter(by_group: Sequence[Floats], centroids: Floats) -> tuple[Figure, list[Artist]]:
    figure, axes = canvas("Function 1", "Function 2")
    n = sum(map(len, by_group))
    each = n if n <= MAX_POINTS else MAX_POINTS // len(by_group)
    shown = [points[sample(len(points), each)] for points in by_group]
    dots = [Dots(points[:, 0], points[:, 1]) for points in shown]
    most, handles = most_tied(dots), list[Artist]()
    axes.margins(0.1)
    for code, (group, marker) in enumerate(zip(dots, cycle(_MARKERS))):
        drawn = group.draw(axes, most, marker)
        if most > 1:  # as outlines, the groups that share a point do not hide each other
            drawn.set(facecolor="none", edgecolor=f"C{code}", linewidth=1.2, alpha=0.9)
        handles.append(Line2D([], [], color=f"C{code}", marker=marker, linestyle="", alpha=0.6))
    colours = [f"C{code}" for code in range(len(by_group))]
    axes.scatter(centroids[:, 0], centroids[:, 1], s=140, marker="X", color=colours, edgecolors="black")
    handles.append(axes.scatter([], [], s=100, marker="X", color="white", edgecolors="black"))
    say_what_is_drawn(figure, sum(map(len, shown)), n, most)
    return figure, handles


def _histograms(by_group: Sequence[Floats], centroids: Floats) -> tuple[Figure, list[Artist]]:
    figure, axes = canvas("Function 1", "Share of the group")
    edges = np.histogram_bin_edges(np.concatenate(by_group), "sturges")
    edges = np.linspace(edges[0], edges[-1], 2 * len(edges))
    handles: list[Artist] = [
        axes.stairs(np.histogram(points, edges)[0] / len(points), edges, fill=True, alpha=0.5)
        for points in by_group
    ]
    lines = [
        axes.axvline(centroid, color="black", linestyle="--", linewidth=1) for centroid in centroids[:, 0]
    ]
    return figure, [*handles, lines[0]]


def confusion(counts: Integers, shares: Floats, groups: Sequence[str]) -> Figure:
    figure, axes = canvas("Predicted group", "True group")
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=100, aspect="auto")
    figure.colorbar(image, label="% of the true group")
    if len(groups) <= _LEGIBLE_GROUPS:
        labels = list(map(label, groups))
        if lines := max(each.count("\n") for each in labels):  # too long to stand under the columns
            labels = [f"{number}. {each}" for number, each in enumerate(labels, 1)]
            axes.set_xticks(range(len(groups)), [str(number + 1) for number in range(len(groups))])
            figure.set_size_inches(7.6, max(4.4, 1 + 0.19 * (lines + 1) * len(groups)))
        else:
            axes.set_xticks(range(len(groups)), labels, rotation=30, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(groups)), labels)
        for (true, predicted), count in np.ndenumerate(counts):
            colour = "white" if shares[true, predicted] > 55 else "black"
            axes.text(predicted, true, f"{count:,}", ha="center", va="center", color=colour, size="small")
    return finished(figure)
