"""Tests of a rule on held-out rows.

The search rows choose how to merge a rule's tables into one of two rows and two columns, and the direction.
Fisher's test then applies to the held-out counts, and is exact however sparse they are.
"""

import numpy as np

from guha.plugins.tables import Flags, Floats, FourFold
from guha.rules.significance import fisher_log_p
from guha.rules.table import Column, Rules


def higher_share(held_out: FourFold) -> Floats:
    """Whether the share a / (a + b) is higher than c / (c + d)."""
    return fisher_log_p(held_out, 1)


def two_confidences(found: Rules, held_out: Rules) -> Floats:
    """Whether the confidences of two four-fold tables differ as they did."""
    cells = ("a1", "b1", "a2", "b2")
    searched, tested = (FourFold(*(rules.counts[cell] for cell in cells)) for rules in (found, held_out))
    return _as_found(searched, tested)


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
    if not len(found):
        return np.empty(0)
    tested = held_out.astype(np.float64)
    searched = found[:, : tested.shape[1], : tested.shape[2]].astype(np.float64)
    rows, columns = (_best_cuts if ordered else _main_contrast)(searched)
    return _as_found(_merged(searched, rows, columns), _merged(tested, rows, columns))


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


def _main_contrast(tables: Floats) -> tuple[Flags, Flags]:
    """The categories on one side of the first axis of correspondence analysis."""
    margins = tables.sum(axis=2, keepdims=True) * tables.sum(axis=1, keepdims=True)
    excess = tables * tables.sum(axis=(1, 2), keepdims=True) - margins
    left, _, right = np.linalg.svd(excess / np.sqrt(np.maximum(margins, 1)), full_matrices=False)
    return left[:, :, 0] > 0, right[:, 0] > 0


def _best_cuts(tables: Floats) -> tuple[Flags, Flags]:
    """The first rows and columns, up to the cuts that show the table's overall trend most strongly."""
    a = tables.cumsum(axis=1).cumsum(axis=2)
    r, k, n = a[:, :, -1:], a[:, -1:], a[:, -1:, -1:]
    excess = a * n - r * k
    # Over all cuts, the excess adds up to the covariance of the categories' positions.
    trend = np.where(excess.sum(axis=(1, 2), keepdims=True) < 0, -1, 1)
    strength = trend * excess / np.sqrt(np.maximum(r * (n - r) * k * (n - k), 1))
    row, column = np.divmod(strength.reshape(len(tables), -1).argmax(axis=1), tables.shape[2])
    return np.arange(tables.shape[1]) <= row[:, None], np.arange(tables.shape[2]) <= column[:, None]
