"""Forward, backward and stepwise selection of terms by their partial F, for every kind of fit."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import polars as pl

from discriminant.design import Term
from discriminant.errors import DiscriminantError, listed, unknown
from discriminant.frames import Flags, Floats
from discriminant.report import table
from discriminant.significance import f_tail
from discriminant.subspace import Subspace
from discriminant.thresholds import Thresholds

_STEPS_PER_TERM = 4
# F values this close differ by rounding alone.
_TIE = 1e-10


def find_terms(names: str | Collection[str], terms: Sequence[Term]) -> list[int]:
    """The places of the named terms. Unless a name is exact, spacing and backticks do not count."""

    def plain(name: str) -> str:
        return name.replace(" ", "").replace("`", "").replace("^", "**")

    places = {plain(term.name): place for place, term in enumerate(terms)}
    places |= {term.name: place for place, term in enumerate(terms)}
    found = []
    for name in [names] if isinstance(names, str) else names:
        if (place := places.get(name, places.get(plain(name)))) is None:
            raise DiscriminantError(unknown("term", name, (term.name for term in terms)))
        found.append(place)
    return list(dict.fromkeys(found))


class Criterion(Protocol):
    """A model that columns can enter and leave."""

    @property
    def space(self) -> Subspace:
        """The included columns, and the source of tolerances."""

    def add(self, columns: Sequence[int]) -> None: ...

    def remove(self, columns: Sequence[int]) -> None: ...

    def column_tests(self, columns: Sequence[int]) -> Floats:
        """Rows of F, df1 and df2: for each column's removal if it is in, and its entry if it is out."""

    def block_test(self, columns: Sequence[int]) -> tuple[float, float, float]:
        """The same for columns that move together."""

    def merit(self) -> float:
        """The figure that the history follows."""


@dataclass(frozen=True)
class Standing:
    """Every term's position in one model. A term that is barred from entering has no test."""

    included: Flags
    tolerance: Floats
    f: Floats
    df1: Floats
    df2: Floats
    p: Floats
    merit: float
    size: int


def assess(model: Criterion, terms: Sequence[Term], tolerance: float) -> Standing:
    space = model.space
    firsts = [term.columns[0] for term in terms]
    included = np.isin(firsts, space.inside)
    tolerances = space.tolerances()
    tests, term_tolerances = np.full((3, len(terms)), np.nan), tolerances[firsts]
    is_single = np.array([len(term.columns) == 1 for term in terms], dtype=bool)
    testable, outside = included.copy(), np.flatnonzero(is_single & ~included)
    testable[outside] = space.admissible([firsts[place] for place in outside], tolerance)
    singles = np.flatnonzero(is_single & testable)
    tests[:, singles] = model.column_tests([firsts[place] for place in singles])
    for place, term in enumerate(terms):
        if len(term.columns) > 1:
            term_tolerances[place] = tolerances[term.columns].min()
            if included[place] or space.admits_block(term.columns, tolerance):
                tests[:, place] = model.block_test(term.columns)
    f, df1, df2 = tests
    return Standing(included, term_tolerances, f, df1, df2, f_tail(f, df1, df2), model.merit(), space.size)


@dataclass(frozen=True)
class Plan:
    """How to select. `forced` terms are in the model from the start and stay."""

    method: str
    thresholds: Thresholds
    tolerance: float
    forced: Sequence[int] = ()
    max_steps: int | None = None

    def __post_init__(self) -> None:
        if self.max_steps is not None and self.max_steps < 0:
            raise DiscriminantError(f"max_steps cannot be negative, as {self.max_steps!r} is.")


@dataclass(frozen=True)
class History:
    """`moves` holds the term that moved in each step; `standings` the model before each, and the last one."""

    plan: Plan
    terms: Sequence[Term]
    moves: Sequence[int]
    standings: Sequence[Standing]
    cut_short: bool
    recurring: str | None = None

    def steps(self) -> pl.DataFrame:
        before = list(zip(self.standings, self.moves, strict=False))
        return table(
            step=np.arange(1, len(before) + 1),
            action=["remove" if standing.included[term] else "enter" for standing, term in before],
            term=[self.terms[term].name for term in self.moves],
            **{
                name: np.array([getattr(standing, name.lower())[term] for standing, term in before])
                for name in ("F", "df1", "df2", "p")
            },
        )

    def details(self) -> pl.DataFrame:
        return table(
            step=np.arange(len(self.standings)).repeat(len(self.terms)),
            term=[term.name for term in self.terms] * len(self.standings),
            **{
                name: np.concatenate([getattr(standing, name.lower()) for standing in self.standings])
                for name in ("included", "tolerance", "F", "df1", "df2", "p")
            },
        )

    def left_out(self) -> pl.DataFrame:
        last = self.details().filter(pl.col("step") == len(self.moves), ~pl.col("included"))
        return last.drop("step", "included")

    def notes(self, has_tests: bool = True) -> list[str]:
        plan, limits = self.plan, self.plan.thresholds
        rules = [f"{limits.enter:g} to enter"] * (plan.method != "backward")
        rules += [f"{limits.remove:g} to remove"] * (plan.method != "forward")
        notes = [
            f"Selection was {plan.method}, by {limits.by}: {' and '.join(rules)}.",
        ]
        if has_tests:
            notes.append(
                "The same rows chose the variables and tested them, so the p-values and the fit are "
                "optimistic. Confirm them on other rows."
            )
        if plan.forced:
            notes.append(f"Forced into the model: {listed(self.terms[term].name for term in plan.forced)}.")
        last = self.standings[-1]
        if barred := np.flatnonzero(~last.included & np.isnan(last.df1)).tolist():
            notes.append(
                f"{listed(self.terms[term].name for term in barred)} could not enter: constant, collinear "
                f"with the model (tolerance limit {plan.tolerance:g}), or more than the rows can support."
            )
        if untested := np.flatnonzero(np.isnan(last.p) & ~np.isnan(last.df1)).tolist():
            notes.append(
                f"{listed(self.terms[term].name for term in untested)} could not be tested, "
                "and so could neither enter nor leave."
            )
        if self.cut_short:
            notes.append(f"Selection had not settled when it reached its limit of {len(self.moves)} steps.")
        if self.recurring:
            notes.append(f"Selection stopped, since {self.recurring!r} would have entered and left for ever.")
        return notes


