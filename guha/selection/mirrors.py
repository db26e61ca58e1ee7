"""Pairs of rules that differ only in which side is which."""

import numpy as np

from guha.engine.layout import NOTHING, Ids, Ints
from guha.engine.numbering import numbered
from guha.language.cedent import Cedents
from guha.language.roles import Role
from guha.language.size import meaning
from guha.rules.order import Order
from guha.rules.table import Rules
from guha.selection.relatives import clause_numbers


def better_mirrors(rules: Rules, roles: tuple[Role, Role], order: Order) -> Ints:
    """For each rule, the position of its mirror image if that ranks higher, or NOTHING."""
    better = np.full(len(rules), NOTHING)
    left, right = _common_numbers(*(rules.cedents[role.name] for role in roles))
    possible = np.flatnonzero((left != NOTHING) & (right != NOTHING))
    if not len(possible):
        return better
    left, right = left[possible], right[possible]
    others = [np.sort(side.take(possible).ids) for side in rules.cedents.values() if side.role not in roles]
    pairs = numbered(np.column_stack([np.minimum(left, right), np.maximum(left, right), *others]))
    paired = np.flatnonzero(np.bincount(pairs)[pairs] > 1)
    paired = paired[order.best(rules.take(possible[paired]), len(paired))]
    winners, losers = possible[paired[np.argsort(pairs[paired], kind="stable")]].reshape(-1, 2).T
    better[losers] = winners
    return better


def _common_numbers(first: Cedents, second: Cedents) -> tuple[Ints, Ints]:
    """For each rule, numbers for its two cedents that are equal where they are one formula.

    A cedent that the other side cannot have may get NOTHING.
    """
    meanings = [list(map(meaning, side.space.literals)) for side in (first, second)]
    on_the_right = set(meanings[1])
    common = {each: number for number, each in enumerate(meanings[0], 1) if each in on_the_right}
    width = min(first.shared.shape[1], second.shared.shape[1])
    usable, formulas = [], []
    for side, meant in zip((first, second), meanings, strict=True):
        numbers = np.array([0, *(common.get(each, NOTHING) for each in meant)], np.int32)
        rows = np.flatnonzero(np.count_nonzero(side.shared, axis=1) <= width)
        rows = rows[(numbers[side.shared[rows]] != NOTHING).all(axis=1)]
        usable.append(rows)
        formulas.append(_formulas(side, numbers, rows, width))
    by_side = np.split(numbered(np.vstack(formulas)), [len(usable[0])])
    by_row = np.full(len(first.shared), NOTHING), np.full(len(second.shared), NOTHING)
    for numbers, rows, given in zip(by_row, usable, by_side, strict=True):
        numbers[rows] = given
    return by_row[0][first.which], by_row[1][second.which]


def _formulas(side: Cedents, numbers: Ids, rows: Ints, width: int) -> Ids:
    """Each cedent's literals by their common numbers, then for each the place where its clause begins."""
    ids = side.shared[rows]
    ids = np.take_along_axis(ids, np.argsort(-numbers[ids], axis=1), axis=1)[:, :width]
    clauses = clause_numbers(side.space)[ids]
    begins = [(clauses == clause[:, None]).argmax(axis=1) for clause in clauses.T]
    return np.column_stack([numbers[ids], *begins])
