"""What the test of a histogram, a cross-table or a pair of tables compares.

The search rows choose how to merge a rule's tables into one of two rows and two columns, and the direction.
The tables to test are counts, or else bit strings with a last axis of words: those are disjoint, so they
too merge by adding.
"""

from typing import NamedTuple

import numpy as np

from guha.engine.layout import Ints
from guha.procedures.zelen import zelen_log_p
from guha.rules.linearised import Linearised, Units
from guha.rules.significance import fisher_log_p, oriented, ratio
from guha.rules.table import Column, Columns
from guha.tables import Flags, Floats, FourFold

_HALVINGS = 60


class Contrast(NamedTuple):
    """The claim that a four-fold table has a high `a` (+1) or a low one; of two, that the first has."""

    cells: Column  # [4 or 8, rule]
    signs: Ints

    def exact_log_p(self) -> Floats:
        """By Fisher's test, or Zelen's for two tables, which hold however sparse the counts are."""
        first, *second = (FourFold(*each) for each in self.cells.reshape(-1, 4, len(self.signs)))
        if not second:
            return fisher_log_p(first, self.signs)
        return zelen_log_p(oriented(first, self.signs), oriented(second[0], self.signs))

    def design_log_p(self, units: Units) -> Floats:
        """From bit strings."""
        sides = Linearised.of_cells(units, self.cells)
        return sides.log_p(self.signs) if len(self.cells) == 4 else _two_odds_ratios(sides, self.signs)


def _two_odds_ratios(sides: Linearised, signs: Ints) -> Floats:
    """The score test: each cell counts against what one common odds ratio leads one to expect of it."""
    cells = np.array([sides.sums, sides.weights - sides.sums])  # [outcome, side, 1, rule]
    # Moving weight between the cells in this pattern is the only change that keeps all the margins.
    pattern = np.multiply.outer([1, -1], [1, -1, -1, 1])[..., None, None]
    low, high = (sign * np.where(pattern == sign, cells, np.inf).min(axis=(0, 1)) for sign in (-1, 1))
    is_open = high > low
    with np.errstate(divide="ignore", invalid="ignore"):
        for _ in range(_HALVINGS):
            expected = cells - pattern * (middle := (low + high) / 2)
            is_short = (pattern * np.log(expected)).sum(axis=(0, 1)) > 0
            low, high = np.where(is_short, middle, low), np.where(is_short, high, middle)
    with_it, without = scores = ratio(pattern * is_open, expected)
    spreads = ratio((scores**2 * expected).sum(axis=0), sides.weights)
    return sides.score_log_p(without, with_it - without, spreads, signs)


def higher_share(tested: Columns, *cells: str) -> Contrast:
    """Whether the share a / (a + b) is higher than c / (c + d), for the four cells named."""
    return Contrast(np.array([tested[cell] for cell in cells]), np.ones(len(tested[cells[0]]), np.int64))


def two_confidences(found: Columns, tested: Columns) -> Contrast:
    """Whether the confidences of two four-fold tables differ as they did."""
    return _as_found(
        *(np.array([each[cell] for cell in ("a1", "b1", "a2", "b2")]) for each in (found, tested))
    )


def two_histograms(found: tuple[Column, Column], held_out: tuple[Column, Column]) -> Contrast:
    """Whether the categories that had a larger share in the first histogram have a larger one together."""
    searched, tested = _in_one_shape(np.stack(found, axis=1), np.stack(held_out, axis=1))
    totals = searched.sum(axis=2, keepdims=True)
    larger = searched[:, 0] * totals[:, 1] > searched[:, 1] * totals[:, 0]
    first = np.tile([True, False], (len(tested), 1))
    return _as_found(_merged(searched, first, larger), _merged(tested, first, larger))


def cross_tables(found: Column, held_out: Column, *, ordered: bool) -> Contrast:
    """Whether the groups of rows and of columns that went together still do."""
    searched, tested = _in_one_shape(found, held_out)
    rows, columns = (
        _best_cuts(*_cut_associations(searched)) if ordered else _main_contrast(residuals(searched))
    )
    return _as_found(_merged(searched, rows, columns), _merged(tested, rows, columns))


