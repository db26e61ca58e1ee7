"""Westfall and Young's test: how often does a search on a shuffled target find as strong a rule?

The family of rules is the same for every shuffle: all that the cedents allow and that cover enough rows
to reach the base. The other thresholds play no part, so tuning them changes no rule's p.
"""

from dataclasses import dataclass, replace
from threading import Lock

import numpy as np

from guha.confirm.counting import matrix_of, tables_of
from guha.confirm.gaps import Gaps
from guha.confirm.method import Evidence, guarantee
from guha.confirm.parts import Part, joint_codes
from guha.confirm.shuffles import Shuffles
from guha.data.attribute import Attribute
from guha.data.cells import quoted
from guha.engine.layout import ALL, NOTHING
from guha.engine.listing import Listed, list_cedents
from guha.engine.matrix import BitMatrix
from guha.engine.search import Candidates, Search
from guha.engine.threads import Runner
from guha.engine.truth import truth
from guha.errors import LimitError, TaskError
from guha.language.cedent import clash
from guha.plugins.bounds import Bounds
from guha.plugins.quantifier import Direction
from guha.plugins.tables import Floats, FourFold
from guha.procedures.four_fold import FourFoldProcedure
from guha.rules.findings import Findings
from guha.rules.significance import facing
from guha.task.confirm import Confirm

MAX_WEIGHTED_CASES = 5_000_000
_TIE = 1e-9
_METHOD = ("confirm", "method")
_BOUNDS = {
    Direction.MORE: Bounds(least_lift=1),
    Direction.LESS: Bounds(most_lift=1),
    Direction.EITHER: Bounds(),
}


def strength(tables: FourFold, direction: Direction) -> Floats:
    """The likelihood-ratio statistic G², or 0 for a table that leans the other way.

    It orders tables much as Fisher's p does, and is at most twice chi-square, which the engine can bound.
    """
    r, s, k, n = tables.r, tables.s, tables.k, tables.n
    total = np.zeros(len(tables))
    for cell, margins in (
        (tables.a, r * k),
        (tables.b, r * (n - k)),
        (tables.c, s * k),
        (tables.d, s * (n - k)),
    ):
        total += cell * np.log(np.maximum(cell * n, 1) / np.maximum(margins, 1))
    return np.where(tables.determinant * direction.value >= 0, np.maximum(2 * total, 0), 0)


class Permutation:
    def __init__(self, procedure: FourFoldProcedure, settings: Confirm) -> None:
        self._procedure, self._settings = procedure, settings
        _refuse_shared_columns(procedure)
        if procedure.catalog.table.weights is not None and procedure.rows > MAX_WEIGHTED_CASES:
            raise LimitError(
                f"each case is shuffled on its own, and the weights add up to {procedure.rows:,}; the limit "
                f"is {MAX_WEIGHTED_CASES:,}. Use `holdout` or `layered`.",
                at=_METHOD,
            )
        self._cases = Part.all_of(procedure.catalog).one_row_each()
        self._conditions = _usable(procedure, "condition")
        targets = _usable(procedure, "succedent")
        self._gapped = list(filter(self._has_gaps, targets))
        profiles = joint_codes(map(self._cases.codes, targets), self._cases.size)
        self.shuffles = Shuffles(self._strata(), profiles, settings.shuffles, settings.seed)

    def test(self, findings: Findings, runner: Runner) -> Evidence:
        criteria, tables = self._procedure.criteria, tables_of(findings.rules)
        observed = strength(tables, criteria.direction)
        if gaps := Gaps(self._procedure, self._procedure.catalog):
            without_gaps = gaps.tables_without(findings.rules, self._procedure.matrix, runner)
            answered = facing(without_gaps, criteria.signs(tables))
            observed = np.minimum(observed, strength(answered, Direction.MORE))
        observed = observed * (1 - _TIE) - _TIE
        strongest = np.zeros(self.shuffles.count)
        if (observed > 0).any():
            self._search(strongest, observed[observed > 0].min(), runner)
        as_strong = len(strongest) - np.sort(strongest).searchsorted(observed)
        return Evidence((1 + as_strong) / (1 + len(strongest)), self._remarks(gaps))

    def _has_gaps(self, attribute: Attribute) -> bool:
        return self._procedure.task.missing != "ignore" and bool(
            self._procedure.catalog.counts(attribute)[-1]
        )

    def _strata(self) -> np.typing.NDArray[np.intp]:
        """A shuffle must keep what the null leaves free: the target's ties to conditions, and its gaps."""
        cases = self._cases
        gaps = [cases.codes(attribute) == len(attribute.labels) for attribute in self._gapped]
        strata = joint_codes([*map(cases.codes, self._conditions), *gaps], cases.size)
        if (alone := np.count_nonzero(np.bincount(strata) == 1)) > cases.size / 2 and strata.any():
            raise TaskError(
                f"the target is shuffled among rows {self._alike()}, and {alone:,} of {cases.size:,} rows "
                "have no such partner. Use fewer of these attributes, or `holdout` or `layered`.",
                at=_METHOD,
            )
        return strata

    def _search(self, strongest: Floats, floor: float, runner: Runner) -> None:
        """Raise each shuffle's entry to the strength of its best rule. Those below `floor` may be missed."""
        procedure, spaces = self._procedure, self._procedure.spaces
        matrix = matrix_of(procedure, self._cases)
        bounds = procedure.criteria.bounds if procedure.task.missing != "optimistic" else Bounds()
        least_a = max(bounds.least_a, 1)
        conditions = list_cedents(matrix, spaces["condition"], least_a, runner, "condition")
        succedents = list_cedents(matrix, spaces["succedent"], bounds.least_a, runner, "succedent")
        least_rows = max(least_a, bounds.least_support * _fewest_known(matrix, conditions)) * (1 - _TIE)
        direction = procedure.criteria.direction
        if _are_opposites(succedents):  # more of one is less of the other, so half the counting will do
            succedents, direction = succedents._replace(ids=succedents.ids[:1]), Direction.EITHER
        scope, total = conditions.as_scope(), len(succedents.ids)
        for turn, pool, targets in succedents.as_targets():
            for numbers, strings, shuffled in self.shuffles.targets(matrix.strings, pool, targets, runner):
                search = Search(matrix, spaces["antecedent"], strings, shuffled, scope, _BOUNDS[direction])
                record = _Record(search, strongest[numbers.start : numbers.stop], floor, least_rows)
                judge = _Judge(direction, least_rows, len(targets.true), len(numbers))
                done = np.array([numbers.start, numbers.stop]) / len(strongest) * len(targets.true)
                start, end = (turn.start + done) / total
                runner.run(search, judge, (start, end), record.keep)

    def _alike(self) -> str:
        same = [attribute.name for attribute in self._conditions]
        same += [f"gaps in {', '.join(attribute.name for attribute in self._gapped)}"] * bool(self._gapped)
        return f"with the same {' and '.join(same)}"

    def _remarks(self, gaps: Gaps) -> list[str]:
        among = f" among rows {self._alike()}" if self._conditions or self._gapped else ""
        return [
            f"Each rule was compared with the strongest that the search finds after each of "
            f"{self.shuffles.count:,} shuffles of the target{among} (seed {self._settings.seed}). "
            "Its counts and measures stay optimistic.",
            *gaps.remarks,
            f"The null hypothesis is a target unrelated to all the antecedent's attributes{among}, so a "
            f"confirmed rule may hold needless literals. {guarantee(self._settings.alpha, 'rule then')}",
        ]


