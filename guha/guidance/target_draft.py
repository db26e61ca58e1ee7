"""The ordinary task that `target` stands for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from guha.guidance.columns import Advice, ProposedAttribute
from guha.guidance.draft import (
    PRESENT,
    Draft,
    Keys,
    confirm_lines,
    literal_lines,
    neighbours,
    quantifier_lines,
)
from guha.guidance.plan import Plan, plan_search
from guha.guidance.writing import entry
from guha.tables import Floats

_FINDINGS = 10
_LEAST_VALUES_FOR_A_MEAN = 5
_MOST_NEGATED = 30  # among more categories, all but one are nearly all rows
# `x(unknown)` is offered by the number of gaps alone: a look at the target would use the held-out rows.
_LEAST_GAPS, _LEAST_GAP_SHARE = 10, 0.02


def has_mean(on_target: Advice, value: str | None) -> bool:
    attribute = on_target.attributes[0]
    is_measured = "cut_points" in attribute.spec or attribute.size >= _LEAST_VALUES_FOR_A_MEAN
    is_plain = attribute.is_number and getattr(attribute.categories, "unit", "number") == "number"
    return value is None and is_plain and is_measured


@dataclass
class TargetDraft(Draft):
    on_target: Advice  # the advice on the target's column
    value: str | None  # the one category that is asked about
    can_shuffle: bool
    must_split: bool  # a follow-up holds rows out, whatever the test

    @property
    def question(self) -> str:
        return f"with {self.on_target.column}"

    @property
    def length(self) -> int:
        return self.plan.length

    @property
    def outcomes(self) -> Sequence[ProposedAttribute]:
        return self.on_target.attributes[:1]

    @property
    def _has_mean(self) -> bool:
        return has_mean(self.on_target, self.value)

    @cached_property
    def plan(self) -> Plan:
        outcome = self.outcomes[0]
        size = min(outcome.size, 4) if "cut_points" in outcome.spec else outcome.size
        searches = 1 if self._has_mean or self.value is not None or size <= 2 else size
        return plan_search(
            self._sizes, searches, self.table, can_shuffle=self.can_shuffle, must_split=self.must_split
        )

    def spec(self, attribute: ProposedAttribute) -> Keys:
        if attribute is not self.outcomes[0]:
            return attribute.spec | ({"cut_points": self.plan.cut_points} if _is_cut(attribute) else {})
        own = {key: value for key, value in attribute.spec.items() if key != "cut_points"}
        return own if own == attribute.spec or self._has_mean else own | {"cut_points": 3}

    def literal(self, attribute: ProposedAttribute, advice: Advice) -> Keys:
        keys: Keys = {}
        if attribute.cyclic:
            keys = neighbours(attribute, attribute.size)
        elif attribute.is_scale:
            keys = {"cuts": "all", "bands": True} if attribute.is_number else {"cuts": "all"}
        elif 2 < attribute.size <= _MOST_NEGATED:
            keys = {"sign": "both"}
        has_gaps = advice.gaps >= max(_LEAST_GAPS, _LEAST_GAP_SHARE * self.table.cases) and attribute.size > 1
        return {**keys, "unknown": True} if has_gaps and attribute is advice.attributes[0] else keys

    def _sizes(self, cut_points: int) -> tuple[Floats, Floats]:
        literals, kinds = np.zeros((2, len(self.attributes), 3))
        for place, (attribute, advice) in enumerate(self.attributes):
            keys = self.literal(attribute, advice)
            size = min(attribute.size, cut_points + 1) if _is_cut(attribute) else attribute.size
            single = size * (2 if "cuts" in keys or "sign" in keys else keys.get("cyclic", 1))
            literals[place, 1:] = single, size * size / 2 * ("bands" in keys)
            kinds[place, 1:] = 1 + ("unknown" in keys), "bands" in keys
        return literals, kinds

    def _rest(self) -> list[Iterator[str]]:
        outcome = self._mean() if self._has_mean else self._succedent()
        return [outcome, self._quantifiers(), self._select(), confirm_lines(self.plan.confirm)]

    def _mean(self) -> Iterator[str]:
        yield "# The right side: the number whose mean is high or low in such a group."
        yield "procedure: means"
        yield from entry("target", self.outcomes[0].name)

    def _succedent(self) -> Iterator[str]:
        [outcome], literal = self.outcomes, dict[str, object]()
        if self.value is not None:
            literal = {"category": self.value}
        elif self.on_target.is_rare_flag and self.items:
            literal = dict(PRESENT)
        elif outcome.is_scale and not outcome.cyclic and (outcome.size > 3 or not outcome.is_number):
            literal = {"cuts": 2 if "cut_points" in outcome.spec else outcome.size // 2}
        yield "# The right side: the fact to explain."
        if literal:
            yield from ["succedent:", *literal_lines({outcome.name: literal})]
        else:
            yield from entry("succedent", outcome.name)

    def _quantifiers(self) -> Iterator[str]:
        cases = self.table.cases
        if self._has_mean:
            base = 5 if cases < 100 else 10 if cases < 2000 else 20
            return quantifier_lines(
                base=(base, "the group has at least this many rows"),
                impact=({"at_least": 0, "absolute": True}, "its mean may be higher or lower"),
            )
        if self.value is not None:
            return quantifier_lines(
                outside_average=(0.1, "it is at least 10% more or less common than usual")
            )
        return quantifier_lines(
            base=(min(5, max(cases // 10, 1)), "at least this many rows have both sides"),
            odds_ratio=(1.2, "the left side raises the odds of the right side at least so many times"),
        )

    def _select(self) -> Iterator[str]:
        yield "# Keep the rules in which each fact matters, and which add to those before them."
        yield from entry("select", {"findings": _FINDINGS})


def _is_cut(attribute: ProposedAttribute) -> bool:
    is_numeric_scale = attribute.is_number and attribute.is_scale
    return "cut_points" in attribute.spec or (is_numeric_scale and not attribute.is_declared)
