"""What the plots share. matplotlib is slow to import, so import this module late."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from discriminant.frames import Integers
from discriminant.presentation import printable

MAX_POINTS = 3_000
_LONGEST_LABEL = 40


def label(text: str) -> str:
    """A user's label, cut to a length that fits and safe from being read as mathematics."""
    shown = printable(text)
    if len(shown) > _LONGEST_LABEL:
        shown = shown[: _LONGEST_LABEL - 1] + "…"
    return shown.replace("$", r"\$")


def canvas(x: str, y: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(6.4, 4.4), layout="constrained")
    axes = figure.add_subplot(xlabel=label(x), ylabel=label(y))
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def sample(n: int, size: int = MAX_POINTS) -> Integers:
    """At most `size` of `n` rows, always the same ones."""
    return np.sort(np.random.default_rng(0).choice(n, min(n, size), replace=False))


def say_sampled(figure: Figure, shown: int, n: int) -> None:
    if shown < n:
        figure.suptitle(
            f"{shown:,} of {n:,} rows are drawn", x=0.99, ha="right", size="small", color="dimgray"
        )
