"""For authors of quantifiers: test what one declares against what it does."""

import math
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import numpy as np

from guha.errors import PluginError
from guha.plugins.bounds import Bounds
from guha.plugins.classes import QuantifierClass
from guha.plugins.criterion import Criterion
from guha.plugins.quantifier import Quantifier
from guha.plugins.tables import CrossTable, Flags, Floats, FourFold, Histogram, Tables

__all__ = ["check_quantifier"]

_ALL_UP_TO = 8  # rows; every pair of four-fold tables this small is tried
_RANDOM_TABLES = 3000
_ROUNDING = 1e-12  # relative; bounds may be off by this much
_ROWS = 1000  # what a percentage in the parameters refers to

# Marks the cases that break a declaration. A case is a row of counts: one table, or two side by side.
Breaks = Callable[[Floats], Flags]


def check_quantifier(
    quantifier: Quantifier,
    value: object = None,
    /,
    *,
    seed: int = 0,
    labels: tuple[str, ...] = ("1", "2", "3", "4"),
    **parameters: Any,
) -> None:
    """Raise `PluginError`, with the smallest counter-example found, if a declaration does not hold.

    Give the quantifier's parameters as a task does: `check_quantifier(jaccard, p=0.4)`. This checks its
    bounds, its classes, that its measures can be computed, and that its verdict on a table does not depend
    on the rest of the batch. `labels` are the categories of the histograms that it is tried on.
    """
    if not isinstance(quantifier, Quantifier):
        raise PluginError(f"{quantifier!r} is not a quantifier; decorate it with @guha.quantifier.")
    trial = _Trial(Criterion(quantifier, parameters or value, _ROWS), labels, np.random.default_rng(seed))
    trial.check_batches()
    trial.check_bounds()
    if quantifier.table is FourFold:
        for law in trial.criterion.classes:
            trial.check_class(law)


class _Trial:
    def __init__(self, criterion: Criterion, labels: tuple[str, ...], random: np.random.Generator) -> None:
        self.criterion, self.labels, self.random = criterion, labels, random
        self.kind = criterion.quantifier.table
        width = {FourFold: 4, Histogram: len(labels), CrossTable: 6}[self.kind]
        self.small = _small_tables(width, _ALL_UP_TO if width <= 4 else 3)
        self.counts = np.concatenate([self.small, _random_tables(width, random)])

    def tables(self, counts: Floats) -> Tables:
        if self.kind is Histogram:
            return Histogram(counts, np.arange(1, len(self.labels) + 1) * 100, self.labels)
        return CrossTable(counts.reshape(-1, 2, 3)) if self.kind is CrossTable else FourFold(*counts.T)

    def verdict(self, counts: Floats) -> Flags:
        return self.criterion.verdict(self.tables(counts))

    def check_batches(self) -> None:
        together = self.verdict(self.counts)
        by_size = np.argsort(self.counts.sum(axis=1), kind="stable")
        for part in [*np.array_split(by_size, 8), by_size[:1], by_size[-1:], by_size[:0]]:
            if len(differing := part[self.verdict(self.counts[part]) != together[part]]):
                table = self.spell(self.counts[differing[0]])
                raise self.failure(f"judges {table} differently in different batches; judge each table alone")
        for measure in filter(None, (self.criterion.measure, *self.criterion.extra_measures)):
            measure(self.tables(self.counts))

    def check_bounds(self) -> None:
        def broken_bounds(counts: Floats) -> dict[str, Flags]:
            return dict(_broken_bounds(self.criterion.bounds, self.tables(counts)))

        def breaks(counts: Floats) -> Flags:
            broken: Flags = self.verdict(counts) & np.any(list(broken_bounds(counts).values()), axis=0)
            return broken

        if (case := _smallest(self.counts, breaks)) is not None:
            bound = next(text for text, broken in broken_bounds(case[None]).items() if broken[0])
            raise self.failure(f"accepts {self.spell(case)}, which its bound {bound} makes the search skip")

    def check_class(self, law: QuantifierClass) -> None:
        def breaks(pairs: Floats) -> Flags:
            old, new = FourFold(*pairs[:, :4].T), FourFold(*pairs[:, 4:].T)
            lost = self.criterion.verdict(old) & ~self.criterion.verdict(new)
            return lost & law.keeps(old, new) & law.same_empty_margins(old, new)

        if (case := _smallest(self.telling_pairs(), breaks)) is not None:
            old, new = self.spell(case[:4]), self.spell(case[4:])
            raise self.failure(f"is not of the class {law.name!r}: it accepts {old} but not {new}")

    def telling_pairs(self) -> Floats:
        """An accepted table beside a rejected one: all small pairs, and neighbours across the threshold."""
        accepted = self.verdict(self.counts)
        small_true, small_false = (self.small[side[: len(self.small)]] for side in (accepted, ~accepted))
        pairs = [
            np.hstack([small_true.repeat(len(small_false), 0), np.tile(small_false, (len(small_true), 1))])
        ]
        if accepted.any() and not accepted.all():
            true, false = (self.random.choice(self.counts[side], 300) for side in (accepted, ~accepted))
            edge = np.unique(self.near_threshold(true, false), axis=0)
            neighbours = [edge + step for step in product((-1, 0, 1), repeat=4)] + [edge[:, [0, 2, 1, 3]]]
            pairs += [np.hstack([true, false]), *(np.hstack([edge, moved]) for moved in neighbours)]
        every = np.concatenate(pairs)
        return every[(every >= 0).all(axis=1)]

    def near_threshold(self, true: Floats, false: Floats) -> Floats:
        """Accepted tables that are almost rejected, by bisection between the two."""
        while abs(true - false).max() > 1:
            middle = np.floor((true + false) / 2)
            accepted = self.verdict(middle)[:, None]
            true, false = np.where(accepted, middle, true), np.where(accepted, false, middle)
        return true

    def spell(self, counts: Floats) -> str:
        whole = counts.astype(np.int64)
        if self.kind is FourFold:
            return f"(a, b, c, d) = {tuple(whole.tolist())}"
        return str((whole.reshape(2, 3) if self.kind is CrossTable else whole).tolist())

    def failure(self, problem: str) -> PluginError:
        return PluginError(f"{self.criterion.text} {problem}.")


