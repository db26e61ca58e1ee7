"""From cedents as someone typed them to cedents on one table."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guha.data.attribute import Attribute
from guha.data.bins import Bins, Cut
from guha.data.catalog import Catalog
from guha.data.cells import duration_seconds, parse_number
from guha.data.dates import ISO_DATE
from guha.data.making import NO_VALUES, PRESENT
from guha.data.rounding import EPOCH, Unit
from guha.data.values import Values
from guha.errors import suggest
from guha.language.cedent import Cedents, CedentSpace, Literal, Part
from guha.language.notation import NO_VALUE, UNKNOWN, Item, Source, WrittenCedent, WrittenLiteral
from guha.language.roles import Role

_CUT = re.compile(r"(<=?|>=?|≤|≥) *(.+)")
_EXAMPLES = {
    "number": ">=60, 30..44 or 1.5..<2",
    "date": ">=2021-03-01 or 2021-03-01..<2021-04-01",
    "duration": ">=01:30:00",
}
_TIME = re.compile(r"\d{4}-\d\d-\d\d|\d:\d\d:\d\d")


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
        self.meanings: dict[WrittenLiteral, tuple[Attribute, tuple[int, ...]]] = {}
        self.cut_anew: list[Attribute] = []
        by_name: dict[str, list[WrittenLiteral]] = {}
        for literal in places:
            with self._blaming(literal):
                by_name.setdefault(self._name(literal), []).append(literal)
        known = len(catalog.notices)
        timed = {name: each for name, literals in by_name.items() if (each := self._of_time(name, literals))}
        for attribute in (
            *timed.values(),
            *catalog.attributes(name for name in by_name if name not in timed),
        ):
            self._learn(attribute, by_name[attribute.name])
        # Typed intervals take the place of automatic bins, so how those came out is no news.
        catalog.notices[known:] = [text for text in catalog.notices[known:] if "bins in place of" not in text]

    def cedents(self, role: Role, written: Sequence[WrittenCedent]) -> Cedents:
        """These cedents in a space that holds just their literals, and keeps each in its typed order."""
        factors = [*chain.from_iterable(written)]
        owners, places = _owners_and_places(np.fromiter(map(len, written), np.intp))
        # Many rules share few factors, as objects. Each is looked into once for each place that it takes.
        _, objects = np.unique(np.fromiter(map(id, factors), np.uint64), return_inverse=True)
        _, firsts, which = np.unique(places * len(factors) + objects, return_index=True, return_inverse=True)
        # Each place in a conjunction gets two parts: one for a lone literal, and one for a disjunction.
        met: dict[tuple[int, int, WrittenLiteral], int] = {}
        held = np.zeros((len(firsts), max(map(len, factors), default=0)), np.int32)
        for kind in np.argsort(firsts).tolist():
            factor, place = factors[firsts[kind]], int(places[firsts[kind]])
            for rank, literal in enumerate(factor):
                held[kind, rank] = met.setdefault(
                    (2 * place + (len(factor) > 1), rank, literal), len(met) + 1
                )
        slots = sorted(met, key=lambda slot: slot[:2])
        sizes = {part: rank + 1 for part, rank, _ in slots}
        numbers = {part: number for number, part in enumerate(sizes)}
        literals = tuple(
            Literal(*self.meanings[literal], literal.negated, numbers[part], basic=True, exclusive=-1)
            for part, _, literal in slots
        )
        parts = tuple(Part(0, size, disjunctive=size > 1) for size in sizes.values())
        id_of = np.zeros(len(met) + 1, np.int32)
        id_of[[met[slot] for slot in slots]] = np.arange(len(slots)) + 1
        in_factor, rank_in_factor = np.nonzero(held[which])
        lengths = np.bincount(owners[in_factor], minlength=len(written))
        space = CedentSpace(role, literals, parts, int(lengths.min()), int(lengths.max()))
        ids = np.zeros((len(written), space.width), np.int32)
        ids[_owners_and_places(lengths)] = id_of[held[which[in_factor], rank_in_factor]]
        return Cedents.of(space, ids)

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

    def _of_time(self, name: str, literals: list[WrittenLiteral]) -> Attribute | None:
        """Dates and durations are labels, and may be too many for that, until someone cuts them."""
        items = (item for literal in literals for item in literal.items)
        if not any((item[1:] or _CUT.match(item[0].text)) and _TIME.search(item[0].text) for item in items):
            return None
        table, spec = self._catalog.table, self._catalog.spec_of(Attribute(name, name, NO_VALUES))
        if spec.way:
            return None
        [attribute] = Catalog(table, {name: spec.model_copy(update={"cut_points": 1})}).attributes([name])
        return attribute

    def _learn(self, attribute: Attribute, literals: list[WrittenLiteral]) -> None:
        items = {item: literal for literal in reversed(literals) for item in literal.items}
        found = {item: _labelled(attribute, item) for item in items}
        if items and _holds_numbers(attribute) and (_has_plain_bins(attribute) or not all(found.values())):
            attribute, found = self._cut_anew(attribute, items, found)
            self.cut_anew.append(attribute)
        for literal in literals:
            with self._blaming(literal):
                chosen = (
                    each for item in literal.items for each in found[item] or _by_number(attribute, item)
                )
                categories = tuple(dict.fromkeys(chosen))
                if len(attribute.labels) in categories and categories[1:]:
                    raise _Misfit(f"`{UNKNOWN}` stands alone; join it to other values with `|`")
            # A bare name is the target of a mean, which takes the whole attribute.
            self.meanings[literal] = attribute, categories or tuple(range(len(attribute.labels)))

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
        scale = old if isinstance(old, Bins) else Bins((), whole=False)
        new = replace(attribute, categories=replace(scale, cuts=tuple(cuts), whole=False, names=None))
        above = {cut: index for index, cut in enumerate(cuts, start=1)}
        categories: dict[Item, Sequence[int]] = {
            item: range(above[lower] if lower else 0, above[upper] if upper else len(cuts) + 1)
            for item, (lower, upper) in intervals.items()
        }
        # The categories for gaps stand after the scale, whose length has changed.
        shift = new.scale_size - attribute.scale_size
        return new, {item: categories.get(item) or [found[item][0] + shift] for item in items}


def _owners_and_places(lengths: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For lists of these lengths laid end to end: each item's list, and its place there."""
    owners = np.repeat(np.arange(len(lengths)), lengths)
    return owners, np.arange(len(owners)) - (lengths.cumsum() - lengths)[owners]


