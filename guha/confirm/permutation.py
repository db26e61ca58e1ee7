"""Westfall and Young's test: how often does a search on a shuffled target find as strong a rule?

The family of rules is the same for every shuffle: all that the cedents allow and that cover enough rows
to reach the base. The other thresholds play no part, so tuning them changes no rule's p.
"""

from dataclasses import dataclass, replace
from threading import Lock

import numpy as np

from guha.bounds import Bounds
from guha.confirm.method import METHOD, SECOND_TEST, Evidence, for_second_test, guarantee, require_association
from guha.confirm.shuffles import Shuffles
from guha.data.attribute import Attribute
from guha.data.cases import Cases, joint_codes
from guha.data.cells import quoted
from guha.engine.evaluation import truth
from guha.engine.layout import ALL, NOTHING
from guha.engine.listing import Listed, list_cedents
from guha.engine.matrix import BitMatrix
from guha.engine.search import Candidates, Search, Threshold
from guha.engine.threads import Runner
from guha.errors import LimitError, TaskError
from guha.language.clashes import clash
from guha.plugins.quantifier import Direction
from guha.procedures.procedure import Procedure
from guha.rules.counting import four_folds
from guha.rules.findings import Findings
from guha.rules.significance import oriented
from guha.tables import Floats, FourFold
from guha.task.confirm import Confirm

MAX_WEIGHTED_CASES = 5_000_000
_TIE = 1e-9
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
    search_share = 0.05

    def __init__(self, procedure: Procedure, settings: Confirm) -> None:
        self._procedure, self._settings = procedure, settings
        self._criteria = require_association(procedure, settings)
        _refuse_shared_columns(procedure)
        if procedure.catalog.table.frequencies is not None and procedure.rows > MAX_WEIGHTED_CASES:
            raise LimitError(
                f"each case is shuffled on its own, and the weights add up to {procedure.rows:,}; the limit "
                f"is {MAX_WEIGHTED_CASES:,}. Use `holdout` or `layered`.",
                at=METHOD,
            )
        self._cases = Cases.all_of(procedure.catalog).one_row_each()
        self._conditions = _usable(procedure, "condition")
        targets = _usable(procedure, "succedent")
        self._gapped = list(filter(self._has_gaps, targets))
        profiles = joint_codes(map(self._cases.codes, targets), self._cases.size)
        self.shuffles = Shuffles(self._strata(), profiles, settings.shuffles, settings.seed)

    def test(self, findings: Findings, runner: Runner) -> Evidence:
        criteria, tables = self._criteria, findings.rules.four_folds()
        observed = strength(tables, criteria.direction)
        if complete := for_second_test(self._procedure, self._procedure.matrix):
            without_gaps = four_folds(complete, findings.rules.cedents, runner.check_time)
            answered = oriented(without_gaps, criteria.signs(tables))
            observed = np.minimum(observed, strength(answered, Direction.MORE))
        observed = observed * (1 - _TIE) - _TIE
        strongest = np.zeros(self.shuffles.count)
        if (observed > 0).any():
            self._search(strongest, observed[observed > 0].min(), runner)
        as_strong = len(strongest) - np.sort(strongest).searchsorted(observed)
        return Evidence(
            (1 + as_strong) / (1 + len(strongest)), self._remarks(is_tested_twice=complete is not None)
        )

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
                at=METHOD,
            )
        return strata

    def _search(self, strongest: Floats, floor: float, runner: Runner) -> None:
        """Raise each shuffle's entry to the strength of its best rule. Those below `floor` may be missed."""
        procedure, spaces = self._procedure, self._procedure.spaces
        matrix = procedure.matrix_of(self._cases)
        bounds = self._criteria.bounds if procedure.task.missing != "optimistic" else Bounds()
        least_a = max(bounds.least_a, 1)
        conditions = list_cedents(matrix, spaces["condition"], least_a, runner)
        succedents = list_cedents(matrix, spaces["succedent"], bounds.least_a, runner)
        least_rows = max(least_a, bounds.least_support * _fewest_known(matrix, conditions)) * (1 - _TIE)
        direction = self._criteria.direction
        if _are_opposites(succedents):  # more of one is less of the other, so half the counting will do
            succedents, direction = (
                succedents._replace(cedents=succedents.cedents.take(slice(1))),
                Direction.EITHER,
            )
        scope, total = conditions.as_scope(), len(succedents.cedents)
        bounds = replace(_BOUNDS[direction], least_rows=least_rows)
        for some, targets in succedents.as_targets():
            for numbers, shuffled in self.shuffles.targets(matrix, targets, runner):
                search = Search(matrix, spaces["antecedent"], shuffled, scope, bounds)
                record = _Strongest(strongest[numbers.start : numbers.stop], floor)
                judge = _ShuffleJudge(direction, least_rows, len(some), len(numbers))
                start, end = (
                    some.start + np.array([numbers.start, numbers.stop]) / len(strongest) * len(some)
                ) / total
                runner.run(search, judge, record.keep, record.threshold, (start, end))

    def _alike(self) -> str:
        same = [attribute.name for attribute in self._conditions]
        same += [f"gaps in {', '.join(attribute.name for attribute in self._gapped)}"] * bool(self._gapped)
        return f"with the same {' and '.join(same)}"

    def _remarks(self, *, is_tested_twice: bool) -> list[str]:
        among = f" among rows {self._alike()}" if self._conditions or self._gapped else ""
        return [
            f"Each rule was compared with the strongest that the search finds after each of "
            f"{self.shuffles.count:,} shuffles of the target{among} (seed {self._settings.seed}). "
            "Its counts and measures stay optimistic.",
            *[SECOND_TEST] * is_tested_twice,
            f"The null hypothesis is a target unrelated to all the antecedent's attributes{among}, so a "
            f"confirmed rule may hold needless literals. {guarantee(self._settings.alpha, 'rule then')}",
        ]


