"""A task for a table: what `guha init` prints, and what `target` stands for."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from guha.data.bins import Bins
from guha.data.catalog import Catalog
from guha.data.cells import quoted
from guha.data.column import Column
from guha.data.loading import own_sampling_weight, weighted
from guha.data.table import Table
from guha.errors import DataError, TaskError
from guha.guidance.claims import outcome_columns
from guha.guidance.columns import Advice, ProposedAttribute, advise
from guha.guidance.draft import Draft, OpenDraft
from guha.guidance.layouts import recognised_table
from guha.guidance.plan import LONGEST
from guha.guidance.restating import Outcome, restates
from guha.guidance.sampling import propose_design, reading_for
from guha.guidance.surveys import COUNT_NAMES
from guha.guidance.target_draft import TargetDraft, has_mean
from guha.language.names import NamePatterns
from guha.task.data import DataSpec
from guha.task.design import Design, DesignSpec
from guha.task.document import read_document
from guha.task.schema import parse_task
from guha.task.searches import SearchTask, TargetTask

_DRAFTED_KEYS = {"target", "excepted", "data", "design"}
_MOST_CASES = 1e10
_ONE_VALUE = re.compile(r"(?P<name>.+?)\((?P<value>.+)\)")
_EXCEPTED = "the task excepts it"


class Proposal(NamedTuple):
    text: str
    notices: list[str]


def propose_task(
    spec: DataSpec, target: str | None = None, design: Design | None = None, excepted: Sequence[str] = ()
) -> Proposal:
    table = recognised_table(None, reading_for(spec, design))
    task = None if target is None else TargetTask.model_validate({"target": target, "except": excepted})
    draft, notices = _draft(table, task, design)
    return Proposal(draft.text(), [*draft.table.source.notices, *notices])


def expand_target(task: TargetTask, table: Table, threads: int | None) -> tuple[SearchTask, Catalog]:
    """The ordinary task, with any parts that this one gives in place of its own, and its attributes."""
    draft, notices = _draft(table, task, task.design, threads)
    keys: Any = read_document(draft.text().encode(), "the task that `target` stands for").content
    given = {key: getattr(task, key) for key in task.model_fields_set - _DRAFTED_KEYS}
    given["attributes"] = task.attributes | keys.get("attributes", {})
    if isinstance(task.antecedent, Mapping) and not {"literals", "parts"} & task.antecedent.keys():
        given["antecedent"] = {**keys["antecedent"], **task.antecedent}
    ordinary = parse_task(keys | given)
    assert isinstance(ordinary, SearchTask)
    expanded = Catalog(draft.table, ordinary.attributes, threads)
    expanded.notify(*notices)
    return ordinary, expanded


def _draft(
    table: Table, task: TargetTask | None, design: Design | None, threads: int | None = None
) -> tuple[Draft, list[str]]:
    outcomes = outcome_columns(task, table) if task else []
    if not isinstance(design, DesignSpec):
        table = _with_counts(table, outcomes)
    excepted = _excepted(task, table) if task else []  # before the design takes its columns away
    design, table, unmined = propose_design(table, design, outcomes)
    left_out = {name: f"it seems to be {what}" for name, what in unmined.items()}
    left_out |= dict.fromkeys(excepted, _EXCEPTED)
    catalog = Catalog(table, task.attributes if task else {}, threads)
    names = [name for name in table.names if name not in left_out]
    on_target, value = None, None
    if task:
        on_target, value, outcome = _advise_on_target(task.target, catalog)
        others = [name for name in names if name != on_target.column]
        advice = _advise_on_others(catalog, others, on_target, outcome)
    else:
        advice = [advise(column, table) for column in table.columns(names)]
    advice += [
        Advice(name, objection=left_out[name], names=catalog.names_of(name))
        for name in table.names
        if name in left_out and not (on_target and name == on_target.column)
    ]
    if sum(bool(each.attributes) for each in advice) < (1 if on_target else 2):
        reasons = "".join(f"\n  {each.column}: {each.objection}" for each in advice[:10] if each.objection)
        raise DataError(f"A rule needs two usable columns, and {table.name} has fewer.{reasons}")
    if not (task and on_target):
        return OpenDraft(table, design, advice), list(_notices(advice))
    can_shuffle = not (task.condition or "confirm" in task.model_fields_set)
    draft = TargetDraft(table, design, advice, on_target, value, can_shuffle, must_split=bool(task.follow_up))
    notices = list(_notices([*advice, on_target]))
    if draft.length < LONGEST and task.antecedent is None:
        notices.append(
            f"With {len(draft.attributes):,} attributes an exact search for three literals would be long, so "
            f"rules have at most {draft.length}. For longer ones, leave columns out with `except`, or set "
            "`antecedent: {length: 3}`."
        )
    return draft, notices


def _excepted(task: TargetTask, table: Table) -> list[str]:
    catalog = Catalog(table, task.attributes)
    return list(map(catalog.column_of, NamePatterns(catalog).match_all(task.excepted, ("except",))[1]))


def _notices(advice: list[Advice]) -> Iterator[str]:
    """Notices of the columns and values that the task leaves out, one for all that have the same reason."""
    by_remedy: dict[str, list[Advice]] = {}
    by_reason: dict[str, list[str]] = {}
    by_unknown: dict[tuple[str, ...], list[str]] = {}
    for each in advice:
        if each.is_faulty:
            by_remedy.setdefault(each.objection.rpartition(". ")[2], []).append(each)
        elif each.objection and each.objection != _EXCEPTED:
            by_reason.setdefault(each.objection, []).append(each.column)
        elif each.attributes and (unknown := each.attributes[0].spec.get("missing_values")):
            by_unknown.setdefault(tuple(unknown), []).append(each.column)
    for alike in by_remedy.values():
        yield f"Left out {quoted(each.column for each in alike)}. {alike[0].objection}"
    for reason, columns in by_reason.items():
        yield f"Left out {quoted(columns)}: {reason}."
    for words, columns in by_unknown.items():
        yield f"The task takes {quoted(words)} in {quoted(columns)} to mean unknown."


def _with_counts(table: Table, outcomes: Sequence[str]) -> Table:
    """The table weighted by its column of counts, if it is a table of counts.

    In one, most combinations of the other columns' values have a row, and none has two.
    """
    named = [name for name in table.names if name.lower() in COUNT_NAMES and name not in outcomes]
    if len(named) != 1 or table.frequencies is not None or table.source.baskets or own_sampling_weight(table):
        return table
    weight = table.column(named[0])
    counts = weight.numbers
    if not ((counts >= 0) & (counts == np.floor(counts))).all() or not 1 < counts.max() < _MOST_CASES:
        return table
    cells, combinations, usable = np.zeros(table.height, np.int64), 1, 0
    for column in table.columns([name for name in table.names if name != weight.name]):
        if advise(column, table, is_target=column.name in outcomes).attributes:
            if (combinations := combinations * len(column.numbers)) > 2 * table.height:
                return table
            cells, usable = cells * len(column.numbers) + column.rows.codes(), usable + 1
    if usable < 2 or np.bincount(cells).max() > 1:
        return table
    table = replace(table, spec=table.spec.model_copy(update={"weight": weight.name}))
    return weighted(table, weight).noting(
        f"The task takes {weight.name!r} for the number of cases in each row."
    )


def _advise_on_target(target: str, catalog: Catalog) -> tuple[Advice, str | None, Outcome]:
    """The target's column, the one value of it that is asked about, and its values in some rows."""
    table, value = catalog.table, None
    if not catalog.find(target) and (parts := _ONE_VALUE.fullmatch(target)) and catalog.find(parts["name"]):
        target, value = parts["name"], parts["value"]
    name = catalog.find(target) or table.require(target, ("target",))
    column = table.column(catalog.column_of(name))
    advice = _advice(catalog, column, name)
    if advice.is_faulty:
        raise DataError(advice.objection)
    if advice.objection:
        raise DataError(f"{column.name!r} cannot be the target: {advice.objection}.", at=("target",))
    labels = advice.attributes[0].categories.labels
    if value is not None and "cut_points" in advice.attributes[0].spec:
        raise TaskError(
            f"{name!r} has too many values to ask about one; name it alone, or give it `breaks`.",
            at=("target",),
        )
    if value is not None and catalog.attributes([name])[0].category(value) is None:
        raise TaskError(
            f"{name!r} has no category {value!r}; its categories are {quoted(labels)}.", at=("target",)
        )
    return advice, value, _outcome(catalog, column, advice, value)


