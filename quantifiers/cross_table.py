"""Quantifiers on a cross-table of a row attribute R and a column attribute C. Entropies H are in bits."""

from typing import Annotated

import numpy as np

from guha import Bounds, Count, CrossTable, Flags, Floats, Measure, Range, quantifier, tails
from quantifiers.limited import limited
from quantifiers.ranges import Fraction, Level, NonNegative


@quantifier(formula="n ≥ count", measure=Measure("n"), bounds=lambda count: Bounds(least_rows=count))
def base(t: CrossTable, count: Count) -> Flags:
    """Enough rows satisfy the condition."""
    return t.respondents.n >= count


@limited(
    "(concordant − discordant pairs) / √(pairs untied in R · pairs untied in C)",
    Annotated[float, Range(at_least=-1, at_most=1)],
    ordered=True,
    signed=True,
)
def kendall(t: CrossTable) -> Floats:
    """Kendall's rank correlation tau-b; with `absolute`, the limits apply to its size."""
    # Over all pairs of cells, the signs of their differences in row and in column multiply.
    _, height, width = t.counts.shape
    later_row = np.triu(np.ones((height, height)), 1)
    column_sign = np.sign(np.subtract.outer(np.arange(width), np.arange(width)))
    surplus = np.einsum("mkl,mkl->m", t.counts, later_row @ t.counts @ column_sign)
    untied = [t.n**2 - (totals**2).sum(axis=1) for totals in (t.row_totals, t.column_totals)]
    tau: Floats = 2 * surplus / np.sqrt(untied[0] * untied[1])
    return tau


def _chi_square(t: CrossTable) -> Floats:
    expected = t.row_totals[:, :, None] * t.column_totals[:, None, :] / t.n[:, None, None]
    statistic = np.einsum("mkl->m", np.where(expected > 0, (t.counts - expected) ** 2 / expected, 0))
    return np.where(_freedom(t) > 0, statistic, np.nan)


def _chi_square_log10_p(t: CrossTable) -> Floats:
    return tails.chi_square_log_tail(_chi_square(t), _freedom(t)) / tails.LN_10


@quantifier(
    formula="Σ (count − expected)² / expected ≥ the 1 − alpha quantile of χ²((K − 1)(L − 1))",
    measure=_chi_square,
    extra_measures=[Measure("chi_square_log10_p", _chi_square_log10_p, higher_is_better=False)],
    bounds=Bounds(least_rows=2),
)
def chi_square(t: CrossTable, alpha: Level = 0.05) -> Flags:
    """The chi-square test rejects independence."""
    from scipy.special import chdtri

    distinct, which = np.unique(_freedom(t), return_inverse=True)
    significant: Flags = _chi_square(t) >= chdtri(distinct, alpha)[which]
    return significant


@limited("√(χ² / (n (min(K, L) − 1)))", Fraction)
def cramers_v(t: CrossTable) -> Floats:
    """Cramér's V: 0 for independence, and 1 if one attribute determines the other."""
    rows, columns = _used(t)
    v: Floats = np.sqrt(_chi_square(t) / (t.n * (np.minimum(rows, columns) - 1)))
    return v


@limited("H(R, C) − H(R)", NonNegative, first="at_most")
def conditional_entropy(t: CrossTable) -> Floats:
    """What is left uncertain about the column once the row is known."""
    return np.maximum(_entropy(t.counts) - _entropy(t.row_totals), 0)


@limited("H(R) + H(C) − H(R, C)", NonNegative)
def mutual_information(t: CrossTable) -> Floats:
    """What either attribute tells about the other."""
    return _information(t)


@limited("mutual information / min(H(R), H(C))", Fraction)
def normalized_mutual_information(t: CrossTable) -> Floats:
    """Mutual information as a share of the most that it could be."""
    return _information_over(t, np.minimum(_entropy(t.row_totals), _entropy(t.column_totals)))


@limited("mutual information / H(C)", Fraction)
def information_dependence(t: CrossTable) -> Floats:
    """The share of the column's uncertainty that the row removes."""
    return _information_over(t, _entropy(t.column_totals))


@limited("Σ the largest count of each row / n", Fraction)
def functional_dependence(t: CrossTable, every_row: bool = False) -> Floats:
    """How often a row's most common column is right; with `every_row`, in the row where it does worst."""
    largest = t.counts.max(axis=2)
    right: Floats = np.fmin.reduce(largest / t.row_totals, axis=1) if every_row else largest.sum(axis=1) / t.n
    return right


def _used(t: CrossTable) -> tuple[Floats, Floats]:
    """K and L without the empty rows and columns."""
    return np.sign(t.row_totals).sum(axis=1), np.sign(t.column_totals).sum(axis=1)


def _freedom(t: CrossTable) -> Floats:
    rows, columns = _used(t)
    return np.maximum(rows - 1, 0) * np.maximum(columns - 1, 0)


def _entropy(counts: Floats) -> Floats:
    within = tuple(range(1, counts.ndim))
    shares = counts / counts.sum(axis=within, keepdims=True)
    entropy: Floats = abs((shares * np.log2(np.where(counts > 0, shares, 1))).sum(axis=within))
    return entropy


def _information(t: CrossTable) -> Floats:
    return np.maximum(_entropy(t.row_totals) + _entropy(t.column_totals) - _entropy(t.counts), 0)


def _information_over(t: CrossTable, entropy: Floats) -> Floats:
    return np.where(entropy > 0, np.minimum(_information(t) / entropy, 1), np.nan)
