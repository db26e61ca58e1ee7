"""What a task claims, as far as its keys tell: whether it tests anything, and about which columns."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from guha.data.cells import Names
from guha.data.patterns import is_pattern, matching
from guha.data.table import Table
from guha.errors import GuhaError
from guha.language.notation import Parser, Source
from guha.plugins.registry import Registry
from guha.rules.findings import Findings
from guha.tables import TABLE_KINDS
from guha.task.common import Task
from guha.task.schema import RulesTask
from guha.task.searches import SearchTask

_OUTCOME_KEYS = ("succedent", "succedent_change", "target", "rows", "columns", "group")


def tests_or_fits(task: Task) -> bool:
    """Statistical tasks and given rules always do."""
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


def outcome_columns(task: Task, table: Table, earlier: Findings | None = None) -> list[str]:
    """The columns that the task's rules or model explain. A name that fits none is reported later."""
    declared = {name: spec.column or name for name, spec in task.attributes.items()}
    column_of = {name: name for name in table.names} | declared
    names, meant = Names(column_of), []
    for text in _outcome_names(task, column_of, earlier):
        # A literal may be written as in a rule: churn(yes).
        if name := names.find(text) or names.find(text.partition("(")[0]):
            meant.append(name)
        elif is_pattern(text):
            meant += matching(text, column_of)
    return list(dict.fromkeys(filter(None, (table.find(column_of[name]) for name in meant))))


def _outcome_names(task: Task, known: Iterable[str], earlier: Findings | None) -> Iterator[str]:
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
            left = spec.partition("~")[0]
            inside = (name for name in known if name in left)
            yield from (name for name in inside if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", left))
        elif key in _OUTCOME_KEYS and isinstance(spec, str):
            yield spec
        elif key in _OUTCOME_KEYS and spec is not None:
            yield from (name for part in getattr(spec, "parts", ()) or [spec] for name in part.literals)
