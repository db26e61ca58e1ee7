"""The groups to be told apart, and their prior probabilities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Any

import numpy as np
import polars as pl

from discriminant import frames
from discriminant.errors import DiscriminantError, listed, unknown
from discriminant.frames import Floats, Integers

MAX_GROUPS = 200

Intervals = Mapping[str, Sequence[float | None]]
Priors = str | Sequence[float] | Mapping[Any, float]


@dataclass(frozen=True)
class Groups:
    """`levels` names the groups; `codes` gives the group of each of the table's `rows` that has one."""

    levels: pl.Series
    rows: Integers
    codes: Integers

    @property
    def labels(self) -> list[str]:
        return list(map(frames.label_of, self.levels))

    @property
    def sizes(self) -> Integers:
        return np.bincount(self.codes, minlength=len(self.levels))


def find_groups(
    series: pl.Series, rows: Integers, breaks: Sequence[float] | None, intervals: Intervals | None
) -> Groups:
    if breaks is not None and intervals is not None:
        raise DiscriminantError("Cut the groups either by breaks or by intervals.")
    if breaks is not None:
        groups = _by_breaks(series, rows, breaks)
    elif intervals is not None:
        groups = _by_intervals(series, rows, intervals)
    else:
        if series.dtype.is_float():
            frames.numbers(series, rows)  # infinity is no group
        levels, codes = frames.categories(series, rows)
        groups = Groups(levels, rows, codes)
    _check(groups, can_cut=series.dtype.is_numeric() and breaks is None and intervals is None)
    return groups


def _by_breaks(series: pl.Series, rows: Integers, breaks: Sequence[float]) -> Groups:
    if not len(breaks) or not all(low < high for low, high in pairwise([-np.inf, *breaks, np.inf])):
        raise DiscriminantError(f"breaks must be finite numbers in rising order, not {breaks!r}.")
    ends = list(map(frames.label_of, breaks))
    labels = [f"< {ends[0]}", *(f"[{low}, {high})" for low, high in pairwise(ends)), f">= {ends[-1]}"]
    codes = np.searchsorted(_as_stored(breaks, series), frames.numbers(series, rows), side="right")
    return Groups(pl.Series(series.name, labels), rows, codes)


def _by_intervals(series: pl.Series, rows: Integers, intervals: Intervals) -> Groups:
    ends = {}
    for name, interval in intervals.items():
        if len(interval) != 2:
            raise DiscriminantError(f"The interval of group {name!r} must be (lowest, highest).")
        low, high = interval
        ends[str(name)] = _as_stored(
            [-np.inf if low is None else low, np.inf if high is None else high], series
        )
    for first, second in combinations(ends, 2):
        if max(ends[first][0], ends[second][0]) <= min(ends[first][1], ends[second][1]):
            raise DiscriminantError(
                f"Groups {first!r} and {second!r} overlap: an interval includes both ends."
            )
    values = frames.numbers(series, rows)
    codes = np.full(len(rows), -1)
    for code, (lowest, highest) in enumerate(ends.values()):
        codes[(lowest <= values) & (values <= highest)] = code
    return Groups(pl.Series(series.name, list(ends)), rows[codes >= 0], codes[codes >= 0])


def _as_stored(limits: Sequence[float], series: pl.Series) -> Floats:
    """The limits rounded as the column's values were, so that a value on a limit still equals it."""
    return np.array(limits, dtype=np.float32 if series.dtype == pl.Float32 else float).astype(float)


def _check(groups: Groups, can_cut: bool) -> None:
    column, count = groups.levels.name, len(groups.levels)
    advice = " To cut a numeric column into groups, give breaks or intervals." if can_cut else ""
    if count > MAX_GROUPS:
        raise DiscriminantError(
            f"Column {column!r} makes {count:,} groups; the limit is {MAX_GROUPS}.{advice}"
        )
    if count < 2:
        raise DiscriminantError(
            f"Column {column!r} needs two groups or more, but has only {listed(groups.labels)}."
        )
    if small := [label for label, size in zip(groups.labels, groups.sizes, strict=True) if size < 2]:
        raise DiscriminantError(
            f"A group needs two complete rows or more, but in column {column!r} there are fewer for "
            f"{listed(small)}. Drop such a group or join it to another.{advice}"
        )


def prior_probabilities(priors: Priors, groups: Groups, table_weights: Floats | None) -> Floats:
    labels = groups.labels
    if isinstance(priors, str):
        sizes = np.bincount(groups.codes, None if table_weights is None else table_weights[groups.rows])
        named = {"proportional": sizes, "equal": np.ones(len(labels))}
        if priors not in named:
            raise DiscriminantError(unknown("kind of priors", priors, named))
        weights = named[priors]
    elif isinstance(priors, Mapping):
        given = {frames.label_of(name): weight for name, weight in priors.items()}
        if given.keys() != set(labels):
            raise DiscriminantError(f"The priors name {listed(given)}, but the groups are {listed(labels)}.")
        weights = np.array([given[label] for label in labels], dtype=float)
    else:
        weights = np.array(priors, dtype=float)
    if weights.shape != (len(labels),) or not (np.isfinite(weights) & (weights > 0)).all():
        raise DiscriminantError(f"priors needs a positive number for each of the groups {listed(labels)}.")
    probabilities: Floats = weights / weights.sum()
    return probabilities
