"""Refusing a forked process in which polars would wait for ever for threads that were not copied."""

import os
from contextlib import suppress
from pathlib import Path

from guha.errors import GuhaError

_parent_had_threads = _is_broken = False


def refuse_forked_process() -> None:
    if _is_broken:
        raise GuhaError(
            "This process was forked after polars had started its threads, and polars would hang in it. "
            'Start workers by spawn instead: multiprocessing.get_context("spawn").Pool().'
        )


def _before_fork() -> None:
    """polars does not tell whether its threads run, but Linux, where fork is usual, lists their names."""
    global _parent_had_threads
    for thread in Path("/proc/self/task").glob("*/comm"):
        with suppress(OSError):  # the thread has just ended
            _parent_had_threads |= thread.read_text().strip() == "polars-0"


def _in_child() -> None:
    global _is_broken
    _is_broken = _parent_had_threads


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_in_child)
