"""A task's `select` section, fitted to its procedure."""

import math

from guha.errors import TaskError, suggest
from guha.plugins.criterion import Comparison
from guha.plugins.quantifier import Direction
from guha.procedures.four_fold import FourFoldProcedure
from guha.procedures.procedure import Procedure
from guha.rules.findings import Ranking
from guha.rules.order import Order
from guha.selection.mirrors import MIRRORED_ROLES
from guha.task.select import Select


def check(procedure: Procedure) -> None:
    """Refuse the options of `select` that do not apply to the task."""
    select, name = procedure.task.select or Select(), procedure.task.procedure
    for place, reason in enumerate(select.drop):
        owners = list(MIRRORED_ROLES) if reason == "mirrored" else ["4ft"]
        if name not in owners:
            message = f"`{reason}` applies to {', '.join(owners)} rules, not to {name}; remove it."
            raise TaskError(message, at=("select", "drop", place))
    if not isinstance(procedure, FourFoldProcedure):
        if select.diverse:
            raise TaskError(f"this applies to 4ft rules, not to {name}; remove it.", at=("select", "diverse"))
    elif "implied" in select.drop and (
        unsound := [member.name for member in procedure.criteria.members if not member.implicational]
    ):
        raise TaskError(
            f"under {' and '.join(unsound)} a rule does not imply those with a weaker succedent. `implied` "
            "needs implicational quantifiers only; remove it, or use `unproductive`.",
            at=("select", "drop", select.drop.index("implied")),
        )
    if select.by:
        order_of(procedure)


def order_of(procedure: Procedure) -> Order:
    select, nothing = procedure.task.select or Select(), procedure.no_rules()
    seeks_less = isinstance(procedure, FourFoldProcedure) and procedure.criteria.direction is Direction.LESS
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
        ranking = Ranking(ranking.column, select.prefer == "high")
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
            return Ranking(name, member.measure.higher_is_better)
        elif extra := next((each for each in member.extra_measures if each.name == name), None):
            return Ranking(name, extra.higher_is_better)
    return Ranking(name, not (seeks_less and name in ("confidence", "lift")))
