"""Quantifiers on a target's histogram: h are its counts, f its shares, and F the shares added up."""

from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from guha import Bounds, Count, Flags, Floats, Histogram, Measure, TaskError, quantifier
from quantifiers.limited import limited
from quantifiers.ranges import Fraction, NonNegative

Categories = Annotated[
    list[str],
    Field(min_length=1),
    BeforeValidator(lambda raw: raw if isinstance(raw, list | tuple) else [raw]),
]
StepUnit = Literal["rows", "previous", "n", "highest", "whole"]


@quantifier(formula="n ≥ count", measure=Measure("n"), bounds=lambda count: Bounds(least_rows=count))
def base(t: Histogram, count: Count) -> Flags:
    """Enough rows satisfy the condition."""
    return t.respondents.n >= count


@limited("max h", Count)
def max_count(t: Histogram) -> Floats:
    """The highest bar."""
    return _highest(t.respondents)


@limited("min h", Count)
def min_count(t: Histogram) -> Floats:
    """The lowest bar."""
    return _lowest(t.respondents)


@limited("max f", Fraction)
def max_share(t: Histogram) -> Floats:
    """The share of the most common category."""
    return _highest(t) / t.n


@limited("min f", Fraction)
def min_share(t: Histogram) -> Floats:
    """The share of the least common category."""
    return _lowest(t) / t.n


@limited("max f − min f", Fraction)
def share_range(t: Histogram) -> Floats:
    """The gap between the largest and the smallest share."""
    return (_highest(t) - _lowest(t)) / t.n


@limited("Σ h over the categories", Count)
def category_count(t: Histogram, categories: Categories) -> Floats:
    """The rows in the chosen categories."""
    return _weighted(t.respondents.counts, _chosen(t, categories))


@limited("Σ f over the categories", Fraction)
def category_share(t: Histogram, categories: Categories) -> Floats:
    """The share of the chosen categories."""
    return _weighted(t.counts, _chosen(t, categories)) / t.n


@limited("Σ f / Σ whole f, over the categories", NonNegative)
def category_lift(t: Histogram, categories: Categories) -> Floats:
    """How many times as common the chosen categories are as in the whole table."""
    chosen = _chosen(t, categories)
    lift: Floats = _weighted(t.counts, chosen) * t.whole.sum(axis=-1) / (t.n * _weighted(t.whole, chosen))
    return lift


@limited("Σ weight · max(0, f / whole f − 1)", float)
def weighted_lift(t: Histogram, weights: Annotated[dict[str, float], Field(min_length=1)]) -> Floats:
    """The weighted excess of chosen categories over the whole table (CleverMiner's UIC score)."""
    positions = [t.position(label) for label in weights]
    whole = _whole_shares(t)[..., positions]
    excess = np.where(whole > 0, np.maximum(t.shares[:, positions] / whole - 1, 0), 0)
    return _weighted(np.ascontiguousarray(excess), np.array(list(weights.values())))


@limited("Σ abs(f − whole f) / 2", Fraction)
def distance(t: Histogram) -> Floats:
    """The share of rows that would have to change category to match the whole table."""
    return _row_sums(abs(t.shares - _whole_shares(t))) / 2


@limited("max abs(f − whole f)", Fraction)
def max_distance(t: Histogram) -> Floats:
    """The largest gap between a category's share here and in the whole table."""
    gap: Floats = abs(t.shares - _whole_shares(t)).max(axis=1)
    return gap


@limited("the number of rises between neighbouring bars", NonNegative, ordered=True)
def steps_up(
    t: Histogram, consecutive: bool = False, size: NonNegative = 0, size_in: StepUnit = "rows"
) -> Floats:
    """Rises of at least `size`; with `consecutive`, the longest unbroken run of them."""
    return _steps(t, +1, consecutive, size, size_in)


@limited("the number of falls between neighbouring bars", NonNegative, ordered=True)
def steps_down(
    t: Histogram, consecutive: bool = False, size: NonNegative = 0, size_in: StepUnit = "rows"
) -> Floats:
    """Falls of at least `size`; with `consecutive`, the longest unbroken run of them."""
    return _steps(t, -1, consecutive, size, size_in)


