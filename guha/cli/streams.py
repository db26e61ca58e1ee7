"""Results go to standard output; notices and progress go to standard error."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from rich.console import Console

from guha.report.progress import SECONDS_WITHOUT_A_BAR, Progress
from guha.report.text import plain

_COMPILING = "Compiling the search for this machine. A first run takes some seconds longer."


class _Output(Console):
    def on_broken_pipe(self) -> None:
        """Leave the exit status to `execute`."""
        raise BrokenPipeError


def output() -> Console:
    """Users' text is never read as markup."""
    return _Output(markup=False, emoji=False, highlight=False)


def tell(message: str) -> None:
    try:
        print(*map(plain, message.split("\n")), sep="\n", file=sys.stderr)
    except OSError:  # the work goes on, though nobody listens
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Send what is left of a stream nowhere, so that Python's last flush does not fail."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def notice_of_compilation() -> Iterator[None]:
    from guha.engine.compiling import on_first_compilation

    with on_first_compilation(lambda: tell(_COMPILING)):
        yield


@contextmanager
def progress_bar() -> Iterator[Progress | None]:
    """A function to call with the share done. The bar appears on a terminal once the work proves long."""
    due = 0.0
    bar: Any = None

    def advance(share: float) -> None:
        nonlocal due, bar
        due = due or time.monotonic() + SECONDS_WITHOUT_A_BAR
        if bar is None and share < 1 and time.monotonic() >= due:
            from rich import progress

            bar = progress.Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            bar.add_task("Searching", total=1)
            bar.start()
        if bar is not None:
            bar.update(bar.task_ids[0], completed=share)

    try:
        yield advance if sys.stderr.isatty() else None
    finally:
        if bar is not None:
            bar.stop()
