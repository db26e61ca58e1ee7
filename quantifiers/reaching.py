"""Four-fold quantifiers that ask one measure to reach a threshold `p`."""

from collections.abc import Callable, Iterable
from typing import Any

from guha import Bounds, Direction, Floats, FourFold, Measure, Quantifier, classes, quantifier


def reaching(
    formula: str,
    measure: Callable[[FourFold], Floats],
    bounds: Callable[[float], Bounds],
    laws: Iterable[classes.QuantifierClass] = (),
    optimistic: Callable[[FourFold], Floats] | None = None,
) -> Callable[[Callable[..., Any]], Quantifier]:
    """The column is named after the measure. The same `bounds` serve the threshold and `select.top`."""
    column = Measure(measure.__name__.lstrip("_"), measure, bounds=bounds, optimistic=optimistic)
    return quantifier(formula=formula, measure=column, classes=laws, direction=Direction.MORE, bounds=bounds)
