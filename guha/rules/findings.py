"""Everything that a run found, in the form that files and reports are made from."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guha.rules.table import Rules
from guha.task.schema import Task


class Ranking(NamedTuple):
    """The column by which one rule is better than another."""

    column: str
    higher_is_better: bool = True

    def scores(self, rules: Rules) -> NDArray[np.float64]:
        """Higher is better, and an undefined value is worst."""
        values = {**rules.counts, **rules.values}[self.column].astype(np.float64)
        return np.where(np.isnan(values), -np.inf, values if self.higher_is_better else -values)

    def best(self, rules: Rules, count: int) -> NDArray[np.intp]:
        """The positions of the best rules, best first. Ties go to more rows, then to fewer literals."""
        scores = self.scores(rules)
        close = np.arange(len(rules))
        if 0 < count < len(rules):
            close = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
        if not len(close):
            return close
        rivals = rules.take(close)
        rows = next(iter(rivals.counts.values())).reshape(len(close), -1).sum(axis=1)
        literals = sum(np.count_nonzero(cedents.ids, axis=1) for cedents in rivals.cedents.values())
        return close[np.lexsort((literals, -rows, -scores[close]))[:count]]


@dataclass(frozen=True, eq=False)
class Findings:
    task: Task
    table: str  # its name
    rows: int  # the cases that the search saw
    quantifiers: tuple[str, ...]  # as text, with their parameters
    rules: Rules
    ranking: Ranking
    searched: int  # the rules that the task allows
    verified: int  # tables that the engine counted, a measure of its work
    notices: tuple[str, ...] = ()