def _advice(catalog: Catalog, column: Column, target: str | None = None) -> Advice:
    """The column's attributes as the task declares them. Where it names no way, one is proposed."""
    names = [target] if target else catalog.names_of(column.name)
    specs = [catalog.spec_for(name, column) for name in names]
    if target and specs[0].cut_points:  # these come from a pattern, and are meant for the other columns
        specs = [specs[0].model_copy(update={"cut_points": None})]
    if names == [column.name] and not specs[0].way:
        [spec], given = specs, specs[0].model_dump(exclude_defaults=True)
        advice = advise(
            catalog.as_declared(column, spec, spec.missing_values)[0], catalog.table, is_target=bool(target)
        )
        attributes = []
        for attribute in advice.attributes:
            codes = [*spec.missing_values, *attribute.spec.get("missing_values", ())]
            attributes.append(
                attribute._replace(spec=attribute.spec | given | ({"missing_values": codes} if codes else {}))
            )
        return replace(advice, attributes=attributes)
    declared = catalog.attributes(names)
    attributes = [
        ProposedAttribute(
            each.name,
            {},
            each.categories,
            is_declared=True,
            is_number=isinstance(each.categories, Bins) and not target,
        )
        for each in declared
    ]
    return Advice(column.name, attributes, names=names, gaps=int(catalog.counts(declared[0])[-1]))


def _advise_on_others(
    catalog: Catalog, names: Sequence[str], on_target: Advice, outcome: Outcome
) -> list[Advice]:
    table = catalog.table
    advice, recodings, sources = [], set(), {on_target.column, *table.made_from.get(on_target.column, ())}
    for column in table.columns(names):
        own = _advice(catalog, column)
        if not {column.name, *table.made_from.get(column.name, ())}.isdisjoint(sources):
            objection = f"it and {on_target.column} are computed from the same data"
            own = replace(own, attributes=[], objection=objection)
        elif own.attributes and not table.source.baskets and restates(column, outcome):
            recodings.add(column.name)
        advice.append(own)
    # Recodings stay if fewer than two other columns would be left.
    if sum(bool(each.attributes) for each in advice) >= len(recodings) + 2:
        objection = f"it alone fixes {on_target.column}, so would crowd out the rest"
        advice = [
            replace(each, attributes=[], objection=objection) if each.column in recodings else each
            for each in advice
        ]
    return advice


def _outcome(catalog: Catalog, column: Column, on_target: Advice, value: str | None) -> Outcome:
    table, attribute = catalog.table, on_target.attributes[0]
    spec = catalog.spec_for(attribute.name, column).model_copy(update=attribute.spec)
    column = table.as_declared(column, spec.missing_values, spec.missing_as if attribute.spec else None)
    categories = attribute.categories.assign(column)
    categories = np.where(categories == attribute.size, -1, categories)
    return Outcome.of(column, categories, has_mean=has_mean(on_target, value))
