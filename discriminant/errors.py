"""The errors that the package raises, and the wording that its messages share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class DiscriminantError(ValueError):
    """The data or the settings allow no analysis. The message names the cause."""

    def __init__(self, message: str, argument: str | None = None) -> None:
        super().__init__(message)
        self.argument = argument  # the one at fault, where a single one is

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows in place of our own frames."""
        return [f"{type(self).__name__}: {self}"]


class FormulaError(DiscriminantError):
    """A formula is malformed, goes beyond the formula language, or is too large."""

    def __init__(self, message: str) -> None:
        super().__init__(message, "formula")


@contextmanager
def blaming(argument: str) -> Iterator[None]:
    """Put the errors of a block down to this argument."""
    try:
        yield
    except DiscriminantError as error:
        error.argument = argument
        raise


def listed(names: Iterable[object], shown: int = 10) -> str:
    """The first few names, quoted, and a count of the rest."""
    quoted = [repr(name) for name in names]
    return ", ".join(quoted[:shown]) + (f" and {len(quoted) - shown:,} more" if len(quoted) > shown else "")


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """The message for a name that does not exist, with the nearest one that does."""
    names = list(known)
    nearest = get_close_matches(str(name), names, n=1)
    advice = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from {listed(names, shown=16)}."
    return f"There is no {kind} {name!r}. {advice}"
