"""The four-fold tables of very many given rules."""

import numpy as np

from guha.engine.conjunctions import count_conjunctions
from guha.engine.evaluation import truth
from guha.engine.layout import ALL, Ids
from guha.engine.matrix import BitMatrix
from guha.engine.merging import merge_equal_rows
from guha.engine.threads import Runner
from guha.language.cedent import Cedents, in_declared_order
from guha.rules.counting import four_folds, gap_sets
from guha.rules.table import CedentsByRole
from guha.tables import FourFold

_MOST_LITERAL_WORDS = 1 << 25


def given_four_folds(matrix: BitMatrix, cedents: CedentsByRole, runner: Runner) -> FourFold:
    """Where every cell is a difference of counts of conjunctions, rules share nearly all of the work."""
    matrix = merge_equal_rows(matrix)
    spaces = [each.space for each in cedents.values()]
    if (
        matrix.weights
        or any(part.disjunctive and part.most > 1 for space in spaces for part in space.parts)
        or (matrix.with_gaps(*spaces) and not matrix.is_complete)
        or sum(len(space.literals) for space in spaces) * matrix.words > _MOST_LITERAL_WORDS
    ):
        return four_folds(matrix, cedents, runner.check_time)
    strings = [matrix.bit_strings[[ALL]]]

    def placed(new: np.ndarray, ids: Ids) -> Ids:
        """Add strings, and turn ids that count them from 1 into their positions."""
        positions: Ids = np.where(ids, ids + np.int32(sum(map(len, strings)) - 1), 0)
        strings.append(new)
        return positions

    def holding(role: str) -> Ids:
        space = cedents[role].space
        alone = np.zeros((len(space.literals), space.width), np.int32)
        alone[:, 0] = np.arange(len(alone)) + 1
        return placed(truth(matrix, Cedents.of(space, alone)).sure, in_declared_order(cedents[role].ids))

    def known(role: str) -> Ids:
        gaps = gap_sets(matrix, cedents[role])
        used = np.union1d(gaps, [0])
        return placed(~matrix.bit_strings[used[1:]] & strings[0], used.searchsorted(gaps).astype(np.int32))

    within = holding("condition")
    left, right = ((holding(role), known(role)) for role in ("antecedent", "succedent"))
    wanted = [np.hstack([within, one, other]) for one in left for other in right]
    width = max(each.shape[1] for each in wanted)
    conjunctions = np.vstack([np.pad(each, ((0, 0), (0, width - each.shape[1]))) for each in wanted])
    a, r, k, n = count_conjunctions(matrix, np.vstack(strings), conjunctions, runner).reshape(4, -1)
    return FourFold(a, r - a, k - a, n - r - k + a)
