"""Kinds of parameter that several families share."""

import operator
from typing import Annotated, Literal

from guha import Range

Share = Annotated[float, Range(above=0, at_most=1)]
Probability = Annotated[float, Range(above=0, below=1)]
Level = Annotated[float, Range(above=0, at_most=0.5)]
NonNegative = Annotated[float, Range(at_least=0)]
Fraction = Annotated[float, Range(at_least=0, at_most=1)]

Comparison = Literal[">=", ">", "<=", "<", "=", "!="]
COMPARISONS = {
    ">=": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
    "<": operator.lt,
    "=": operator.eq,
    "!=": operator.ne,
}
