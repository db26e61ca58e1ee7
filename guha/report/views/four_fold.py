"""How a 4ft rule reads."""

from collections.abc import Sequence

import polars as pl

from guha.report.glossary import TERMS
from guha.report.text import capitalized, counted, listed, number, ratio, share
from guha.report.views.parts import Bars, Clause, Comparison, CountTable, Groups, Shown
from guha.report.views.view import Cells, Reading, View, estimate
from guha.report.views.wording import (
    AMONG,
    WHEN,
    among,
    group_and_others,
    outcome_bars,
    samples,
    where,
    within,
)

_A, _B, _C, _D = map(pl.col, "abcd")


class FourFoldView(View):
    def question(self) -> str:
        if len(self.findings.rules.cedents["succedent"].space.attributes) > 3:
            return "What goes with what?"
        return f"What goes with {self.subject('succedent')}?"

    def columns(self) -> Sequence[Shown]:
        base_rate, unit = (_A + _C) / (_A + _B + _C + _D), self.unit
        effect = Shown("lift", pl.col("lift"), "number", TERMS["lift"].meaning)
        title, explained = TERMS["confidence"]
        if self._confounders:
            meaning = f"Among {unit}s with the same {self._confounders}: 1 is no association."
            effect = Shown("adjusted odds ratio", pl.col("adjusted_odds_ratio"), "number", meaning)
        return [
            Shown(f"{unit}s", _A + _B, "count", f"The {unit}s that match the rule's “when”."),
            Shown("confidence", pl.col("confidence"), "share", explained, title),
            Shown("base rate", base_rate, "share", "The share with the outcome, matching or not."),
            effect,
        ]

    def counts(self) -> Sequence[Shown]:
        unit = self.unit
        return [
            Shown(f"{unit}s with the outcome", _A, "count", "Of those that match the rule's “when”."),
            Shown(f"all {unit}s", _A + _B + _C + _D, "count", "Those that are counted, matching or not."),
            Shown(f"all {unit}s with the outcome", _A + _C, "count", "Matching or not."),
        ]

    @property
    def _confounders(self) -> str:
        return listed(self.findings.confirm.adjust_for)

    def formula(self, rule: Reading) -> str:
        antecedent, succedent, condition = (
            rule.cells[role] for role in ("antecedent", "succedent", "condition")
        )
        return f"{antecedent or 'all rows'} → {succedent}" + (f" / {condition}" if condition else "")

    def clauses(self) -> Sequence[Clause]:
        leaning = (_A.cast(pl.Float64) * _D - _B.cast(pl.Float64) * _C).sign()
        link = leaning.replace_strict({-1.0: "less often", 0.0: "as often", 1.0: "more often"})
        return [AMONG, WHEN, Clause("succedent", link)]

    def comparison(self, rule: Reading, cells: Cells) -> Comparison:
        group = rule.words("antecedent") or f"all {self.unit}s"
        groups = Groups(group, rule.words("succedent"), among=rule.words("condition"))
        compared = self.of_shares(groups, *_table(cells))
        return compared._replace(
            effect=estimate(cells, "odds_ratio") or compared.effect,
            adjusted=estimate(cells, "adjusted_odds_ratio"),
        )

    def says(self, rule: Reading, cells: Cells) -> str:
        (a, b, c, d), unit = _table(cells), self.unit
        words, verb = rule.words("succedent"), "has" if a == 1 else "have"
        outcome = f"{a:,} {verb} {words}" if rule.lists_items("succedent") else f"{words} in {a:,}"
        text = f"of the {counted(a + b, unit)}{where(rule, 'antecedent')}, {outcome}"
        text += f" ({share(ratio(a, a + b))})"
        everyone = f"{a + b + c + d:,} {'such ' * bool(rule.words('condition'))}{unit}s"
        if gapped := self.with_gaps(rule):
            everyone = f"the {everyone} with a value for {gapped}"
        elif self.findings.missing in ("complete", "ignore") or not self._has_fewer_rows(rule):
            everyone = f"all {everyone}"
        else:
            everyone = f"the {everyone} where both sides are known"
        against = f", against {share(ratio(a + c, a + b + c + d))} of {everyone}" if c + d or gapped else ""
        return among(rule, unit, f"{text}{against}.")

    def sentence(self, rule: Reading) -> str:
        held_out, unit = rule.held_out, self.unit
        if not held_out:
            text = self.says(rule, rule.cells)
        elif not held_out["a"] + held_out["b"]:
            text = f"no held-out {unit} matches. In the search {unit}s, {self.says(rule, rule.cells)}"
        else:
            a, b, c, d = _table(rule.cells)
            text = (
                f"in the held-out {unit}s, {self.says(rule, held_out)}{self._adjusted(held_out)} The search "
                f"{unit}s gave {a:,} of {a + b:,} ({share(ratio(a, a + b))}), against "
                f"{share(ratio(a + c, a + b + c + d))}."
            )
        return capitalized(text)

    def _has_fewer_rows(self, rule: Reading) -> bool:
        return not rule.words("condition") and sum(_table(rule.cells)) < self.findings.rows

    def _adjusted(self, held_out: Cells) -> str:
        if not self._confounders:
            return ""
        odds_ratio, low, high = (held_out[f"adjusted_odds_ratio{end}"] for end in ("", "_low", "_high"))
        among_alike = f" Among {self.unit}s with the same {self._confounders}"
        if odds_ratio is None:
            return f"{among_alike}, there are none to compare them with."
        level = 1 - self.findings.confirm.alpha
        interval = "" if low is None else f" ({100 * level:g}% interval {number(low)} to {number(high)})"
        return f"{among_alike}, the odds ratio is {number(odds_ratio)}{interval}."

    def grids(self, rule: Reading) -> Sequence[CountTable]:
        outcomes, names = (
            [rule.words("succedent"), "otherwise"],
            group_and_others(rule, "antecedent", self.unit),
        )
        return [
            CountTable(within(rule, "Counts") + ending, "group", names, outcomes, _as_rows(cells))
            for ending, cells in samples(rule, self.unit)
        ]

    def charts(self, rule: Reading) -> Sequence[Bars]:
        title = within(rule, f"How often {rule.words('succedent')}")
        names = group_and_others(rule, "antecedent", self.unit)
        return [
            outcome_bars(title + ending, names, *_table(cells)) for ending, cells in samples(rule, self.unit)
        ]


def _table(cells: Cells) -> list[int]:
    return [cells[cell] for cell in "abcd"]


def _as_rows(cells: Cells) -> list[list[int]]:
    return [_table(cells)[:2], _table(cells)[2:]]
