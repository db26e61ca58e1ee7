"""The four-fold tables of given rules, on cases other than those that were searched."""

import numpy as np

from guha.confirm.parts import Part
from guha.engine.matrix import BitMatrix
from guha.engine.threads import Runner
from guha.engine.truth import batches, truth
from guha.plugins.tables import FourFold
from guha.procedures.four_fold import FourFoldProcedure
from guha.rules.table import Rules

ROLES = ("antecedent", "succedent", "condition")


def tables_of(rules: Rules) -> FourFold:
    return FourFold(*(rules.counts[cell] for cell in "abcd"))


def matrix_of(procedure: FourFoldProcedure, part: Part) -> BitMatrix:
    attributes = [attribute for space in procedure.spaces.values() for attribute in space.attributes]
    return part.matrix(attributes, ignore_unknown=procedure.task.missing == "ignore")


def count_tables(rules: Rules, matrix: BitMatrix, runner: Runner) -> FourFold:
    """As in a search, the cases count in which the condition is true and both sides are known."""
    cells = np.empty((4, len(rules)))
    sides = [rules.cedents[role] for role in ROLES]
    for batch in batches(matrix, len(rules)):
        runner.check_time()
        left, right, condition = (truth(matrix, side.space, side.shared[side.which[batch]]) for side in sides)
        known = condition.sure & ~(left.unknown | right.unknown)
        covered = known & left.sure
        a, r, k, n = map(matrix.count, (covered & right.sure, covered, known & right.sure, known))
        cells[:, batch] = a, r - a, k - a, n - r - k + a
    return FourFold(*cells)