@limited("1 − max f", Fraction)
def variation_ratio(t: Histogram) -> Floats:
    """The share of rows outside the most common category."""
    return (t.n - _highest(t)) / t.n


@limited("K / (K − 1) · Σ f (1 − f)", Fraction)
def nominal_variation(t: Histogram) -> Floats:
    """0 if one category has all rows, and 1 if all have as many."""
    size, n = len(t.labels), t.n
    return size * _row_sums(t.counts * (n[:, None] - t.counts)) / ((size - 1) * n * n)


@limited("4 / (K − 1) · Σ F (1 − F)", Fraction, ordered=True)
def ordinal_variation(t: Histogram) -> Floats:
    """0 if one category has all rows, and 1 if the two ends have half each."""
    below, n = t.counts.cumsum(axis=1), t.n
    return 4 * _row_sums(below * (n[:, None] - below)) / ((len(t.labels) - 1) * n * n)


@limited("the value of the first category with F ≥ ½", float, ordered=True)
def median(t: Histogram, values: list[float] | None = None) -> Floats:
    """The median of the categories' values."""
    n = t.n
    middle = (2 * t.counts.cumsum(axis=1) >= n[:, None]).argmax(axis=1)
    return np.where(n > 0, _values(t, values)[middle], np.nan)


@limited("Σ f · value", float, ordered=True)
def mean(t: Histogram, values: list[float] | None = None) -> Floats:
    """The mean of the categories' values."""
    return _weighted(t.counts, _values(t, values)) / t.n


@limited("√(Σ f (value − mean)²)", NonNegative, ordered=True)
def deviation(t: Histogram, values: list[float] | None = None) -> Floats:
    """The standard deviation of the categories' values."""
    numbers = _values(t, values)
    centred = numbers - (_weighted(t.counts, numbers) / t.n)[:, None]
    return np.sqrt(_row_sums(t.shares * centred**2))


def _bars(t: Histogram) -> Floats:
    """The counts as `[K, m]`, on which NumPy finds extremes much faster."""
    return np.ascontiguousarray(t.counts.T)


def _highest(t: Histogram) -> Floats:
    highest: Floats = _bars(t).max(axis=0)
    return highest


def _lowest(t: Histogram) -> Floats:
    lowest: Floats = _bars(t).min(axis=0)
    return lowest


def _row_sums(values: Floats) -> Floats:
    sums: Floats = np.einsum("mk->m", values)
    return sums


def _weighted(values: Floats, weights: Floats) -> Floats:
    """`values @ weights`, but rounded alike in any batch, and without BLAS's threads."""
    sums: Floats = np.einsum("...k,k->...", values, weights)
    return sums


def _whole_shares(t: Histogram) -> Floats:
    shares: Floats = t.whole / t.whole.sum(axis=-1, keepdims=True)
    return shares


def _chosen(t: Histogram, categories: list[str]) -> Floats:
    chosen = np.zeros(len(t.labels))
    chosen[[t.position(label) for label in categories]] = 1
    return chosen


def _values(t: Histogram, given: list[float] | None) -> Floats:
    if given is None:
        return t.values
    if len(given) != len(t.labels):
        raise TaskError(
            f"Give a value for each of the target's {len(t.labels)} categories, not {len(given)}."
        )
    return np.array(given)


def _steps(t: Histogram, sign: int, consecutive: bool, size: float, unit: StepUnit) -> Floats:
    bars = _bars(t)
    change = sign * np.diff(bars, axis=0)
    units = {
        "rows": 1,
        "previous": bars[:-1],
        "n": t.n,
        "highest": bars.max(axis=0),
        "whole": t.whole.sum(axis=-1),
    }
    run, longest = np.zeros(len(t)), np.zeros(len(t))
    for is_step in (change > 0) & (change / units[unit] >= size):
        run = (run + 1) * is_step if consecutive else run + is_step
        longest = np.maximum(longest, run)
    return longest
