"""How strong a rule is, and the strongest rule that a search finds after each shuffle of its outcome."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from threading import Lock
from typing import Protocol

import numpy as np

from guha.bounds import Bounds
from guha.confirm.method import for_second_test
from guha.confirm.shuffles import Shuffles
from guha.data.cases import Cases
from guha.engine.cube_search import quickest_search
from guha.engine.layout import ALL, NOTHING
from guha.engine.listing import Listed, are_opposites, attribute_keys_of, list_cedents
from guha.engine.matrix import BitMatrix
from guha.engine.search import Candidates, Threshold
from guha.engine.targets import numeric_targets
from guha.engine.threads import Runner
from guha.language.cedent import Cedents
from guha.plugins.quantifier import Direction
from guha.procedures.grouping import GroupProcedure
from guha.rules.counting import four_folds
from guha.rules.groups import sums_of
from guha.rules.significance import impact, mid_ranks, oriented
from guha.rules.table import CedentsByRole, Rules, positions_by_value, take_cedents
from guha.tables import Floats, FourFold

TIE = 1e-9
_VALUES_AT_ONCE = 1 << 22
_BOUNDS = {
    Direction.MORE: Bounds(least_lift=1),
    Direction.LESS: Bounds(most_lift=1),
    Direction.EITHER: Bounds(),
}


def strength(tables: FourFold, direction: Direction) -> Floats:
    """The likelihood-ratio statistic G², or 0 for a table that leans the other way.

    It orders tables much as Fisher's p does, and is at most twice chi-square, which the engine can bound.
    """
    r, s, k, n = tables.r, tables.s, tables.k, tables.n
    total = np.zeros(len(tables))
    for cell, margins in (
        (tables.a, r * k),
        (tables.b, r * (n - k)),
        (tables.c, s * k),
        (tables.d, s * (n - k)),
    ):
        total += cell * np.log(np.maximum(cell * n, 1) / np.maximum(margins, 1))
    return np.where(tables.determinant * direction.value >= 0, np.maximum(2 * total, 0), 0)


class Strengths(Protocol):
    """A strength is on the scale of chi-square with one degree of freedom."""

    def observed(self, rules: Rules, runner: Runner) -> Floats: ...

    def search(self, shuffles: Shuffles, strongest: Floats, floor: float, runner: Runner) -> None:
        """Raise each shuffle's entry to the strength of its best rule. Those below `floor` may be missed."""


@dataclass
class FourFoldStrengths:
    procedure: GroupProcedure
    cases: Cases

    def observed(self, rules: Rules, runner: Runner) -> Floats:
        procedure = self.procedure
        observed = strength(rules.four_folds(), procedure.direction)
        if complete := for_second_test(procedure, procedure.matrix):
            answered = oriented(
                four_folds(complete, rules.cedents, runner.check_time), procedure.signs(rules)
            )
            observed = np.minimum(observed, strength(answered, Direction.MORE))
        return observed

    def search(self, shuffles: Shuffles, strongest: Floats, floor: float, runner: Runner) -> None:
        procedure, spaces = self.procedure, self.procedure.spaces
        matrix = procedure.matrix_of(self.cases)
        bounds = procedure.criteria.bounds if procedure.task.missing != "optimistic" else Bounds()
        least_a = max(bounds.least_a, 1)
        conditions = list_cedents(matrix, spaces["condition"], least_a, runner)
        succedents = list_cedents(matrix, spaces["succedent"], bounds.least_a, runner)
        least_rows = max(least_a, bounds.least_support * _fewest_known(matrix, conditions)) * (1 - TIE)
        direction = procedure.criteria.direction
        # More of one opposite is less of the other, so half the counting will do.
        if are_opposites(matrix, succedents.cedents):
            succedents = succedents._replace(cedents=succedents.cedents.take(slice(1)))
            direction = Direction.EITHER
        scope, total = conditions.as_scope(), len(succedents.cedents)
        bounds = replace(_BOUNDS[direction], least_rows=least_rows)
        for some, targets in succedents.as_targets():
            for numbers, shuffled in shuffles.targets(matrix, targets, runner):
                search = quickest_search(matrix, spaces["antecedent"], shuffled, scope, bounds, runner)
                record = _Strongest(
                    strongest[numbers.start : numbers.stop], floor, len(some), _chi_square_bounds
                )
                judge = _ShuffleJudge(direction, least_rows, len(some), len(numbers))
                start, end = (
                    some.start + np.array([numbers.start, numbers.stop]) / len(strongest) * len(some)
                ) / total
                runner.run(search, judge, record.keep, record, (start, end))


def _chi_square_bounds(strength: float) -> Bounds:
    return Bounds(least_chi_square=strength / 2)


