"""Results go to standard output; notices and progress go to standard error."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TextIO

from rich.console import Console

from guha.report.text import plain

_SECONDS_WITHOUT_A_BAR = 1.0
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
def progress_bar() -> Iterator[Callable[[float], None] | None]:
    """A function to call with the share done. The bar appears on a terminal once the work proves long."""
    if not sys.stderr.isatty():
        yield None
        return
    with ExitStack() as stack:
        yield _LateBar(stack).advance


class _LateBar:
    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._due: float | None = None
        self._update: Callable[[float], None] | None = None

    def advance(self, share: float) -> None:
        self._due = self._due or time.monotonic() + _SECONDS_WITHOUT_A_BAR
        if self._update is None and share < 1 and time.monotonic() >= self._due:
            self._update = self._appear()
        if self._update:
            self._update(share)

    def _appear(self) -> Callable[[float], None]:
        from rich.progress import Progress

        bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
        job = self._stack.enter_context(bar).add_task("Searching", total=1)
        return lambda share: bar.update(job, completed=share)
