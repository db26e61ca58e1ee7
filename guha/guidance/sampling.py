"""The design that a table seems to have, and the refusal to test or fit anything until a task speaks of it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from guha.data.catalog import Catalog
from guha.data.patterns import is_pattern, matching
from guha.data.table import Table
from guha.errors import GuhaError, TaskError
from guha.guidance.clusters import find_cluster
from guha.guidance.surveys import find_survey, sampling_weight_evidence
from guha.guidance.writing import flow
from guha.language.notation import Parser, Source
from guha.plugins.registry import Registry
from guha.rules.findings import Findings
from guha.tables import TABLE_KINDS
from guha.task.design import INDEPENDENT
from guha.task.schema import RulesTask, SearchTask, Task

_OUTCOME_KEYS = ("succedent", "succedent_change", "target", "rows", "columns", "group", "formula")


class Recognition(NamedTuple):
    design: dict[str, str]  # by its keys; empty if the rows look independent and equally likely
    evidence: list[str]  # a sentence on its cluster, and one on its weight
    others: dict[str, str]  # further columns that say how rows were sampled, with what each seems to be

    @property
    def line(self) -> str:
        return f"`design: {flow(self.design)}`"


def recognise(table: Table, outcomes: Sequence[str] = ()) -> Recognition:
    """How the rows seem to have been sampled. Clusters matter if they share one of the outcomes' columns.

    >>> from guha.data.loading import load_table
    >>> recognise(load_table("configs/cholesterol.csv.gz")).design
    {'weight': 'weight', 'strata': 'stratum', 'cluster': 'cluster'}
    """
    if table.source.baskets:
        return Recognition({}, [], {})
    asked = outcomes if len(outcomes) == 1 else ()
    survey, evidence = find_survey(table, asked), []
    design, others = dict(survey.design), dict(survey.others)
    if table.frequencies is not None:
        name = table.spec.weight or table.source.weight or ""
        if not (reason := sampling_weight_evidence(table, name)):
            return Recognition({}, [], {})  # the cases of a table of counts cannot have a design
        design = {"weight": name} | {key: column for key, column in design.items() if key != "weight"}
        evidence.append(f"{name!r} looks like a sampling weight, not a count of cases: {reason}.")
    elif "weight" in design:
        evidence.append(f"{design['weight']!r} looks like a sampling weight.")
    if "cluster" in design:
        within = f", within the strata of {design['strata']!r}" if "strata" in design else ""
        evidence.append(
            f"The rows look clustered by {design['cluster']!r}, a survey's sampling units{within}."
        )
    elif cluster := find_cluster(table, outcomes, {*design.values(), *others}):
        design["cluster"] = cluster.column
        others |= dict.fromkeys(cluster.aliases, "an identifier")
        evidence.append(f"The rows look clustered by {cluster.column!r}: {cluster.evidence}.")
    return Recognition(design, evidence, others)


def require_design(task: Task, catalog: Catalog, earlier: Findings | None = None) -> None:
    """Stop a task that would test or fit as if its rows were independent, where they do not look so."""
    table = catalog.table
    if getattr(task, "design", None) or not _tests_or_fits(task):
        return
    found = recognise(table, _outcomes(task, catalog, earlier))
    if "cluster" in found.design or (found.design and table.frequencies is not None):
        raise refusal(found, table)


def refusal(found: Recognition, table: Table) -> TaskError:
    counts = table.frequencies is not None
    instead = " in place of `weight` under `data`" if counts and table.spec.weight else ""
    return TaskError(
        f"{' '.join(found.evidence)} Tests that take the {table.unit}s for independent would confirm too much. "
        f"Write {found.line}{instead} or, if they are independent, `design: {INDEPENDENT}`.",
        at=("design",),
    )


def _tests_or_fits(task: Task) -> bool:
    if not isinstance(task, SearchTask):
        return True
    return bool(task.confirm or getattr(task, "follow_up", None)) or _has_test_quantifier(task)


def _has_test_quantifier(task: SearchTask) -> bool:
    """A test is known by its level, `alpha`. A quantifier that cannot be found is reported later."""
    given: Any = getattr(task, "quantifiers", {})
    sections = [given] if isinstance(given, Mapping) else [section for _, section in given]
    registry, [kind] = Registry(), [each for each in TABLE_KINDS if task.procedure.endswith(each.kind)]
    for key in (key for section in sections for key in section):
        with suppress(GuhaError):
            if any(each.name == "alpha" for each in registry.find(key, kind).parameters):
                return True
    return False


def _outcomes(task: Task, catalog: Catalog, earlier: Findings | None) -> list[str]:
    """The columns that the task's rules or model speak of. A name that fits none is reported later."""
    columns = []
    for name in _outcome_names(task, catalog, earlier):
        if found := catalog.find(name):
            columns.append(catalog.column_of(found))
        elif found := catalog.table.find(name):
            columns.append(found)
        elif is_pattern(name):
            columns += map(catalog.column_of, matching(name, catalog.names))
    return list(dict.fromkeys(columns))


def _outcome_names(task: Task, catalog: Catalog, earlier: Findings | None) -> Iterator[str]:
    if earlier:
        for role, cedents in earlier.rules.cedents.items():
            if role.startswith(_OUTCOME_KEYS):
                yield from (attribute.column for attribute in cedents.space.attributes)
    elif isinstance(task, RulesTask):
        for place, text in enumerate(task.rules or ()):
            _, right, _ = Parser().rule(Source(text, ("rules", place)))
            yield from (literal.name for factor in right for literal in factor)
    for key, spec in task:
        if key == "formula":
            left, names = spec.partition("~")[0], [*catalog.names, *catalog.table.names]
            yield from (n for n in names if n in left and re.search(rf"(?<!\w){re.escape(n)}(?!\w)", left))
        elif key == "group":
            yield spec
        elif key in _OUTCOME_KEYS and spec is not None:
            yield from (name for part in getattr(spec, "parts", ()) or [spec] for name in part.literals)
