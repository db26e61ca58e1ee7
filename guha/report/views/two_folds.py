"""How two four-fold tables read: those of two sets, or of the states before and after a change."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar

import polars as pl

from guha.report.glossary import TERMS, is_raw_p
from guha.report.text import capitalized, counted
from guha.report.views import wording
from guha.report.views.parts import Bars, Clause, Comparison, CountTable, Groups, Scale, Shown
from guha.report.views.shares import Cells, Share
from guha.report.views.view import HELD_OUT, Reading, View
from guha.rules.findings import Findings

_STATES = ("before", "after")
_LATER_SHARE = Scale("share after", TERMS["confidence"].meaning, "Wilson's method", None, style="share")


class _TwoFoldsView(View):
    titles: ClassVar[tuple[str, str]]

    @abstractmethod
    def _outcomes(self, rule: Reading) -> Sequence[str]:
        """The succedent of each table, in words."""

    @abstractmethod
    def _names(self, rule: Reading) -> Sequence[tuple[str, Sequence[str]]]:
        """Of each table: its title, and the names of its two rows."""

    def _confidences(self) -> Sequence[Shown]:
        meaning = f"The share of matching {self.unit}s with the outcome"
        return [
            Shown(title.lower(), pl.col(f"confidence{number}"), "share", f"{meaning}: {title.lower()}.")
            for number, title in enumerate(self.titles, start=1)
        ]

    def columns(self) -> Sequence[Shown]:
        sizes = [
            Shown(
                f"{self.unit}s, {title.lower()}",
                pl.col(f"a{number}") + pl.col(f"b{number}"),
                "count",
                f"The matching {self.unit}s: {title.lower()}.",
            )
            for number, title in enumerate(self.titles, start=1)
        ]
        return wording.with_sizes(self, sizes, list(map(self.noting_weights, self._confidences())))

    def counts(self) -> Sequence[Shown]:
        return [
            Shown(f"{title.lower()}: {words}", value, "count")
            for title, a, b in zip(
                self.titles, map(pl.col, ("a1", "a2")), map(pl.col, ("b1", "b2")), strict=True
            )
            for words, value in [(f"matching {self.unit}s", a + b), ("with the outcome", a)]
        ]

    def count_tables(self, rule: Reading) -> Sequence[CountTable]:
        return [
            wording.outcome_counts(wording.counts_title(rule) + title, names, outcome, *table)
            for title, names, outcome, table in self._tables(rule)
        ]

    def charts(self, rule: Reading) -> Sequence[Bars]:
        return [
            wording.outcome_bars(rule, f"How often {outcome}{title}", names, *table)
            for title, names, outcome, table in self._tables(rule)
        ]

    def _share(self, cells: Cells, number: int) -> str:
        group = _group(cells, number)
        return f"{group.count:,} ({group.percent}) of the {counted(group.size, self.unit)}"

    def _compared(self, cells: Cells) -> str:
        """A sentence on the measure that the task compares, unless that is the share just stated."""
        name = wording.compared_measure(self.findings)
        if name == "confidence" or is_raw_p(name) or f"{name}1" not in self.findings.rules.values:
            return ""
        return f" {capitalized(wording.measure_is(name, cells[name + '1'], cells[name + '2']))}."

    def _tables(self, rule: Reading) -> Iterator[tuple[str, Sequence[str], str, tuple[Share, Share]]]:
        for ending, cells in wording.by_part(rule, self.unit):
            tables = zip(self._names(rule), self._outcomes(rule), (1, 2), strict=True)
            for (title, names), outcome, number in tables:
                table = _group(cells, number), Share.of(cells, f"c{number}", f"d{number}")
                yield wording.within(rule, title) + ending, names, outcome, table


class TwoFourFoldsView(_TwoFoldsView):
    titles = ("First set", "Second set")
    may_overlap = True

    def question(self) -> str:
        return f"Which groups differ in what goes with {self.subject('succedent')}?"

    def formula(self, rule: Reading) -> str:
        return wording.in_two_sets(rule, wording.arrow(rule, rule.cells["succedent"]))

    def clauses(self) -> Sequence[Clause]:
        return [
            wording.AMONG,
            wording.WHEN,
            Clause("succedent", "how often"),
            *wording.set_clauses(self.findings),
        ]

    def comparison(self, rule: Reading, cells: Cells) -> Comparison:
        groups = wording.two_sets(rule, self.unit, rule.words("succedent"), rule.words("antecedent"))
        return self.of_shares(groups, _group(cells, 1), _group(cells, 2))

    def _names(self, rule: Reading) -> Sequence[tuple[str, Sequence[str]]]:
        names = wording.group_and_others(rule, "antecedent", self.unit)
        return [(f": {name}", names) for name in wording.set_names(rule, self.unit)]

    def says(self, rule: Reading, cells: Cells) -> str:
        when = f"when {antecedent}" if (antecedent := rule.words("antecedent")) else "overall"
        return wording.among(
            rule,
            self.unit,
            f"{when}, {rule.words('succedent')} in {self._share(cells, 1)}"
            f"{wording.where(rule, 'first_set')}, against {self._share(cells, 2)}"
            f"{wording.where(rule, 'second_set') or ' in all'}." + self._compared(cells),
        )

    def _outcomes(self, rule: Reading) -> Sequence[str]:
        return [rule.words("succedent")] * 2


class ActionView(_TwoFoldsView):
    titles = ("Before", "After")
    outcome_roles = ("succedent", "succedent_after")
    table_names = "before the change", "after the change"

    def __init__(self, findings: Findings) -> None:
        super().__init__(findings)
        self._outcome_changes = "succedent_after" in findings.rules.cedents
        self.caveat = "The group is the state after the change, and the others are the state before it."
        # Only a test counts the later outcome in the earlier state, which an odds ratio needs.
        has_odds_ratio = "a12" in findings.rules.counts or f"{HELD_OUT}a12" in findings.rules.values
        if self._outcome_changes and not has_odds_ratio:
            self.scale = _LATER_SHARE._replace(method="") if self.design else _LATER_SHARE
            self.caveat += " The two shares are of different outcomes, so they cannot be compared."

    def _confidences(self) -> Sequence[Shown]:
        if not self._outcome_changes:
            return super()._confidences()
        return [
            shown._replace(
                meaning=f"The share with the {which} outcome. Before and after count different outcomes.",
                lay_heading=f"{which} outcome, {shown.heading}",
            )
            for shown, which in zip(super()._confidences(), ("earlier", "later"), strict=True)
        ]

    def question(self) -> str:
        role = "succedent_after" if self._outcome_changes else "succedent"
        return f"Which changes go with a difference in {self.subject(role)}?"

    def formula(self, rule: Reading) -> str:
        antecedent, succedent = (
            " & ".join(filter(None, (_bracketed(rule.cells[side]), rule.cells.get(f"{side}_change"))))
            for side in ("antecedent", "succedent")
        )
        return wording.under(rule, f"{antecedent} ≈ {succedent}")

    def clauses(self) -> Sequence[Clause]:
        return [
            wording.AMONG,
            Clause("antecedent", "when"),
            *(Clause(f"antecedent_{state}", state) for state in _STATES),
            Clause("succedent", "how often"),
            *(Clause(f"succedent_{state}", f"outcome {state}") for state in _STATES),
        ]

    def comparison(self, rule: Reading, cells: Cells) -> Comparison:
        earlier, later = self._outcomes(rule)
        among = wording.both(rule.words("condition"), rule.words("antecedent"))
        groups = Groups(rule.words("antecedent_after"), later, rule.words("antecedent_before"), among)
        after, before = _group(cells, 2), _group(cells, 12 if "a12" in cells else 1)
        compared = self.of_shares(groups, after, before)
        if "a12" in cells or not self._outcome_changes:
            return compared
        return compared._replace(
            in_others=f"{earlier} in {before}", effect=self.interval("confidence", after, before)
        )

    def _names(self, rule: Reading) -> Sequence[tuple[str, Sequence[str]]]:
        stable, others = rule.words("antecedent"), f"the other {self.unit}s"
        return [
            (f": {state}", [wording.both(stable, rule.words(f"antecedent_{state}")), others])
            for state in _STATES
        ]

    def says(self, rule: Reading, cells: Cells) -> str:
        before, after = self._outcomes(rule)
        stable = f"when {antecedent}, " if (antecedent := rule.words("antecedent")) else "overall, "
        return wording.among(
            rule,
            self.unit,
            f"{stable}{before} in {self._share(cells, 1)} where {rule.words('antecedent_before')}, "
            f"{'against' if before == after else f'while {after} in'} {self._share(cells, 2)} where "
            f"{rule.words('antecedent_after')}."
            + " These are shares of different outcomes." * (before != after)
            + self._compared(cells)
            + f" This compares groups of {self.unit}s; it does not show what a change would do.",
        )

    def _outcomes(self, rule: Reading) -> Sequence[str]:
        stable = rule.words("succedent") if "succedent" in rule.rules.cedents else ""
        if not self._outcome_changes:
            return [stable] * 2
        return [wording.both(stable, rule.words(f"succedent_{state}")) for state in _STATES]


def _group(cells: Cells, table: int) -> Share:
    return Share.of(cells, f"a{table}", f"b{table}")


def _bracketed(cedent: str) -> str:
    """A cedent that can be joined to another by "&"."""
    return f"({cedent})" if " | " in cedent else cedent
