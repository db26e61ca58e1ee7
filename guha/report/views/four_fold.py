"""How a 4ft rule reads."""

from collections.abc import Sequence

import polars as pl

from guha.report.glossary import TERMS
from guha.report.text import counted, number
from guha.report.views import wording
from guha.report.views.parts import Bars, Clause, Comparison, CountTable, Shown
from guha.report.views.shares import Cells, Share
from guha.report.views.view import Reading, View, estimate

_A, _B, _C, _D = map(pl.col, "abcd")


class FourFoldView(View):
    design_interval = "odds_ratio"

    def question(self) -> str:
        if len(self.findings.rules.cedents["succedent"].space.attributes) > 3:
            return "What goes with what?"
        return f"What goes with {self.subject('succedent')}?"

    def columns(self) -> Sequence[Shown]:
        (a, b, c, d), unit = map(self.cell, "abcd"), self.unit
        base_rate = (a + c) / (a + b + c + d)
        effect = Shown("lift", pl.col("lift"), "number", TERMS["lift"].meaning)
        title, explained = TERMS["confidence"]
        if self.confounders:
            meaning = f"Among {unit}s with the same {self.confounders}: 1 is no association."
            effect = Shown("adjusted odds ratio", pl.col("adjusted_odds_ratio"), "number", meaning)
        return [
            Shown(f"{unit}s", _A + _B, "count", f"The {unit}s that match the rule's “when”."),
            self.noting_weights(Shown("confidence", pl.col("confidence"), "share", explained, title)),
            self.noting_weights(
                Shown("base rate", base_rate, "share", "The share with the outcome, matching or not.")
            ),
            effect,
        ]

    def counts(self) -> Sequence[Shown]:
        unit = self.unit
        return [
            Shown(f"{unit}s with the outcome", _A, "count", "Of those that match the rule's “when”."),
            Shown(f"all {unit}s", _A + _B + _C + _D, "count", "Those that are counted, matching or not."),
            Shown(f"all {unit}s with the outcome", _A + _C, "count", "Matching or not."),
        ]

    def formula(self, rule: Reading) -> str:
        return wording.under(rule, wording.arrow(rule, rule.cells["succedent"]))

    def clauses(self) -> Sequence[Clause]:
        a, b, c, d = (self.cell(name).cast(pl.Float64) for name in "abcd")
        direction = (a * d - b * c).sign()
        link = direction.replace_strict({-1.0: "less often", 0.0: "as often", 1.0: "more often"})
        return [wording.AMONG, wording.WHEN, Clause("succedent", link)]

    def comparison(self, rule: Reading, cells: Cells) -> Comparison:
        groups = wording.one_group(rule, self.unit, rule.words("succedent"))
        compared = self.of_shares(groups, *_shares(cells))
        return compared._replace(
            effect=estimate(cells, "odds_ratio") or compared.effect,
            adjusted=estimate(cells, "adjusted_odds_ratio"),
        )

    def says(self, rule: Reading, cells: Cells) -> str:
        (group, others), unit = _shares(cells), self.unit
        words, verb = rule.words("succedent"), "has" if group.count == 1 else "have"
        found = f"{group.count:,}"
        outcome = f"{found} {verb} {words}" if rule.lists_items("succedent") else f"{words} in {found}"
        where = wording.where(rule, "antecedent")
        text = f"of the {counted(group.size, unit)}{where}, {outcome} ({group.percent}"
        # Under a design, a reader cannot judge a share's precision by its counts.
        limits = self.limits(cells, "confidence", "share") if self.design else ""
        text += f"; {limits})" if limits else ")"
        overall = group + others
        everyone = f"{overall.size:,} {'such ' * bool(rule.words('condition'))}{unit}s"
        if gapped := self.with_gaps(rule):
            everyone = f"the {everyone} with a value for {gapped}"
        elif self.findings.missing in ("complete", "ignore") or not self._has_fewer_rows(rule):
            everyone = f"all {everyone}"
        else:
            everyone = f"the {everyone} where both sides are known"
        against = f", against {overall.percent} of {everyone}" if others.size or gapped else ""
        return wording.among(rule, unit, f"{text}{against}.")

    def _sentence(self, rule: Reading) -> str:
        held_out, unit = rule.held_out, self.unit
        if not held_out:
            return self.says(rule, rule.cells) + self._adjusted(rule.cells)
        if not held_out["a"] + held_out["b"]:
            return self._without_held_out_rows(rule)
        group, others = _shares(rule.cells)
        return (
            f"in the held-out {unit}s, {self.says(rule, held_out)}{self._adjusted(held_out)} The search "
            f"{unit}s gave {group.count:,} of {group.size:,} ({group.percent}), against "
            f"{(group + others).percent}."
        )

    def _has_fewer_rows(self, rule: Reading) -> bool:
        return not rule.words("condition") and sum(rule.cells[cell] for cell in "abcd") < self.findings.rows

    def _adjusted(self, cells: Cells) -> str:
        if not self.confounders:
            return ""
        odds_ratio, limits = cells["adjusted_odds_ratio"], self.limits(cells, "adjusted_odds_ratio")
        among_alike = f" Among {self.unit}s with the same {self.confounders}"
        if odds_ratio is None:
            return f"{among_alike}, there are none to compare them with."
        return f"{among_alike}, the odds ratio is {number(odds_ratio)}{f' ({limits})' * bool(limits)}."

    def count_tables(self, rule: Reading) -> Sequence[CountTable]:
        title = wording.within(rule, wording.counts_title(rule))
        names = wording.group_and_others(rule, "antecedent", self.unit)
        return [
            wording.outcome_counts(title + ending, names, rule.words("succedent"), *_shares(cells))
            for ending, cells in wording.by_part(rule, self.unit)
        ]

    def charts(self, rule: Reading) -> Sequence[Bars]:
        title = wording.within(rule, f"How often {rule.words('succedent')}")
        names = wording.group_and_others(rule, "antecedent", self.unit)
        return [
            wording.outcome_bars(rule, title + ending, names, *_shares(cells))
            for ending, cells in wording.by_part(rule, self.unit)
        ]


def _shares(cells: Cells) -> tuple[Share, Share]:
    """Those of the group, and of the others."""
    return Share.of(cells, "a", "b"), Share.of(cells, "c", "d")
