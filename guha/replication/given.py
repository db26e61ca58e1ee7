"""Rules that are given as text or by an earlier result, made ready to count on a table."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from guha.data.catalog import Catalog
from guha.data.table import Table
from guha.errors import TaskError
from guha.export.loading import read_findings
from guha.language.notation import Parser, Source
from guha.language.typed import Vocabulary
from guha.procedures.catalogue import PROCEDURES
from guha.procedures.histogram import with_rest
from guha.report.asked import task_data
from guha.rules.coverage import narrowed, reading_keys
from guha.rules.findings import Findings
from guha.rules.table import CedentsByRole, Rules
from guha.task.attributes import AttributeSpec
from guha.task.common import Task
from guha.task.data import DataSpec
from guha.task.schema import RulesTask, parse_task

RULES = ("rules",)
SEARCH = "search"  # in the details of an evaluation: the task that found its rules

# The counts of these need no quantifiers, so their rules are tested without the plugins that found them.
_WITHOUT_QUANTIFIERS = ("4ft", "means")


class Given(NamedTuple):
    search: Task  # sets up the procedure that counts and tests them
    cedents: CedentsByRole
    earlier: Rules | None = None


def earlier_findings(task: RulesTask, folder: Path) -> Findings | None:
    """The stored result that the task names, if its rules are not typed."""
    if task.rules is None:
        raise TaskError(
            "list the rules, or give the path of a stored result. For a result in memory, call "
            "guha.evaluate(table, result)",
            at=RULES,
        )
    return read_findings(folder / Path(task.rules).expanduser()) if isinstance(task.rules, str) else None


def continuing(task: RulesTask, earlier: Findings, table: Any) -> RulesTask:
    """The task with the earlier one's procedure and, where it gives none of its own, its ways of reading."""
    procedure = earlier.task.procedure
    if not len(earlier.rules):
        raise TaskError("this result has no rules to evaluate", at=RULES)
    if task.attributes not in ({}, earlier.task.attributes):
        raise TaskError("the rules of a result keep their own categories; remove this", at=("attributes",))
    _require_procedure(task, procedure)
    own = task.data.model_dump(exclude_unset=True) if task.data else {}
    data = DataSpec(**reading_keys(earlier, own.get("path", table)) | own)
    missing = task.missing if "missing" in task.model_fields_set else earlier.missing
    # `where` and `compute` may rest on the attributes.
    inherited = {"data": data if data.model_fields_set else None, "attributes": earlier.task.attributes}
    changes = {
        "procedure": procedure,
        "missing": missing,
        "design": task.design or earlier.task.design,
        **inherited,
    }
    return task.model_copy(update={key: value for key, value in changes.items() if value})


def catalog_for(task: RulesTask, earlier: Findings, table: Table, threads: int | None) -> Catalog:
    """Stored rules bring their attributes, so the table need not have the other columns of their task."""
    return Catalog(table, _target_settings(earlier) if task.procedure == "means" else {}, threads)


def stored_rules(task: RulesTask, earlier: Findings) -> Given:
    cedents = {role: narrowed(each) for role, each in earlier.rules.cedents.items()}
    if task.procedure in _WITHOUT_QUANTIFIERS:
        search = _plain_search(task, cedents)
    else:
        asked = parse_task(earlier.details[SEARCH]) if SEARCH in earlier.details else earlier.task
        search = asked.model_copy(update={"missing": task.missing, "design": task.design})
    return Given(search, cedents, with_rest(replace(earlier.rules, cedents=cedents), earlier.details))


def typed_rules(task: RulesTask, catalog: Catalog) -> Given:
    parser, texts = Parser(), task.rules or ()
    written = [parser.rule(Source(text, (*RULES, place))) for place, text in enumerate(texts)]
    of_means = [not right[0][0].items for _, right, _ in written]
    if len(set(of_means)) > 1:
        raise TaskError(
            "rules about a mean and rules about an outcome have different columns; evaluate them apart",
            at=(*RULES, of_means.index(not of_means[0])),
        )
    procedure = "means" if of_means[0] else "4ft"
    _require_procedure(task, procedure)
    vocabulary = Vocabulary(parser.places, catalog)
    left, right, condition = zip(*written, strict=True)
    sides = {"antecedent": left, "succedent": right, "target": right, "condition": condition}
    cedents = {role.name: vocabulary.cedents(role, sides[role.name]) for role in PROCEDURES[procedure].roles}
    return Given(_plain_search(task, cedents), cedents)


def details_of(given: Given) -> dict[str, Any]:
    return {} if given.search.procedure in _WITHOUT_QUANTIFIERS else {SEARCH: task_data(given.search)}


def _plain_search(task: RulesTask, cedents: CedentsByRole) -> Task:
    keys: dict[str, Any] = {"succedent": "*"}
    if "target" in cedents:
        keys = {"procedure": "means", "target": [each.name for each in cedents["target"].space.attributes]}
    return parse_task(
        {"antecedent": "*", "quantifiers": {}, "missing": task.missing, "design": task.design, **keys}
    )


def _target_settings(earlier: Findings) -> dict[str, AttributeSpec]:
    """A mean is taken of a column's own values, which have to be read as they were."""
    settings = {}
    for target in narrowed(earlier.rules.cedents["target"]).space.attributes:
        level = earlier.task.attributes.get(target.name, AttributeSpec()).level
        keys = {"missing_values": target.missing_values, "missing_as": target.missing_as, "level": level}
        keys["column"] = target.column if target.column != target.name else None
        if given := {key: value for key, value in keys.items() if value}:
            settings[target.name] = AttributeSpec.model_validate(given)
    return settings


def _require_procedure(task: RulesTask, procedure: str) -> None:
    if "procedure" in task.model_fields_set and task.procedure != procedure:
        raise TaskError(f"these are rules of {procedure}; remove this key", at=("procedure",))
