"""Tests of a rule on held-out rows.

The search rows choose how to merge a rule's tables into one of two rows and two columns, and the direction.
Fisher's test, or Zelen's for two such tables, then applies to the held-out counts, however sparse they are.
"""

import numpy as np

from guha.procedures.zelen import zelen_log_p
from guha.rules.significance import fisher_log_p, oriented
from guha.rules.table import Column, Rules
from guha.tables import Flags, Floats, FourFold


def higher_share(held_out: FourFold) -> Floats:
    """Whether the share a / (a + b) is higher than c / (c + d)."""
    return fisher_log_p(held_out, 1)


def two_confidences(found: Rules, held_out: Rules) -> Floats:
    """Whether the confidences of two four-fold tables differ as they did."""
    cells = ("a1", "b1", "a2", "b2")
    return _as_found(found.four_folds(*cells), held_out.four_folds(*cells))


def two_histograms(found: tuple[Column, Column], held_out: tuple[Column, Column]) -> Floats:
    """Whether the categories that had a larger share in the first histogram have a larger one together."""
    tested = np.stack(held_out, axis=1).astype(np.float64)
    searched = np.stack(found, axis=1)[:, :, : tested.shape[2]].astype(np.float64)
    totals = searched.sum(axis=2, keepdims=True)
    larger = searched[:, 0] * totals[:, 1] > searched[:, 1] * totals[:, 0]
    first = np.tile([True, False], (len(tested), 1))
    return _as_found(_merged(searched, first, larger), _merged(tested, first, larger))


def cross_tables(found: Column, held_out: Column, *, ordered: bool) -> Floats:
    """Whether the groups of rows and of columns that went together still do."""
    searched, tested = _in_one_shape(found, held_out)
    rows, columns = (
        _best_cuts(*_cut_associations(searched)) if ordered else _main_contrast(residuals(searched))
    )
    return _as_found(_merged(searched, rows, columns), _merged(tested, rows, columns))


def two_cross_tables(
    found: tuple[Column, Column], held_out: tuple[Column, Column], *, ordered: bool
) -> Floats:
    """Whether the groups of rows and of columns that went together more in one table still do."""
    searched, tested = zip(*map(_in_one_shape, found, held_out), strict=True)
    if ordered:
        gaps = _odds_ratio_gaps(*map(_at_every_cut, searched)).reshape(searched[0].shape)
        rows, columns = _best_cuts(gaps, gaps)
    else:
        rows, columns = _main_contrast(residuals(searched[0]) - residuals(searched[1]))
    gaps = _odds_ratio_gaps(*(_merged(tables, rows, columns) for tables in searched))
    signs = np.where(gaps < 0, -1, 1)
    return zelen_log_p(*(oriented(_merged(tables, rows, columns), signs) for tables in tested))


def _in_one_shape(found: Column, held_out: Column) -> tuple[Floats, Floats]:
    """The found tables may still be padded for rules that were dropped."""
    return found[:, : held_out.shape[1], : held_out.shape[2]].astype(np.float64), held_out.astype(np.float64)


def _as_found(found: FourFold, held_out: FourFold) -> Floats:
    return fisher_log_p(held_out, np.where(found.determinant < 0, -1, 1))


def _merged(tables: Floats, rows: Flags, columns: Flags) -> FourFold:
    return FourFold(
        *(
            np.einsum("mk,mkl,ml->m", row, tables, column)
            for row in (rows, ~rows)
            for column in (columns, ~columns)
        )
    )


def residuals(tables: Floats) -> Floats:
    """Each cell's departure from independence, whatever the table's size. Their squares add up to χ² / n."""
    margins = tables.sum(axis=2, keepdims=True) * tables.sum(axis=1, keepdims=True)
    n = np.maximum(tables.sum(axis=(1, 2), keepdims=True), 1)
    departures: Floats = (tables - margins / n) / np.sqrt(np.maximum(margins, 1))
    return departures


def _main_contrast(residuals: Floats) -> tuple[Flags, Flags]:
    """The categories on one side of the first axis of correspondence analysis."""
    left, _, right = np.linalg.svd(residuals, full_matrices=False)
    return left[:, :, 0] > 0, right[:, 0] > 0


def _at_every_cut(tables: Floats) -> FourFold:
    """For each cell of each table in turn, the table merged on either side of its row and its column."""
    a = tables.cumsum(axis=1).cumsum(axis=2)
    r, k, n = a[:, :, -1:], a[:, -1:], a[:, -1:, -1:]
    return FourFold(*(cell.ravel() for cell in (a, r - a, k - a, n - r - k + a)))


def _cut_associations(tables: Floats) -> tuple[Floats, Floats]:
    """At each cut, ad − bc and phi. The former add up to the covariance of the categories' positions."""
    cuts = _at_every_cut(tables)
    phi = cuts.determinant / np.sqrt(np.maximum(cuts.r * cuts.s * cuts.k * cuts.l, 1))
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
