"""Running a task from Python."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from guha.data.attribute import Attribute
from guha.data.catalog import Catalog
from guha.engine.threads import available_threads, start_runner
from guha.errors import GuhaError, TaskError
from guha.export import inputs_of
from guha.guidance.proposal import expand_target
from guha.guidance.sampling import settle_design
from guha.language.shorthand import with_literals_spelled_out
from guha.plugins.registry import Plugin, Registry
from guha.procedures.procedure import Procedure
from guha.replication.evaluation import Evaluation
from guha.replication.given import catalog_for, continuing, earlier_findings
from guha.report.progress import Progress, notebook_progress
from guha.result import Result
from guha.rule import Rule, gathered
from guha.rules.findings import Findings
from guha.study import Study, read
from guha.task.common import Task
from guha.task.files import read_task_file
from guha.task.keys import EvaluationKeys, TaskKeys
from guha.task.schema import RulesTask, parse_task
from guha.task.searches import SearchTask, TargetTask

Plugins = Plugin | Iterable[Plugin]


def mine(
    table: Any = None,
    /,
    *,
    plugins: Plugins = (),
    threads: int | None = None,
    progress: Progress | None = None,
    scheduler: object = None,
    **task: Unpack[TaskKeys],
) -> Result:
    """Find every true rule in a polars, pandas or Arrow table, or in the file at a path.

    The keywords are the keys of a task file. `plugins` adds quantifiers, as decorated functions or paths
    of Python files. `threads` defaults to all cores. `progress` is told the share of the search done.
    `scheduler`, a Dask client or a scheduler's address, has its workers do the search.

    >>> table = pl.DataFrame({"smokes": ["yes"] * 4 + ["no"] * 4, "coughs": ["yes"] * 3 + ["no"] * 5})
    >>> strong = {"base": 3, "lift": 1.8}
    >>> [rule] = guha.mine(table, antecedent="smokes", succedent="coughs(yes)", quantifiers=strong)
    >>> print(rule, rule.confidence, rule.lift)
    smokes(yes) → coughs(yes) 0.75 2.0
    """
    return _carry_out(parse_task(task), table, Path(), _Options(plugins, threads, progress, scheduler))


def run(
    path: str | PathLike[str] | Task,
    table: Any = None,
    *,
    plugins: Plugins = (),
    threads: int | None = None,
    progress: Progress | None = None,
    scheduler: object = None,
    **changes: Unpack[TaskKeys],
) -> Result:
    """Run a task file or a result's task, with any further keywords in place of its own keys.

    A task that names no table takes one as the second argument. The options are those of `mine`.

    >>> result = guha.run("configs/vote.yaml")
    >>> result
    <Result: 71 rules on 944 rows of election.csv>
    >>> guha.run(result.task, select={"top": 3})
    <Result: 3 rules on 944 rows of election.csv>
    """
    options = _Options(plugins, threads, progress, scheduler)
    if isinstance(path, Task):
        # The table of a task that was read from a file lies by that file, unless the caller names another.
        return _carry_out(_changed(path, changes), table, _folder(path.origin.folder, changes), options)
    with task_at(path) as (task, folder):
        changed = _changed(task, changes) if changes else task
        return _carry_out(changed, table, _folder(folder, changes), options, file=path)


def evaluate(
    table: Any,
    rules: str | PathLike[str] | Rule | Result | Iterable[str | Rule],
    *,
    plugins: Plugins = (),
    threads: int | None = None,
    progress: Progress | None = None,
    **keys: Unpack[EvaluationKeys],
) -> Result:
    """Count and test given rules on a table: texts, a result or some of its rules, or a stored result's path.

    The rules of a result keep their categories, and gain a `status`: held, weakened, reversed or unclear.

    >>> [rule] = guha.evaluate("configs/election.csv", "age(>=60) -> vote(Dole)")
    >>> print(rule, rule.a, rule.b, rule.confirmed)
    age(>=60) → vote(Dole) 100 121 False
    """
    given: Any = [rules] if isinstance(rules, Rule) else rules
    earlier = given.findings if isinstance(given, Result) else None
    if isinstance(given, Iterable) and not isinstance(given, str | Result):
        given = list(given)
        if given and all(isinstance(rule, Rule) for rule in given):
            earlier = gathered(given)
    task = parse_task({**keys, "rules": None if earlier else given})
    return _carry_out(task, table, Path(), _Options(plugins, threads, progress), earlier=earlier)


@contextmanager
def task_at(path: str | PathLike[str]) -> Iterator[tuple[Task, Path]]:
    """A file's task and folder. An error about one of its keys gets the file's name and the line."""
    file = read_task_file(path)
    try:
        yield file.task, file.folder
    except GuhaError as error:
        if error.at and not error.source:
            file.locate(error)
        raise


class Checked(NamedTuple):
    catalog: Catalog  # of the rows that would be searched
    attributes: Sequence[Attribute]  # those that the task uses
    procedure: Procedure | None  # None for a task that searches for no rules


def check_task(task: Task, table: Any, folder: Path, plugins: Plugins = ()) -> Checked:
    """Read the table and validate everything in the task, without searching."""
    task, catalog, earlier = _prepare(task, table, folder)
    if isinstance(task, RulesTask):
        procedure = Evaluation(task, catalog, Registry(plugins), earlier).procedure
        return Checked(procedure.catalog, list(dict.fromkeys(procedure.attributes)), None)
    if not isinstance(task, SearchTask):
        return Checked(catalog, list(dict.fromkeys(_analyse(task, catalog)[1])), None)
    study = Study(task, catalog, Registry(plugins))
    return Checked(study.procedure.catalog, list(dict.fromkeys(study.attributes)), study.procedure)


class _Options(NamedTuple):
    plugins: Plugins
    threads: int | None
    progress: Progress | None
    scheduler: object = None


def _changed(task: Task, changes: Mapping[str, Any]) -> Task:
    """The task checked anew, since `model_copy` checks nothing. A change to None removes its key."""
    fields = type(task).model_fields
    given = (name for name in vars(task) if name in task.model_fields_set)
    keys = {(name in fields and fields[name].alias) or name: getattr(task, name) for name in given}
    keys |= changes
    return parse_task({key: value for key, value in keys.items() if value is not None or key not in changes})


def _folder(own: Path, changes: Mapping[str, Any]) -> Path:
    return Path() if "data" in changes else own


def _prepare(
    task: Task, table: Any, folder: Path, threads: int | None = None, earlier: Findings | None = None
) -> tuple[Task, Catalog, Findings | None]:
    """Every task passes here: its table and any earlier result are read, and its shorthands spelled out."""
    if isinstance(task, RulesTask) and (earlier := earlier or earlier_findings(task, folder)):
        task = continuing(task, earlier, table)
    rows = read(task, table, folder)
    if isinstance(task, TargetTask):
        task, catalog = expand_target(task, rows, threads)
    else:
        task, rows = settle_design(task, rows, earlier)
        catalog = (
            catalog_for(task, earlier, rows, threads)
            if isinstance(task, RulesTask) and earlier
            else Catalog(rows, task.attributes, threads)
        )
    return *with_literals_spelled_out(task, catalog), earlier


def _carry_out(
    task: Task,
    table: Any,
    folder: Path,
    options: _Options,
    file: str | PathLike[str] | None = None,
    earlier: Findings | None = None,
) -> Result:
    plugins, threads, progress, scheduler = options
    threads = available_threads() if threads is None else threads
    if not isinstance(threads, int) or threads < 1:
        raise TaskError(f"threads must be a whole number of 1 or more, not {threads!r}.")
    plugins = list(plugins) if isinstance(plugins, Iterable) and not isinstance(plugins, str) else [plugins]
    task, catalog, earlier = _prepare(task, table, folder, threads, earlier)
    if scheduler is not None and not isinstance(task, SearchTask):
        raise TaskError("this task has no search for a scheduler to run; leave that out.")
    if isinstance(task, SearchTask | RulesTask):
        registry = Registry(plugins)
        work = (
            Evaluation(task, catalog, registry, earlier)
            if isinstance(task, RulesTask)
            else Study(task, catalog, registry)
        )
        with (
            notebook_progress() as bar,
            start_runner(threads, task.limits.seconds, progress or bar, scheduler) as runner,
        ):
            findings = work.run(runner)
    else:
        findings, _ = _analyse(task, catalog)
    findings.task.origin.folder = folder.absolute()
    return Result(findings, inputs_of(task, folder, file, table, *plugins))


def _analyse(task: Task, catalog: Catalog) -> tuple[Findings, list[Attribute]]:
    from guha.models.analysis import analyse  # it brings SciPy

    return analyse(task, catalog)
