"""Quantifiers on the number of rows that support a rule."""

from guha import Bounds, Count, Flags, Floats, FourFold, Measure, classes, quantifier
from quantifiers.ranges import Share


@quantifier(
    formula="a ≥ count",
    measure="a",
    classes=[
        classes.BySums(rises="a"),
        classes.IMPLICATIONAL,
        classes.DOUBLE_IMPLICATIONAL,
        classes.SYMMETRIC,
    ],
    bounds=lambda count: Bounds(least_a=count),
)
def base(t: FourFold, count: Count) -> Flags:
    """Enough rows satisfy both sides."""
    return t.respondents.a >= count


@quantifier(
    formula="a ≤ count",
    measure=Measure("a", higher_is_better=False),
    classes=[classes.BySums(falls="a"), classes.SYMMETRIC],
    bounds=lambda count: Bounds(linear=((-1, 0, 0, 0, -count),)),
)
def ceiling(t: FourFold, count: Count) -> Flags:
    """Few rows satisfy both sides."""
    return t.respondents.a <= count


def _support(t: FourFold) -> Floats:
    return t.ratio(t.a, t.n)


@quantifier(
    formula="a / n ≥ p",
    measure=Measure("support", _support, bounds=lambda value: Bounds(least_support=value)),
    classes=[classes.BySums(rises="a", falls="bcd"), classes.WEAKLY_IMPLICATIONAL, classes.SYMMETRIC],
    bounds=lambda p: Bounds(least_a=1, least_support=p),
)
def support(t: FourFold, p: Share) -> Flags:
    """A large enough share of the rows satisfies both sides."""
    return _support(t) >= p
