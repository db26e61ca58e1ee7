"""A task read from its file, and errors traced back to their line."""

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from guha.errors import GuhaError, KeyPath, LimitError, TaskError
from guha.task.common import Task
from guha.task.document import MAX_SIZE, place, read_document
from guha.task.schema import parse_task

_TABLE_SUFFIXES = (".csv", ".tsv", ".gz", ".parquet", ".xlsx", ".xls", ".ods", ".sav", ".zsav", ".dta")


@dataclass(frozen=True)
class TaskFile:
    task: Task
    path: Path
    lines: dict[KeyPath, int] = field(repr=False)

    @property
    def folder(self) -> Path:
        """What the task's paths are relative to."""
        return self.path.parent

    def locate(self, error: GuhaError) -> None:
        """Name this file in the error, with the line of the deepest of its keys that is written there."""
        _locate(error, self.path, self.lines)


def read_task_file(path: str | PathLike[str]) -> TaskFile:
    path = Path(path).expanduser()
    if path.suffix.lower() in _TABLE_SUFFIXES:
        advice = (
            "this is a table, not a task. Add `--target COLUMN`, or write a task with "
            f"`guha init {path} -o task.yaml`"
        )
        raise place(TaskError(advice), str(path))
    content, lines = read_document(_read(path), str(path))
    if content is None:
        raise place(
            TaskError(f"the task is empty. Delete it, and `guha init TABLE -o {path}` writes one"), str(path)
        )
    try:
        return TaskFile(parse_task(content), path, lines)
    except GuhaError as error:
        _locate(error, path, lines)
        raise


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            source = file.read(MAX_SIZE + 1)
    except OSError as error:
        cause = f"cannot read the task ({error.strerror}); check the path"
        raise place(TaskError(cause), str(path)) from None
    if len(source) > MAX_SIZE:
        cause = (
            f"a task file may have {MAX_SIZE:,} bytes at most. If this is the table, name it under `data:`"
        )
        raise place(
            LimitError(f"{cause} in a task; otherwise use patterns in place of long lists"), str(path)
        )
    return source


def _locate(error: GuhaError, path: Path, lines: dict[KeyPath, int]) -> None:
    written: KeyPath = ()
    for key in error.at:
        if (*written, key) in lines:
            written = (*written, key)
        elif key != "literals":  # which a list of names leaves out
            break
    place(error, str(path), lines.get(written))
