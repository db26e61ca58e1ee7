"""A quantifier that declares all that guha can make use of."""

from typing import Annotated

import guha

Share = Annotated[float, guha.Range(above=0, at_most=1)]
Weight = Annotated[float, guha.Range(above=0)]


def score(t: guha.FourFold, weight: float) -> guha.Floats:
    hits = (1 + weight) * t.a
    return hits / (hits + t.b + weight * t.c)


def bounds(p: float, weight: float) -> guha.Bounds:
    # score >= p, with the division multiplied out
    return guha.Bounds(least_a=1, linear=(((1 - p) * (1 + weight), -p, -p * weight, 0, 0),))


@guha.quantifier(
    formula="(1 + weight) a / ((1 + weight) a + b + weight c) ≥ p",
    measure=score,
    direction=guha.Direction.MORE,
    classes=[guha.classes.ByEachCell(rises="a", falls="bc")],
    bounds=bounds,
)
def f_score(t: guha.FourFold, p: Share, weight: Weight = 1) -> guha.Flags:
    """The rule is both precise and complete; a missed row counts `weight` times as much as a wrong one."""
    return score(t, weight) >= p
