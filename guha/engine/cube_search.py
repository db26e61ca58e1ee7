"""A search that counts cubes in place of the walk. It gives the same rules, from the same kind of batches."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from guha.bounds import Bounds
from guha.engine import cubes, layout
from guha.engine.cube_counting import HALF, Progress, Sieve, scan, sift
from guha.engine.layout import ALL, NOTHING, Floats, Ids, Ints
from guha.engine.matrix import BitMatrix, unpack_flags
from guha.engine.search import ROUNDING, Candidates, Scope, Search, Threshold
from guha.engine.targets import PooledTargets
from guha.engine.threads import Runner
from guha.engine.units import Cutter, Unit
from guha.language.cedent import CedentSpace
from guha.language.clashes import keys_clash

# While the bounds rise, batches are small and begin with their strongest candidates.
_AT_ONCE_WHILE_RISING, _FIRST_PIECE = 1024, 32
_FAR = 1e30  # stands for infinity, which would make NaN of an empty group
_WEIGHTS_TOTAL = 1 << (HALF - 3)

_CUBE_SPACES: WeakKeyDictionary[BitMatrix, dict[CedentSpace, cubes.CubeSpace]] = WeakKeyDictionary()


class LiteralCost(NamedTuple):
    """What a literal has to bring: so much squared impact, and this share more."""

    square: float = 0
    growth: float = 0

    def scores(self, squared_impacts: Floats, lengths: Floats) -> Floats:
        return squared_impacts / (1 + self.growth) ** lengths - self.square * lengths


_FREE = LiteralCost()


def quickest_search(
    matrix: BitMatrix,
    space: CedentSpace,
    pooled: PooledTargets,
    scope: Scope,
    bounds: Bounds,
    runner: Runner,
    missing: int = layout.DELETE,
    values: Sequence[Floats] = (),
    literal_cost: LiteralCost = _FREE,
) -> Search:
    """With `values`, by target and bit, a candidate is only a cedent that may have sums within the bounds.

    Its target's string then has the rows with a value. With a `literal_cost`, `least_impact` bounds the root
    of the score.
    """
    suits = missing == layout.DELETE and cubes.fits_cubes(matrix, space)
    if not (suits and cubes.cubes_pay(matrix, space, len(pooled.targets.true), sums=bool(values))):
        return Search(matrix, space, pooled, scope, bounds, missing, needs_c_and_d=not values)
    made = _CUBE_SPACES.setdefault(matrix, {})
    if space not in made:
        made[space] = cubes.CubeSpace(matrix, space, runner)
    return CubeSearch(
        matrix,
        space,
        pooled,
        scope,
        bounds,
        cube_space=made[space],
        values=values,
        literal_cost=literal_cost,
    )


@dataclass(kw_only=True)
class CubeSearch(Search):
    """A position's context is a context and a target, and its first literal is a cube."""

    cube_space: cubes.CubeSpace
    values: Sequence[Floats] = field(repr=False)
    literal_cost: LiteralCost

    def __post_init__(self) -> None:
        """Nothing of the walk is needed."""
        self.cases = _Cases.of(self.matrix)

    @property
    def batches_whole_nodes(self) -> bool:
        return False

    def cutter(self) -> Cutter:
        count = len(self.scope.rows) * len(self.targets.true)
        return Cutter(np.ones(count, np.int64), self.cube_space.work, 1, count)

    def new_counter(self, threshold: Threshold) -> "CubeCounter":
        return CubeCounter(self, threshold)


class _Target(NamedTuple):
    """One target in one context, in fixed point."""

    number: int
    cells: Ints  # what each bit adds to its cell
    centre: float = 0
    scale: float = 1