@dataclass(frozen=True)
class _ShuffleJudge:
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


class _Strongest:
    """Keeps each shuffle's greatest strength. Its threshold skips the tables that could raise none."""

    def __init__(self, strongest: Floats, floor: float) -> None:
        self._strongest, self._floor, self._lock, self.threshold = strongest, floor, Lock(), Threshold()
        self.keep(strongest)

    def keep(self, strengths: Floats) -> Floats:
        with self._lock:
            np.maximum(self._strongest, strengths, out=self._strongest)
            self.threshold.rise_to(Bounds(least_chi_square=max(self._strongest.min(), self._floor) / 2))
        return np.empty(0)


def _usable(procedure: Procedure, role: str) -> list[Attribute]:
    """The attributes that can stand in this cedent. `"*"` also names those that another one always takes."""
    others = [space for name, space in procedure.spaces.items() if name != role and space.least]
    return [
        attribute
        for attribute in procedure.spaces[role].attributes
        if not any(all(clash(attribute, rival) for rival in space.attributes) for space in others)
    ]


def _refuse_shared_columns(procedure: Procedure) -> None:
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
                at=METHOD,
            )


def _fewest_known(matrix: BitMatrix, conditions: Listed) -> int:
    """No table has fewer cases than this."""
    unknown = sum(int(matrix.margins[string]) for string in matrix.unknown.values() if string != NOTHING)
    return int(conditions.rows.min(initial=matrix.margins[ALL])) - unknown


def _are_opposites(succedents: Listed) -> bool:
    """Whether there are just two, on one attribute, and each is the other's negation in every row."""
    if len(succedents.cedents) != 2 or len(succedents.cedents.space.attributes) != 1:
        return False
    sure, possible = truth(succedents.matrix, succedents.cedents)
    return bool(((sure[0] ^ possible[1]) == succedents.matrix.bit_strings[ALL]).all())
