"""A mining task from start to end: split, search, test, follow up."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from guha import selection
from guha.confirm.holdout import ContrastHoldout, FourFoldHoldout
from guha.confirm.layered import Layered
from guha.confirm.method import Method
from guha.confirm.parts import Part, PartCatalog, split
from guha.confirm.permutation import Permutation
from guha.confirm.variables import Variables
from guha.data.catalog import Catalog
from guha.engine.threads import Runner
from guha.errors import TaskError
from guha.plugins.registry import Registry
from guha.procedures.catalogue import PROCEDURES
from guha.procedures.four_fold import FourFoldProcedure
from guha.procedures.tabulating import TabulatingProcedure
from guha.rules.findings import Findings
from guha.task.confirm import SHARE, Confirm
from guha.task.schema import FourFoldTask, MiningTask

if TYPE_CHECKING:
    from guha.confirm.follow_up import FollowUps


class Study:
    """Making one checks the whole task; `run` does the work."""

    def __init__(self, task: MiningTask, whole: Catalog, registry: Registry) -> None:
        self._task, self._settings = task, task.confirm or Confirm()
        self._held_out: Part | None = None
        catalog = self._catalog_to_search(whole)
        self.procedure = PROCEDURES[task.procedure](task, catalog, registry)
        self.procedure.check()
        selection.check(self.procedure)
        self.attributes = self.procedure.attributes
        self._method = self._choose_method() if task.confirm else None
        self._follow_ups = self._prepare_follow_ups(whole)

    def run(self, runner: Runner) -> Findings:
        shuffles = isinstance(self._method, Permutation)  # these take nearly all the time
        with _stage(runner, 0, 0.05 if shuffles else 1):
            explored = selection.mine_selected(self.procedure, runner)
        findings = explored
        if self._held_out:
            findings = _remarking(findings, self._describe_split(self._held_out))
        if self._method:
            with _stage(runner, 0.05, 1):
                evidence = self._method.test(explored, runner)
            verdicts = {
                "p_adjusted": evidence.p_adjusted,
                "confirmed": evidence.p_adjusted <= self._settings.alpha,
            }
            rules = explored.rules.with_values({**evidence.columns, **verdicts})
            findings = replace(findings, rules=rules)
            findings = _remarking(findings, *evidence.remarks) if len(rules) else findings
        if self._follow_ups:
            analyses, remarks = self._follow_ups.fit(explored)
            findings = _remarking(replace(findings, analyses=analyses), *remarks)
        return findings

    @property
    def _tests_on_holdout(self) -> bool:
        return self._task.confirm is not None and self._task.confirm.method == "holdout"

    def _catalog_to_search(self, whole: Catalog) -> Catalog:
        task, settings = self._task, self._settings
        if self._tests_on_holdout or (isinstance(task, FourFoldTask) and task.follow_up):
            searched, self._held_out = split(whole, settings.share or SHARE, settings.seed)
            return PartCatalog(searched, task.attributes)
        if settings.share:
            raise TaskError(
                "nothing is held out without `method: holdout` or `follow_up`; remove this key.",
                at=("confirm", "share"),
            )
        return whole

    def _choose_method(self) -> Method:
        procedure, settings = self.procedure, self._settings
        held_out = self._held_out if self._tests_on_holdout else None
        if isinstance(procedure, TabulatingProcedure) and held_out:
            return ContrastHoldout(procedure, settings, held_out)
        if not isinstance(procedure, FourFoldProcedure):
            raise TaskError(
                f"{settings.method} tests 4ft rules only; use `holdout`.", at=("confirm", "method")
            )
        if held_out:
            holdout = FourFoldHoldout(procedure, settings, held_out)
            self.attributes += holdout.confounders.attributes
            return holdout
        return (
            Layered(procedure, settings) if settings.method == "layered" else Permutation(procedure, settings)
        )

    def _prepare_follow_ups(self, whole: Catalog) -> "FollowUps | None":
        task = self._task
        if not (isinstance(task, FourFoldTask) and task.follow_up and self._held_out):
            return None
        from guha.confirm.follow_up import FollowUps  # it brings SciPy

        variables = Variables(task, self.procedure.catalog, whole)
        follow_ups = FollowUps(task, task.follow_up, variables, self._held_out)
        self.attributes += variables.attributes
        return follow_ups

    def _describe_split(self, held_out: Part) -> str:
        searched = self.procedure.rows
        split = (
            f"{held_out.size:,} of {searched + held_out.size:,} rows were held out at random "
            f"(seed {self._settings.seed})"
        )
        why = (
            "" if self._tests_on_holdout else ", since the follow-up needs rows that did not choose its rules"
        )
        return f"{split}{why}. The bins, thresholds and counts of the search concern the other {searched:,}."


@contextmanager
def _stage(runner: Runner, start: float, end: float) -> Iterator[None]:
    """Inside the block, the runner's progress fills only this stretch of the whole."""
    report = runner.progress
    runner.progress = report and (lambda done: report(start + done * (end - start)))
    try:
        yield
    finally:
        runner.progress = report


def _remarking(findings: Findings, *remarks: str) -> Findings:
    return replace(findings, remarks=(*findings.remarks, *remarks))
