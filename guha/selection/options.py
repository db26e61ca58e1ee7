"""A task's `select` section, fitted to its procedure."""

import math
from collections.abc import Callable

from guha.errors import TaskError, suggest
from guha.plugins.criterion import Comparison
from guha.plugins.quantifier import Direction
from guha.procedures.catalogue import PROCEDURES
from guha.procedures.four_fold import FourFoldProcedure
from guha.procedures.grouping import GroupProcedure
from guha.procedures.procedure import Procedure
from guha.rules.findings import Ranking
from guha.rules.order import Order
from guha.task.select import Select

_CAN_DROP: dict[str, Callable[[type[Procedure]], object]] = {
    "unproductive": lambda kind: issubclass(kind, GroupProcedure),
    "implied": lambda kind: issubclass(kind, FourFoldProcedure),
    "mirrored": lambda kind: kind.mirrored,
}


def _refuse_unfit_options(procedure: Procedure, select: Select) -> None:
    name, association = procedure.task.procedure, procedure.association
    for place, reason in enumerate(select.drop):
        owners = ", ".join(name for name, each in PROCEDURES.items() if _CAN_DROP[reason](each))
        if not _CAN_DROP[reason](type(procedure)):
            raise TaskError(
                f"`{reason}` applies to {owners} rules, not to {name}; remove it.",
                at=("select", "drop", place),
            )
    for key in ("diverse", "findings"):
        if getattr(select, key) and not isinstance(procedure, GroupProcedure):
            raise TaskError(
                f"this applies to 4ft and means rules, not to {name}; remove it.", at=("select", key)
            )
    if select.findings and procedure.task.missing in ("secured", "optimistic"):
        raise TaskError(
            "findings are tested on complete cases; remove `missing`, or this.", at=("select", "findings")
        )
    unsound = (
        [member.name for member in association.members if not member.implicational] if association else []
    )
    if "implied" in select.drop and unsound:
        raise TaskError(
            f"under {' and '.join(unsound)} a rule does not imply those with a weaker succedent. `implied` "
            "needs implicational quantifiers only; remove it, or use `unproductive`.",
            at=("select", "drop", select.drop.index("implied")),
        )


def order_of(procedure: Procedure) -> Order:
    """The order that the task asks for. It also refuses the options of `select` that do not apply."""
    select, nothing = procedure.task.select or Select(), procedure.no_rules()
    _refuse_unfit_options(procedure, select)
    seeks_less = procedure.association is not None and procedure.association.direction is Direction.LESS
    size = "b" if seeks_less else next(iter(nothing.counts))
    if not select.by:
        return Order(procedure.ranking, size)
    columns = [name for name, column in {**nothing.values, **nothing.counts}.items() if column.ndim == 1]
    ranking = _ranking_by(select.by, procedure, columns, seeks_less)
    if ranking.column not in columns:
        raise TaskError(
            f"the rules have no measure {select.by!r}. {suggest(select.by, columns)} "
            "For another measure, add its quantifier to the task.",
            at=("select", "by"),
        )
    if select.prefer:
        ranking = ranking._replace(higher_is_better=select.prefer == "high")
    return Order(ranking, size)


def _ranking_by(name: str, procedure: Procedure, columns: list[str], seeks_less: bool) -> Ranking:
    """`name` is a column's, or else that of a quantifier. The task says which end is the better."""
    measured = procedure.criteria.columns.items()
    if name not in columns:
        name = next((column for member, column in measured if member.name == name), name)
    if name == procedure.ranking.column:
        return procedure.ranking
    judged = name.removeprefix("secured_").removeprefix("optimistic_")
    for member, column in measured:
        if isinstance(member, Comparison):
            if column == name:
                return Ranking(name, math.isfinite(member.at_least))
        elif column == judged:
            return Ranking.by(name, member.measure)
        elif extra := next((each for each in member.extra_measures if each.name == name), None):
            return Ranking.by(name, extra)
    return Ranking(name, not (seeks_less and name in ("confidence", "lift")))
