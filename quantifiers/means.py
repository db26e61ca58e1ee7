"""Quantifiers on a numeric target's sums in a group of n rows."""

from typing import Annotated

import numpy as np

from guha import Bounds, Count, Flags, Floats, Measure, Range, Sums, quantifier
from quantifiers.limited import Span, limited


@quantifier(formula="n ≥ count", measure=Measure("n"), bounds=lambda count: Bounds(least_rows=count))
def base(t: Sums, count: Count) -> Flags:
    """The group has enough rows."""
    return t.respondents.n >= count


@limited("total / n", float, within=lambda span: Bounds(least_mean=span.least, most_mean=span.most))
def mean(t: Sums) -> Floats:
    """The group's mean."""
    return t.mean


@limited(
    "mean / overall mean",
    float,
    within=lambda span: Bounds(least_mean_lift=span.least, most_mean_lift=span.most),
)
def mean_lift(t: Sums) -> Floats:
    """How many times the overall mean, which must be positive, the group's mean is."""
    return np.where(t.overall_mean > 0, t.mean / t.overall_mean, np.nan)


def _difference_bounds(span: Span) -> Bounds:
    return Bounds(least_difference=span.least, most_difference=span.most, least_impact=span.least_size)


@limited("mean − overall mean", float, signed=True, within=_difference_bounds)
def mean_difference(t: Sums) -> Floats:
    """How far the group's mean is above the overall one; with `absolute`, the limits apply to its size."""
    return t.mean - t.overall_mean


def _same_side(span: Span) -> Bounds:
    """For a measure that has the sign of the difference."""
    return Bounds(
        least_difference=0 if span.least >= 0 else -np.inf, most_difference=0 if span.most <= 0 else np.inf
    )


@limited("(mean − mean of the rest) / their pooled deviation", float, signed=True, within=_same_side)
def effect_size(t: Sums) -> Floats:
    """Cohen's d against the other rows; with `absolute`, the limits apply to its size."""
    respondents = t.respondents.n + t.respondents.rest_n
    freedom = (respondents - 2) * ((t.n + t.rest_n) / respondents)  # each counts as much as their mean weight
    return (t.mean - t.rest_mean) / np.sqrt((t.squares + t.rest_squares) / freedom)


def _impact_bounds(span: Span, power: float) -> Bounds:
    # A group has one row at least, so a higher power of n gives no less.
    return _same_side(span) & Bounds(
        least_impact=span.least_size * (power <= 0.5), least_excess=span.least_size
    )


@limited("n^power × (mean − overall mean)", float, signed=True, within=_impact_bounds)
def impact(t: Sums, power: Annotated[float, Range(at_least=0, at_most=1)] = 0.5) -> Floats:
    """The difference, weighed by the group's size; with `absolute`, the limits apply to its size."""
    return (t.n / t.mean_weight) ** power * (t.mean - t.overall_mean)
