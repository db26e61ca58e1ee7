"""`guha init`: a task to start from."""

import os
import sys
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from guha.cli.arguments import DESIGN_FORMS
from guha.cli.keys import data_keys, errors_naming_options, naming_options
from guha.cli.streams import notice_of_compilation, tell
from guha.errors import OutputError, TaskError
from guha.export.drafts import replacing
from guha.guidance.proposal import propose_task
from guha.task.data import SQLITE_PREFIX, DataSpec
from guha.task.design import Design
from guha.task.faults import as_task_error


def init(options: Namespace) -> None:
    output: Path | None = options.output and options.output.expanduser()
    if output:
        _check_output(output)
    if (excepted := vars(options)["except"] or []) and options.target is None:
        raise TaskError("--except goes with --target.")
    with errors_naming_options(), notice_of_compilation():
        spec = _spec(data_keys(options, options.path), output)
        text, notices = propose_task(spec, options.target, _design(options.design), excepted)
    for notice in notices:
        tell(f"Note: {naming_options(notice)}")
    # A task is UTF-8, whatever the locale.
    if output:
        _write(text.encode(), output)
    else:
        sys.stdout.buffer.write(text.encode())


def _check_output(path: Path) -> None:
    """A task that exists may have been edited, and no command could make it again."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise OutputError(f"Cannot write {path}: a task's name ends with .yaml.")
    if os.path.lexists(path):
        raise OutputError(f"Cannot write {path}: it exists. Delete it, or choose another name.")


def _write(text: bytes, path: Path) -> None:
    try:
        with replacing(path) as file:
            file.write(text)
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror or error}.") from None
    tell(f"Wrote {path}.")


def _design(given: object) -> Design | None:
    try:
        return TypeAdapter(Design | None).validate_python(given)
    except ValidationError:
        raise TaskError(f"--design takes {DESIGN_FORMS}.") from None


def _spec(given: dict[str, Any], output: Path | None) -> DataSpec:
    if "path" not in given and "database" not in given:
        raise TaskError("name a table, as in `guha init survey.csv`, or give --database and --query.")
    # A task's paths start from its folder, so those typed hold only if it is saved in the current one.
    if not (os.path.realpath(output.parent) == os.path.realpath(".") if output else _printed_here()):
        if "path" in given:
            given["path"] = _absolute(given["path"])
        if (address := given.get("database", "")).startswith(SQLITE_PREFIX):
            given["database"] = SQLITE_PREFIX + _absolute(address.removeprefix(SQLITE_PREFIX))
    try:
        return DataSpec.model_validate(given)
    except ValidationError as error:
        raise as_task_error(error, DataSpec) from None


def _absolute(path: str) -> str:
    return Path(path).expanduser().absolute().as_posix()


def _printed_here() -> bool:
    """Whether standard output is the terminal, or a file in the current folder."""
    with suppress(OSError), os.scandir() as entries:
        saved = os.fstat(sys.stdout.fileno())
        return sys.stdout.isatty() or any(
            os.path.samestat(saved, os.lstat(entry)) for entry in entries if entry.inode() == saved.st_ino
        )
    return False
