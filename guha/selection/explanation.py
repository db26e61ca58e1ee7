"""What makes a rule a finding: each literal earns its place, and it adds to the findings before it."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property, lru_cache, reduce
from typing import NamedTuple

import numpy as np

from guha.data.bits import Positions
from guha.engine.evaluation import batches
from guha.engine.layout import Floats, Ids, Ints
from guha.engine.matrix import BitMatrix, unpack_flags
from guha.engine.summing import Layers
from guha.language.cedent import Cedents
from guha.procedures.grouping import GroupProcedure
from guha.rules.groups import Groups, groups_of, sums_in
from guha.rules.linearised import Linearised, Units
from guha.rules.significance import excess, standard_errors
from guha.rules.table import CedentsByRole, Rules, take_cedents
from guha.selection.relatives import clause_numbers

# On a large table any remainder is significant, so the findings must leave this share of a rule's excess.
_LEAST_UNEXPLAINED = 0.3
_MOST_LAYERS = 1024
_CACHED_VALUES = 1 << 24
# The literals of one attribute overlap, and give about this many independent chances to fit noise.
_CHANCES_FOR_AN_ATTRIBUTE = 4

_clause_numbers: Callable[..., Ints] = lru_cache(4)(clause_numbers)


def chances(procedure: GroupProcedure) -> int:
    """About how many independent literals could have been added to a rule."""
    literals = Counter(
        each.attribute for role in _covering(procedure) for each in procedure.spaces[role].literals
    )
    return max(sum(min(count, _CHANCES_FOR_AN_ATTRIBUTE) for count in literals.values()), 1)


def literal_counts(cedents: CedentsByRole) -> Floats:
    """The literals that make each rule's group. A rule without any counts as having one."""
    counts: Floats = np.sum([side.lengths() for side in cedents.values() if side.role.covers], 0, np.float64)
    return counts.clip(1)


def _covering(procedure: GroupProcedure) -> list[str]:
    return [role.name for role in procedure.roles if role.covers]


