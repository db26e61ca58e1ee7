"""The errors that guha raises, a class for each cause."""

from collections.abc import Iterable
from difflib import get_close_matches
from traceback import format_exception

# The keys that lead to a place in a task, such as ("antecedent", "literals", "age").
KeyPath = tuple[str | int, ...]


class GuhaError(Exception):
    """The base of all our errors. `at` is the place in the task that is at fault, if there is one."""

    def __init__(self, message: str, *, at: KeyPath = ()) -> None:
        super().__init__(message)
        self.message = message
        self.at = at
        self.source = ""  # "task.yaml, line 7", set by whoever knows the task's file

    def __str__(self) -> str:
        keys = ".".join(map(str, self.at))
        return ": ".join(part for part in (self.source, keys, self.message) if part)

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows in place of our own frames. A plugin's failure keeps its traceback."""
        cause = format_exception(self.__cause__) if self.__cause__ else []
        return [*"".join(cause).splitlines(), f"{type(self).__name__}: {self}"]


class TaskError(GuhaError):
    """The task is malformed, or does not fit the table."""


class DataError(GuhaError):
    """The table cannot be read, or a column cannot be made into categories."""


class PluginError(GuhaError):
    """A quantifier is badly declared, cannot be loaded, or failed while judging."""


class OutputError(GuhaError):
    """A result cannot be written or read back."""


class ClusterError(GuhaError):
    """A Dask scheduler cannot be reached, or its workers cannot do the search."""


class LimitError(GuhaError):
    """The task or its result is past a stated limit."""


def suggest(name: str, known: Iterable[str], shown: int = 12) -> str:
    """A sentence that offers the known name nearest to a mistyped one, or else lists the first few."""
    names = list(known)
    by_folded = {candidate.casefold(): candidate for candidate in names}
    if nearest := get_close_matches(name.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    rest = f" and {len(names) - shown} more" if len(names) > shown else ""
    return f"Choose from {', '.join(map(repr, names[:shown]))}{rest}."
