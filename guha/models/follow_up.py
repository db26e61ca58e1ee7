"""Models with the short list's rules among their predictors, fitted on cases that the search did not see."""

from collections.abc import Collection

import numpy as np
import polars as pl

from guha.data.cases import Cases
from guha.data.catalog import Catalog
from guha.errors import DataError
from guha.models.fitting import Model, model_of
from guha.models.variables import Variables
from guha.rules.coverage import covering_roles, indicator_names, indicators
from guha.rules.findings import LEAD_SIZES, Analysis, Findings
from guha.rules.table import Rules
from guha.task.searches import FourFoldTask
from guha.task.statistics import FollowUp

_REUSED = (
    " Confirmed rules come first in that list, and the same rows confirmed them, so the model's figures for "
    "the rules are somewhat optimistic."
)


class FollowUps:
    """Making them tries each model with a random stand-in for the rules, so that no search is wasted."""

    def __init__(self, task: FourFoldTask, section: FollowUp, searched: Catalog, held_out: Cases) -> None:
        self._held_out = held_out
        self._confirms_on_them = task.confirm is not None and task.confirm.method == "holdout"
        variables = Variables(task, searched)
        self.attributes = variables.attributes  # those whose categories the models use
        self._models: dict[str, tuple[Model, int]] = {}
        stand_in = pl.Series("the rules", np.random.default_rng(0).random(held_out.whole.table.height))
        for name, settings in section:
            if settings:
                model = model_of(settings, variables, ("follow_up", name))
                model.fit(held_out, [stand_in])
                self._models[name] = model, settings.rules

    def fit(self, findings: Findings) -> tuple[dict[str, Analysis], list[str]]:
        """The analyses, and a remark on each."""
        analyses: dict[str, Analysis] = {}
        remarks = []
        for name, (model, count) in self._models.items():
            rules = _leading(findings, count, model.outcomes)
            columns = indicators(rules, self._held_out.whole.table, findings.missing)
            try:
                analyses[name] = model.fit(self._held_out, columns.get_columns())
            except DataError as error:  # the rules are still worth having
                remarks.append(f"The {name} model could not be fitted with the rules found. {error.message}")
            else:
                remark = f"The {name} model is fitted on the held-out rows, {_with(rules, count)}"
                remarks.append(remark + _REUSED * (self._confirms_on_them and len(rules) > 0))
        return analyses, remarks


def _with(rules: Rules, wanted: int) -> str:
    if not (taken := len(rules)):
        return "without rules: none was found that can serve as a predictor."
    which = "the first rule" if taken == 1 else f"each of the first {taken} rules"
    fewer = f" ({wanted} were asked for, but no more can serve)" if taken < wanted else ""
    return f"with an indicator for {which} of the short list{fewer}."


def _leading(findings: Findings, count: int, outcomes: Collection[str]) -> Rules:
    """The first rules that the reader is shown, of those that differ in their antecedents or conditions."""
    shown = dict.fromkeys(rule for size in LEAD_SIZES for rule in findings.lead(size).rules.tolist())
    eligible = _blind_to(findings.rules.take(np.fromiter(shown, np.intp)), outcomes)
    return eligible.take(indicator_names(eligible).arg_unique().to_numpy().astype(np.intp)[:count])


def _blind_to(rules: Rules, outcomes: Collection[str]) -> Rules:
    """The rules whose indicators are not made from the very columns that they are to predict."""
    sees = np.zeros(len(rules), np.bool_)
    for cedents in (rules.cedents[role] for role in covering_roles(rules)):
        telling = np.array(
            [False, *(literal.attribute.column in outcomes for literal in cedents.space.literals)]
        )
        sees |= telling[cedents.ids].any(axis=1)
    return rules.take(np.flatnonzero(~sees)) if sees.any() else rules
