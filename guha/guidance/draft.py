"""The text of a first task, with comments for someone who has never seen one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from guha.data.cells import quoted
from guha.data.table import Table
from guha.guidance.columns import Advice, ProposedAttribute
from guha.guidance.thresholds import Thresholds
from guha.guidance.writing import comment, entry
from guha.task.document import read_document
from guha.task.schema import FourFoldTask, parse_task

Literals = Mapping[str, Mapping[str, Any]]

_LEAST_CASES_TO_SPLIT = 200
_LEAST_ITEMS = 10
_PRESENT = {"category": 1}
_MEANINGS = {
    "sequence": "up to {} neighbouring categories together",
    "cyclic": "up to {} neighbours, the first following the last",
    "cuts": "its lowest or its highest categories",
    "category": "only where it is {}",
}


@dataclass
class Draft:
    table: Table
    advice: Sequence[Advice]  # on all columns but the target
    goal: Advice | None

    def task(self, thresholds: Thresholds) -> FourFoldTask:
        """What `guha run` will read."""
        task = parse_task(read_document(self.text(thresholds).encode(), "the proposed task").content)
        assert isinstance(task, FourFoldTask)
        return task

    def text(self, thresholds: Thresholds) -> str:
        sections = [
            self._heading(),
            self._data(),
            self._attributes(),
            self._antecedent(thresholds.length),
            self._succedent(),
            _quantifiers(thresholds),
            self._confirm(),
        ]
        return "\n\n".join(filter(None, map("\n".join, sections))) + "\n"

    @cached_property
    def _offers(self) -> list[ProposedAttribute]:
        return [offer for each in self.advice for offer in each.offers]

    @cached_property
    def _items(self) -> set[str]:
        """The flags of a table of purchases or symptoms, whose absence would swamp the rules."""
        flags = {each.column for each in self.advice if each.is_rare_flag}
        return flags if len(flags) >= max(_LEAST_ITEMS, len(self.advice) / 2) else set()

    def _heading(self) -> Iterator[str]:
        question = f"with {self.goal.column}" if self.goal else "together"
        yield from comment(f"What goes {question} in {self.table.name}?")
        yield "#"
        yield "#   guha check task.yaml                 shows the categories and the size of the search"
        yield "#   guha run task.yaml -o report.html    finds the rules"

    def _data(self) -> Iterator[str]:
        keys = self.table.spec.model_dump(exclude_defaults=True)
        if list(keys) == ["path"]:
            yield from entry("data", keys["path"])
            return
        yield "data:"
        for key, value in keys.items():
            yield from entry(key, value, depth=1)

    def _attributes(self) -> Iterator[str]:
        offers = [*self._offers, *(self.goal.offers if self.goal else ())]
        if declared := [offer for offer in offers if offer.spec]:
            yield "# How columns become categories. These are guesses: look them over."
            yield "# Any other column has a category for each of its values."
            yield "attributes:"
        for offer in declared:
            yield from entry(offer.name, offer.spec, offer.remark, depth=1)

    def _antecedent(self, length: int) -> Iterator[str]:
        yield '# The left side of a rule: facts about a row, joined by "and".'
        yield "antecedent:"
        yield from entry("length", length, "at most this many facts", depth=1)
        yield from self._any_column({offer.name: offer.literal for offer in self._offers})
        for each in self.advice:
            if each.objection:
                yield from comment(f"Left out {quoted([each.column])}: {each.objection}", depth=1)

    def _succedent(self) -> Iterator[str]:
        yield "# The right side: the fact to explain."
        if self.goal is None:
            yield "# To ask about one column, write `succedent: NAME` in place of this section."
            yield "succedent:"
            yield from self._any_column({offer.name: {} for offer in self._offers})
            return
        is_item = self.goal.is_rare_flag and self._items
        literals = {offer.name: _PRESENT if is_item else offer.target_literal for offer in self.goal.offers}
        if list(literals.values()) == [{}]:
            yield from entry("succedent", next(iter(literals)))
        else:
            yield "succedent:"
            yield from _literals(literals)

    def _any_column(self, literals: Literals) -> Iterator[str]:
        """Literals by name where they differ from the rest, which a pattern stands for."""
        usual = self._items or {name for name, literal in literals.items() if not literal}
        named = {name: literal for name, literal in literals.items() if name not in usual}
        yield from _literals(named)
        if not usual:
            return
        pattern = "*"
        while self.table.find(pattern) is not None:  # a column may itself be named so
            pattern += "*"
        how = "where it is 1" if self._items else "one category at a time"
        remark = f"any {'other ' if named else ''}column, {how}"
        yield from entry(pattern, _PRESENT if self._items else None, remark, depth=2)
        excepted = [each.column for each in self.advice if each.objection]
        if excepted := excepted + [offer.name for offer in (self.goal.offers if self.goal else ())]:
            yield from entry("except", excepted, depth=1)

    def _confirm(self) -> Iterator[str]:
        yield "# A search finds some rules even in random data. This tells which of them hold up."
        if self.table.cases >= _LEAST_CASES_TO_SPLIT:
            yield from entry(
                "confirm", {"method": "holdout"}, "search half of the rows, and test on the rest"
            )
        else:
            yield from entry("confirm", {"method": "layered"}, "allow for every rule that was tried")


def _literals(literals: Literals) -> Iterator[str]:
    """Each type of coefficient is explained where it first stands."""
    yield "  literals:"
    unexplained = dict(_MEANINGS)
    for name, literal in literals.items():
        remark = "".join(unexplained.pop(kind, "").format(value) for kind, value in literal.items())
        yield from entry(name, literal or None, remark, depth=2)


def _quantifiers(thresholds: Thresholds) -> Iterator[str]:
    yield "# A rule is true if all of these hold. `guha quantifiers` lists others."
    yield "quantifiers:"
    yield from entry("base", thresholds.base, "at least this many rows have both sides", depth=1)
    remark = f"the right side is at least {thresholds.excess:.0%} more common than usual"
    yield from entry("above_average", thresholds.excess, remark, depth=1)
