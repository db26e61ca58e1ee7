"""From a formula to the terms of a model: what `regress` and `logistic` share before their own fitting."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import NamedTuple

from discriminant import design, selection
from discriminant.design import Coding, Design, Term, Variable
from discriminant.errors import DiscriminantError, blaming, listed, unknown
from discriminant.factors import Factor
from discriminant.formula import parse
from discriminant.frames import Columns, Integers, Table
from discriminant.sampling import Sampling
from discriminant.selection import Criterion, History, Plan
from discriminant.subspace import Subspace, check_tolerance
from discriminant.thresholds import Limits, Thresholds, refuse_unused, thresholds

METHODS = ("enter", "forward", "backward", "stepwise")


class Candidates(NamedTuple):
    """A formula's terms on a table. The design's last column is the response."""

    design: Design
    terms: Sequence[Term]
    intercept: bool
    table: Table
    sampling: Sampling | None


def candidates_of(
    text: str,
    table: Table,
    sampling: Sampling | None,
    exclude: Sequence[str],
    read_response: Callable[[Factor, Columns, Integers], Variable],
) -> Candidates:
    from discriminant.algebra import codings

    formula = parse(text, table.names, table.reserved)
    columns = table.columns(formula.columns)
    rows = table.cases(columns)
    response = read_response(formula.response, columns, rows)
    variables = [design.learn(factor, columns, rows) for factor in formula.factors]

    named = [Term(":".join(formula.factors[index].name for index in term), ()) for term in formula.terms]
    with blaming("exclude"):
        excluded = selection.find_terms(exclude, named)
    kept = [place for place in range(len(named)) if place not in excluded]
    products = [formula.terms[place] for place in kept]
    categorical = [len(variable.levels or ()) > 1 for variable in variables]
    coded = codings(products, categorical, formula.intercept)
    last: Coding = [[(len(variables), True)]]
    matrix, spans = design.build([*variables, response], [*coded, last], columns, rows)
    terms = [
        Term(named[place].name, span, needs)
        for place, span, needs in zip(kept, spans, _needs(coded), strict=False)
    ]
    matrix = matrix.weighted(sampling.weights) if sampling else matrix
    return Candidates(matrix, terms, formula.intercept, table, sampling)


class Chosen(NamedTuple):
    terms: Sequence[Term]  # those in the model, in order of entry
    history: History | None
    notes: Sequence[str]  # on the columns that could not enter


@dataclass(frozen=True)
class Choice:
    """How a model gets its terms."""

    method: str
    thresholds: Thresholds
    tolerance: float
    force: Sequence[str]
    max_steps: int | None

    @classmethod
    def checked(
        cls,
        method: str,
        f: Limits,
        p: Limits,
        tolerance: float,
        force: Sequence[str] | None,
        max_steps: int | None,
    ) -> "Choice":
        check_tolerance(tolerance)
        if method not in METHODS:
            raise DiscriminantError(unknown("method", method, METHODS))
        limits = thresholds(f, p, "p")
        if method == "enter":
            given = dict(zip(("p_enter", "p_remove", "f_enter", "f_remove"), (*p, *f), strict=True))
            refuse_unused("choose another method", **given, force=force or None, max_steps=max_steps)
        return cls(method, limits, tolerance, force or (), max_steps)

    def apply(self, model: Criterion, candidates: Candidates) -> Chosen:
        """Bring the terms into an empty model."""
        terms, space = candidates.terms, model.space
        with blaming("force"):
            forced = _with_needs(selection.find_terms(self.force, terms), terms)
        if self.method in ("enter", "backward"):
            order = dict.fromkeys([*forced, *range(len(terms))])
            rejected = space.admit((c for place in order for c in terms[place].columns), self.tolerance)
        else:
            rejected = _redundant_within_terms(space, terms)
        notes = selection.rejection_notes(space, rejected, candidates.design.names(), self.tolerance)
        names = [terms[place].name for place in forced]
        terms = _without(terms, rejected)

        history = None
        if self.method != "enter":
            if lost := set(names) - {term.name for term in terms}:
                raise DiscriminantError(f"{listed(sorted(lost))} cannot be forced in. {' '.join(notes)}")
            places = selection.find_terms(names, terms)
            plan = Plan(self.method, self.thresholds, self.tolerance, places, self.max_steps)
            if self.method != "backward":
                selection.enter_forced(model, terms, plan)
            elif space.size == space.capacity:
                raise DiscriminantError(
                    f"Backward selection starts from the full model, which {len(candidates.design.rows)} "
                    f"rows cannot test. Use fewer terms, or select forward. {' '.join(notes)}".rstrip()
                )
            history = selection.select(model, terms, plan)
        return Chosen(selection.included_terms(terms, space), history, notes)

    def within(self, empty: Subspace, terms: Sequence[Term]) -> "Choice":
        """The same choice for a part of the rows, on which some forced terms may have become constant."""
        space, force = deepcopy(empty), []
        for term in (terms[place] for place in selection.find_terms(self.force, terms)):
            if not space.admit(term.columns, self.tolerance):
                force.append(term.name)
        return replace(self, force=force)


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


def _redundant_within_terms(empty: Subspace, terms: Sequence[Term]) -> list[int]:
    """Columns that would bar their whole block from entering, such as an interaction's empty cells."""
    redundant: list[int] = []
    for place, term in enumerate(terms):
        if len(term.columns) > 1:
            trial = deepcopy(empty)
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
