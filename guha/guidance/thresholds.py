"""A length and thresholds at which a first task is quick and finds some rules, but no flood of them."""

from collections.abc import Callable, Sequence
from functools import cache
from math import isqrt
from typing import NamedTuple

from guha.data.bits import word_count
from guha.data.catalog import Catalog
from guha.engine.threads import Runner
from guha.errors import LimitError
from guha.plugins.registry import Registry
from guha.procedures.four_fold import FourFoldProcedure
from guha.task.schema import FourFoldTask, Limits

_FEW_RULES, _MANY_RULES = 10, 100_000
# Candidate rules times the words of a bit string. Pruning makes a search of this size take seconds at most.
_MOST_WORK = 3e10
_LEAST_WORDS = 64
_MODERATE_EXCESSES = (0.1, 0.2, 0.3, 0.5, 0.75, 1)
_EXCESSES = (0, 0.05, *_MODERATE_EXCESSES, 1.5, 2, 3, 5, 10)
_WIDEST_BASE = 0.1  # of the rows
_USUAL_EXCESS = 0.3
_BASES = (1, 2, 3, 5, *(step * 10**power for power in range(16) for step in (10, 15, 20, 30, 50, 75)))


class Thresholds(NamedTuple):
    length: int = 1
    base: int = 1
    excess: float = _USUAL_EXCESS  # the p of above_average


def choose_thresholds(
    task_at: Callable[[Thresholds], FourFoldTask], catalog: Catalog, longest: int
) -> tuple[Thresholds, int]:
    """Found by trial searches, with the number of rules they give. Counting stops a little past many."""
    registry = Registry()

    def fitted(thresholds: Thresholds) -> FourFoldProcedure:
        task = task_at(thresholds).model_copy(update={"limits": Limits(rules=_MANY_RULES)})
        return FourFoldProcedure(task, catalog, registry)

    @cache
    def count(thresholds: Thresholds) -> int:
        try:
            return len(fitted(thresholds).search(Runner()))
        except LimitError:
            return _MANY_RULES + 1

    widest = fitted(Thresholds(longest))
    words = max(word_count(catalog.table.height), _LEAST_WORDS)
    lengths = [n for n in range(2, longest + 1) if sum(widest.sizes[: n + 1]) * words <= _MOST_WORK]
    bases = [base for base in _BASES if base <= max(isqrt(widest.rows), widest.rows * _WIDEST_BASE)]
    chosen = Thresholds(max(lengths, default=1), max(base for base in bases if base <= isqrt(widest.rows)))
    few = min(_FEW_RULES, 1 + sum(widest.sizes) // 50)
    # Only rare categories can have a high lift, and a very low one says nothing: those are the last resorts.
    chosen = _settle(chosen, [chosen._replace(excess=excess) for excess in _MODERATE_EXCESSES], count, few)
    chosen = _settle(chosen, [chosen._replace(base=base) for base in bases], count, few)
    chosen = _settle(chosen, [chosen._replace(excess=excess) for excess in _EXCESSES], count, few)
    return chosen, count(chosen)


def _settle(
    start: Thresholds, steps: Sequence[Thresholds], count: Callable[[Thresholds], int], few: int
) -> Thresholds:
    """Walk a ladder of ever stricter steps until the rules are neither too few nor too many."""
    position = steps.index(start)
    while position > 0 and count(steps[position]) < few:
        position -= 1
    while (
        position + 1 < len(steps)
        and count(steps[position]) > _MANY_RULES
        and count(steps[position + 1]) >= few
    ):
        position += 1
    return steps[position]
