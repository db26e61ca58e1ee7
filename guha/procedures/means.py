"""The procedure `means`: groups of rows in which a numeric target has an unusual mean."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from guha.bounds import Bounds
from guha.data.attribute import Attribute
from guha.data.bits import Positions
from guha.data.cells import quoted
from guha.data.making import BinsNotice
from guha.engine.cube_search import quickest_search
from guha.engine.layout import ALL, Ids, Ints
from guha.engine.listing import Listed, attribute_keys_of, list_cedents
from guha.engine.matrix import BitMatrix
from guha.engine.search import Candidates
from guha.engine.summing import mean_weight, weights_by_bit
from guha.engine.targets import numeric_targets
from guha.engine.threads import Runner
from guha.errors import DataError, TaskError
from guha.language.cedent import Cedents
from guha.language.roles import ANTECEDENT, CONDITION, TARGET
from guha.language.size import count_rules
from guha.plugins.quantifier import Direction
from guha.plugins.registry import Registry
from guha.procedures.grouping import GroupProcedure
from guha.procedures.procedure import SearchPass
from guha.procedures.tabulation.axes import resolve_axis
from guha.rules.counting import CheckTime, FourFoldCounter, no_time_limit, size_of
from guha.rules.design_effects import mean_differences, mean_effects
from guha.rules.effects import differences
from guha.rules.findings import Ranking
from guha.rules.groups import SUMS_FIELDS, as_sums, sum_fields, sums_of
from guha.rules.linearised import Linearised
from guha.rules.order import Floor, Order
from guha.rules.significance import score_log_p
from guha.rules.table import CedentsByRole, Columns, Rules, take_cedents, with_weighted
from guha.tables import Floats, Sums
from guha.task.searches import MeansTask

_LARGEST_VALUE = 1e140  # its square, times any number of cases, is still a float


class MeansProcedure(GroupProcedure):
    """The search only proposes groups. Their figures and verdicts come from the true values."""

    roles = TARGET, ANTECEDENT, CONDITION
    outcome = TARGET
    test = "a one-sided score test that allows for skewed values and unequal spreads"

    task: MeansTask

    def _fit(self, registry: Registry) -> None:
        self.criteria = registry.criteria(self.task.quantifiers, table=Sums, rows=self.rows)
        notices = list(self.catalog.notices)
        targets = resolve_axis(self.task.target, self.catalog, TARGET, None)
        self.catalog.notices[:] = [
            text for text in self.catalog.notices if text in notices or not isinstance(text, BinsNotice)
        ]
        self._numbers = self._read_numbers(targets.attributes)
        literals = tuple(literal for literal in targets.literals if literal.attribute in self._numbers)
        self.spaces = {TARGET.name: replace(targets, literals=literals)} | self._resolve(
            ANTECEDENT, CONDITION
        )
        conditional = " where its condition holds" if self.spaces["condition"].most else ""
        self.null = f"its group has the same mean as the other rows{conditional}"

    def _read_numbers(self, targets: Sequence[Attribute]) -> dict[Attribute, Floats]:
        named, numbers = set(map(self.catalog.find, self.task.target.literals)), {}
        columns = self.catalog.whole.typed([each.name for each in targets])
        for target, column in zip(targets, columns, strict=True):
            if column.dtype.to_python() in (int, float, bool):
                numbers[target] = column.cast(float).to_numpy()
                if (abs(numbers[target]) > _LARGEST_VALUE).any():
                    raise DataError(
                        f"{target.name!r} holds an infinite or huge value, so has no mean. "
                        "List that value in `missing_values`.",
                        at=("target",),
                    )
            elif target.name in named or (not numbers and target is targets[-1]):
                raise TaskError(
                    f"{target.name!r} does not hold numbers, so has no mean. For its categories, remove "
                    "`procedure: means`; for a labelled variable's codes, give it `level: numeric`.",
                    at=("target",),
                )
        if passed := [each.name for each in targets if each not in numbers]:
            self.catalog.notify(f"Patterns pass over {quoted(passed)}: a mean needs numbers.")
        return numbers

    def with_values(self, values: Floats) -> Self:
        """The same search with other numbers for its only target, one for each row of the whole table."""
        [target], _ = self._numbers, self.matrix  # the copy shares the bit strings
        other = copy(self)
        other._numbers = {target: np.asarray(values, np.float64)}
        vars(other).pop("_best_impacts", None)
        return other

    @cached_property
    def sizes(self) -> list[int]:
        """By the length of the antecedent."""
        return count_rules([self.spaces[role.name] for role in (ANTECEDENT, TARGET, CONDITION)])

    @property
    def ranking(self) -> Ranking:
        """By the first quantifier that measures more than a group's size."""
        for member, column in self.criteria.columns.items():
            if member.measure and column != "n":
                return Ranking.by(column, member.measure)
        return Ranking("mean")

    @property
    def direction(self) -> Direction:
        bounds = self.criteria.bounds
        if bounds.least_difference >= 0 or bounds.least_mean_lift >= 1:
            return Direction.MORE
        return (
            Direction.LESS if bounds.most_difference <= 0 or bounds.most_mean_lift <= 1 else Direction.EITHER
        )

    def passes(self, runner: Runner) -> Iterator[SearchPass]:
        matrix, outcomes = self.matrix, self.outcomes(runner)
        bounds = self._with_least_rows(self.criteria.bounds)
        conditions = list_cedents(matrix, self.spaces["condition"], bounds.least_rows, runner)
        for number in range(len(outcomes)):
            outcome = outcomes.take(np.array([number]))
            values = [self.values(matrix, outcome)]
            targets = numeric_targets(matrix, values, attribute_keys_of(matrix, outcome))
            search = quickest_search(
                matrix,
                self.spaces["antecedent"],
                targets,
                conditions.as_scope(),
                bounds,
                runner,
                values=values,
            )
            stage = number / len(outcomes), (number + 1) / len(outcomes)
            yield SearchPass(search, _MeansJudge(self, conditions, outcome, values[0]), stage)

    def bounds_at(self, floor: Floor, order: Order) -> Bounds:
        column, higher, _ = order.ranking
        value, bounds = floor.score if higher else -floor.score, Bounds()
        if np.isfinite(value) and column == "mean":
            bounds = Bounds(least_mean=value) if higher else Bounds(most_mean=value)
        elif column == "n" and higher:
            bounds = Bounds(least_rows=value)
        for member, name in self.criteria.columns.items():
            if name == column and member.measure and Ranking.by(column, member.measure) == order.ranking:
                bounds &= member.measure.bounds_at(value)
        return self._with_least_rows(bounds)

    def _with_least_rows(self, bounds: Bounds) -> Bounds:
        """A further literal adds no rows, so the fewest that could have the impact cut whole branches."""
        # Quantifiers may derive these two bounds from a group's having one case, but it can weigh less.
        least = min(float(self._row_weights[: max(int(self.criteria.bounds.least_rows), 1)].sum()), 1)
        bounds = replace(
            bounds, least_impact=bounds.least_impact * least**0.5, least_excess=bounds.least_excess * least
        )
        if bounds.least_impact <= 0:
            return bounds & Bounds(least_rows=1)
        impact = bounds.least_impact * (1 - 1e-6)
        lightest = min(cases[impacts.searchsorted(impact)] for cases, impacts in self._best_impacts)
        return bounds & Bounds(least_rows=float(lightest // self._row_weights[-1]) + 1)

    @cached_property
    def _row_weights(self) -> Floats:
        """In ascending order, on the scale of counts."""
        if not ((sample := self.matrix.sample) and sample.weights is not None):
            return np.ones(1)
        return np.sort(sample.weights) / sample.mean_weight

    @cached_property
    def _best_impacts(self) -> list[tuple[Floats, Floats]]:
        """From each end of each target: the cases before each value, and the best impact up to it."""
        matrix, curves = self.matrix, []
        has_one_mean = not (self.spaces["condition"].most or matrix.with_gaps(self.spaces["antecedent"]))
        for numbers in self._numbers.values():
            values, cases = matrix.by_bit(numbers), weights_by_bit(matrix, matrix.bit_strings[ALL])
            order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
            for ranked, counts in ((values[order][::-1], cases[order][::-1]), (-values[order], cases[order])):
                lowest = (ranked * counts).sum() / (counts.sum() or 1) if has_one_mean else ranked[-1:]
                reached = counts.cumsum()
                impacts = ((ranked - lowest) * counts).cumsum() / np.sqrt(reached)
                curves.append((np.append(0, reached), np.maximum.accumulate(impacts)))
        return curves

    def no_rules(self) -> Rules:
        return self.rules_of(self._no_cedents(), self._as_weighted(Sums(*np.empty((6, 0)))))

    def rules_of(self, cedents: CedentsByRole, sums: Sums) -> Rules:
        counts = with_weighted(lambda each: {"n": each.n, "rest_n": each.rest_n}, sums)
        return self._rules(cedents, counts, {}, self.criteria.measures(sums))

    def _recount(self, matrix: BitMatrix, cedents: CedentsByRole, check_time: CheckTime) -> Rules:
        return self.rules_of(cedents, self._count(matrix, cedents, check_time))

    def _count(
        self,
        matrix: BitMatrix,
        cedents: CedentsByRole,
        check_time: CheckTime = no_time_limit,
        gaps: Ids | None = None,
    ) -> Sums:
        cells = np.empty((SUMS_FIELDS, size_of(cedents)))
        for which in self.by_outcome(cedents):
            part = take_cedents(cedents, which)
            values = self.values(matrix, part[TARGET.name])
            cells[:, which] = sum_fields(
                matrix, part, values, check_time, None if gaps is None else gaps[which]
            )
        return as_sums(matrix, cells)

    def log_p_values(self, found: Rules, held_out: Rules) -> Floats:
        return score_log_p(self.sums(held_out), self.signs(found))

    def effects(self, held_out: Rules, alpha: float) -> Columns:
        return differences(self.sums(held_out), alpha)

    def outcomes(self, runner: Runner) -> Cedents:
        space = self.spaces[TARGET.name]
        return Cedents.of(space, np.arange(1, len(space.literals) + 1, dtype=np.int32)[:, None])

    def values(self, matrix: BitMatrix, outcome: Cedents) -> Floats:
        return matrix.by_bit(self._numbers[outcome.attribute(0)])

    def true_rules(self, cedents: CedentsByRole) -> tuple[Positions, Rules]:
        return self.accepted(cedents, self._count(self.matrix, cedents))

    def accepted(self, cedents: CedentsByRole, sums: Sums) -> tuple[Positions, Rules]:
        true = np.flatnonzero(self.criteria.verdict(sums) & (sums.n > 0))
        return true, self.rules_of(take_cedents(cedents, true), sums.take(true))

    def signs(self, rules: Rules) -> Ints:
        return np.where(rules.values["mean"] < rules.values["rest_mean"], -1, 1)

    def sums(self, rules: Rules) -> Sums:
        cells = []
        for side in ("", "rest_"):
            mean, deviation = rules.values[f"{side}mean"], rules.values[f"{side}deviation"]
            n, rows = rules.cells[f"{side}n"] / mean_weight(self.matrix), rules.counts[f"{side}n"]
            cells += [
                n,
                np.nan_to_num(n * mean),
                np.nan_to_num((rows - 1) * deviation**2 * n / np.maximum(rows, 1)),
            ]
        return Sums(*np.array(cells)[:, None])

    def log_p_within(self, layers: Sums, signs: ArrayLike) -> Floats:
        return score_log_p(layers, signs)

    def adjusted(
        self, layers: Sequence[BitMatrix], rules: Rules, alpha: float, check_time: CheckTime
    ) -> Columns:
        sums = Sums(
            *np.stack([self._count(each, rules.cedents, check_time).cells for each in layers], axis=1)
        )
        return {
            "log_p": score_log_p(sums, self.signs(rules)),
            **differences(sums, alpha, "adjusted_difference"),
        }

    def _design_effects(self, sides: Linearised, alpha: float, *, adjusted: bool) -> Columns:
        return (
            mean_differences(sides, alpha, "adjusted_difference") if adjusted else mean_effects(sides, alpha)
        )

    def count_rivals(self, counter: FourFoldCounter, keys: Ids) -> Floats:
        sums = self._sums_of_keys(counter, keys)
        return np.array([sums.respondents.n, sums.respondents.n, sums.mean])

    def lifts_of_rivals(self, counter: FourFoldCounter, keys: Ids) -> Floats:
        sums = self._sums_of_keys(counter, keys)
        return sums.mean - sums.overall_mean

    def _sums_of_keys(self, counter: FourFoldCounter, keys: Ids) -> Sums:
        return self._count(
            counter.matrix, counter.cedents(keys), counter.check_time, keys[:, counter.gap_columns]
        )


@dataclass(frozen=True)
class _MeansJudge:
    """Makes the true rules of a batch of candidates."""

    procedure: MeansProcedure
    conditions: Listed
    target: Cedents
    values: Floats

    def __call__(self, batch: Candidates) -> Rules:
        cedents = self.conditions.with_candidates(batch, self.procedure.spaces["antecedent"], self.target)
        return self.procedure.accepted(cedents, sums_of(self.procedure.matrix, cedents, self.values))[1]
