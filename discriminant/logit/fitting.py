"""From a table and a formula to a logistic regression."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from discriminant import frames
from discriminant.design import Variable
from discriminant.errors import DiscriminantError, listed, unknown
from discriminant.factors import Factor
from discriminant.folds import check_folds
from discriminant.frames import Columns, Integers
from discriminant.logit.fit import LogisticFit
from discriminant.logit.model import Logit
from discriminant.sampling import read_table
from discriminant.significance import check_alpha
from discriminant.terms import Choice, candidates_of

_YES = ("yes", "y", "true")


def logistic(
    frame: Any,
    formula: str,
    method: str = "enter",
    *,
    event: object = None,
    tolerance: float = 0.0001,
    p_enter: float | None = None,
    p_remove: float | None = None,
    f_enter: float | None = None,
    f_remove: float | None = None,
    force: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    max_steps: int | None = None,
    folds: int = 10,
    seed: int = 0,
    alpha: float = 0.05,
    weight: str | None = None,
    design: Mapping[str, str] | None = None,
) -> LogisticFit:
    """Logistic regression of a column with two values. Under separation the estimates are Firth's.

    The arguments are those of `regress`, where F stands for χ² / df, and these:

    Args:
        event: The value whose odds are modelled; by default "yes" or "true", or else the later of the two.
        folds, seed: Of the cross-validation, which repeats any selection.

    >>> table = pl.DataFrame({"smokes": [0, 0, 0, 1, 1, 1], "ill": ["no", "no", "yes", "no", "yes", "yes"]})
    >>> discriminant.logistic(table, "ill ~ smokes").coefficients["odds_ratio"].round(6).to_list()
    [0.5, 4.0]
    """
    check_alpha(alpha)
    check_folds(folds, seed)
    choice = Choice.checked(method, (f_enter, f_remove), (p_enter, p_remove), tolerance, force, max_steps)
    table, sampling = read_table(frame, weight, design)
    candidates = candidates_of(formula, table, sampling, exclude or (), partial(_response, event))
    model = Logit(candidates.design, candidates.intercept, sampling)
    return LogisticFit(candidates, choice, choice.apply(model, candidates), model, alpha, folds, seed)


def _response(event: object, factor: Factor, columns: Columns, rows: Integers) -> Variable:
    """The response, with the event as its second level."""
    if factor.expression is not None:
        raise DiscriminantError(
            f"The response must be a column with two values, not {factor.name!r}.", "formula"
        )
    name = factor.columns[0]
    levels = list(map(frames.label_of, frames.categories(columns[name], rows)[0]))
    if len(levels) != 2:
        raise DiscriminantError(
            f"The response {name!r} must have two values, but its complete rows have {len(levels):,}: "
            f"{listed(levels, shown=6)}." + " Recode it, or use lda or regress." * (len(levels) > 2)
        )
    if event is not None and factor.reference is not None:
        raise DiscriminantError("Name either the event, or the response's reference level.", "event")
    if event is not None:
        swaps = _place(frames.label_of(event), levels, "event") == 0
    elif factor.reference is not None:
        swaps = _place(factor.reference, levels, "formula") == 1
    else:
        swaps = levels[0].casefold() in _YES
    return Variable(Factor.of_column(name), levels[::-1] if swaps else levels)


def _place(label: str, levels: list[str], argument: str) -> int:
    for spell in (str, str.casefold):
        if spell(label) in (spelled := list(map(spell, levels))):
            return spelled.index(spell(label))
    raise DiscriminantError(unknown("outcome", label, levels), argument)
