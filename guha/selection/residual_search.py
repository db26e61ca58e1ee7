"""`select.findings`: each finding comes from an exact search of what the earlier ones leave unexplained."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from guha.bounds import Bounds
from guha.engine.cube_search import LiteralCost, quickest_search
from guha.engine.layout import ALL, Floats
from guha.engine.listing import Listed, are_opposites, attribute_keys_of, list_cedents
from guha.engine.numbering import numbered
from guha.engine.search import Candidates, Threshold
from guha.engine.summing import weights_by_bit
from guha.engine.targets import numeric_targets
from guha.engine.threads import Runner
from guha.language.cedent import Cedents, in_declared_order
from guha.plugins.quantifier import Direction
from guha.procedures.grouping import GroupProcedure
from guha.procedures.result_limit import ResultLimit
from guha.rules.findings import Ranking
from guha.rules.groups import sums_of
from guha.rules.order import Order
from guha.rules.significance import impact
from guha.rules.table import CedentsByRole, Rules, positions_by_value, take_cedents
from guha.selection.best import Best, compacted
from guha.selection.explanation import Explanation, chances, clear_log_p, literal_counts, shorter_rules

_POOL = 12  # the best rules of each search, of which the first that passes the tests is taken
_SETBACKS = 5  # searches that may give no finding, before the rest is given up
_LEAST_ROWS = 5
_GROWTH = 0.15  # a literal that raises the squared impact by less is not worth reading, however many the rows
_OUTLIER = 4.0  # in standard deviations
_ORDER = Order(Ranking("score"), "n")


def search_findings(procedure: GroupProcedure, count: int, runner: Runner) -> Rules:
    """A group's score is its squared impact on the standardised residuals, less a cost for each literal."""
    explanation, clear = Explanation(procedure, procedure.matrix), clear_log_p(procedure)
    searcher, found, setbacks = _Searcher(procedure, explanation, runner), [procedure.no_rules()], 0
    while len(found) <= count and setbacks < _SETBACKS:
        rules = searcher.best_rules(((len(found) - 1) / count, len(found) / count))
        if not len(rules):
            break
        signs = procedure.signs(rules)
        earning = np.flatnonzero(explanation.log_p_of_literals(rules.cedents, signs) <= clear)
        for place in earning[explanation.added(rules.take(earning)) > 0]:
            rule = compacted(rules, np.array([place]))
            if explanation.log_p_of_adding(rule.cedents, signs[[place]])[0] <= clear:
                found.append(rule)
                explanation.add(rule.cedents)
                break
        else:
            explanation.set_aside(take_cedents(rules.cedents, slice(1)))
            setbacks += 1
    return Rules.join(found)


class _Searcher:
    def __init__(self, procedure: GroupProcedure, explanation: Explanation, runner: Runner) -> None:
        self._procedure, self._explanation, self._runner = procedure, explanation, runner
        bounds, self._outcomes = procedure.criteria.bounds, procedure.outcomes(runner)
        self._least_rows = max(bounds.least_a, bounds.least_rows, _LEAST_ROWS)
        self._conditions = list_cedents(
            self._explanation.matrix, procedure.spaces["condition"], self._least_rows, runner
        )
        self._literal_cost = LiteralCost(NormalDist().inv_cdf(0.25 / chances(procedure)) ** 2, _GROWTH)
        # Unequal weights multiply the variance of every mean by about this much, after Kish.
        weights = sample.weights if (sample := procedure.matrix.sample) else None
        self._inflation = 1.0 if weights is None else float((weights**2).mean() / weights.mean() ** 2)
        # Of two opposite succedents, such as yes and no, one search in both directions serves both.
        self._is_binary = procedure.direction is Direction.MORE and are_opposites(
            procedure.matrix, self._outcomes
        )

    def best_rules(self, stage: tuple[float, float]) -> Rules:
        """True rules that add something, best first: the best of all, and those that are shorter."""
        procedure, matrix = self._procedure, self._explanation.matrix
        searched = self._outcomes.take(slice(1 if self._is_binary else None))
        residuals = [self._standardised(searched.take(np.array([place]))) for place in range(len(searched))]
        if not residuals:
            return procedure.no_rules()
        judge = _ResidualJudge(
            procedure, self._conditions, self._outcomes, residuals, self._is_binary, self._literal_cost
        )
        nothing = judge.scored(
            {name: Cedents.none(space) for name, space in procedure.spaces.items()}, np.empty(0, np.int64)
        )
        best, threshold = Best(_ORDER, _POOL, nothing, ResultLimit(procedure.task.limits.rules)), Threshold()

        def keep(rules: Rules) -> Rules:
            best.offer(best.contenders(rules))
            if best.floor:
                threshold.rise_to(Bounds(least_impact=best.floor.score**0.5))
            return nothing

        search = quickest_search(
            matrix,
            procedure.spaces["antecedent"],
            numeric_targets(matrix, residuals, attribute_keys_of(matrix, searched)),
            self._conditions.as_scope(),
            self._bounds(residuals),
            self._runner,
            values=residuals,
            literal_cost=self._literal_cost,
        )
        self._runner.run(search, judge, keep, threshold, stage)
        return procedure.true_rules(judge.with_shorter(best.rules()).cedents)[1]

    def _bounds(self, residuals: list[Floats]) -> Bounds:
        """In a group with fewer rows than the square of the skewness, one or two values make the impact."""
        cases = self._explanation.matrix.cases_by_bit(self._explanation.matrix.bit_strings[ALL])
        squares = min(_average(each * each * each, cases) ** 2 for each in residuals) * self._inflation**3
        bounds = Bounds(least_rows=max(self._least_rows, min(squares, cases.sum() / 50)))
        direction = Direction.EITHER if self._is_binary else self._procedure.direction
        sides = {Direction.MORE: Bounds(least_difference=0), Direction.LESS: Bounds(most_difference=0)}
        return bounds & sides.get(direction, Bounds())

    def _standardised(self, outcome: Cedents) -> Floats:
        """Outliers of a number are pulled in, or the best groups would be whichever hold them."""
        matrix, residuals = self._explanation.matrix, self._explanation.residuals(outcome)
        cases = weights_by_bit(matrix, matrix.bit_strings[ALL])
        if not self._procedure.association:
            for _ in range(2):
                limit = _OUTLIER * _average(residuals**2, cases) ** 0.5
                residuals = residuals.clip(-limit, limit)
        return residuals / ((_average(residuals**2, cases) * self._inflation) ** 0.5 or 1)


