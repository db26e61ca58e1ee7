"""One order of all rules, which depends on nothing but the rules."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from guha.engine.layout import Ints
from guha.language.cedent import in_declared_order
from guha.rules.table import Column, Rules
from guha.tables import Flags

if TYPE_CHECKING:
    from guha.rules.findings import Ranking


class Floor(NamedTuple):
    """Where a rule stands, but for the last tie-breaks."""

    score: float
    size: int


class Order(NamedTuple):
    """By the ranking. Ties go to more rows, fewer literals, more confidence, then the declared order."""

    ranking: "Ranking"
    size: str  # the count of the rows that support a rule

    @property
    def words(self) -> str:
        return f"the {'highest' if self.ranking.higher_is_better else 'lowest'} {self.ranking.name}"

    def best(self, rules: Rules, count: int) -> Ints:
        """The positions of the best rules, best first."""
        close = np.arange(len(rules) if count else 0)
        if not len(close):
            return close
        if count < len(rules):
            close = np.flatnonzero(self.reach(rules, self.floor(rules, count)))
            rules = rules.take(close)
        ids = np.hstack([in_declared_order(side.ids) for side in rules.cedents.values()])
        confidence = [-rules.values["confidence"]] if "confidence" in rules.values else []
        keys = [-self.ranking.scores(rules), -self._sizes(rules), rules.lengths(), *confidence, *ids.T]
        return close[np.lexsort(keys[::-1])[:count]]

    def floor(self, rules: Rules, count: int) -> Floor:
        """That of the last of the `count` best rules."""
        scores = self.ranking.scores(rules)
        # Sorting is vectorised, and unlike a partition it is not slowed by many equal values.
        score = np.sort(scores)[-count]
        left = count - np.count_nonzero(scores > score)
        return Floor(float(score), int(np.sort(self._sizes(rules)[scores == score])[-left]))

    def reach(self, rules: Rules, floor: Floor) -> Flags:
        scores = self.ranking.scores(rules)
        tied: Flags = (scores == floor.score) & (self._sizes(rules) >= floor.size)
        return (scores > floor.score) | tied

    def _sizes(self, rules: Rules) -> Column:
        counts = rules.counts[self.size]
        return counts if counts.ndim == 1 else counts.sum(axis=tuple(range(1, counts.ndim)))
