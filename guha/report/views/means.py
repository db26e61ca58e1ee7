"""How a group with an unusual mean reads."""

from collections.abc import Mapping, Sequence

import polars as pl

from guha.report.text import counted, listed, number
from guha.report.views.view import Cells, CountTable, Reading, Shown, View
from guha.report.views.wording import among, under, where


class MeansView(View):
    def question(self) -> str:
        return f"Where is the mean of {self.subject('target')} high or low?"

    def columns(self) -> Sequence[Shown]:
        unit = self.unit
        effect = Shown(
            "difference", pl.col("mean") - pl.col("rest_mean"), "number", "The one less the other."
        )
        if confounders := listed(self.findings.confirm.adjust_for):
            meaning = f"Among {unit}s with the same {confounders}: 0 is no association."
            effect = Shown("adjusted difference", pl.col("adjusted_difference"), "number", meaning)
        return [
            Shown(f"{unit}s", pl.col("n"), "count", f"The {unit}s that match the rule's “when”."),
            Shown("mean", pl.col("mean"), "number", "The target's mean in those."),
            Shown("mean of others", pl.col("rest_mean"), "number", f"Its mean in the other {unit}s."),
            effect,
        ]

    def formula(self, rule: Reading) -> str:
        return under(rule, f"{rule.cells['antecedent'] or 'all rows'} → {rule.cells['target']}")

    def clauses(self, rule: Reading) -> Mapping[str, str | list[str]]:
        mean, overall = rule.cells["mean"], rule.cells["overall_mean"]
        link = "lower" if mean < overall else "higher" if mean > overall else "as usual"
        return {
            "among": rule.conjuncts("condition"),
            "when": rule.conjuncts("antecedent") or "any row",
            link: f"mean {rule.cells['target']}",
        }

    def says(self, rule: Reading, cells: Cells) -> str:
        text = f"the {counted(cells['n'], self.unit)}{where(rule, 'antecedent')} have a mean {cells['target']} of "
        text += number(cells["mean"])
        if cells["rest_n"]:
            text += f", against {number(cells['rest_mean'])} in the other {cells['rest_n']:,}"
        if cells.get("adjusted_difference") is not None:
            text += (
                f". Among {self.unit}s with the same {listed(self.findings.confirm.adjust_for)}, the difference "
                f"is {number(cells['adjusted_difference'])}"
            )
        return among(rule, self.unit, f"{text}.")

    def grids(self, rule: Reading) -> Sequence[CountTable]:
        return ()
