"""For authors of quantifiers: test what one declares against what it does."""

from typing import Any

from guha.errors import PluginError
from guha.plugins.criterion import Criterion
from guha.plugins.quantifier import Quantifier
from guha.plugins.trial import Trial

__all__ = ["check_quantifier"]

_ROWS = 1000  # what a percentage in the parameters refers to


def check_quantifier(
    quantifier: Quantifier,
    value: object = None,
    /,
    *,
    seed: int = 0,
    labels: tuple[str, ...] = ("1", "2", "3", "4"),
    **parameters: Any,
) -> None:
    """Raise `PluginError`, with the smallest counter-example found, if a declaration does not hold.

    Give the quantifier's parameters as a task does: `check_quantifier(jaccard, p=0.4)`. This checks its
    bounds, its classes, that its measures can be computed, and that its verdict on a table does not depend
    on the rest of the batch. `labels` are the categories of the histograms that it is tried on.

    >>> @guha.quantifier(bounds=guha.Bounds(least_a=10))
    ... def at_least_five(t):
    ...     return t.a >= 5
    >>> check_quantifier(at_least_five)
    Traceback (most recent call last):
    guha.errors.PluginError: ...least_a...
    """
    if not isinstance(quantifier, Quantifier):
        raise PluginError(f"{quantifier!r} is not a quantifier; decorate it with @guha.quantifier.")
    if value is not None and parameters:
        parameters = {first.name: value for first in quantifier.parameters[:1]} | parameters
    criterion = Criterion(quantifier, parameters or value, _ROWS, (quantifier.name,))
    if faults := list(Trial(criterion, 3000, 10**7, seed, labels).faults()):
        raise PluginError("\n".join(faults))