def two_cross_tables(
    found: tuple[Column, Column], held_out: tuple[Column, Column], *, ordered: bool
) -> Contrast:
    """Whether the groups of rows and of columns that went together more in one table still do.

    The found tables are on the scale of counts, since half a case is added to each cell.
    """
    searched, tested = zip(*map(_in_one_shape, found, held_out), strict=True)
    if ordered:
        gaps = _odds_ratio_gaps(*map(_at_every_cut, searched)).reshape(searched[0].shape)
        rows, columns = _best_cuts(gaps, gaps)
    else:
        rows, columns = _main_contrast(residuals(searched[0]) - residuals(searched[1]))
    gaps = _odds_ratio_gaps(*(FourFold(*_merged(tables, rows, columns)) for tables in searched))
    return Contrast(
        np.concatenate([_merged(each, rows, columns) for each in tested]), np.where(gaps < 0, -1, 1)
    )


def _in_one_shape(found: Column, held_out: Column) -> tuple[Floats, Column]:
    """The found tables may still be padded for rules that were dropped."""
    return found[:, : held_out.shape[1], : held_out.shape[2]].astype(np.float64), held_out


def _as_found(found: Column, held_out: Column) -> Contrast:
    return Contrast(held_out, np.where(FourFold(*found).determinant < 0, -1, 1))


def _merged(tables: Column, rows: Flags, columns: Flags) -> Column:
    sides = [(row, column) for row in (rows, ~rows) for column in (columns, ~columns)]
    return np.array([np.einsum("mk,mkl...,ml->m...", row, tables, column) for row, column in sides])


def residuals(tables: Floats) -> Floats:
    """Each cell's departure from independence, whatever the table's size. Their squares add up to χ² / n."""
    margins = tables.sum(axis=2, keepdims=True) * tables.sum(axis=1, keepdims=True)
    return ratio(tables - ratio(margins, tables.sum(axis=(1, 2), keepdims=True)), np.sqrt(margins))


def _main_contrast(residuals: Floats) -> tuple[Flags, Flags]:
    """The categories on one side of the first axis of correspondence analysis."""
    left, _, right = np.linalg.svd(residuals, full_matrices=False)
    return left[:, :, 0] > 0, right[:, 0] > 0


def _at_every_cut(tables: Floats) -> FourFold:
    """For each cell of each table in turn, the table merged on either side of its row and its column."""
    a = tables.cumsum(axis=1).cumsum(axis=2)
    b = a[:, :, -1:] - a
    # In this order the cells past the last cut are exactly 0, also where the others hold fractions.
    return FourFold(*(cell.ravel() for cell in (a, b, a[:, -1:] - a, np.maximum(b[:, -1:] - b, 0))))


def _cut_associations(tables: Floats) -> tuple[Floats, Floats]:
    """At each cut, ad − bc and phi. The former add up to the covariance of the categories' positions."""
    cuts = _at_every_cut(tables)
    phi = ratio(cuts.determinant, np.sqrt(cuts.r * cuts.s * cuts.k * cuts.l))
    return cuts.determinant.reshape(tables.shape), phi.reshape(tables.shape)


def _odds_ratio_gaps(first: FourFold, second: FourFold) -> Floats:
    """By how many standard errors the first odds ratio is higher, or 0 where a margin is empty."""
    above = np.array([first.a, first.d, second.b, second.c]) + 0.5
    below = np.array([first.b, first.c, second.a, second.d]) + 0.5
    gaps = np.log(above / below).sum(axis=0) / np.sqrt((1 / above + 1 / below).sum(axis=0))
    margins = [margin for each in (first, second) for margin in (each.r, each.s, each.k, each.l)]
    return np.where(np.all(margins, axis=0), gaps, 0)


def _best_cuts(trends: Floats, strengths: Floats) -> tuple[Flags, Flags]:
    """The first rows and columns, up to the cut that is strongest on the side of all cuts' trends."""
    count, height, width = strengths.shape
    side = np.where(trends.sum(axis=(1, 2), keepdims=True) < 0, -1, 1)
    row, column = np.divmod((side * strengths).reshape(count, -1).argmax(axis=1), width)
    return np.arange(height) <= row[:, None], np.arange(width) <= column[:, None]
