"""Models with the best rules among their predictors, fitted on cases that did not choose those rules."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import polars as pl

from guha.data.cases import Cases
from guha.data.catalog import Catalog
from guha.errors import DataError
from guha.models.fitting import Model, model_of
from guha.models.variables import Variables
from guha.rules.coverage import covering_roles, indicator_names, indicators
from guha.rules.findings import Analysis, Findings
from guha.rules.table import Rules
from guha.task.schema import FourFoldTask
from guha.task.statistics import FollowUp


class FollowUps:
    """Making them tries each model with a random stand-in for the rules, so that no search is wasted."""

    def __init__(self, task: FourFoldTask, section: FollowUp, searched: Catalog, held_out: Cases) -> None:
        self._held_out, self._frequencies = held_out, held_out.whole_frequencies()
        variables = Variables(task, searched)
        self.attributes = variables.attributes  # those whose categories the models use
        self._models: dict[str, tuple[Model, int]] = {}
        stand_in = pl.Series("the rules", np.random.default_rng(0).random(len(self._frequencies)))
        for name, settings in section:
            if settings:
                model = model_of(settings, variables, ("follow_up", name))
                model.fit(self._frequencies, [stand_in])
                self._models[name] = model, settings.rules

    def fit(self, findings: Findings) -> tuple[dict[str, Analysis], list[str]]:
        """The analyses, and a remark on each. `findings` must hold nothing from the held-out cases."""
        analyses: dict[str, Analysis] = {}
        remarks = []
        for name, (model, count) in self._models.items():
            rules = _leading(findings, count, model.outcomes)
            columns = indicators(rules, self._held_out.whole.table, findings.missing)
            try:
                analyses[name] = model.fit(self._frequencies, columns.get_columns())
            except DataError as error:  # the rules are still worth having
                remarks.append(f"The {name} model could not be fitted with the rules found. {error.message}")
            else:
                remarks.append(
                    f"The {name} model is fitted on the held-out rows, {_with(columns.width, count)}."
                )
        return analyses, remarks


def _with(taken: int, wanted: int) -> str:
    if not taken:
        return "without rules: none was found that can serve as a predictor"
    which = "the best rule" if taken == 1 else f"each of the {taken} best rules"
    fewer = f" ({wanted} were asked for, but no more can serve)" if taken < wanted else ""
    return f"with an indicator for {which} of the search rows{fewer}"


def _leading(findings: Findings, count: int, outcomes: Collection[str]) -> Rules:
    """The first rules of the short list that differ in their antecedents or conditions."""
    eligible = replace(findings, rules=_blind_to(findings.rules, outcomes))
    asked = count
    while True:
        lead = eligible.rules.take(eligible.lead(asked).rules)
        distinct = indicator_names(lead).arg_unique().to_numpy().astype(np.intp)
        if len(distinct) >= count or len(lead) < asked:
            return lead.take(distinct[:count])
        asked *= 2


def _blind_to(rules: Rules, outcomes: Collection[str]) -> Rules:
    """The rules whose indicators are not made from the very columns that they are to predict."""
    sees = np.zeros(len(rules), np.bool_)
    for cedents in (rules.cedents[role] for role in covering_roles(rules)):
        telling = np.array(
            [False, *(literal.attribute.column in outcomes for literal in cedents.space.literals)]
        )
        sees |= telling[cedents.ids].any(axis=1)
    return rules.take(np.flatnonzero(~sees)) if sees.any() else rules
