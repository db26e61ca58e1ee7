"""How a 4ft rule reads."""

from collections.abc import Mapping, Sequence

import polars as pl

from guha.report.text import counted, ratio, share
from guha.report.views.view import Bars, Grid, Reading, Shown, View
from guha.report.views.wording import outcome_bars

_A, _B, _C, _D = map(pl.col, "abcd")


class FourFoldView(View):
    def question(self) -> str:
        if len(self.findings.rules.cedents["succedent"].space.attributes) > 3:
            return "What goes with what?"
        return f"What goes with {self.subject('succedent')}?"

    def columns(self) -> Sequence[Shown]:
        base_rate = (_A + _C) / (_A + _B + _C + _D)
        return [
            Shown("rows", _A + _B, "count", "The rows that match the rule's “when”."),
            Shown("confidence", pl.col("confidence"), "share", "The share of those rows with the outcome."),
            Shown("base rate", base_rate, "share", "The share with the outcome, matching or not."),
            Shown(
                "lift", pl.col("lift"), "number", "Confidence over base rate: 2 is twice as often as usual."
            ),
        ]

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

    def sentence(self, rule: Reading) -> str:
        (a, b, c, d), *held_out = _tables(rule).values()
        antecedent, condition = rule.words("antecedent"), rule.words("condition")
        text = f"Among rows where {condition}: of the " if condition else "Of the "
        text += counted(a + b, "row") + (f" where {antecedent}" if antecedent else "")
        text += f", {rule.words('succedent')} in {a:,} ({share(ratio(a, a + b))})"
        if c + d:
            rows = a + b + c + d
            everyone = f"all {rows:,} {'such rows' if condition else 'rows'}"
            if not condition and rows < self.findings.rows:
                everyone = f"the {rows:,} rows where both sides are known"
            text += f", against {share(ratio(a + c, rows))} of {everyone}"
        return " ".join([f"{text}.", *(_on_held_out_rows(*table) for table in held_out)])

    def grids(self, rule: Reading) -> Sequence[Grid]:
        outcomes = [rule.words("succedent"), "otherwise"]
        return [
            Grid(title, ["Matching rows", "Other rows"], outcomes, [[a, b], [c, d]])
            for title, (a, b, c, d) in _tables(rule).items()
        ]

    def charts(self, rule: Reading) -> Sequence[Bars]:
        tables, heading = _tables(rule), f"How often {rule.words('succedent')}"
        return [
            outcome_bars(f"{heading} ({title.lower()})" if len(tables) > 1 else heading, *table)
            for title, table in tables.items()
        ]


def _tables(rule: Reading) -> dict[str, list[int]]:
    searched = [rule.cells[cell] for cell in "abcd"]
    if "holdout_a" not in rule.cells:
        return {"Four-fold table": searched}
    return {"Search rows": searched, "Held-out rows": [rule.cells[f"holdout_{cell}"] for cell in "abcd"]}


def _on_held_out_rows(a: int, b: int, c: int, d: int) -> str:
    if not a + b:
        return "No held-out row matches."
    usual = share(ratio(a + c, a + b + c + d))
    return f"In the held-out rows: {a:,} of {a + b:,} ({share(a / (a + b))}), against {usual}."
