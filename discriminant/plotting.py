"""What the plots share. matplotlib is slow to import, so import this module late."""

from contextlib import suppress
from functools import cache
from io import BytesIO
from textwrap import wrap

import numpy as np
from matplotlib import font_manager, rcParams
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.text import Text
from numpy.typing import NDArray
from rich.cells import cell_len

from discriminant.frames import Floats, Integers
from discriminant.wording import printable

MAX_POINTS = 3_000
_LINE, _MOST_LINES = 30, 4
_DOT, _LARGEST_DOT = 14, 900  # areas, in points squared
# Points tie if they agree to this many decimals of their axes' lengths.
_TIE_DECIMALS = 6


class ShownFigure(Figure):
    """A notebook shows it without `%matplotlib inline`."""

    def _repr_png_(self) -> bytes:
        picture = BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def label(text: str) -> str:
    """A user's label, wrapped, and safe from being read as mathematics.

    A very long one loses its middle, since names that begin alike differ at their ends.
    """
    text = printable(text)
    lines = wrap(text, _LINE * len(text) // max(cell_len(text), len(text), 1) or 1)
    if len(lines) > _MOST_LINES:
        lines = [lines[0], f"{lines[1]} …", *lines[-2:]]
    return "\n".join(lines).replace("$", r"\$")


def canvas(x: str, y: str) -> tuple[Figure, Axes]:
    figure = ShownFigure(figsize=(6.4, 4.4), layout="constrained")
    axes = figure.add_subplot(xlabel=x, ylabel=y)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def finished(figure: Figure) -> Figure:
    """The figure, with further installed fonts for the characters that its own lacks, such as Chinese."""
    for text in figure.findobj(Text):
        if not text.get_text().isascii():
            families = dict.fromkeys(filter(None, map(_family_with, text.get_text())))
            text.set_fontfamily([*rcParams["font.family"], *families])
    return figure


@cache
def _family_with(character: str) -> str | None:
    """None if the usual font has the character, or if no font does."""
    usual = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    if not character.isprintable() or usual.get_char_index(ord(character)):
        return None
    for font, characters in _installed_fonts():
        if ord(character) in characters:
            if font.name not in font_manager.get_font_names():
                font_manager.fontManager.addfont(font.fname)
            return font.name
    return None


@cache
def _installed_fonts() -> list[tuple[font_manager.FontEntry, NDArray[np.int32]]]:
    """Each with its characters, the plain ones first. matplotlib's own list misses fonts installed later."""
    fonts = []
    for path in font_manager.findSystemFonts():
        with suppress(OSError, RuntimeError):  # a font of bitmaps, or a broken file
            face = font_manager.get_font(path)
            if "LastResort" not in face.postscript_name:  # that one has a box for every character
                fonts.append((font_manager.ttfFontProperty(face), np.fromiter(face.get_charmap(), np.int32)))
    return sorted(fonts, key=lambda each: (each[0].style != "normal", each[0].weight != 400, each[0].name))


class Dots:
    """Points of which equal ones are drawn once, with an area that grows with their number."""

    def __init__(self, x: Floats, y: Floats) -> None:
        points = np.column_stack([x, y])
        scaled = ((points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-300)).round(
            _TIE_DECIMALS
        )
        _, firsts, self.counts = np.unique(scaled @ [1, 1j], return_index=True, return_counts=True)
        self.points = points[firsts]

    def draw(self, axes: Axes, most: int, marker: str = "o") -> PathCollection:
        """`most` is the largest count in the whole figure, so that all its dots have one scale."""
        growth = min(_DOT, (_LARGEST_DOT - _DOT) / max(most - 1, 1))
        areas = _DOT + growth * (self.counts - 1)
        return axes.scatter(
            self.points[:, 0], self.points[:, 1], s=areas, alpha=0.6, linewidths=0, marker=marker
        )


def most_tied(dots: list[Dots]) -> int:
    return max(int(each.counts.max()) for each in dots)


def sample(n: int, size: int = MAX_POINTS) -> Integers:
    """At most `size` of `n` rows, always the same ones."""
    return np.sort(np.random.default_rng(0).choice(n, min(n, size), replace=False))


def caption(figure: Figure, text: str) -> None:
    figure.suptitle(text, x=0.99, ha="right", size="small", color="dimgray")


def say_what_is_drawn(figure: Figure, shown: int, n: int, most: int = 1) -> None:
    parts = [f"{shown:,} of {n:,} rows are drawn"] * (shown < n)
    parts += [f"Larger dots hold more rows, up to {most:,}"] * (most > 1)
    if parts:
        caption(figure, ". ".join(parts))
