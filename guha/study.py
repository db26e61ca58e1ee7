"""A run from top to bottom: read, search, select, confirm, follow up."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from guha.confirm.holdout import Holdout
from guha.confirm.layered import Layered
from guha.confirm.method import Method
from guha.confirm.permutation import Permutation
from guha.confirm.split import describe_split, hold_out
from guha.data.attribute import Attribute
from guha.data.catalog import Catalog
from guha.data.table import Table
from guha.engine.threads import Runner
from guha.guidance.layouts import recognised_table
from guha.guidance.sampling import reading_for
from guha.plugins.registry import Registry
from guha.procedures.catalogue import PROCEDURES
from guha.procedures.procedure import Procedure
from guha.rules.findings import Findings
from guha.rules.where import read_table
from guha.selection.lead import choose_lead
from guha.selection.options import order_of
from guha.selection.selector import Selector
from guha.task.common import Task
from guha.task.data import DataSpec
from guha.task.searches import FourFoldTask, SearchTask, TargetTask

if TYPE_CHECKING:
    from guha.models.follow_up import FollowUps


def read(task: Task, table: Any, folder: Path) -> Table:
    """The table given, or else the one that the task names."""
    reader = recognised_table if isinstance(task, TargetTask) else read_table
    return reader(table, reading_for(task.data or DataSpec(), task.design), folder, task.attributes)


class Study:
    """A task that searches for rules. Making one checks all of it, so that a mistake wastes no search."""

    def __init__(self, task: SearchTask, whole: Catalog, registry: Registry) -> None:
        whole.notices += registry.problems
        self._task = task
        searched, self._held_out = hold_out(task, whole)
        self.procedure = PROCEDURES[task.procedure](task, searched, registry)
        self._further: list[Attribute] = []  # the attributes that the steps below use
        self._order = order_of(self.procedure)
        self._method = self._choose_method()
        self._follow_ups = self._prepare_follow_ups()

    @property
    def attributes(self) -> list[Attribute]:
        return self.procedure.attributes + self._further

    def run(self, runner: Runner) -> Findings:
        search_share = self._method.search_share if self._method else 1
        findings = explored = self._search_and_select(runner.for_stage(0, search_share))
        if self._held_out:
            findings = findings.remarking(describe_split(self._task, self._held_out))
        if self._method and self._task.confirm:
            evidence = self._method.test(explored, runner.for_stage(search_share, 1))
            findings = evidence.added_to(findings, self._task.confirm.alpha)
        if self._follow_ups:
            analyses, remarks = self._follow_ups.fit(findings)
            findings = replace(findings, analyses=analyses).remarking(*remarks)
        return findings

    def _search_and_select(self, runner: Runner) -> Findings:
        selector = Selector(self.procedure, self._order, runner)
        rules = selector.rules()
        return replace(
            self.procedure.findings(rules, runner.verified),
            ranking=self._order.ranking,
            remarks=tuple(selector.remarks()),
            choose_lead=partial(choose_lead, self.procedure, self._order, self._held_out),
            explain_nothing=partial(_explain_nothing, self.procedure, runner.threads),
        )

    def _choose_method(self) -> Method | None:
        if not (settings := self._task.confirm):
            return None
        if settings.method == "permutation":
            return Permutation(self.procedure, settings)
        method: Holdout | Layered
        if settings.method == "layered":
            method = Layered(self.procedure, settings)
        else:
            assert self._held_out
            method = Holdout(self.procedure, settings, self._held_out)
        self._further += method.confounders.attributes
        return method

    def _prepare_follow_ups(self) -> "FollowUps | None":
        task = self._task
        if not (isinstance(task, FourFoldTask) and task.follow_up and self._held_out):
            return None
        from guha.models.follow_up import FollowUps  # it brings SciPy

        follow_ups = FollowUps(task, task.follow_up, self.procedure.catalog, self._held_out)
        self._further += follow_ups.attributes
        return follow_ups


def _explain_nothing(procedure: Procedure, threads: int) -> Sequence[str]:
    """Why there are no rules takes further searches, which wait until someone asks."""
    from guha.guidance.nothing import explain_nothing

    return explain_nothing(procedure, threads)
