"""A length and thresholds at which a first task is quick and finds some rules, but no flood of them."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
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
_USUAL_EXCESS = 0.3
_HIGHER_EXCESSES = (0.5, 0.75, 1, 1.5, 2, 3, 5, 10)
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
    few = min(_FEW_RULES, 1 + sum(widest.sizes) // 50)
    for length in reversed([1, *lengths]):
        chosen = _settle(*_ladder(length, widest.rows), count, few)
        if count(chosen) <= _MANY_RULES:
            break
    return chosen, count(chosen)


def _ladder(length: int, rows: int) -> tuple[list[Thresholds], int]:
    """Thresholds from the last resort to the strictest, and the position of the usual ones.

    Only rare categories can have a high lift, so the base rises first. A very low lift says nothing, so it
    comes last.
    """
    root = isqrt(rows)
    *lower, usual = [base for base in _BASES if root / 8 <= base <= root]
    higher = [base for base in _BASES if root < base <= min(4 * root, rows / 10)]
    looser = [(1, 0), (usual, 0), (usual, 0.05), *((base, 0.1) for base in (*lower, usual)), (usual, 0.2)]
    stricter = [(base, _USUAL_EXCESS) for base in (usual, *higher)]
    stricter += [(max([usual, *higher]), excess) for excess in _HIGHER_EXCESSES]
    return [Thresholds(length, *step) for step in (*looser, *stricter)], len(looser)


def _settle(
    steps: Sequence[Thresholds], position: int, count: Callable[[Thresholds], int], few: int
) -> Thresholds:
    """Walk the ladder until the rules are neither too few nor too many."""
    if count(steps[position]) < few:
        looser = steps[position::-1]
        return next((step for step in looser if count(step) >= few), None) or max(looser, key=count)
    for step, stricter in pairwise(steps[position:]):
        if count(step) <= _MANY_RULES or count(stricter) < few:
            return step
    return steps[-1]
