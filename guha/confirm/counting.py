"""The four-fold tables of given rules, on any cases."""

from collections.abc import Sequence

import numpy as np

from guha.confirm.parts import Part
from guha.engine.matrix import BitMatrix
from guha.engine.tallying import tally
from guha.engine.threads import Runner
from guha.language.cedent import CedentSpace, in_declared_order
from guha.plugins.tables import Floats, FourFold
from guha.procedures.procedure import Procedure
from guha.procedures.roles import ANSWERED, each
from guha.rules.table import Cedents, Rules
from guha.selection.ledger import ROLES

_WORDS_AT_ONCE = 1 << 25  # counted between two looks at the clock


def tables_of(rules: Rules) -> FourFold:
    return FourFold(*(rules.counts[cell] for cell in "abcd"))


def matrix_of(procedure: Procedure, part: Part) -> BitMatrix:
    return part.matrix(procedure.attributes, ignore_unknown=procedure.task.missing == "ignore")


def count_cells(rules: Rules, matrices: Sequence[BitMatrix], runner: Runner) -> Floats:
    """[cell, matrix, rule]: the cases in which the condition is true and both sides are known."""
    cedents = dict(rules.cedents)
    if ANSWERED in cedents:
        cedents["condition"] = _conjoined(cedents["condition"], cedents[ANSWERED])
    sides = [cedents[role] for role in ROLES]
    keys = np.hstack([in_declared_order(side.ids) for side in sides])
    cells = np.empty((4, len(matrices), len(rules)))
    for number, matrix in enumerate(matrices):
        step = 1 + _WORDS_AT_ONCE // matrix.strings.shape[1]
        for batch in (slice(start, start + step) for start in range(0, len(rules), step)):
            runner.check_time()
            cells[:, number, batch] = tally(matrix, [side.space for side in sides], keys[batch], cells=4)
    return cells


def _conjoined(first: Cedents, second: Cedents) -> Cedents:
    one, other = first.space, second.space
    later = (literal._replace(part=literal.part + len(one.parts)) for literal in other.literals)
    ids = np.hstack([first.ids, np.where(second.ids, second.ids + len(one.literals), 0)])
    return each(CedentSpace((*one.literals, *later), one.parts + other.parts, 0, ids.shape[1]), ids)
