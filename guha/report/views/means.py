"""How a group with an unusual mean reads."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl

from guha.language.notation import spell_name
from guha.report.glossary import TERMS
from guha.report.text import counted, number
from guha.report.views import wording
from guha.report.views.parts import Bars, Clause, Comparison, Estimate, Scale, Shown
from guha.report.views.shares import Cells
from guha.report.views.view import Reading, View, estimate
from guha.rules.effects import differences
from guha.tables import Sums


class MeansView(View):
    outcome_roles = ("target",)
    scale = Scale(
        *TERMS["difference"],
        "Welch's method",
        neutral=0,
        adjustment=", weighting the strata as a regression would",
    )
    figure, weighted_figure = "Mean", "Weighted mean"
    design_interval = "difference"
    design_scale = scale._replace(
        method="Wald's method, with the design's standard error and a t distribution",
        adjustment=", by a regression on the group and those attributes under the design",
    )

    def question(self) -> str:
        return f"Where is the mean of {self.subject('target')} high or low?"

    def columns(self) -> Sequence[Shown]:
        unit = self.unit
        effect = Shown(
            "difference", pl.col("mean") - pl.col("rest_mean"), "number", "The one less the other."
        )
        if self.confounders:
            meaning = f"Among {unit}s with the same {self.confounders}: 0 is no association."
            effect = Shown("adjusted difference", pl.col("adjusted_difference"), "number", meaning)
        return [
            Shown(f"{unit}s", pl.col("n"), "count", f"The {unit}s that match the rule's “when”."),
            self.noting_weights(Shown("mean", pl.col("mean"), "number", "The target's mean in those.")),
            self.noting_weights(
                Shown("mean of others", pl.col("rest_mean"), "number", f"Its mean in the other {unit}s.")
            ),
            effect,
        ]

    def formula(self, rule: Reading) -> str:
        return wording.under(rule, wording.arrow(rule, spell_name(rule.cells["target"])))

    def clauses(self) -> Sequence[Clause]:
        direction = (pl.col("mean") - pl.col("overall_mean")).sign()
        link = direction.replace_strict({-1.0: "lower mean", 1.0: "higher mean"}, default="usual mean")
        return [wording.AMONG, wording.WHEN, Clause("target", link)]

    def comparison(self, rule: Reading, cells: Cells) -> Comparison:
        return Comparison(
            wording.one_group(rule, self.unit, cells["target"]),
            cells["n"],
            cells["n"] + cells["rest_n"],
            number(cells["mean"]),
            number(cells["rest_mean"]),
            estimate(cells, "difference") or self._difference(cells),
            estimate(cells, "adjusted_difference"),
        )

    def _difference(self, cells: Cells) -> Estimate:
        sums = []
        for side in ("", "rest_"):
            n, mean, deviation = (cells[side + name] or 0 for name in ("n", "mean", "deviation"))
            sums += [n, n * mean, (n - 1) * deviation**2]
        one_stratum = Sums(*np.reshape(sums, (-1, 1, 1)).astype(np.float64))
        return self.from_counts(differences(one_stratum, self.findings.confirm.alpha), "difference")

    def says(self, rule: Reading, cells: Cells) -> str:
        group = counted(cells["n"], self.unit) + wording.where(rule, "antecedent")
        text = f"the {group} have a mean {cells['target']} of {number(cells['mean'])}"
        if limits := self.limits(cells, "mean"):
            text += f" ({limits})"
        if cells["rest_n"]:
            text += f", against {number(cells['rest_mean'])} in the other {cells['rest_n']:,}"
        if (adjusted := cells.get("adjusted_difference")) is not None:
            alike = f"{self.unit}s with the same {self.confounders}"
            text += f". Among {alike}, the difference is {number(adjusted)}"
        return wording.among(rule, self.unit, f"{text}.")

    def charts(self, rule: Reading) -> Sequence[Bars]:
        title = wording.within(rule, f"Mean {rule.cells['target']}")
        return [self._bars(rule, title + ending, cells) for ending, cells in wording.by_part(rule, self.unit)]

    def _bars(self, rule: Reading, title: str, cells: Cells) -> Bars:
        names = [*wording.group_and_others(rule, "antecedent", self.unit), wording.TOGETHER]
        sizes = cells["n"], cells["rest_n"], cells["n"] + cells["rest_n"]
        labels = [wording.sized(rule, name, size) for name, size in zip(names, sizes, strict=True)]
        note = wording.chart_note(rule, "Means")
        return Bars(title, labels, {"mean": _means(cells)}, labels[-1], "number", note)


def _means(cells: Cells) -> list[float]:
    return [
        math.nan if cells[name] is None else cells[name] for name in ("mean", "rest_mean", "overall_mean")
    ]