@dataclass(frozen=True)
class _ShuffleJudge:
    """The greatest strength in a batch, for each shuffle."""

    direction: Direction
    least_rows: float
    succedents: int
    shuffles: int

    def __call__(self, batch: Candidates) -> Floats:
        tables, strongest = FourFold(*batch.cells), np.zeros(self.shuffles)
        strengths = strength(tables, self.direction) * (tables.r >= self.least_rows)
        np.maximum.at(strongest, batch.targets // self.succedents, strengths)
        return strongest


@dataclass
class MeanStrengths:
    """The squared impact on the target's standardised ranks, which a few extreme values cannot inflate."""

    procedure: GroupProcedure
    cases: Cases

    def __post_init__(self) -> None:
        self._matrix = self.procedure.matrix_of(self.cases).as_complete()

    def observed(self, rules: Rules, runner: Runner) -> Floats:
        targets, impacts = rules.cedents["target"], np.empty(len(rules))
        for _, which in positions_by_value(targets.ids[:, 0].astype(np.int64)):
            impacts[which] = _impacts(
                self._matrix, take_cedents(rules.cedents, which), self._ranks(targets.take(which[:1]))
            )
        return np.maximum(impacts * self.procedure.signs(rules), 0) ** 2

    def search(self, shuffles: Shuffles, strongest: Floats, floor: float, runner: Runner) -> None:
        procedure, matrix, targets = self.procedure, self._matrix, self.procedure.outcomes(runner)
        bounds = Bounds(least_rows=max(procedure.criteria.bounds.least_rows, 1))
        conditions = list_cedents(matrix, procedure.spaces["condition"], bounds.least_rows, runner)
        ranks = np.array([self._ranks(targets.take(np.array([place]))) for place in range(len(targets))])
        step, padding = max(1, _VALUES_AT_ONCE // ranks.size), np.arange(self.cases.size, ranks.shape[1])
        for start in range(0, shuffles.count, step):
            numbers = range(start, min(start + step, shuffles.count))
            values = [
                each[np.append(order, padding)] for order in map(shuffles.order, numbers) for each in ranks
            ]
            pooled = numeric_targets(
                matrix, values, np.tile(attribute_keys_of(matrix, targets), (len(numbers), 1))
            )
            search = quickest_search(
                matrix,
                procedure.spaces["antecedent"],
                pooled,
                conditions.as_scope(),
                bounds,
                runner,
                values=values,
            )
            record = _Strongest(strongest[start : numbers.stop], floor, len(targets), _impact_bounds)
            judge = _RankJudge(procedure, conditions, targets, values)
            runner.run(
                search, judge, record.keep, record, (start / shuffles.count, numbers.stop / shuffles.count)
            )

    def _ranks(self, target: Cedents) -> Floats:
        values = self.procedure.values(self._matrix, target)
        known, ranks = ~np.isnan(values), values.copy()
        if known.any():
            middles = mid_ranks(values[known])
            ranks[known] = middles / (middles.std() or 1)
        return ranks


def _impacts(matrix: BitMatrix, cedents: CedentsByRole, values: Floats) -> Floats:
    return np.nan_to_num(impact(sums_of(matrix, cedents, values)))


def _impact_bounds(strength: float) -> Bounds:
    return Bounds(least_impact=strength**0.5)


@dataclass(frozen=True)
class _RankJudge:
    """The greatest strength in a batch, for each shuffle."""

    procedure: GroupProcedure
    conditions: Listed
    targets: Cedents
    values: Sequence[Floats]

    def __call__(self, batch: Candidates) -> Floats:
        cedents = self.conditions.with_candidates(batch, self.procedure.spaces["antecedent"], self.targets)
        strongest = np.zeros(len(self.values))
        for target, which in positions_by_value(batch.targets.astype(np.int64)):
            strongest[target] = (
                _impacts(self.conditions.matrix, take_cedents(cedents, which), self.values[target]) ** 2
            ).max()
        by_shuffle: Floats = strongest.reshape(-1, len(self.targets)).max(axis=1)
        return by_shuffle


class _Strongest(Threshold):
    """Keeps each shuffle's greatest strength, and skips the tables that could raise none."""

    def __init__(
        self, strongest: Floats, floor: float, targets_each: int, bounds_at: Callable[[float], Bounds]
    ) -> None:
        super().__init__()
        self._strongest, self._floor, self._lock = strongest, floor, Lock()
        self._targets_each, self._bounds_at = targets_each, bounds_at
        self._by_shuffle = [bounds_at(max(each, floor)) for each in strongest.tolist()]
        self.keep(strongest)

    def at(self, target: int) -> Bounds:
        return self._by_shuffle[target // self._targets_each]

    def keep(self, strengths: Floats) -> Floats:
        with self._lock:
            for shuffle in np.flatnonzero(strengths > np.maximum(self._strongest, self._floor)).tolist():
                self._by_shuffle[shuffle] = self._bounds_at(float(strengths[shuffle]))
            np.maximum(self._strongest, strengths, out=self._strongest)
            self.rise_to(self._by_shuffle[int(self._strongest.argmin())])
        return np.empty(0)


def _fewest_known(matrix: BitMatrix, conditions: Listed) -> int:
    """No table has fewer cases than this."""
    unknown = sum(int(matrix.margins[string]) for string in matrix.unknown.values() if string != NOTHING)
    return int(conditions.rows.min(initial=matrix.margins[ALL])) - unknown
