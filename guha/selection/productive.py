"""Unproductive rules: those that a simpler or more general rule matches in strength.

Strength is confidence, negated for a rule that claims less of its succedent than usual.
"""

import numpy as np

from guha.engine.layout import NOTHING, Floats, Ints
from guha.selection.ledger import Ledger, Relatives


def stronger_rules(ledger: Ledger, entries: Ints, signs: Ints) -> Ints:
    """For each entry, a rule that makes it unproductive, or NOTHING."""
    stronger = np.full(len(entries), NOTHING)
    for sign in (1, -1):
        if len(places := np.flatnonzero(signs == sign)):
            stronger[places] = _Contest(ledger, entries[places], sign).settle()
    return stronger


def productive_replacements(ledger: Ledger, entries: Ints, signs: Ints) -> Ints:
    """For each entry, the productive rule in which the chain of stronger ones ends. It may be itself."""
    ends, moving = entries.copy(), np.arange(len(entries))
    while len(moving):
        stronger = stronger_rules(ledger, ends[moving], signs[moving])
        moving = moving[stronger != NOTHING]
        ends[moving] = stronger[stronger != NOTHING]
    return ends


class _Contest:
    """Rules of one direction meet their rivals, the cheapest first. A beaten rule meets no more."""

    def __init__(self, ledger: Ledger, entries: Ints, sign: int) -> None:
        self._ledger, self._entries, self._sign = ledger, entries, sign
        self._own = self._strengths(entries)
        self._winners = np.full(len(entries), NOTHING)

    def settle(self) -> Ints:
        ledger = self._ledger
        parents = self._meet_parents()
        standing, entries = self._standing()
        for places, rivals in ledger.with_a_disjunct_fewer(entries, "antecedent"):
            self._meet_narrower(standing[places], rivals)
        self._meet_other_conditions()
        for places, rivals in self._of_standing(parents):
            self._meet(places, rivals)
        standing, entries = self._standing()
        for places, rivals in ledger.with_a_wider_literal(entries, "antecedent"):
            self._meet(standing[places], rivals)
        parents = list(self._of_standing(parents))
        ancestors = self._strongest_ancestors(parents)
        for places, rivals in parents:
            self._meet(places, ancestors[rivals])
        return self._winners

    def _meet_parents(self) -> list[tuple[Ints, Ints]]:
        """List the rules with a clause fewer. Those among the given rules need no counting: meet them now."""
        parents = []
        for column in self._ledger.columns("antecedent"):
            standing, entries = self._standing()
            places, rivals = self._ledger.without_clause(entries, "antecedent", column)
            parents.append((standing[places], rivals))
            given = np.flatnonzero(rivals < len(self._ledger.own))
            self._meet(parents[-1][0][given], rivals[given])
        return parents

    def _meet_other_conditions(self) -> None:
        ledger = self._ledger
        if not ledger.sides["condition"].space.most:
            return
        standing, entries = self._standing()
        for places, rivals in ledger.with_a_disjunct_fewer(entries, "condition"):
            self._meet_narrower(standing[places], rivals, elsewhere=True)
        for relatives in (ledger.with_a_clause_fewer, ledger.with_a_wider_literal):
            standing, entries = self._standing()
            for places, rivals in relatives(entries, "condition"):
                self._meet(standing[places], rivals, elsewhere=True)

    def _meet_narrower(self, places: Ints, rivals: Ints, *, elsewhere: bool = False) -> None:
        """A disjunct is there to add rows, so a rule without it must lose none that support the rule."""
        cell = int(self._sign < 0)
        as_many = self._ledger.tables(rivals)[cell] == self._ledger.tables(self._entries[places])[cell]
        self._meet(places[as_many], rivals[as_many], elsewhere=elsewhere)

    def _meet(self, places: Ints, rivals: Ints, *, elsewhere: bool = False) -> None:
        """Under another condition the succedent is more or less common, so there lift counts too."""
        wins = np.flatnonzero(self._strengths(rivals) >= self._own[places])
        if elsewhere and not self._ledger.is_implicational:
            own, theirs = (self._ledger.lifts(each[wins]) for each in (self._entries[places], rivals))
            wins = wins[~(self._sign * theirs < self._sign * own)]
        self._winners[places[wins]] = rivals[wins]

    def _strongest_ancestors(self, parents: list[tuple[Ints, Ints]]) -> Ints:
        """By entry, for each of these parents: the strongest of it and all rules with fewer clauses."""
        ledger = self._ledger
        entries = ledger.distinct(np.concatenate([rivals for _, rivals in parents]))
        strongest = np.empty(len(ledger), np.int64)
        if len(entries):
            best, strengths = entries.copy(), self._strengths(entries)
            above = list(ledger.with_a_clause_fewer(entries, "antecedent"))
            ancestors = self._strongest_ancestors(above)
            for places, rivals in above:
                rivals = ancestors[rivals]
                theirs = self._strengths(rivals)
                wins = np.flatnonzero(theirs >= strengths[places])
                best[places[wins]], strengths[places[wins]] = rivals[wins], theirs[wins]
            strongest[entries] = best
        return strongest

    def _standing(self) -> tuple[Ints, Ints]:
        places = np.flatnonzero(self._winners == NOTHING)
        return places, self._entries[places]

    def _of_standing(self, relatives: list[tuple[Ints, Ints]]) -> Relatives:
        for places, rivals in relatives:
            left = np.flatnonzero(self._winners[places] == NOTHING)
            yield places[left], rivals[left]

    def _strengths(self, entries: Ints) -> Floats:
        """A rule that covers no row is the weakest."""
        confidences = self._ledger.confidences(entries)
        return np.fmax(confidences if self._sign > 0 else -confidences, -np.inf)
