"""Running a task from Python."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from guha.data.attribute import Attribute
from guha.data.catalog import Catalog
from guha.data.table import load_table
from guha.engine.threads import Runner, available_threads
from guha.errors import GuhaError, TaskError
from guha.plugins.quantifier import Quantifier
from guha.plugins.registry import Registry
from guha.procedures.catalogue import PROCEDURES
from guha.procedures.procedure import Procedure
from guha.result import Result
from guha.task.files import read_task_file
from guha.task.schema import Task, parse_task

Plugins = Iterable[Quantifier | Path]
Progress = Callable[[float], None]


def mine(
    table: Any = None,
    /,
    *,
    plugins: Plugins = (),
    threads: int | None = None,
    progress: Progress | None = None,
    **task: Any,
) -> Result:
    """Find every true rule in a polars, pandas or Arrow table, or in the file at a path.

    The keywords are the keys of a task file. `plugins` adds quantifiers, as decorated functions or paths
    of Python files. `threads` defaults to all cores. `progress` is told the share of the search done.
    """
    return _mine(parse_task(task), table, Path(), plugins, threads, progress)


def run(
    path: str | PathLike[str],
    *,
    plugins: Plugins = (),
    threads: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Run a task file. The options are those of `mine`."""
    with task_at(path) as (task, folder):
        return _mine(task, None, folder, plugins, threads, progress)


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
    procedure = prepare(task, table, folder, plugins)
    procedure.check()
    attributes = [attribute for space in procedure.spaces.values() for attribute in space.attributes]
    return Checked(procedure.catalog, list(dict.fromkeys(attributes)), procedure)


def prepare(
    task: Task, table: Any, folder: Path, plugins: Plugins = (), threads: int | None = None
) -> Procedure:
    """Read the table and fit the task to it, without searching."""
    catalog = Catalog(load_table(table, task.data, folder), task.attributes, threads)
    return PROCEDURES[task.procedure](task, catalog, Registry(plugins))


def _mine(
    task: Task, table: Any, folder: Path, plugins: Plugins, threads: int | None, progress: Progress | None
) -> Result:
    threads = available_threads() if threads is None else threads
    if not isinstance(threads, int) or threads < 1:
        raise TaskError(f"threads must be a whole number of 1 or more, not {threads!r}.")
    procedure = prepare(task, table, folder, plugins, threads)
    return Result(procedure.mine(Runner(threads, task.limits.seconds, progress)))
