"""`guha init`: a task to start from."""

import json
import os
import re
import shlex
import sys
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from guha.cli.arguments import DATA_OPTIONS, option_of
from guha.cli.streams import notice_of_compilation, tell
from guha.errors import GuhaError, TaskError
from guha.guidance.proposal import propose_task
from guha.task.data import SQLITE_PREFIX, DataSpec
from guha.task.faults import as_task_error


def init(options: Namespace) -> None:
    given = {key: value for key in ("path", *DATA_OPTIONS) if (value := getattr(options, key)) is not None}
    try:
        with notice_of_compilation():
            text, notices = propose_task(_spec(given), options.target)
    except GuhaError as error:
        error.source = "".join(
            option_of(str(key)) for key in error.at[-1:] if key in (*DATA_OPTIONS, "target")
        )
        error.message, error.at = _with_options(error.message), ()
        raise
    for notice in notices:
        tell(f"Note: {_with_options(notice)}")
    # A task is UTF-8, whatever the locale.
    sys.stdout.buffer.write(text.encode())


def _spec(given: dict[str, Any]) -> DataSpec:
    if "path" not in given and "database" not in given:
        raise TaskError("name a table, as in `guha init survey.csv`, or give --database and --query.")
    if not _task_stays_here():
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


def _task_stays_here() -> bool:
    """A task's paths start from its folder, so those typed hold only if it is saved in the current one."""
    with suppress(OSError), os.scandir() as entries:
        saved = os.fstat(sys.stdout.fileno())
        return sys.stdout.isatty() or any(
            os.path.samestat(saved, os.lstat(entry)) for entry in entries if entry.inode() == saved.st_ino
        )
    return False


def _with_options(message: str) -> str:
    """Messages name the keys of `data`, which the user of this command has to give as options."""

    def as_option(quotation: re.Match[str]) -> str:
        key, _, value = quotation[1].partition(": ")
        if key not in DATA_OPTIONS or value.startswith("["):
            return quotation[0]
        if value.startswith("{"):
            pairs = json.loads(value).items()
            return " ".join(f"{option_of(key)} {shlex.quote(f'{name}={text}')}" for name, text in pairs)
        return f"{option_of(key)} {value.removeprefix('true')}".strip()

    message = message.replace(" under `data`", "").replace("Under `data`, set", "Set")
    return re.sub("`([^`]+)`", as_option, message)
