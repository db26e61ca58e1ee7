"""From cedents as someone typed them to cedents on one table."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from guha.data.attribute import Attribute
from guha.data.bins import Bins, Cut
from guha.data.catalog import Catalog
from guha.data.cells import parse_number
from guha.data.making import PRESENT
from guha.data.values import Values
from guha.errors import suggest
from guha.language.cedent import Cedents, CedentSpace, Literal, Part
from guha.language.notation import UNKNOWN, Item, Source, Word, WrittenCedent, WrittenLiteral, spell_name
from guha.language.roles import Role

_CUT = re.compile(r"(<=?|>=?|≤|≥) *(.+)")
_GAPS: Item = (Word(UNKNOWN, is_quoted=False),)


class _Interval(NamedTuple):
    lower: Cut | None
    upper: Cut | None

    def holds(self, number: float) -> bool:
        # Cuts sort as they lie on the line, and a number lies between its own two cuts.
        lower, upper = self.lower or (-math.inf, False), self.upper or (math.inf, True)
        return lower <= (number, False) and (number, True) <= upper


class _Misfit(Exception):
    """A literal means nothing on this table."""


class Vocabulary:
    """What some written literals mean on a table.

    An item is first of all a label of its attribute. A numeric column with any other item is cut anew, at
    every number that its literals name.
    """

    def __init__(self, places: Mapping[WrittenLiteral, tuple[Source, int]], catalog: Catalog) -> None:
        self._places, self._catalog = places, catalog
        self._meanings: dict[WrittenLiteral, tuple[Attribute, tuple[int, ...]]] = {}
        by_name: dict[str, list[WrittenLiteral]] = {}
        for literal in places:
            with self._blaming(literal):
                name = self._name(literal)
            if literal.items:
                by_name.setdefault(name, []).append(literal)
        known = len(catalog.notices)
        for attribute, literals in zip(catalog.attributes(by_name), by_name.values(), strict=True):
            self._learn(attribute, literals)
        # Typed intervals take the place of automatic bins, so how those came out is no news.
        catalog.notices[known:] = [text for text in catalog.notices[known:] if "bins in place of" not in text]

    def cedents(self, role: Role, written: Sequence[WrittenCedent]) -> Cedents:
        """These cedents in a space that holds just their literals, and keeps each in its typed order."""
        # Each place in a conjunction gets two parts: one for a lone literal, and one for a disjunction.
        rows = [
            [
                (2 * place + (len(factor) > 1), rank, literal)
                for place, factor in enumerate(cedent)
                for rank, literal in enumerate(factor)
            ]
            for cedent in written
        ]
        slots = sorted(dict.fromkeys(slot for row in rows for slot in row), key=lambda slot: slot[:2])
        sizes = {part: rank + 1 for part, rank, _ in slots}
        numbers = {part: number for number, part in enumerate(sizes)}
        literals = tuple(
            Literal(*self._meanings[literal], literal.negated, numbers[part], basic=True, exclusive=-1)
            for part, _, literal in slots
        )
        parts = tuple(Part(0, size, disjunctive=size > 1) for size in sizes.values())
        space = CedentSpace(role, literals, parts, min(map(len, rows)), max(map(len, rows)))
        id_of = {slot: number for number, slot in enumerate(slots, start=1)}
        ids = [[id_of[slot] for slot in row] + [0] * (space.width - len(row)) for row in rows]
        return Cedents.of(space, np.array(ids, np.int32))

    @contextmanager
    def _blaming(self, literal: WrittenLiteral) -> Iterator[None]:
        try:
            yield
        except _Misfit as misfit:
            source, position = self._places[literal]
            raise source.error(position, str(misfit)) from None

    def _name(self, literal: WrittenLiteral) -> str:
        if (name := self._catalog.find(literal.name)) is None:
            advice = suggest(literal.name, self._catalog.names)
            raise _Misfit(f"there is no attribute or column {literal.name!r}. {advice}")
        return name

    def _learn(self, attribute: Attribute, literals: list[WrittenLiteral]) -> None:
        items = {item: literal for literal in reversed(literals) for item in literal.items}
        found = {item: self._labelled(attribute, item) for item in items}
        if _holds_numbers(attribute) and (_has_plain_bins(attribute) or not all(found.values())):
            attribute, found = self._cut_anew(attribute, items, found)
        for literal in literals:
            with self._blaming(literal):
                chosen = (
                    each for item in literal.items for each in found[item] or _by_number(attribute, item)
                )
                categories = tuple(dict.fromkeys(chosen))
                if len(attribute.labels) in categories and (categories[1:] or literal.negated):
                    raise _Misfit(f"`{UNKNOWN}` stands alone, as in {spell_name(attribute.name)}({UNKNOWN})")
            self._meanings[literal] = attribute, categories

    def _labelled(self, attribute: Attribute, item: Item) -> Sequence[int]:
        """The categories that an item names by their labels, if it does."""
        first, last = (attribute.category(word.text) for word in (item[0], item[-1]))
        if item == _GAPS and (first is None or self._catalog.counts(attribute)[-1]):
            return [len(attribute.labels)]
        if (whole := attribute.category("..".join(word.text for word in item))) is not None:
            return [whole]
        if first is None or last is None or not attribute.ordered or last >= attribute.scale_size:
            return []
        return range(first, last + 1)

    def _cut_anew(
        self, attribute: Attribute, items: Mapping[Item, WrittenLiteral], found: Mapping[Item, Sequence[int]]
    ) -> tuple[Attribute, dict[Item, Sequence[int]]]:
        old, intervals = attribute.categories, {}
        for item, literal in items.items():
            if found[item] and found[item][0] >= attribute.scale_size:
                continue
            with self._blaming(literal):
                if found[item] and isinstance(old, Bins) and old.names:
                    ends = [None, *old.cuts, None]
                    intervals[item] = _Interval(ends[found[item][0]], ends[found[item][-1] + 1])
                else:
                    intervals[item] = _interval(attribute, item)
        cuts = sorted({cut for interval in intervals.values() for cut in interval if cut})
        new = replace(attribute, categories=Bins(tuple(cuts), whole=False))
        above = {cut: index for index, cut in enumerate(cuts, start=1)}
        categories: dict[Item, Sequence[int]] = {
            item: range(above[lower] if lower else 0, above[upper] if upper else len(cuts) + 1)
            for item, (lower, upper) in intervals.items()
        }
        # The categories for gaps stand after the scale, whose length has changed.
        shift = new.scale_size - attribute.scale_size
        return new, {item: categories.get(item) or [found[item][0] + shift] for item in items}


def _holds_numbers(attribute: Attribute) -> bool:
    categories = attribute.categories
    if not isinstance(categories, Values):
        return isinstance(categories, Bins)
    values = (value for members in categories.members for value in members)
    is_numeric = categories.numeric and not any(math.isnan(parse_number(value)) for value in values)
    return is_numeric and not categories.is_ticked_box and categories is not PRESENT


def _has_plain_bins(attribute: Attribute) -> bool:
    return isinstance(attribute.categories, Bins) and not attribute.categories.names


def _interval(attribute: Attribute, item: Item) -> _Interval:
    first, last = item[0].text, item[-1].text
    if item[1:]:
        lower = _number(attribute, item, first.removesuffix("<")), first.endswith("<")
        upper = _number(attribute, item, last.removeprefix("<")), not last.startswith("<")
        if upper <= lower:
            raise _Misfit(f"no number lies in {first}..{last}; write the lower end first")
        return _Interval(lower, upper)
    if first == "any":
        return _Interval(None, None)
    if not (cut := _CUT.fullmatch(first)):
        number = _number(attribute, item, first)
        return _Interval((number, False), (number, True))
    end = _number(attribute, item, cut[2]), cut[1] in ("<=", "≤", ">")
    return _Interval(None, end) if cut[1][0] in "<≤" else _Interval(end, None)


def _number(attribute: Attribute, item: Item, text: str) -> float:
    if math.isnan(number := parse_number(text.strip())):
        raise _no_category(attribute, item)
    return number


def _by_number(attribute: Attribute, item: Item) -> list[int]:
    """Years, months and labelled codes are no plain numbers, but an interval can still choose among them."""
    interval = _interval(attribute, item)
    if chosen := [index for index, number in enumerate(attribute.numbers or ()) if interval.holds(number)]:
        return chosen
    raise _no_category(attribute, item)


def _no_category(attribute: Attribute, item: Item) -> _Misfit:
    name, texts = attribute.name, [word.text for word in item]
    if _has_plain_bins(attribute):
        return _Misfit(
            f"{name!r} holds numbers, so write a cut or an interval, such as >=60, 30..44 or 1.5..<2"
        )
    if strange := [text for text in texts if attribute.category(text) is None]:
        return _Misfit(f"{name!r} has no category {strange[0]!r}. {suggest(strange[0], attribute.labels)}")
    if attribute.ordered:
        return _Misfit(f"{texts[0]!r} does not come before {texts[-1]!r}; write the lower end first")
    return _Misfit(
        f"the categories of {name!r} have no order. List them with commas, or give the attribute an `order`"
    )
