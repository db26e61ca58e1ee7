"""How a 4ft rule reads."""

from collections.abc import Mapping, Sequence

import polars as pl

from guha.report.text import counted, listed, number, ratio, share
from guha.report.views.view import Bars, Cells, CountTable, Reading, Shown, View
from guha.report.views.wording import among, matching_and_other, outcome_bars, samples, where

_A, _B, _C, _D = map(pl.col, "abcd")


class FourFoldView(View):
    def question(self) -> str:
        if len(self.findings.rules.cedents["succedent"].space.attributes) > 3:
            return "What goes with what?"
        return f"What goes with {self.subject('succedent')}?"

    def columns(self) -> Sequence[Shown]:
        base_rate, unit = (_A + _C) / (_A + _B + _C + _D), self.unit
        effect = Shown(
            "lift", pl.col("lift"), "number", "Confidence over base rate: 2 is twice as often as usual."
        )
        if self._confounders:
            meaning = f"Among {unit}s with the same {self._confounders}: 1 is no association."
            effect = Shown("adjusted odds ratio", pl.col("adjusted_odds_ratio"), "number", meaning)
        return [
            Shown(f"{unit}s", _A + _B, "count", f"The {unit}s that match the rule's “when”."),
            Shown("confidence", pl.col("confidence"), "share", "The share of those with the outcome."),
            Shown("base rate", base_rate, "share", "The share with the outcome, matching or not."),
            effect,
        ]

    @property
    def _confounders(self) -> str:
        return listed(self.findings.confirm.adjust_for)

    def formula(self, rule: Reading) -> str:
        antecedent, succedent, condition = (
            rule.cells[role] for role in ("antecedent", "succedent", "condition")
        )
        return f"{antecedent or 'all rows'} → {succedent}" + (f" / {condition}" if condition else "")

    def clauses(self, rule: Reading) -> Mapping[str, str | list[str]]:
        a, b, c, d = (rule.cells[cell] for cell in "abcd")
        link = "less often" if a * d < b * c else "more often" if a * d > b * c else "as often"
        return {
            "among": rule.conjuncts("condition"),
            "when": rule.conjuncts("antecedent") or "any row",
            link: rule.conjuncts("succedent"),
        }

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
        return text[0].upper() + text[1:]

    def _has_fewer_rows(self, rule: Reading) -> bool:
        return not rule.words("condition") and sum(_table(rule.cells)) < self.findings.rows

    def _adjusted(self, held_out: Cells) -> str:
        if not self._confounders:
            return ""
        estimate, low, high = (held_out[f"adjusted_odds_ratio{end}"] for end in ("", "_low", "_high"))
        among_alike = f" Among {self.unit}s with the same {self._confounders}"
        if estimate is None:
            return f"{among_alike}, there are none to compare them with."
        level = 1 - self.findings.confirm.alpha
        interval = "" if low is None else f" ({100 * level:g}% interval {number(low)} to {number(high)})"
        return f"{among_alike}, the odds ratio is {number(estimate)}{interval}."

    def grids(self, rule: Reading) -> Sequence[CountTable]:
        outcomes = [rule.words("succedent"), "otherwise"]
        return [
            CountTable(f"Four-fold table{ending}", matching_and_other(self.unit), outcomes, _as_rows(cells))
            for ending, cells in samples(rule, self.unit)
        ]

    def charts(self, rule: Reading) -> Sequence[Bars]:
        return [
            outcome_bars(f"How often {rule.words('succedent')}{ending}", self.unit, *_table(cells))
            for ending, cells in samples(rule, self.unit)
        ]


def _table(cells: Cells) -> list[int]:
    return [cells[cell] for cell in "abcd"]


def _as_rows(cells: Cells) -> list[list[int]]:
    return [_table(cells)[:2], _table(cells)[2:]]
