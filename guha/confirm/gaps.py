"""Keeping unknown values from passing for an association.

By Kleene's logic, `a & b` is known to be false where `a` is false and `b` unknown, but never known to be
true there. So two questions that are skipped together, or one that is skipped more with one outcome, tilt a
table whose sides are unrelated. The cases that answered all of a rule's questions have no such tilt.
"""

from dataclasses import replace

import numpy as np

from guha.confirm.counting import count_cells
from guha.data.catalog import Catalog
from guha.engine.matrix import BitMatrix
from guha.engine.threads import Runner
from guha.language.cedent import CedentSpace, Literal, Part
from guha.plugins.tables import FourFold
from guha.procedures.four_fold import FourFoldProcedure
from guha.procedures.one_table import HistogramProcedure
from guha.procedures.procedure import Procedure
from guha.procedures.roles import ANSWERED, each
from guha.rules.table import AXES, Rules

_REMARK = (
    "Gaps can pass for an association, so a rule was also tested on the rows where its values are known."
)


class Gaps:
    """The attributes whose unknown values could tilt a task's tables. It is false if there are none."""

    def __init__(self, procedure: Procedure, whole: Catalog) -> None:
        self._roles = [] if procedure.task.missing == "ignore" else _compared_roles(procedure)
        used = dict.fromkeys(
            attribute for role in self._roles for attribute in procedure.spaces[role].attributes
        )
        self._attributes = [attribute for attribute in used if whole.counts(attribute)[-1]]
        self.remarks = [_REMARK] if self else []

    def __bool__(self) -> bool:
        return bool(self._attributes)

    def left_out(self, rules: Rules) -> Rules:
        """The rules, each confined to the cases that have a value for its own attributes."""
        if not self:
            return rules
        numbers = {attribute: number for number, attribute in enumerate(self._attributes, start=1)}
        columns = []
        for side in (rules.cedents[role] for role in self._roles):
            by_id = [0, *(numbers.get(literal.attribute, 0) for literal in side.space.literals)]
            columns.append(np.array(by_id, np.int32)[side.ids])
        ids = np.hstack(columns)
        # The negation of a literal without categories is true wherever the value is known.
        literals = tuple(Literal(attribute, (), True, 0, True, -1) for attribute in self._attributes)
        space = CedentSpace(literals, (Part(0, ids.shape[1], False),), 0, ids.shape[1])
        return replace(rules, cedents={**rules.cedents, ANSWERED: each(space, ids)})

    def tables_without(self, rules: Rules, matrix: BitMatrix, runner: Runner) -> FourFold:
        """The four-fold tables of the rules on those cases."""
        return FourFold(*count_cells(self.left_out(rules), [matrix], runner)[:, 0])


def _compared_roles(procedure: Procedure) -> list[str]:
    """Those whose false rows enter a test. The others only say which rows a rule is about."""
    spaces = procedure.spaces
    if isinstance(procedure, HistogramProcedure):
        return ["condition"]
    if isinstance(procedure, FourFoldProcedure):  # a single literal is unknown exactly where its value is
        return [role for role in ("antecedent", "succedent") if spaces[role].most > 1]
    sets = ("first_set", "second_set") if "second_set" in spaces else ()
    return [role for role in spaces if role not in ("condition", *AXES, *sets)]