def _small_tables(width: int, most_rows: int) -> Floats:
    if not width:
        return np.zeros((1, 0))
    rests = [_small_tables(width - 1, most_rows - first) for first in range(most_rows + 1)]
    return np.concatenate([np.insert(rest, 0, first, axis=1) for first, rest in enumerate(rests)])


def _random_tables(width: int, random: np.random.Generator) -> Floats:
    """Up to ten million rows, from even to very lopsided."""
    sizes = 10 ** random.uniform(1, 7, (_RANDOM_TABLES, 1))
    weights = random.gamma(random.choice([0.2, 1, 20], (_RANDOM_TABLES, 1)), size=(_RANDOM_TABLES, width))
    tables: Floats = np.floor(sizes * weights / weights.sum(axis=1, keepdims=True))
    return tables


def _smallest(cases: Floats, breaks: Breaks) -> Floats | None:
    """The breaking case with the fewest rows, made smaller for as long as it still breaks."""
    smallest = None
    while len(cases) and len(broken := cases[breaks(cases)]):
        smallest = broken[broken.sum(axis=1).argmin()]
        # Shrink one count, a cell in both tables of a pair, or everything.
        single = np.eye(len(smallest))
        directions = np.vstack(
            [single, np.maximum(single, np.roll(single, 4, axis=1)), np.ones(len(smallest))]
        )
        steps = [directions * 2**power for power in range(24)]
        steps += [np.ceil(directions * smallest / parts) for parts in (2, 4, 16)]
        cases = np.maximum(smallest - np.concatenate(steps), 0)
        cases = cases[cases.sum(axis=1) < smallest.sum()]
    return smallest


def _broken_bounds(bounds: Bounds, t: Tables) -> Iterator[tuple[str, Flags]]:
    yield f"least_rows={bounds.least_rows:g}", _short(t.n, bounds.least_rows)
    if not isinstance(t, FourFold):
        return
    yield f"least_a={bounds.least_a:g}", _short(t.a, bounds.least_a)
    yield f"least_support={bounds.least_support:g}", _short(t.a, bounds.least_support * t.n)
    yield f"least_confidence={bounds.least_confidence:g}", _short(t.a, bounds.least_confidence * t.r)
    yield f"least_lift={bounds.least_lift:g}", _short(t.a * t.n, bounds.least_lift * t.r * t.k)
    if math.isfinite(bounds.most_lift):
        yield f"most_lift={bounds.most_lift:g}", _short(bounds.most_lift * t.r * t.k, t.a * t.n)
    needed = bounds.least_chi_square * t.r * t.s * t.k * t.l
    yield f"least_chi_square={bounds.least_chi_square:g}", _short(t.n * t.determinant**2, needed)
    for row in bounds.linear:
        terms = np.array(row[:4])[:, None] * [t.a, t.b, t.c, t.d]
        yield f"linear={row}", terms.sum(axis=0) < row[4] - _ROUNDING * (abs(terms).sum(axis=0) + abs(row[4]))


def _short(have: Floats, needed: Floats | float) -> Flags:
    return have < needed * (1 - _ROUNDING)
