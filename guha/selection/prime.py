"""GUHA's prime rules: with implicational quantifiers, a rule gives all those with a weaker succedent.

One succedent entails another if it becomes that by wider literals, fewer clauses and more disjuncts.
"""

from itertools import chain

import numpy as np

from guha.engine.layout import NOTHING, Ints
from guha.selection.relatives import RuleCountCache


def implying_rules(cache: RuleCountCache) -> Ints:
    """For each of the cache's own rules, another of them from which it follows, or NOTHING."""
    sources = _Sources(cache)
    found = sources.of(cache.own)
    return np.where(found == NOTHING, sources.of_narrower(cache.own), found)


class _Sources:
    """The own rule from which an entry follows by wider literals and fewer clauses, if there is one."""

    def __init__(self, cache: RuleCountCache) -> None:
        self._cache = cache
        self._sources = np.empty(0, np.int64)
        entries = origins = cache.own
        while len(entries):
            reached = [entries[:0]]
            for places, weaker in chain(
                cache.with_a_clause_fewer(entries, "succedent"),
                cache.with_a_wider_literal(entries, "succedent"),
            ):
                new = np.flatnonzero(self.of(weaker) == NOTHING)
                self._sources[weaker[new]] = origins[places[new]]
                reached.append(weaker[new])
            entries = cache.distinct(np.concatenate(reached))
            entries = entries[entries >= len(cache.own)]  # the own ones were the first to be followed
            origins = self.of(entries)

    def of(self, entries: Ints) -> Ints:
        if (held := len(self._sources)) < len(self._cache):
            self._sources = np.append(self._sources, np.full(len(self._cache) - held + held // 2, NOTHING))
        return self._sources[entries]

    def of_narrower(self, entries: Ints) -> Ints:
        """For each entry, an own rule that is it with fewer disjuncts, or from which such a one follows."""
        cache, found = self._cache, np.full(len(entries), NOTHING)
        relatives = list(cache.with_a_disjunct_fewer(entries, "succedent"))
        narrower = cache.distinct(np.concatenate([entries[:0], *(each for _, each in relatives)]))
        if len(narrower):
            sources = np.where(narrower < len(cache.own), narrower, self.of(narrower))
            sources[sources == NOTHING] = self.of_narrower(narrower[sources == NOTHING])
            for places, each in relatives:
                found[places] = np.maximum(found[places], sources[narrower.searchsorted(each)])
        return found
