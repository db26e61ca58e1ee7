"""Columns that only restate the target, and would crowd out all that explains it."""

from typing import NamedTuple

import numpy as np

from guha.data.bits import Codes
from guha.data.column import Column
from guha.guidance.columns import gaps_of
from guha.rules.significance import mid_ranks
from guha.tables import Flags, Floats

_CASES_PER_CATEGORY = 10  # with fewer, a column may fix the target by chance
_LEAST_CORRELATION, _LEAST_AGREEMENT = 0.995, 0.99
_MOST_ROWS = 20_000  # more rows would not change the verdict


class Outcome(NamedTuple):
    """The target in some rows."""

    rows: slice
    categories: Codes  # −1 where unknown
    numbers: Floats | None  # if its mean is asked for

    @classmethod
    def of(cls, column: Column, categories: Codes, *, has_mean: bool) -> "Outcome":
        """`categories` has one for each value of the column."""
        codes = column.rows.codes()
        rows = slice(None, None, len(codes) // _MOST_ROWS + 1)
        return cls(rows, categories[codes[rows]], column.numbers[codes[rows]] if has_mean else None)


def restates(column: Column, outcome: Outcome) -> bool:
    values = column.rows.codes()[outcome.rows]
    has_outcome, has_value = outcome.categories >= 0, ~gaps_of(column)[values]
    if outcome.numbers is None and _gaps_mark_a_category(
        has_value[has_outcome], outcome.categories[has_outcome]
    ):
        return True
    known = has_outcome & has_value
    if known.mean() <= 0.5 or known.sum() < 2 * _CASES_PER_CATEGORY:
        return False
    values, numbers = values[known], column.numbers[values[known]]
    if outcome.numbers is not None:
        return _are_bins(outcome.numbers[known], values) or _rise_together(numbers, outcome.numbers[known])
    categories = outcome.categories[known]
    by_value = np.zeros(len(column.numbers), categories.dtype)
    by_value[values] = categories
    has_few_values = len(column.numbers) * _CASES_PER_CATEGORY <= len(known)
    return (has_few_values and bool((by_value[values] == categories).all())) or _are_bins(numbers, categories)


def _gaps_mark_a_category(has_value: Flags, categories: Codes) -> bool:
    """As the date of cancelling is there for just those who cancelled."""
    if min(has_value.sum(), (~has_value).sum()) < _CASES_PER_CATEGORY:
        return False
    inside = categories == np.bincount(categories[has_value]).argmax()
    return bool((inside & has_value).sum() >= _LEAST_AGREEMENT * (inside | has_value).sum())


def _are_bins(numbers: Floats, categories: Codes) -> bool:
    """Whether each category is one interval of the numbers, as `passed` is of a score."""
    _, sizes = np.unique(categories, return_counts=True)
    if np.isnan(numbers).any() or len(sizes) < 2 or np.sort(sizes)[-2] < _CASES_PER_CATEGORY:
        return False
    order = np.argsort(numbers)
    changes = np.flatnonzero(np.diff(categories[order].astype(np.int64)))
    return len(changes) < len(sizes) and bool(np.diff(numbers[order])[changes].all())


def _rise_together(first: Floats, second: Floats) -> bool:
    """Spearman's correlation finds another unit, a logarithm or a rounded copy."""
    if np.isnan(first).any() or not (np.ptp(first) and np.ptp(second)):
        return False
    return bool(abs(np.corrcoef(mid_ranks(first), mid_ranks(second))[0, 1]) >= _LEAST_CORRELATION)