class _Cases(NamedTuple):
    """What each bit counts for in a cell: its cases, or its sampling weight rounded up to a whole number."""

    whole: Ints
    true: Floats | Ints
    each: float = 1  # an average respondent's
    lightest: Ints | None = None  # the least that 0, 1, 2, ... respondents count for

    @classmethod
    def of(cls, matrix: BitMatrix) -> "_Cases":
        if not matrix.weights:
            cases = matrix.cases_by_bit(matrix.bit_strings[ALL])
            return cls(cases, cases)
        true = matrix.weights.by_bit * (_WEIGHTS_TOTAL / matrix.weights.by_bit.sum())
        whole, rows = np.ceil(true).astype(np.int64), true > 0
        lightest = np.append(0, np.sort(whole[rows]).cumsum())
        return cls(whole, true, true[rows].mean(), lightest)

    @property
    def row_limits(self) -> dict[str, float]:
        """For the sieve: a line above the most rows that any number of cases can come from."""
        if self.lightest is None:
            return {}
        # The line touches that curve where it has passed the few lightest rows, at little cost to any group.
        count = len(self.lightest) - 1
        touch = int(np.clip(self.each / 4, 1, count))
        slope = 1 / (self.lightest[touch] - self.lightest[touch - 1])
        return {
            "rows_at_first": touch - slope * self.lightest[touch],
            "rows_for_a_case": slope,
            "most_rows": count,
        }

    def least(self, respondents: float) -> float:
        if self.lightest is None:
            return respondents * (1 - ROUNDING)
        return float(self.lightest[int(np.clip(respondents, 0, len(self.lightest) - 1))])


class CubeCounter:
    """The memory with which one thread works through units."""

    def __init__(self, search: CubeSearch, threshold: Threshold) -> None:
        self._search, self._threshold = search, threshold
        self._scratch = search.cube_space.new_scratch()
        self._sieves, self._progresses = Sieve.zeros(1), Progress.zeros(1)
        self._progress = np.asarray(self._progresses)[0]
        self._progress["at_once"] = _AT_ONCE_WHILE_RISING if threshold.rises else search.at_once
        room = self._progress["at_once"] + search.cube_space.most_in_a_plane
        self._ids, self._sums = np.empty((room, cubes.MOST_AXES), np.int32), np.empty((5, room))
        self._target = _Target(NOTHING, np.empty(0, np.int64))
        self._bounds_seen: Bounds | None = None

    @property
    def verified(self) -> int:
        return int(self._progress["verified"])

    def walk(self, unit: Unit, checkpoint: Callable[[], None]) -> Iterator[Candidates]:
        search, progress, space = self._search, self._progress, self._search.cube_space
        for number in range(unit.start.context, unit.stop.context + (unit.stop.first > 0)):
            context, target = divmod(number, len(search.targets.true))
            keys = search.targets.attribute_keys[target], search.scope.attribute_keys[context]
            if keys_clash(keys[0][:, None], keys[1]).any():
                continue
            barred = np.asarray(keys_clash(space.attribute_keys[:, None], np.concatenate(keys)).any(axis=1))
            if self._target.number != number:
                self._target, self._bounds_seen = self._in_fixed_point(number, context, target), None
            progress["cube"] = unit.start.first * (number == unit.start.context)
            progress["stop"] = unit.stop.first if number == unit.stop.context else len(space.work)
            while progress["cube"] < progress["stop"]:
                checkpoint()
                self._follow_threshold(target)
                problem = space.cubes, barred, self._target.cells, self._sieves
                scan(*problem, self._scratch, self._progresses, self._ids, self._sums)
                found, progress["found"] = progress["found"], 0
                for ids, sums in self._in_pieces(self._ids[:found], self._sums[:, :found], target):
                    yield self._candidates(ids, sums, context, target)

    def _in_fixed_point(self, number: int, context: int, target: int) -> _Target:
        search, (pool, targets) = self._search, self._search.pooled
        rows = search.scope.masks(slice(context, context + 1))[0]
        if targets.unknown[target] != NOTHING:
            rows = rows & ~pool[targets.unknown[target]]
        is_counted = unpack_flags(rows)
        cases, true = search.cases.whole * is_counted, search.cases.true * is_counted
        if not search.values:
            return _Target(number, cases + (cases * unpack_flags(pool[targets.true[target]]) << HALF))
        values = np.where(cases > 0, search.values[target], 0)
        centre = (true * values).sum() / (true.sum() or 1)
        # Any sum fits in half a cell, also with each row rounded up.
        scale = 2.0 ** (HALF - 2) / ((true * abs(values - centre)).sum() or 1)
        sums = np.rint((values - centre) * true * scale).astype(np.int64)
        return _Target(number, cases + (sums << HALF), centre, scale)

    def _follow_threshold(self, target: int) -> bool:
        """Whether the bounds have changed."""
        if (risen := self._threshold.at(target)) is self._bounds_seen:
            return False
        self._bounds_seen, search = risen, self._search
        fields = _for_sums if search.values else _for_four_folds
        for name, value in (
            fields(search.bounds & risen, self._target, search) | search.cases.row_limits
        ).items():
            self._sieves[name][0] = min(max(value, -_FAR), _FAR)
        return True

    def _in_pieces(self, ids: Ids, sums: Floats, target: int) -> Iterator[tuple[Ids, Floats]]:
        if not self._threshold.rises:
            yield from [(ids, sums)] if len(ids) else []
            return
        rows, total, all_rows, all_total, length = sums
        squares = (total - rows * all_total / np.maximum(all_rows, 1)) ** 2 / np.maximum(rows, 1)
        squares /= self._search.cases.each
        left, size = (
            np.argsort(-self._search.literal_cost.scores(squares / self._target.scale**2, length)),
            _FIRST_PIECE,
        )
        while len(left):
            yield ids[left[:size]], sums[:, left[:size]]
            left, size = left[size:], 4 * size
            if len(left) and self._follow_threshold(target):
                passed = np.empty(len(left), np.bool_)
                sift(self._sieves, sums.take(left, axis=1), passed)
                left = left[passed]

    def _candidates(self, ids: Ids, sums: Floats, context: int, target: int) -> Candidates:
        r, a, n, k, _ = sums
        cedents = np.ascontiguousarray(np.sort(ids)[:, : -self._search.space.width - 1 : -1])
        contexts, targets = (np.full(len(ids), number, np.int32) for number in (context, target))
        nodes = np.arange(len(ids), dtype=np.int32)
        return Candidates(contexts, cedents, nodes, targets, np.array([a, r - a, k - a, n - r - k + a]))