class Explanation:
    """The findings so far, on the complete cases of one matrix.

    For each outcome they part the rows into layers: two rows are in one if they lie in the same findings.
    """

    def __init__(self, procedure: GroupProcedure, matrix: BitMatrix) -> None:
        self._procedure, self.matrix = procedure, matrix if matrix.is_complete else matrix.as_complete()
        self._role, self._layers = procedure.outcome.name, dict[Hashable, Layers]()
        self._set_aside: dict[Hashable, list[CedentsByRole]] = {}
        self._values = lru_cache(1 + _CACHED_VALUES // (64 * matrix.words))(self._values_of)

    def add(self, rule: CedentsByRole) -> None:
        self._layers[self._subject(rule[self._role])] = self._parted(self._layers_for(rule), rule)

    def set_aside(self, rule: CedentsByRole) -> None:
        """Take a rule that is no finding out of the residuals, so that no search finds it again."""
        self._set_aside.setdefault(self._subject(rule[self._role]), []).append(rule)

    def _parted(self, layers: Layers | None, rule: CedentsByRole) -> Layers:
        inside = unpack_flags(groups_of(self.matrix, rule).rows[0])
        layers = np.zeros(len(inside), np.uint16) if layers is None else layers
        is_crowded = layers.max() >= _MOST_LAYERS  # then the group's rows make one layer together
        split = np.where(inside, layers.max() + 1, layers) if is_crowded else 2 * layers + inside
        parted: Layers = ((np.bincount(split) > 0).cumsum() - 1).astype(np.uint16)[split]
        return parted

    def is_silent_on(self, rule: CedentsByRole) -> bool:
        """Whether no finding so far is about the rule's outcome."""
        return self._subject(rule[self._role]) not in self._layers

    def values(self, outcome: Cedents) -> Floats:
        return self._values(tuple(outcome.ids[0].tolist()))

    def residuals(self, outcome: Cedents) -> Floats:
        """By bit, the outcome less its mean in the bit's layer."""
        values, subject = self.values(outcome), self._subject(outcome)
        layers = reduce(self._parted, self._set_aside.get(subject, ()), self._layers.get(subject))
        layers = np.zeros(len(values), np.uint16) if layers is None else layers
        everything = self.matrix.bit_strings[:1]
        means = sums_in(self.matrix, values, Groups(everything, everything), layers).mean[:, 0]
        return values - means[layers]

    def added(self, rules: Rules) -> Floats:
        """Each rule's effect within the layers, in standard errors; 0 if the findings explain most of it."""
        procedure, added = self._procedure, np.empty((2, len(rules)))
        for which, part, values in self._in_batches(rules.cedents):
            sums = sums_in(self.matrix, values, groups_of(self.matrix, part), self._layers_for(part))
            added[:, which] = standard_errors(sums), excess(sums)
        errors, left = added * (signs := procedure.signs(rules))
        whole = excess(procedure.sums(rules)) * signs
        return np.where(left >= _LEAST_UNEXPLAINED * whole, errors, 0)

    def log_p_of_adding(self, cedents: CedentsByRole, signs: Ints) -> Floats:
        log_p = np.empty(len(signs))
        for which, part, values in self._in_batches(cedents):
            log_p[which] = self._log_p(
                values, groups_of(self.matrix, part), signs[which], self._layers_for(part)
            )
        return log_p

    def log_p_of_literals(self, cedents: CedentsByRole, signs: Ints) -> Floats:
        """That of each rule's weakest literal: the group against the rows that this alone leaves out."""
        log_p = np.full(len(signs), -np.inf)
        for which, part, values in self._in_batches(cedents):
            rows = groups_of(self.matrix, part).rows
            for places, wider in self._without_a_literal(part):
                own = self._log_p(values, Groups(rows[places], wider | rows[places]), signs[which[places]])
                log_p[which[places]] = np.maximum(log_p[which[places]], own)
        return log_p

    def _without_a_literal(self, cedents: CedentsByRole) -> Iterator[tuple[Positions, Ints]]:
        """Some rules, and the rows that they would gain without one clause, or without one end of a band."""
        for role, column, places, shorter in shorter_rules(self._procedure, cedents):
            space, rows = cedents[role].space, groups_of(self.matrix, shorter).rows
            ids = cedents[role].ids[places, column]
            is_band = np.array([_is_plain_band(cedents[role], number) for number in ids.tolist()])
            for place, number in enumerate(ids.tolist()):  # a row without a value could not have been counted
                literal = space.literals[number - 1]
                if (unknown := self.matrix.unknown[literal.attribute]) >= 0 and not literal.is_unknown:
                    rows[place] &= ~self.matrix.bit_strings[unknown]
            if not is_band.all():
                yield places[~is_band], rows[~is_band]
            if is_band.any():
                below = np.array([self._below(cedents[role], number) for number in ids[is_band].tolist()])
                yield from ((places[is_band], rows[is_band] & side) for side in (below, ~below))

    def _below(self, cedents: Cedents, band: int) -> Ints:
        literal = cedents.space.literals[band - 1]
        first = self.matrix.first[literal.attribute]
        rows: Ints = np.bitwise_or.reduce(self.matrix.bit_strings[first : first + literal.categories[0]])
        return rows

    def _log_p(self, values: Floats, groups: Groups, signs: Ints, layers: Layers | None = None) -> Floats:
        if not self.matrix.sample:
            return np.fmin(
                self._procedure.log_p_within(sums_in(self.matrix, values, groups, layers), signs), 0
            )
        units = self._units if layers is None else Units(self.matrix, layers)
        return Linearised.of_groups(units, values, groups).log_p(signs)

    @cached_property
    def _units(self) -> Units:
        return Units(self.matrix)

    def _layers_for(self, cedents: CedentsByRole) -> Layers | None:
        return self._layers.get(self._subject(cedents[self._role]))

    def _in_batches(self, cedents: CedentsByRole) -> Iterator[tuple[Positions, CedentsByRole, Floats]]:
        """Rules with one outcome, and its values."""
        for alike in self._procedure.by_outcome(cedents):
            for some in batches(self.matrix, len(alike), 4):
                part = take_cedents(cedents, alike[some])
                yield alike[some], part, self.values(part[self._role])

    def _values_of(self, ids: tuple[int, ...]) -> Floats:
        outcome = Cedents.of(self._procedure.spaces[self._role], np.array([ids], np.int32))
        return self._procedure.values(self.matrix, outcome)

    @staticmethod
    def _subject(outcome: Cedents) -> Hashable:
        """Findings on one scale, or on yes and no, explain each other. Each of several kinds stands alone."""
        literals = (outcome.space.literals[number - 1] for number in outcome.ids[0] if number)
        return frozenset(
            each.attribute if each.attribute.ordered or len(each.attribute.labels) <= 2 else each
            for each in literals
        )


def _is_plain_band(cedents: Cedents, number: int) -> bool:
    literal = cedents.space.literals[number - 1]
    return literal.size > 1 and not literal.negated and not cedents.space.parts[literal.part].disjunctive


def shorter_rules(
    procedure: GroupProcedure, cedents: CedentsByRole
) -> Iterator[tuple[str, int, Positions, CedentsByRole]]:
    """For each role and column of ids: the rules that have a literal there, and those without its clause."""
    for role in _covering(procedure):
        space, ids = cedents[role].space, cedents[role].ids
        for column in np.flatnonzero(ids.any(axis=0)).tolist():
            places, clauses = np.flatnonzero(ids[:, column]), _clause_numbers(space)[ids]
            kept: Ids = (ids * (clauses != clauses[:, [column]]))[places]
            yield role, column, places, take_cedents(cedents, places) | {role: Cedents.of(space, kept)}


class FindingTests(NamedTuple):
    """ln p for each of some findings."""

    adding: Floats
    literals: Floats

    @classmethod
    def of(cls, procedure: GroupProcedure, matrix: BitMatrix, findings: Rules) -> "FindingTests":
        explanation, signs, adding = Explanation(procedure, matrix), procedure.signs(findings), []
        for place in range(len(findings)):
            rule = take_cedents(findings.cedents, slice(place, place + 1))
            is_first = explanation.is_silent_on(rule)  # then its own test says all
            adding.append(-np.inf if is_first else explanation.log_p_of_adding(rule, signs[[place]])[0])
            explanation.add(rule)
        return cls(np.array(adding), explanation.log_p_of_literals(findings.cedents, signs))


def clear_log_p(procedure: GroupProcedure) -> float:
    """What a literal must reach on the rows that chose it, allowing for the others that were tried."""
    return math.log(0.05 / chances(procedure))
