"""From a table and a formula to a regression."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from discriminant import design, selection
from discriminant.design import Coding, Design, Term, Variable
from discriminant.errors import DiscriminantError, blaming, listed, unknown
from discriminant.formula import Formula, parse
from discriminant.frames import Table
from discriminant.regression.fit import RegressionFit
from discriminant.regression.model import LeastSquares
from discriminant.scatter import summarise
from discriminant.selection import Plan
from discriminant.significance import check_alpha
from discriminant.subspace import check_tolerance

METHODS = ("enter", "forward", "backward", "stepwise")


def regress(
    frame: Any,
    formula: str,
    method: str = "enter",
    *,
    tolerance: float = 0.0001,
    p_enter: float | None = None,
    p_remove: float | None = None,
    f_enter: float | None = None,
    f_remove: float | None = None,
    force: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    max_steps: int | None = None,
    alpha: float = 0.05,
    weight: str | None = None,
) -> RegressionFit:
    """Multiple linear regression. Rows that lack any column of the formula are dropped first.

    Args:
        frame: A polars, pandas or Arrow table. It is not altered.
        formula: Such as "y ~ a + log(b) + kind". It is never run as code, so it may come from anyone.
        method: "enter" fits all the terms; "forward", "backward" and "stepwise" select among them.
        tolerance: The least share of a column's variance that the others may leave. At 0 only exact
            collinearity keeps a column out.
        p_enter, p_remove: The thresholds of selection; by default 0.05 and 0.10.
        f_enter, f_remove: Select by F instead; by default 3.84 and 2.71.
        force: Terms that selection must keep.
        exclude: Terms that never enter. Their missing values still drop rows, so that fits are comparable.
        max_steps: A limit on the steps of selection; by default four for each term.
        alpha: Intervals cover 1 − alpha, and the notes call a test significant at this level.
        weight: A column of whole numbers: how many cases each row stands for.

    >>> table = pl.DataFrame({"x": [0, 1, 2, 3], "y": [1, 2, 6, 7]})
    >>> discriminant.regress(table, "y ~ x").coefficients["estimate"].round(6).to_list()
    [0.7, 2.2]
    """
    check_tolerance(tolerance)
    check_alpha(alpha)
    if method not in METHODS:
        raise DiscriminantError(unknown("method", method, METHODS))
    limits = selection.thresholds((f_enter, f_remove), (p_enter, p_remove), "p")
    if method == "enter":
        given = {"p_enter": p_enter, "p_remove": p_remove, "f_enter": f_enter, "f_remove": f_remove}
        selection.refuse_unused("choose another method", **given, force=force or None, max_steps=max_steps)

    table = Table(frame, weight)
    parsed = parse(formula, table.names)
    matrix, terms = _design(parsed, table, exclude or ())
    scatter = summarise(block for _, block in matrix.blocks(range(len(matrix.columns))))
    model = LeastSquares(scatter, parsed.intercept)
    if model.space.is_constant(model.response):
        raise DiscriminantError(
            f"The response {parsed.response.name!r} is constant: there is nothing to explain."
        )

    with blaming("force"):
        forced = _with_needs(selection.find_terms(force or (), terms), terms)
    if method in ("enter", "backward"):
        order = dict.fromkeys([*forced, *range(len(terms))])
        rejected = model.space.admit((c for place in order for c in terms[place].columns), tolerance)
    else:
        rejected = _redundant_within_terms(model, terms)
    notes = selection.rejection_notes(model.space, rejected, matrix.names(), tolerance)
    names = [terms[place].name for place in forced]
    terms = _without(terms, rejected)

    history = None
    if method != "enter":
        if lost := set(names) - {term.name for term in terms}:
            raise DiscriminantError(f"{listed(sorted(lost))} cannot be forced in. {' '.join(notes)}")
        plan = Plan(method, limits, tolerance, selection.find_terms(names, terms), max_steps)
        if method != "backward":
            selection.enter_forced(model, terms, plan)
        elif not model.error_df:
            raise DiscriminantError(
                f"Backward selection starts from the full model, which {scatter.n} rows cannot test. "
                f"Use fewer terms, or select forward. {' '.join(notes)}".rstrip()
            )
        history = selection.select(model, terms, plan)
    return RegressionFit(matrix, terms, model, history, table, notes, alpha)


def _design(formula: Formula, table: Table, exclude: Sequence[str]) -> tuple[Design, list[Term]]:
    """The design, whose last column is the response, and its terms."""
    from discriminant.algebra import codings

    columns = table.columns(formula.columns)
    rows = table.cases(columns)
    if formula.response.categorical:
        raise DiscriminantError(
            f"The response {formula.response.name!r} must be numeric. For groups, use lda."
        )
    variables = [design.learn(factor, columns, rows) for factor in formula.factors]

    named = [Term(":".join(formula.factors[index].name for index in term), ()) for term in formula.terms]
    with blaming("exclude"):
        excluded = selection.find_terms(exclude, named)
    kept = [place for place in range(len(named)) if place not in excluded]
    products = [formula.terms[place] for place in kept]
    categorical = [len(variable.levels or ()) > 1 for variable in variables]
    coded = codings(products, categorical, formula.intercept)
    response: Coding = [[(len(variables), False)]]
    matrix, spans = design.build([*variables, Variable(formula.response)], [*coded, response], columns, rows)
    terms = zip(kept, spans, _needs(coded), strict=False)
    return matrix, [Term(named[place].name, span, needs) for place, span, needs in terms]


def _needs(coded: Sequence[Coding]) -> list[list[int]]:
    """For each term, the earlier ones that stand in for the reference levels which it leaves out.

    Without them the model would depend on the choice of reference: `x:kind` needs `x`.
    """
    supplier: dict[frozenset[int], int] = {}
    needs = []
    for place, coding in enumerate(coded):
        margins = []
        for parts in coding:
            factors = frozenset(factor for factor, _ in parts)
            margins += [factors - {factor} for factor, reduced in parts if reduced]
            supplier.setdefault(factors, place)
        needs.append(sorted({supplier.get(margin, place) for margin in margins} - {place}))
    return needs


def _with_needs(places: Sequence[int], terms: Sequence[Term]) -> list[int]:
    return list(
        dict.fromkeys(p for place in places for p in (*_with_needs(terms[place].needs, terms), place))
    )


def _redundant_within_terms(model: LeastSquares, terms: Sequence[Term]) -> list[int]:
    """Columns that would bar their whole block from entering, such as an interaction's empty cells."""
    redundant: list[int] = []
    for place, term in enumerate(terms):
        if len(term.columns) > 1:
            trial = LeastSquares(model.scatter, model.intercept).space
            columns = (column for each in _with_needs([place], terms) for column in terms[each].columns)
            redundant += [column for column in trial.admit(columns, tolerance=0) if column in term.columns]
    return redundant


def _without(terms: Sequence[Term], rejected: Sequence[int]) -> list[Term]:
    """The terms less the rejected columns, and less those that then have none."""
    left = [[column for column in term.columns if column not in rejected] for term in terms]
    new_place = {old: new for new, old in enumerate(place for place, columns in enumerate(left) if columns)}
    return [
        replace(
            terms[old], columns=left[old], needs=[new_place[n] for n in terms[old].needs if n in new_place]
        )
        for old in new_place
    ]
