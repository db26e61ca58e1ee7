"""How two four-fold tables read: those of two sets, or of the states before and after a change."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

import polars as pl

from guha.report.text import counted, ratio, share
from guha.report.views import wording
from guha.report.views.view import Bars, Cells, CountTable, Reading, Shown, View

_CELLS = [f"{cell}{number}" for number in "12" for cell in "abcd"]
_STATES = ("before", "after")


class _TwoFoldsView(View):
    titles: ClassVar[tuple[str, str]]

    @abstractmethod
    def _outcomes(self, rule: Reading) -> Sequence[str]:
        """The succedent of each table, in words."""

    def columns(self) -> Sequence[Shown]:
        rows = (pl.col(f"a{number}") + pl.col(f"b{number}") for number in "12")
        confidences = [
            Shown(
                title.lower(),
                pl.col(f"confidence{number}"),
                "share",
                "The share of matching rows with the outcome.",
            )
            for number, title in enumerate(self.titles, start=1)
        ]
        return [wording.fewer_rows(self.unit, *rows), *confidences]

    def grids(self, rule: Reading) -> Sequence[CountTable]:
        return [
            CountTable(
                title, wording.matching_and_other(self.unit), [outcome, "otherwise"], [table[:2], table[2:]]
            )
            for title, outcome, table in self._tables(rule)
        ]

    def charts(self, rule: Reading) -> Sequence[Bars]:
        return [
            wording.outcome_bars(f"{title}: how often {outcome}", self.unit, *table)
            for title, outcome, table in self._tables(rule)
        ]

    def _share(self, cells: Cells, number: int) -> str:
        a, b = cells[f"a{number}"], cells[f"b{number}"]
        return f"{a:,} ({share(ratio(a, a + b))}) of the {counted(a + b, self.unit)}"

    def _tables(self, rule: Reading) -> Iterator[tuple[str, str, list[int]]]:
        for ending, sample in wording.samples(rule, self.unit):
            cells = [sample[cell] for cell in _CELLS]
            titles = (title + ending for title in self.titles)
            yield from zip(titles, self._outcomes(rule), (cells[:4], cells[4:]), strict=True)


class TwoFourFoldsView(_TwoFoldsView):
    titles = ("First set", "Second set")

    def question(self) -> str:
        return f"Which groups differ in what goes with {self.subject('succedent')}?"

    def formula(self, rule: Reading) -> str:
        return wording.in_two_sets(
            rule, f"{rule.cells['antecedent'] or 'all rows'} → {rule.cells['succedent']}"
        )

    def clauses(self, rule: Reading) -> Mapping[str, str | list[str]]:
        return {
            "among": rule.conjuncts("condition"),
            "when": rule.conjuncts("antecedent") or "any row",
            "how often": rule.conjuncts("succedent"),
            **wording.set_clauses(rule),
        }

    def says(self, rule: Reading, cells: Cells) -> str:
        when = f"when {antecedent}" if (antecedent := rule.words("antecedent")) else "overall"
        return wording.among(
            rule,
            self.unit,
            f"{when}, {rule.words('succedent')} in {self._share(cells, 1)}"
            f"{wording.where(rule, 'first_set')}, against {self._share(cells, 2)}"
            f"{wording.where(rule, 'second_set') or ' in all'}.",
        )

    def _outcomes(self, rule: Reading) -> Sequence[str]:
        return [rule.words("succedent")] * 2


class ActionView(_TwoFoldsView):
    titles = ("Before", "After")

    def question(self) -> str:
        role = "succedent_after" if "succedent_after" in self.findings.rules.cedents else "succedent"
        return f"Which changes go with a difference in {self.subject(role)}?"

    def formula(self, rule: Reading) -> str:
        antecedent, succedent = (
            " & ".join(filter(None, (_bracketed(rule.cells[side]), rule.cells.get(f"{side}_change"))))
            for side in ("antecedent", "succedent")
        )
        return wording.under(rule, f"{antecedent} ≈ {succedent}")

    def clauses(self, rule: Reading) -> Mapping[str, str | list[str]]:
        before, after = self._outcomes(rule)
        return {
            "among": rule.conjuncts("condition"),
            "when": rule.conjuncts("antecedent"),
            "before": rule.conjuncts("antecedent_before"),
            "after": rule.conjuncts("antecedent_after"),
            "how often": after if before == after else f"{before} before, and {after} after",
        }

    def says(self, rule: Reading, cells: Cells) -> str:
        before, after = self._outcomes(rule)
        stable = f"when {antecedent}, " if (antecedent := rule.words("antecedent")) else "overall, "
        return wording.among(
            rule,
            self.unit,
            f"{stable}{before} in {self._share(cells, 1)} where {rule.words('antecedent_before')}, "
            f"{'against' if before == after else f'while {after} in'} {self._share(cells, 2)} where "
            f"{rule.words('antecedent_after')}. "
            f"This compares groups of {self.unit}s; it does not show what a change would do.",
        )

    def _outcomes(self, rule: Reading) -> Sequence[str]:
        if "succedent_after" not in rule.rules.cedents:
            return [rule.words("succedent")] * 2
        stable = _bracketed(rule.words("succedent"), ", or ")
        return [" and ".join(filter(None, (stable, rule.words(f"succedent_{state}")))) for state in _STATES]


def _bracketed(cedent: str, disjunction: str = " | ") -> str:
    """A cedent that can be joined to another by "and"."""
    return f"({cedent})" if disjunction in cedent else cedent