def _labelled(attribute: Attribute, item: Item) -> Sequence[int]:
    """The categories that an item names by their labels, if it does."""
    text, gaps = "..".join(word.text for word in item), len(attribute.labels)
    whole = attribute.category(text)
    if not item[0].is_quoted and (text == attribute.span(gaps, gaps) or (text == NO_VALUE and whole is None)):
        return [gaps]
    first, last = (attribute.category(word.text) for word in (item[0], item[-1]))
    if first is not None and last is not None and attribute.ordered and first < last < attribute.scale_size:
        return range(first, last + 1)
    if first is not None and first == last:
        return [first]
    return [] if whole is None else [whole]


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
    text, unit = text.strip(), _unit(attribute)
    number = (
        duration_seconds(text) if unit == "duration" else parse_number(text) if unit == "number" else math.nan
    )
    if unit == "date" and ISO_DATE.fullmatch(text):
        with suppress(ValueError):
            number = (datetime.fromisoformat(text).replace(tzinfo=None) - EPOCH).total_seconds()
    if math.isnan(number):
        raise _no_category(attribute, item)
    return number


def _unit(attribute: Attribute) -> Unit:
    return attribute.categories.unit if isinstance(attribute.categories, Bins) else "number"


def _by_number(attribute: Attribute, item: Item) -> list[int]:
    """Years, months and labelled codes are no plain numbers, but an interval can still choose among them."""
    interval = _interval(attribute, item)
    if chosen := [index for index, number in enumerate(attribute.numbers or ()) if interval.holds(number)]:
        return chosen
    raise _no_category(attribute, item)


def _no_category(attribute: Attribute, item: Item) -> _Misfit:
    name, texts = attribute.name, [word.text for word in item]
    if _has_plain_bins(attribute):
        unit = _unit(attribute)
        return _Misfit(f"{name!r} holds {unit}s, so write a cut or an interval, such as {_EXAMPLES[unit]}")
    if strange := [text for text in texts if attribute.category(text) is None]:
        return _Misfit(f"{name!r} has no category {strange[0]!r}. {suggest(strange[0], attribute.labels)}")
    if attribute.ordered:
        return _Misfit(f"{texts[0]!r} does not come before {texts[-1]!r}; write the lower end first")
    return _Misfit(
        f"the categories of {name!r} have no order. List them with commas, or give the attribute an `order`"
    )
