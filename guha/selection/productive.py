"""Unproductive rules: those that a simpler or more general rule matches in strength.

Strength is the mean outcome, in 4ft the confidence. It is negated for a rule that claims less than usual.
"""

import numpy as np

from guha.engine.layout import NOTHING, Floats, Ints
from guha.selection.relatives import Relatives, RuleCountCache


def stronger_rules(cache: RuleCountCache, entries: Ints, signs: Ints) -> Ints:
    """For each entry, a rule that makes it unproductive, or NOTHING."""
    stronger = np.full(len(entries), NOTHING)
    for sign in (1, -1):
        if len(places := np.flatnonzero(signs == sign)):
            stronger[places] = _Comparisons(cache, entries[places], sign).settle()
    return stronger


def productive_replacements(cache: RuleCountCache, entries: Ints, signs: Ints) -> Ints:
    """For each entry, the productive rule in which the chain of stronger ones ends. It may be itself."""
    ends, moving = entries.copy(), np.arange(len(entries))
    while len(moving):
        stronger = stronger_rules(cache, ends[moving], signs[moving])
        moving = moving[stronger != NOTHING]
        ends[moving] = cache.on_own_rows(stronger[stronger != NOTHING])
    return ends


class _Comparisons:
    """Compares rules of one direction with their rivals, the cheapest first, until one is as strong."""

    def __init__(self, cache: RuleCountCache, entries: Ints, sign: int) -> None:
        self._cache, self._entries, self._sign = cache, entries, sign
        self._own = self._strengths(entries)
        self._winners = np.full(len(entries), NOTHING)

    def settle(self) -> Ints:
        cache = self._cache
        parents = self._compare_parents()
        standing, entries = self._standing()
        for places, rivals in cache.with_a_disjunct_fewer(entries, "antecedent"):
            self._compare_narrower(standing[places], rivals)
        self._compare_other_conditions()
        for places, rivals in self._of_standing(parents):
            self._compare(places, rivals)
        standing, entries = self._standing()
        for places, rivals in cache.with_a_wider_literal(entries, "antecedent"):
            self._compare(standing[places], rivals)
        parents = list(self._of_standing(parents))
        ancestors = self._strongest_ancestors(parents)
        for places, rivals in parents:
            self._compare(places, ancestors[rivals])
        return self._winners

    def _compare_parents(self) -> list[tuple[Ints, Ints]]:
        """List the rules with a clause fewer. Any among the given need no counting, and go first."""
        parents = []
        for column in self._cache.columns("antecedent"):
            standing, entries = self._standing()
            places, rivals = self._cache.without_clause(entries, "antecedent", column)
            parents.append((standing[places], rivals))
            given = np.flatnonzero(rivals < len(self._cache.own))
            self._compare(parents[-1][0][given], rivals[given])
        return parents

    def _compare_other_conditions(self) -> None:
        cache = self._cache
        if not cache.sides["condition"].space.most:
            return
        standing, entries = self._standing()
        for places, rivals in cache.with_a_disjunct_fewer(entries, "condition"):
            self._compare_narrower(standing[places], rivals, elsewhere=True)
        for relatives in (cache.with_a_clause_fewer, cache.with_a_wider_literal):
            standing, entries = self._standing()
            for places, rivals in relatives(entries, "condition"):
                self._compare(standing[places], rivals, elsewhere=True)

    def _compare_narrower(self, places: Ints, rivals: Ints, *, elsewhere: bool = False) -> None:
        """A disjunct is there to add rows, so a rule without it must lose none that support the rule."""
        cell = int(self._sign < 0)
        as_many = self._cache.tables(rivals)[cell] == self._cache.tables(self._entries[places])[cell]
        self._compare(places[as_many], rivals[as_many], elsewhere=elsewhere)

    def _compare(self, places: Ints, rivals: Ints, *, elsewhere: bool = False) -> None:
        """Under another condition the succedent is more or less common, so there lift counts too."""
        wins = np.flatnonzero(self._strengths(rivals) >= self._own[places])
        if elsewhere and not self._cache.is_implicational:
            own, theirs = (self._cache.lifts(each[wins]) for each in (self._entries[places], rivals))
            wins = wins[~(self._sign * theirs < self._sign * own)]
        self._winners[places[wins]] = rivals[wins]

    def _strongest_ancestors(self, parents: list[tuple[Ints, Ints]]) -> Ints:
        """By entry, for each of these parents: the strongest of it and all rules with fewer clauses."""
        cache = self._cache
        entries = cache.distinct(np.concatenate([rivals for _, rivals in parents]))
        strongest = np.empty(len(cache), np.int64)
        if len(entries):
            best, strengths = entries.copy(), self._strengths(entries)
            above = list(cache.with_a_clause_fewer(entries, "antecedent"))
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
        means = self._cache.means(entries)
        return np.fmax(means if self._sign > 0 else -means, -np.inf)
