"""Parameter ranges that several families share."""

from typing import Annotated

from guha import Range

Share = Annotated[float, Range(above=0, at_most=1)]
Probability = Annotated[float, Range(above=0, below=1)]
Level = Annotated[float, Range(above=0, at_most=0.5)]
NonNegative = Annotated[float, Range(at_least=0)]
Fraction = Annotated[float, Range(at_least=0, at_most=1)]
