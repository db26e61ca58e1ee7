"""The few rules with which the terminal and the report begin."""

from collections.abc import Iterator

import numpy as np

from guha.data.cases import Cases
from guha.engine.layout import Ints
from guha.procedures.grouping import GroupProcedure
from guha.procedures.procedure import Procedure
from guha.rules.findings import LEAD_SIZE, Lead
from guha.rules.order import Order
from guha.rules.table import Rules
from guha.selection.absences import about_absences
from guha.selection.distinct import follows_measure, pick_findings
from guha.selection.twins import TWIN_SEPARATOR, twins_of
from guha.task.select import Select

_MOST_FINDINGS = 25


def choose_lead(procedure: Procedure, order: Order, held_out: Cases | None, rules: Rules, count: int) -> Lead:
    select, tiers = procedure.task.select or Select(), list(_tiers(rules))
    if select.findings:
        twins = tuple(
            tuple(filter(None, each.split(TWIN_SEPARATOR))) for each in rules.values["twins"][:count]
        )
        return Lead(np.arange(len(twins)), "that add the most", twins)
    if select.diverse or (select.top and len(rules) <= count):
        chosen = f"with {order.words}{' that cover different rows' * select.diverse}"
        return Lead(np.concatenate(tiers)[:count], chosen)
    if isinstance(procedure, GroupProcedure):
        return _findings_first(procedure, order, held_out, rules, tiers, count)
    return _best(order, rules, tiers, count)


def _best(order: Order, rules: Rules, tiers: list[Ints], count: int) -> Lead:
    best = [tier[order.best(_part(rules, tier), count)] for tier in tiers]
    return Lead(np.concatenate(best)[:count], f"with {order.words}")


def _findings_first(
    procedure: GroupProcedure,
    order: Order,
    held_out: Cases | None,
    rules: Rules,
    tiers: list[Ints],
    count: int,
) -> Lead:
    """The short list has only findings. A long one, or a small result's, goes on with the best rules."""
    first, by = tiers[0], order if follows_measure(procedure) else None
    is_confirmed = "confirmed" in rules.values and rules.values["confirmed"][first[0]]
    tested_on = procedure.matrix_of(held_out) if held_out and is_confirmed else None
    picked = first[pick_findings(procedure, _part(rules, first), min(count, _MOST_FINDINGS), by, tested_on)]
    if not len(picked):
        return _best(order, rules, tiers, count)
    chosen = f"with {order.words} among distinct findings" if by else "that are distinct findings"
    twins = twins_of(procedure.matrix, rules.take(picked[:LEAD_SIZE]))
    if count <= LEAD_SIZE < len(rules):
        return Lead(picked, chosen, twins)
    others = _best(order, rules, tiers, count + len(picked))
    followed = np.append(picked, others.rules[~np.isin(others.rules, picked)])
    return Lead(followed[:count], f"{chosen}, then those {others.chosen}", twins)


def _part(rules: Rules, positions: Ints) -> Rules:
    return rules if len(positions) == len(rules) else rules.take(positions)


def _tiers(rules: Rules) -> Iterator[Ints]:
    """The confirmed rules, then the others, each with those about absences last. Dropped ones are in none."""
    shown = rules.values["dropped"] == "" if "dropped" in rules.values else np.ones(len(rules), np.bool_)
    confirmed, absent = rules.values.get("confirmed", shown), about_absences(rules)
    for members in (confirmed & ~absent, confirmed & absent, ~confirmed & ~absent, ~confirmed & absent):
        if (members := members & shown).any():
            yield np.flatnonzero(members)