def select(model: Criterion, terms: Sequence[Term], plan: Plan) -> History:
    """Move terms in and out of `model`, from where it stands, until none moves."""
    limit = _STEPS_PER_TERM * len(terms) if plan.max_steps is None else plan.max_steps
    moves: list[int] = []
    visited: set[bytes] = set()
    standings = [assess(model, terms, plan.tolerance)]
    while (term := _next_move(standings[-1], terms, plan)) is not None and len(moves) < limit:
        visited.add(standings[-1].included.tobytes())
        after = standings[-1].included ^ (np.arange(len(terms)) == term)
        # Where one test decides entry and another removal, a term could come and go for ever.
        if after[term] and after.tobytes() in visited:
            return History(plan, terms, moves, standings, cut_short=False, recurring=terms[term].name)
        move = model.add if after[term] else model.remove
        move(terms[term].columns)
        moves.append(term)
        standings.append(assess(model, terms, plan.tolerance))
    return History(plan, terms, moves, standings, cut_short=term is not None)


def _next_move(standing: Standing, terms: Sequence[Term], plan: Plan) -> int | None:
    free = ~np.isnan(standing.p)
    free[list(plan.forced)] = False
    for place, term in enumerate(terms):
        if term.needs and standing.included[place]:
            free[list(term.needs)] = False
        elif term.needs and not standing.included[list(term.needs)].all():
            free[place] = False
    limits = plan.thresholds
    if plan.method != "forward" and (leaving := free & standing.included).any():
        weakest = _extreme(standing, leaving, limits.by, strongest=False)
        if limits.removes(standing.f[weakest], standing.p[weakest]):
            return weakest
    if plan.method != "backward" and (entering := free & ~standing.included).any():
        strongest = _extreme(standing, entering, limits.by, strongest=True)
        if limits.enters(standing.f[strongest], standing.p[strongest]):
            return strongest
    return None


def _extreme(standing: Standing, among: Flags, by: str, *, strongest: bool) -> int:
    """The strongest or the weakest term; of equals, the earliest."""
    places = np.flatnonzero(among)
    f, df1, p = standing.f[places], standing.df1[places], standing.p[places]
    # In large samples many p-values are zero; the larger sum of squares then decides.
    order = np.argsort(f) if by == "F" else np.lexsort((f * df1, -p))
    best = order[-1 if strongest else 0]
    equals = (df1 == df1[best]) & (f >= f[best] * (1 - _TIE)) & (f <= f[best] * (1 + _TIE))
    return int(places[equals.argmax()])


def rejection_notes(
    space: Subspace, rejected: Sequence[int], names: Sequence[str], limit: float
) -> list[str]:
    """Sentences that name the columns which direct entry left out, and why."""
    reasons: dict[str, list[str]] = {}
    for column in rejected:
        if space.is_constant(column):
            reason = "constant"
        elif space.size >= space.capacity:
            reason = "collinear, or more than the rows can support"
        elif space.spans(column):
            reason = "exactly collinear with earlier predictors"
        else:
            reason = f"nearly collinear with earlier predictors (tolerance limit {limit:g}; 0 turns it off)"
        reasons.setdefault(reason, []).append(names[column])
    return [f"Left out as {reason}: {listed(columns, shown=50)}." for reason, columns in reasons.items()]


def enter_forced(model: Criterion, terms: Sequence[Term], plan: Plan) -> None:
    for term in (terms[place] for place in plan.forced):
        if not model.space.admits_block(term.columns, plan.tolerance):
            raise DiscriminantError(
                f"{term.name!r} cannot be forced in: it is constant, or collinear with other forced terms "
                f"(tolerance limit {plan.tolerance:g})."
            )
        model.add(term.columns)


def included_terms(terms: Sequence[Term], space: Subspace) -> list[Term]:
    """The terms in the model, in order of entry, each with those of its columns that are in."""
    owner = {column: place for place, term in enumerate(terms) for column in term.columns}
    columns: dict[int, list[int]] = {}
    for column in space.inside:
        columns.setdefault(owner[column], []).append(column)
    return [Term(terms[place].name, inside) for place, inside in columns.items()]