def _for_four_folds(bounds: Bounds, _: _Target, search: CubeSearch) -> dict[str, float]:
    """A succedent is a target of zeros and ones, so `a` is its sum and the confidence its mean."""
    cases, loose = search.cases, 1 - ROUNDING
    return {
        "least_rows": cases.least(bounds.least_rows),
        "least_sum": cases.least(bounds.least_a),
        "least_support": bounds.least_support * loose,
        "least_mean": bounds.least_confidence,
        "most_mean": np.inf,
        "least_difference": -np.inf,
        "most_difference": np.inf,
        "least_lift": bounds.least_lift,
        "most_lift": min(bounds.most_lift, 2.0**HALF),
        "least_square": max(bounds.least_chi_square, 0) * loose * (not search.matrix.weights),
        "is_chi_square": 1,
        "rounding": ROUNDING,
    }


def _for_sums(bounds: Bounds, target: _Target, search: CubeSearch) -> dict[str, float]:
    centre, scale, cases, loose = target.centre, target.scale, search.cases, 1 - ROUNDING
    for_a_square = (scale * loose) ** 2 * cases.each
    return {
        "least_rows": max(cases.least(bounds.least_rows), 1),
        "least_sum": -np.inf,
        "least_support": -np.inf,
        "least_mean": (bounds.least_mean - centre) * scale,
        "most_mean": (bounds.most_mean - centre) * scale,
        "least_difference": bounds.least_difference * scale,
        "most_difference": bounds.most_difference * scale,
        "least_lift": bounds.least_mean_lift,
        "most_lift": bounds.most_mean_lift,
        "zero": -centre * scale,
        "least_square": max(bounds.least_impact, 0) ** 2 * for_a_square,
        "square_for_a_literal": search.literal_cost.square * for_a_square,
        "growth_for_a_literal": search.literal_cost.growth,
        "least_excess": bounds.least_excess * scale * loose * cases.each,
        # Half a unit in the group's mean and half in the overall one, and what floats lose beside the centre.
        "rounding": 1.001 * (not search.matrix.weights) + 1e-11 * abs(centre) * scale,
    }
