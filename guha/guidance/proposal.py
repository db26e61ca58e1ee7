"""A first task for a table, tried out before it is given."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from guha.confirm.split import hold_out
from guha.data.bits import Codes
from guha.data.catalog import Catalog
from guha.data.cells import quoted
from guha.data.column import Column, Numbers
from guha.data.table import Table, load_table
from guha.errors import DataError
from guha.guidance.columns import Advice, advise
from guha.guidance.draft import Draft
from guha.guidance.thresholds import Thresholds, choose_thresholds
from guha.task.data import DataSpec

_CASES_PER_CATEGORY = 10  # with fewer, a column may fix the target by chance
_NAMES_OF_COUNTS = ("n", "count", "counts", "freq", "frequency")
_MOST_CASES = 1e10
_NO_RULES = "No thresholds give a rule: the columns have no known values in common."


class Proposal(NamedTuple):
    text: str
    notices: list[str]


def propose_task(spec: DataSpec, target: str | None = None) -> Proposal:
    table = load_table(None, spec)
    goal = (
        None if target is None else _advise_on_target(table.column(table.require(target, ("target",))), table)
    )
    advice = _advise_on_others(table, goal)
    if weight := _counting_column(table, advice, goal):
        text, notices = propose_task(spec.model_copy(update={"weight": weight}), target)
        return Proposal(text, [f"The task takes {weight!r} for the number of cases in each row.", *notices])
    if sum(bool(each.offers) for each in advice) < (1 if goal else 2):
        reasons = "".join(f"\n  {each.column}: {each.objection}" for each in advice[:10] if each.objection)
        raise DataError(f"A rule needs two usable columns, and {table.name} has fewer.{reasons}")
    draft = Draft(table, advice, goal)
    task = draft.task(Thresholds())
    # Thresholds are tuned on the search rows alone, so that the held-out ones remain a fair test.
    searched, _ = hold_out(task, Catalog(table, task.attributes))
    thresholds, rules = choose_thresholds(draft.task, searched, longest=3 if goal else 2)
    notices = [*table.source.notices, *_notices([*advice, goal] if goal else advice)]
    return Proposal(draft.text(thresholds), notices if rules else [*notices, _NO_RULES])


def _notices(advice: list[Advice]) -> Iterator[str]:
    """What costs the user data is said aloud, besides standing in the task. Like cases share a notice."""
    by_remedy: dict[str, list[Advice]] = {}
    by_unknown: dict[tuple[str, ...], list[str]] = {}
    for each in advice:
        if each.is_faulty:
            by_remedy.setdefault(each.objection.rpartition(". ")[2], []).append(each)
        elif each.offers and (unknown := each.offers[0].spec.get("missing_values")):
            by_unknown.setdefault(tuple(unknown), []).append(each.column)
    for alike in by_remedy.values():
        yield f"Left out {quoted(each.column for each in alike)}. {alike[0].objection}"
    for words, columns in by_unknown.items():
        yield f"The task takes {quoted(words)} in {quoted(columns)} to mean unknown."


def _counting_column(table: Table, advice: list[Advice], goal: Advice | None) -> str | None:
    """In a table of counts, most combinations of the other columns' values have a row, and none has two."""
    named = [each.column for each in advice if each.column.lower() in _NAMES_OF_COUNTS]
    if len(named) != 1 or table.frequencies is not None or table.source.baskets:
        return None
    counts = table.column(named[0]).numbers
    if not ((counts >= 0) & (counts == np.floor(counts))).all() or not 1 < counts.max() < _MOST_CASES:
        return None
    usable = [each.column for each in [*advice, goal] if each and each.offers and each.column not in named]
    cells, combinations = np.zeros(table.height, np.int64), 1
    for column in table.columns(usable):
        if (combinations := combinations * len(column.numbers)) > 2 * table.height:
            return None
        cells = cells * len(column.numbers) + column.rows.codes()
    return named[0] if len(usable) > 1 and np.bincount(cells).max() == 1 else None


def _advise_on_target(column: Column, table: Table) -> Advice:
    advice = advise(column, table, is_target=True)
    if advice.is_faulty:
        raise DataError(advice.objection)
    if advice.objection:
        raise DataError(f"{column.name!r} cannot be the target: {advice.objection}.", at=("target",))
    return advice


def _advise_on_others(table: Table, goal: Advice | None) -> list[Advice]:
    if goal is None:
        return [advise(column, table) for column in table.columns(table.names)]
    outcome, advice, recodings = _outcome(table, goal), [], set()
    for column in table.columns([name for name in table.names if name != goal.column]):
        advice.append(advise(column, table))
        if _restates(column, advice[-1], outcome):
            recodings.add(column.name)
    if sum(bool(each.offers) for each in advice) < len(recodings) + 2:  # there is no rest to speak of
        return advice
    objection = f"it alone fixes {goal.column}, so would crowd out the rest"
    return [Advice(each.column, objection=objection) if each.column in recodings else each for each in advice]


def _outcome(table: Table, goal: Advice) -> Codes:
    """Each row's category of the target, or -1."""
    column, offer = table.column(goal.column), goal.offers[0]
    column = table.as_declared(column, offer.spec.get("missing_values", ()), offer.spec.get("missing_as"))
    categories = offer.categories.assign(column)
    return np.where(categories < len(offer.categories.labels), categories, -1)[column.rows.codes()]


def _restates(column: Column, advice: Advice, outcome: Codes) -> bool:
    """Whether each value of the column goes with a single category of the target, as a recoding does."""
    if not advice.offers or advice.is_rare_flag:
        return False
    values = column.rows.codes()
    known = (outcome >= 0) & ~column.missing()[values]
    values, outcome = values[known], outcome[known]
    by_value = np.zeros(len(column.numbers), outcome.dtype)
    by_value[values] = outcome
    if known.mean() <= 0.5 or (by_value[values] != outcome).any():
        return False
    return len(column.numbers) * _CASES_PER_CATEGORY <= len(known) or _are_bins(
        column.numbers[values], outcome
    )


def _are_bins(numbers: Numbers, outcome: Codes) -> bool:
    """Whether each category of the target is one interval of the numbers, as `passed` is of a score."""
    _, sizes = np.unique(outcome, return_counts=True)
    if np.isnan(numbers).any() or sizes.min() < _CASES_PER_CATEGORY:
        return False
    return bool(np.count_nonzero(np.diff(outcome[np.argsort(numbers)])) < len(sizes))
