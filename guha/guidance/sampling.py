"""The design that a table seems to have, and the refusal to test or fit anything without one."""

from collections.abc import Sequence
from typing import NamedTuple

from guha.data.design import with_design
from guha.data.loading import own_sampling_weight
from guha.data.table import Table
from guha.errors import DataError, TaskError
from guha.guidance.claims import outcome_columns, tests_or_fits
from guha.guidance.clusters import find_cluster
from guha.guidance.surveys import DESCRIPTIONS, find_survey, sampling_weight_evidence
from guha.guidance.writing import flow
from guha.rules.findings import Findings
from guha.task.common import Task
from guha.task.data import DESIGNS_WEIGHT, NO_WEIGHT, DataSpec
from guha.task.design import INDEPENDENT, Design, DesignSpec
from guha.task.schema import StatisticalTask


class Recognition(NamedTuple):
    design: dict[str, str]  # by its keys; empty if the rows look independent and equally likely
    evidence: list[str]  # a sentence on its weight, and one on its cluster
    others: dict[str, str]  # further columns that say how rows were sampled, with what each seems to be

    @property
    def line(self) -> str:
        return f"`design: {flow(self.design)}`"


class Sampled(NamedTuple):
    design: Design | None
    table: Table  # under that design
    left_out: dict[str, str]  # its columns that a proposed task must not mine, with what each seems to be


def recognise(table: Table, outcomes: Sequence[str] = ()) -> Recognition:
    """How the rows seem to have been sampled. Clusters matter if they share one of the outcomes' columns.

    >>> from guha.data.loading import load_table
    >>> recognise(load_table("configs/cholesterol.csv.gz")).design
    {'weight': 'weight', 'strata': 'stratum', 'cluster': 'cluster'}
    """
    if table.source.baskets:
        return Recognition({}, [], {})
    evidence, weight = [], own_sampling_weight(table)
    if table.frequencies is not None:
        weight = table.spec.weight or table.source.weight or ""
        if not (reason := sampling_weight_evidence(table, weight)):
            return Recognition({}, [], {})  # the cases of a table of counts cannot have a design
        evidence.append(f"{weight!r} looks like a sampling weight, not a count of cases: {reason}.")
    design, others = find_survey(table, outcomes if len(outcomes) == 1 else (), weight)
    if "weight" in design and not weight:
        evidence.append(f"{design['weight']!r} looks like a sampling weight.")
    if "cluster" in design:
        within = f" within the strata of {design['strata']!r}" if "strata" in design else ""
        evidence.append(
            f"The rows look clustered by {design['cluster']!r}, a survey's sampling units{within}."
        )
    elif cluster := find_cluster(table, outcomes, {*design.values(), *others}):
        design["cluster"] = cluster.column
        others |= dict.fromkeys(cluster.aliases, "an identifier")
        evidence.append(f"The rows look clustered by {cluster.column!r}: {cluster.evidence}.")
    return Recognition(design, evidence, others)


def reading_for(spec: DataSpec, design: Design | None) -> DataSpec:
    """A design's weight replaces a file's own."""
    has_weight = isinstance(design, DesignSpec) and design.weight
    return spec.model_copy(update={"weight": DESIGNS_WEIGHT}) if has_weight and not spec.weight else spec


def settle_design(task: Task, table: Table, earlier: Findings | None = None) -> tuple[Task, Table]:
    """The task and its table under their design. A task that needs one, and says nothing, is stopped."""
    if task.design is None and tests_or_fits(task):
        found = recognise(table, outcome_columns(task, table, earlier))
        if "cluster" in found.design or (found.design and table.frequencies is not None):
            raise _refusal(found, table)
    design, table = _with_own_weight(task.design, table)
    table = with_design(table, design, keep_columns=isinstance(task, StatisticalTask))
    return task if design is task.design else task.model_copy(update={"design": design}), table


def propose_design(table: Table, given: Design | None, outcomes: Sequence[str]) -> Sampled:
    """For a task that guha writes: the given design, or else the one that the table seems to have."""
    if given:
        design, table = _with_own_weight(given, table)
        survey = find_survey(table, outcomes)
        others = survey.others | {name: DESCRIPTIONS[key] for key, name in survey.design.items()}
        return Sampled(design, with_design(table, design), others)
    found = recognise(table, outcomes)
    if not found.design:
        return Sampled(None, table, found.others)
    if table.frequencies is not None:
        raise _refusal(found, table)
    design, table = _with_own_weight(DesignSpec(**found.design), table)
    guess = f"{' '.join(found.evidence)} So the task has {found.line}"
    remedy = f"If that is wrong, name the right columns there, or give `design: {INDEPENDENT}`."
    try:
        table = with_design(table.noting(f"{guess}. {remedy}") if found.evidence else table, design)
    except DataError as error:
        raise DataError(f"{guess}, but that fails. {error.message} {remedy}") from None
    return Sampled(design, table, found.others)


def _with_own_weight(design: Design | None, table: Table) -> tuple[Design | None, Table]:
    if not (name := own_sampling_weight(table)):
        return design, table
    finding = f"{table.name} weights its rows by {name!r}, which holds fractions and so is a sampling weight."
    if design == INDEPENDENT:
        return design, table.noting(f"{finding} Under `design: {INDEPENDENT}` it is ignored.")
    columns = design.columns if isinstance(design, DesignSpec) else {}
    return DesignSpec(**columns | {"weight": name}), table.noting(
        f"{finding} It is the weight of the task's `design`. "
        f"To ignore it, set `weight: {NO_WEIGHT}` under `data`."
    )


def _refusal(found: Recognition, table: Table) -> TaskError:
    instead = " in place of `weight` under `data`" * bool(table.frequencies is not None and table.spec.weight)
    return TaskError(
        f"{' '.join(found.evidence)} Tests that take the {table.unit}s for independent would confirm too "
        f"much. Write {found.line}{instead} or, if they are independent, `design: {INDEPENDENT}`."
    )