@dataclass(frozen=True)
class _Judge:
    """The greatest strength in a batch, for each shuffle."""

    direction: Direction
    least_rows: float
    succedents: int
    shuffles: int

    def __call__(self, batch: Candidates) -> Floats:
        tables, strongest = FourFold(*batch.cells), np.zeros(self.shuffles)
        strengths = strength(tables, self.direction) * (tables.r >= self.least_rows)
        np.maximum.at(strongest, batch.targets // self.succedents, strengths)
        return strongest


class _Record:
    """Keeps each shuffle's greatest strength, and has the search skip tables that could raise none."""

    def __init__(self, search: Search, strongest: Floats, floor: float, least_rows: float) -> None:
        self._search, self._strongest, self._floor, self._lock = search, strongest, floor, Lock()
        search.bounds = replace(search.bounds, least_rows=least_rows)
        self.keep(strongest)

    def keep(self, strengths: Floats) -> Floats:
        with self._lock:
            np.maximum(self._strongest, strengths, out=self._strongest)
            least = max(self._strongest.min(), self._floor)
            self._search.bounds = replace(self._search.bounds, least_chi_square=least / 2)
        return np.empty(0)


def _usable(procedure: FourFoldProcedure, role: str) -> list[Attribute]:
    """The attributes that can stand in this cedent. `"*"` also names those that another one always takes."""
    others = [space for name, space in procedure.spaces.items() if name != role and space.least]
    return [
        attribute
        for attribute in procedure.spaces[role].attributes
        if not any(all(clash(attribute, rival) for rival in space.attributes) for space in others)
    ]


def _refuse_shared_columns(procedure: FourFoldProcedure) -> None:
    columns = {role: [each.column for each in _usable(procedure, role)] for role in procedure.spaces}
    for first, second in (
        ("antecedent", "succedent"),
        ("condition", "succedent"),
        ("antecedent", "condition"),
    ):
        if shared := list(dict.fromkeys(filter(set(columns[second]).__contains__, columns[first]))):
            reason = (
                "a shuffle of the target would not part them"
                if second == "succedent"
                else "the target is shuffled only within the condition's categories"
            )
            raise TaskError(
                f"the {first} and the {second} share {quoted(shared)}, and {reason}. "
                "Part them with `except`, or use `holdout` or `layered`.",
                at=_METHOD,
            )


def _fewest_known(matrix: BitMatrix, conditions: Listed) -> int:
    """No table has fewer cases than this."""
    unknown = sum(int(matrix.margins[string]) for string in matrix.unknown.values() if string != NOTHING)
    return int(conditions.rows.min(initial=matrix.margins[ALL])) - unknown


def _are_opposites(succedents: Listed) -> bool:
    """Whether there are just two, on one attribute, and each is the other's negation in every row."""
    if len(succedents.ids) != 2 or len(succedents.space.attributes) != 1:
        return False
    sure, possible = truth(succedents.matrix, succedents.space, succedents.ids)
    return bool(((sure[0] ^ possible[1]) == succedents.matrix.strings[ALL]).all())
