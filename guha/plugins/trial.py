"""The search for a small table on which a quantifier breaks what it declares."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product

import numpy as np

from guha.bounds import Bounds
from guha.completions.classes import QuantifierClass
from guha.plugins.criterion import BoundMeasure, Comparison, Criterion
from guha.tables import CrossTable, Flags, Floats, FourFold, Histogram, Sums, Tables

_ALL_UP_TO = 8  # rows; every pair of four-fold tables this small is tried
_ROUNDING = 1e-12  # relative; bounds may be off by this much
_STEPS = np.array(list(product((-1, 0, 1), repeat=4)))
# Sums are tried on a group and a rest that each have some rows of these values.
_VALUES = np.array([-1.0, 2.0, 50.0])
_WEIGHED_TABLES = 200
# Powers of two leave every ratio as it is. The larger goes first, since an exact test fails on fractions.
_MEAN_WEIGHTS = 2.0**10, 2.0**-10

# Marks the cases that break a declaration. A case is a row of counts: one table, or two side by side.
Breaks = Callable[[Floats], Flags]


class Trial:
    """Every small table, and `count` random ones of up to `most_rows` rows."""

    def __init__(
        self, criterion: Criterion, count: int, most_rows: int, seed: int = 0, labels: tuple[str, ...] = ()
    ) -> None:
        self._criterion, self._count, self._labels = criterion, count, labels
        self._random = np.random.default_rng(seed)
        self._kind = criterion.quantifier.table
        width = _width(self._kind, labels)
        self._small = _small_tables(width, _ALL_UP_TO if width <= 4 else 3)
        self._counts = np.concatenate([self._small, _random_tables(count, width, most_rows, self._random)])
        self._accepted = self._verdict(self._counts)

    def faults(self) -> Iterator[str]:
        """A sentence for each broken declaration, with the smallest counter-example found."""
        return (f"{self._criterion.text} {fault}." for fault in self._checks() if fault)

    def _checks(self) -> Iterator[str | None]:
        criterion = self._criterion
        yield self._batch_fault()
        yield self._bounds_fault()
        if self._kind is FourFold and criterion.classes:
            pairs = self._telling_pairs()
            yield from (self._class_fault(law, pairs) for law in criterion.classes)
        for measure in filter(None, (criterion.measure, *criterion.extra_measures)):
            yield from (self._measure_fault(measure), self._estimate_fault(measure))

    def _tables(self, counts: Floats) -> Tables:
        return _tables(self._kind, counts, self._labels)

    def _verdict(self, counts: Floats) -> Flags:
        return self._criterion.verdict(self._tables(counts))

    def _batch_fault(self) -> str | None:
        by_size = np.argsort(self._counts.sum(axis=1), kind="stable")
        for part in [*np.array_split(by_size, 8), by_size[:1], by_size[-1:]]:
            if len(differing := part[self._verdict(self._counts[part]) != self._accepted[part]]):
                table = self._format(self._counts[differing[0]])
                return f"judges {table} differently in different batches; judge each table alone"
        return None

    def _bounds_fault(self) -> str | None:
        if found := self._outside(self._criterion.bounds, self._verdict):
            return f"accepts {found}"
        return None

    def _measure_fault(self, measure: BoundMeasure) -> str | None:
        values = measure(self._tables(self._counts))
        values = abs(values) if measure.absolute else values
        if not measure.bounds or not len(finite := values[np.isfinite(values)]):
            return None
        sign = 1 if measure.higher_is_better else -1
        for value in np.quantile(finite, np.linspace(0, 1, 12), method="nearest").tolist():

            def reaches(counts: Floats, value: float = value) -> Flags:
                return measure.scores(self._tables(counts)) >= sign * value

            if found := self._outside(measure.bounds_at(value), reaches):
                return f"has {measure.name} {value:g} or better on {found}"
        return None

    def _estimate_fault(self, measure: BoundMeasure) -> str | None:
        if not measure.optimistic:
            return None

        def breaks(pairs: Floats) -> Flags:
            best, other = FourFold(*pairs[:, :4].T), FourFold(*pairs[:, 4:].T)
            is_covered = (best.b == 0) & (other.a <= best.a) & (other.c >= best.c) & (other.l <= best.d)
            estimate = measure.scores(best, optimistic=True)
            broken: Flags = is_covered & (
                measure.scores(other) > estimate + 1e3 * _ROUNDING * np.nan_to_num(abs(estimate))
            )
            return broken

        a, b, c, d = self._counts.T
        moves = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (a, c // 2, 0), (c, c, 0), (0, 0, 9 * d)]
        bests = [
            np.stack([a + more, 0 * b, np.maximum(c - fewer, 0), b + d + rest], axis=1)
            for more, fewer, rest in moves
        ]
        if (
            case := _smallest(np.vstack([np.hstack([best, self._counts]) for best in bests]), breaks)
        ) is None:
            return None
        best, other = self._format(case[:4]), self._format(case[4:])
        return f"has a better {measure.name} on {other} than its optimistic estimate on {best}"

    def _outside(self, bounds: Bounds, wanted: Breaks) -> str | None:
        """The smallest wanted table that is outside the bounds, in words."""

        def breaks(counts: Floats) -> Flags:
            broken: Flags = np.any(list(_broken_bounds(bounds, self._tables(counts)).values()), axis=0)
            broken[broken] = wanted(counts[broken])
            return broken

        if (case := _smallest(self._counts, breaks)) is None:
            return None
        broken = _broken_bounds(bounds, self._tables(case[None]))
        bound = next(text for text in broken if broken[text][0])
        return f"{self._format(case)}, which its bound {bound} makes the search skip"

    def _class_fault(self, law: QuantifierClass, pairs: Floats) -> str | None:
        def breaks(pairs: Floats) -> Flags:
            old, new = FourFold(*pairs[:, :4].T), FourFold(*pairs[:, 4:].T)
            broken = law.keeps(old, new) & law.same_empty_margins(old, new)
            broken[broken] = ~self._verdict(pairs[broken, 4:])
            broken[broken] = self._verdict(pairs[broken, :4])
            return broken

        if (case := _smallest(pairs, breaks)) is None:
            return None
        old, new = self._format(case[:4]), self._format(case[4:])
        return f"is not of the class {law.name!r}: it accepts {old} but not {new}"

    def _telling_pairs(self) -> Floats:
        """An accepted table beside another: all small rejected ones, and neighbours at the threshold."""
        sides = (self._accepted, ~self._accepted)
        true, false = (self._small[side[: len(self._small)]] for side in sides)
        pairs = [np.hstack([true.repeat(len(false), 0), np.tile(false, (len(true), 1))])]
        if all(side.any() for side in sides):
            true, false = (self._random.choice(self._counts[side], self._count // 10) for side in sides)
            edge = np.unique(self._near_threshold(true, false), axis=0)
            neighbours = [*(edge + step for step in _STEPS), edge[:, [0, 2, 1, 3]]]
            pairs += [np.hstack([true, false]), *(np.hstack([edge, moved]) for moved in neighbours)]
        every = np.concatenate(pairs)
        return np.asfortranarray(every[(every >= 0).all(axis=1)])

    def _near_threshold(self, true: Floats, false: Floats) -> Floats:
        """Accepted tables that are almost rejected, by bisection between the two."""
        while abs(true - false).max() > 1:
            middle = np.floor((true + false) / 2)
            accepted = self._verdict(middle)[:, None]
            true, false = np.where(accepted, middle, true), np.where(accepted, false, middle)
        return true

    def _format(self, counts: Floats) -> str:
        whole = counts.astype(np.int64)
        if self._kind is FourFold:
            return f"(a, b, c, d) = {tuple(whole.tolist())}"
        if self._kind is Sums:
            group, rest = whole.reshape(2, 3).tolist()
            return f"a group with {group} and a rest with {rest} rows of the values {_VALUES.tolist()}"
        return str((whole.reshape(2, 3) if self._kind is CrossTable else whole).tolist())


def takes_cells_for_cases(member: Criterion | Comparison, labels: tuple[str, ...]) -> bool:
    """Whether it judges tables otherwise when every respondent weighs more, as a test or a count does."""
    judges: list[Callable[[Tables], Floats | Flags]] = [member.measure] if member.measure else []
    if isinstance(member, Criterion):
        judges += [member.verdict, *member.extra_measures]
    kind = member.quantifier.table
    counts = 1 + _random_tables(_WEIGHED_TABLES, _width(kind, labels), 10_000, np.random.default_rng(0))
    plain = _tables(kind, counts, labels)
    heavier = [_tables(kind, counts * each, labels, each).weighting(plain, each) for each in _MEAN_WEIGHTS]  # type: ignore[arg-type]
    return not all(
        np.allclose(judge(plain), judge(tables), equal_nan=True) for judge in judges for tables in heavier
    )


def _width(kind: type[Tables], labels: tuple[str, ...]) -> int:
    return {FourFold: 4, Histogram: len(labels), CrossTable: 6, Sums: 6}[kind]


def _tables(kind: type[Tables], counts: Floats, labels: tuple[str, ...], mean_weight: float = 1) -> Tables:
    if kind is Sums:
        return Sums(*_moments(counts[:, :3]), *_moments(counts[:, 3:]))
    if kind is Histogram:
        return Histogram(counts, np.arange(1, len(labels) + 1) * 100 * mean_weight, labels)
    return CrossTable(counts.reshape(-1, 2, 3)) if kind is CrossTable else FourFold(*counts.T)


def _moments(counts: Floats) -> tuple[Floats, Floats, Floats]:
    n, total = counts.sum(axis=1), counts @ _VALUES
    return n, total, (counts * (_VALUES - (total / np.where(n > 0, n, 1))[:, None]) ** 2).sum(axis=1)


@cache
def _small_tables(width: int, most_rows: int) -> Floats:
    if not width:
        return np.zeros((1, 0))
    rests = [_small_tables(width - 1, most_rows - first) for first in range(most_rows + 1)]
    return np.concatenate([np.insert(rest, 0, first, axis=1) for first, rest in enumerate(rests)])


def _random_tables(count: int, width: int, most_rows: int, random: np.random.Generator) -> Floats:
    """From even to very lopsided."""
    sizes = 10 ** random.uniform(1, math.log10(max(most_rows, 10)), (count, 1))
    weights = random.gamma(random.choice([0.2, 1, 20], (count, 1)), size=(count, width))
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


@np.errstate(invalid="ignore")  # an infinite bound on an empty margin
def _broken_bounds(bounds: Bounds, t: Tables) -> dict[str, Flags]:
    """For each bound, as text, the tables that break it."""
    sides: dict[str, tuple[Floats, Floats | float]] = {"least_rows": (t.n, bounds.least_rows)}
    linear = {}
    if isinstance(t, Sums):
        difference = t.mean - t.overall_mean
        lift = t.mean / np.where(t.overall_mean > 0, t.overall_mean, np.nan)
        for name, values in (("mean", t.mean), ("mean_lift", lift), ("difference", difference)):
            sides[f"least_{name}"] = values, getattr(bounds, f"least_{name}")
            sides[f"most_{name}"] = -values, -getattr(bounds, f"most_{name}")
        sides["least_impact"] = np.sqrt(t.n) * abs(difference), bounds.least_impact
        sides["least_excess"] = t.n * abs(difference), bounds.least_excess
    if isinstance(t, FourFold):
        sides |= {
            "least_a": (t.a, bounds.least_a),
            "least_support": (t.a, bounds.least_support * t.n),
            "least_confidence": (t.a, bounds.least_confidence * t.r),
            "least_lift": (t.a * t.n, bounds.least_lift * t.r * t.k),
            "most_lift": (bounds.most_lift * t.r * t.k, t.a * t.n),
            "least_chi_square": (t.n * t.determinant**2, bounds.least_chi_square * t.r * t.s * t.k * t.l),
        }
        for row in bounds.linear:
            terms = np.array(row[:4])[:, None] * [t.a, t.b, t.c, t.d]
            rounding = _ROUNDING * (abs(terms).sum(axis=0) + abs(row[4]))
            linear[f"linear={row}"] = terms.sum(axis=0) < row[4] - rounding
    return linear | {
        f"{name}={getattr(bounds, name):g}": have < needed * (1 - np.sign(needed) * _ROUNDING)
        for name, (have, needed) in sides.items()
    }
