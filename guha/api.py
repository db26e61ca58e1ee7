"""Running a task from Python."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from guha.data.attribute import Attribute
from guha.data.catalog import Catalog
from guha.engine.threads import available_threads, start_runner
from guha.errors import GuhaError, TaskError
from guha.export import inputs_of
from guha.plugins.registry import Plugin, Registry
from guha.procedures.procedure import Procedure
from guha.result import Result
from guha.rules.findings import Findings
from guha.study import Study, read
from guha.task.files import read_task_file
from guha.task.schema import SearchTask, Task, parse_task

Plugins = Plugin | Iterable[Plugin]
Progress = Callable[[float], None]


def mine(
    table: Any = None,
    /,
    *,
    plugins: Plugins = (),
    threads: int | None = None,
    progress: Progress | None = None,
    scheduler: object = None,
    **task: Any,
) -> Result:
    """Find every true rule in a polars, pandas or Arrow table, or in the file at a path.

    The keywords are the keys of a task file. `plugins` adds quantifiers, as decorated functions or paths
    of Python files. `threads` defaults to all cores. `progress` is told the share of the search done.
    `scheduler`, a Dask client or a scheduler's address, has its workers do the search.

    >>> table = pl.DataFrame({"smokes": ["yes"] * 4 + ["no"] * 4, "coughs": ["yes"] * 3 + ["no"] * 5})
    >>> strong = {"base": 3, "above_average": 0.8}
    >>> [rule] = guha.mine(table, antecedent="smokes", succedent="coughs", quantifiers=strong)
    >>> print(rule, rule.confidence, rule.lift)
    smokes(yes) → coughs(yes) 0.75 2.0
    """
    return _carry_out(parse_task(task), table, Path(), plugins, threads, progress, scheduler)


def run(
    path: str | PathLike[str],
    *,
    plugins: Plugins = (),
    threads: int | None = None,
    progress: Progress | None = None,
    scheduler: object = None,
) -> Result:
    """Run a task file. The options are those of `mine`.

    >>> guha.run("configs/vote.yaml")
    <Result: 71 rules on 944 rows of election.csv>
    """
    with task_at(path) as (task, folder):
        return _carry_out(task, None, folder, plugins, threads, progress, scheduler, file=path)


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
    procedure: Procedure | None  # None for a statistical task


def check_task(task: Task, table: Any, folder: Path, plugins: Plugins = ()) -> Checked:
    """Read the table and validate everything in the task, without searching."""
    catalog = read(task, table, folder)
    if not isinstance(task, SearchTask):
        return Checked(catalog, list(dict.fromkeys(_analyse(task, catalog)[1])), None)
    study = Study(task, catalog, Registry(plugins))
    return Checked(study.procedure.catalog, list(dict.fromkeys(study.attributes)), study.procedure)


def _carry_out(
    task: Task,
    table: Any,
    folder: Path,
    plugins: Plugins,
    threads: int | None,
    progress: Progress | None,
    scheduler: object,
    file: str | PathLike[str] | None = None,
) -> Result:
    threads = available_threads() if threads is None else threads
    if not isinstance(threads, int) or threads < 1:
        raise TaskError(f"threads must be a whole number of 1 or more, not {threads!r}.")
    if scheduler is not None and not isinstance(task, SearchTask):
        raise TaskError(f"a {task.procedure} task has no search for a scheduler to run; leave that out.")
    plugins = list(plugins) if isinstance(plugins, Iterable) and not isinstance(plugins, str) else [plugins]
    catalog = read(task, table, folder, threads)
    if isinstance(task, SearchTask):
        study = Study(task, catalog, Registry(plugins))
        with start_runner(threads, task.limits.seconds, progress, scheduler) as runner:
            findings = study.run(runner)
    else:
        findings, _ = _analyse(task, catalog)
    return Result(findings, inputs_of(task, folder, file, table, *plugins))


def _analyse(task: Task, catalog: Catalog) -> tuple[Findings, list[Attribute]]:
    from guha.models.analysis import analyse  # it brings SciPy

    return analyse(task, catalog)
