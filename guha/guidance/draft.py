"""The text of a proposed task, with comments for someone who has never seen one."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isqrt
from typing import Any

from guha.data.cells import quoted
from guha.data.table import Table
from guha.guidance.columns import Advice, ProposedAttribute
from guha.guidance.plan import can_split
from guha.guidance.writing import comment, entry
from guha.task.data import DESIGNS_WEIGHT
from guha.task.design import Design, DesignSpec

Keys = Mapping[str, Any]

PRESENT = {"category": 1}
_LEAST_ITEMS = 10
_OPEN_CUT_POINTS, _LONGEST_SEQUENCE, _OPEN_RULES, _MOST_FOR_PAIRS = 4, 4, 5000, 300
_MEANINGS = {
    "sequence": "up to {} neighbouring categories together",
    "cyclic": "up to {} neighbours, the first following the last",
    "cuts": "its lower or its higher values",
    "bands": "a range between two cuts",
    "unknown": "having no value",
    "sign": "each category, or all but one",
    "category": "only where it is {}",
}


@dataclass
class Draft(ABC):
    table: Table
    design: Design | None
    advice: Sequence[Advice]  # on the columns that may describe a group

    def text(self) -> str:
        sections = [self._heading(), self._data(), self._design(), self._attributes(), self._antecedent()]
        sections += self._rest()
        return "\n\n".join(filter(None, map("\n".join, sections))) + "\n"

    @property
    @abstractmethod
    def question(self) -> str: ...

    @property
    @abstractmethod
    def length(self) -> int: ...

    @abstractmethod
    def spec(self, attribute: ProposedAttribute) -> Keys: ...

    @abstractmethod
    def literal(self, attribute: ProposedAttribute, advice: Advice) -> Keys: ...

    @abstractmethod
    def _rest(self) -> list[Iterator[str]]:
        """The sections after the antecedent."""

    @property
    def outcomes(self) -> Sequence[ProposedAttribute]:
        """The attributes that only stand on the right."""
        return ()

    @cached_property
    def attributes(self) -> list[tuple[ProposedAttribute, Advice]]:
        return [(attribute, each) for each in self.advice for attribute in each.attributes]

    @cached_property
    def items(self) -> set[str]:
        """The flags of a table of purchases or symptoms, whose absence would swamp the rules."""
        flags = {each.column for each in self.advice if each.is_rare_flag}
        return flags if len(flags) >= max(_LEAST_ITEMS, len(self.advice) / 2) else set()

    def _heading(self) -> Iterator[str]:
        yield from comment(f"What goes {self.question} in {self.table.name}?")
        yield "#"
        yield "#   guha check task.yaml                 shows the categories and the size of the search"
        yield "#   guha run task.yaml -o report.html    finds the rules"

    def _data(self) -> Iterator[str]:
        keys = self.table.spec.model_dump(exclude_defaults=True)
        if keys.get("weight") == DESIGNS_WEIGHT:
            del keys["weight"]  # the design's weight replaces a file's own anyway
        if list(keys) == ["path"]:
            yield from entry("data", keys["path"])
            return
        yield from ["data:"] * bool(keys)
        for key, value in keys.items():
            yield from entry(key, value, depth=1)

    def _design(self) -> Iterator[str]:
        if isinstance(self.design, DesignSpec):
            yield "# How the rows were sampled. Check this against the documentation of the data."
            yield from entry("design", self.design.columns)
        elif self.design:
            yield from entry("design", self.design)

    def _attributes(self) -> Iterator[str]:
        attributes = [*(attribute for attribute, _ in self.attributes), *self.outcomes]
        if declared := [attribute for attribute in attributes if self.spec(attribute)]:
            yield "# How columns become categories. These are guesses: look them over."
            yield "# Any other column has a category for each of its values."
            yield "attributes:"
        for attribute in declared:
            yield from entry(attribute.name, self.spec(attribute), attribute.remark, depth=1)

    def _antecedent(self) -> Iterator[str]:
        yield '# The left side of a rule: facts about a row, joined by "and".'
        yield "antecedent:"
        yield from entry("length", self.length, "at most this many facts", depth=1)
        yield from self._any_column(
            {attribute.name: self.literal(attribute, each) for attribute, each in self.attributes}
        )
        for each in self.advice:
            if each.objection:
                yield from comment(f"Left out {quoted([each.column])}: {each.objection}", depth=1)

    def _any_column(self, literals: Mapping[str, Keys]) -> Iterator[str]:
        """Literals by name where they differ from the rest, which a pattern stands for."""
        usual = self.items or {name for name, literal in literals.items() if not literal}
        named = {name: literal for name, literal in literals.items() if name not in usual}
        yield from literal_lines(named)
        if not usual:
            return
        pattern = "*"
        while self.table.find(pattern) is not None:  # a column may itself be named so
            pattern += "*"
        how = "where it is 1" if self.items else "one category at a time"
        remark = f"any {'other ' if named else ''}column, {how}"
        yield from entry(pattern, PRESENT if self.items else None, remark, depth=2)
        excepted = [name for each in self.advice if each.objection for name in each.names or [each.column]]
        if excepted := excepted + [attribute.name for attribute in self.outcomes]:
            yield from entry("except", excepted, depth=1)


class OpenDraft(Draft):
    """A task without a target, in which every column stands on both sides."""

    question = "together"

    @property
    def length(self) -> int:
        return 2 if self.items or len(self.attributes) <= _MOST_FOR_PAIRS else 1

    def spec(self, attribute: ProposedAttribute) -> Keys:
        return attribute.spec | ({"cut_points": _OPEN_CUT_POINTS} if "cut_points" in attribute.spec else {})

    def literal(self, attribute: ProposedAttribute, advice: Advice) -> Keys:
        size = min(attribute.size, _OPEN_CUT_POINTS + 1) if "cut_points" in attribute.spec else attribute.size
        return neighbours(attribute, size) if attribute.is_scale else {}

    def _rest(self) -> list[Iterator[str]]:
        confirm = confirm_lines({"method": "holdout" if can_split(self.table) else "layered"})
        return [self._succedent(), self._quantifiers(), confirm]

    def _succedent(self) -> Iterator[str]:
        yield "# The right side: the fact to explain. To ask about one column, run `guha init` with --target."
        yield "succedent:"
        yield from self._any_column({attribute.name: {} for attribute, _ in self.attributes})

    def _quantifiers(self) -> Iterator[str]:
        base = int(float(f"{max(isqrt(self.table.cases) // 2, 1):.1g}"))
        # Under a design, a test is refused, since it takes the rows for independent.
        name, least = ("leverage", 0.001) if self.table.sample else ("chi_square", 0.5)
        yield from quantifier_lines(
            base=(base, "at least this many rows have both sides"),
            **{name: (least, "they go together; this also ranks the rules")},
        )
        yield from entry("select", {"top": _OPEN_RULES}, "keep the best")


def neighbours(attribute: ProposedAttribute, size: int) -> Keys:
    return {"cyclic" if attribute.cyclic else "sequence": min((size + 1) // 2, _LONGEST_SEQUENCE)}


def quantifier_lines(**quantifiers: tuple[object, str]) -> Iterator[str]:
    yield "# A rule is true if all of these hold. `guha quantifiers` lists others."
    yield "quantifiers:"
    for name, (value, remark) in quantifiers.items():
        yield from entry(name, value, remark, depth=1)


def confirm_lines(confirm: Keys) -> Iterator[str]:
    meanings = {
        "holdout": "search some of the rows, and test on the rest",
        "layered": "allow for every rule that was tried",
        "permutation": "compare with searches on shuffled rows",
    }
    yield "# A search finds some rules even in random data. This tells which of them hold up."
    yield from entry("confirm", confirm, meanings[confirm["method"]])


def literal_lines(literals: Mapping[str, Keys]) -> Iterator[str]:
    """Each type of coefficient is explained where it first stands."""
    yield "  literals:"
    unexplained = dict(_MEANINGS)
    for name, literal in literals.items():
        remarks = (unexplained.pop(kind, "").format(value) for kind, value in literal.items())
        yield from entry(name, literal or None, "; ".join(filter(None, remarks)), depth=2)