def _average(values: Floats, cases: np.ndarray) -> float:
    return float(np.nansum(values * cases) / max(cases.sum(where=~np.isnan(values)), 1))


@dataclass(frozen=True)
class _ResidualJudge:
    """Scores a batch of candidates, and keeps the true rules with a positive score."""

    procedure: GroupProcedure
    conditions: Listed
    outcomes: Cedents
    residuals: list[Floats]
    is_binary: bool
    literal_cost: LiteralCost

    def __call__(self, batch: Candidates) -> Rules:
        cedents = self.conditions.with_candidates(batch, self.procedure.spaces["antecedent"], self.outcomes)
        return self.scored(cedents, batch.targets.astype(np.int64))

    def scored(self, cedents: CedentsByRole, targets: np.ndarray) -> Rules:
        sizes, impacts = np.empty((2, len(targets)))
        for target, which in positions_by_value(targets):
            sums = sums_of(self.conditions.matrix, take_cedents(cedents, which), self.residuals[target])
            sizes[which], impacts[which] = sums.respondents.n, impact(sums)
        scores = self.literal_cost.scores(impacts**2, literal_counts(cedents))
        outcomes = self.outcomes.take((impacts < 0).astype(np.intp) if self.is_binary else targets)
        cedents = {
            name: outcomes if name == outcomes.role.name else cedents[name] for name in self.procedure.spaces
        }
        rules = Rules(cedents, {"n": sizes.astype(np.int64)}, {"score": scores, "target": targets})
        rules = rules.take(np.flatnonzero(scores > 0))
        true, own = self.procedure.true_rules(rules.cedents)
        claimed = 1 if self.is_binary else np.sign(impacts[scores > 0][true])
        return rules.take(true[self.procedure.signs(own) == claimed])

    def with_shorter(self, rules: Rules) -> Rules:
        """Best first, with those that lack some of their literals, in case a literal fails its test."""
        pieces = [rules]
        while len(latest := pieces[-1]):
            shorter = [rules.take(np.arange(0))]
            for role, _, places, cedents in shorter_rules(self.procedure, latest.cedents):
                allowed = np.flatnonzero(_is_allowed(cedents[role]))
                shorter.append(
                    self.scored(take_cedents(cedents, allowed), latest.values["target"][places[allowed]])
                )
            pieces.append(_distinct(Rules.join(shorter)))
        rules = _distinct(Rules.join(pieces))
        return rules.take(_ORDER.best(rules, len(rules)))


def _is_allowed(shortened: Cedents) -> np.ndarray:
    space = shortened.space
    is_plain = all(literal.basic for literal in space.literals) and not any(
        part.least for part in space.parts
    )
    return is_plain & (shortened.lengths() >= space.least)


def _distinct(rules: Rules) -> Rules:
    ids = np.hstack([in_declared_order(side.ids) for side in rules.cedents.values()])
    return rules.take(np.unique(numbered(ids), return_index=True)[1]) if len(rules) else rules
