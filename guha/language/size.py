"""The exact number of rules in a search space, found without listing them.

Attributes are taken in turn, and each is left out or given to one cedent. Partial rules are counted by what
still matters for the attributes to come, which is little: the lengths so far, and marks such as "this class
is used". What no later attribute depends on is forgotten, so that states merge.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from itertools import product
from math import comb
from operator import attrgetter
from typing import NamedTuple

from guha.data.attribute import Attribute
from guha.errors import LimitError
from guha.language.cedent import CedentSpace, Literal
from guha.language.clashes import clash
from guha.language.delegates import delegated

MAX_STATES = 100_000

Marks = frozenset[Hashable]
# The lengths so far, by tally, and the marks that are set.
State = tuple[tuple[int, ...], Marks]
States = dict[State, int]
# The disjunctions in which an attribute stands in two spaces.
Joining = tuple[int | None, int | None]

_NO_MARKS: Marks = frozenset()


class _Length(NamedTuple):
    """A length that is bounded: a cedent's, or a part's."""

    least: int
    most: int
    basic_mark: Hashable | None = None  # must be set unless the length is 0


class _Choice(NamedTuple):
    """Giving an attribute to one cedent."""

    literals: int
    tallies: tuple[int, ...]
    marks: Marks
    barred_by: Marks


class _Offer(NamedTuple):
    """A choice, with the cedent that it concerns and the part there, if that is a disjunction."""

    choice: _Choice
    side: int
    disjunction: int | None
    size: int


class _Step(NamedTuple):
    """Attributes that offer the same choices."""

    choices: tuple[_Choice, ...]
    attributes: int


def count_rules(spaces: Sequence[CedentSpace]) -> list[int]:
    """How many tuples of cedents, one from each space, use no attributes that clash.

    Entry n counts those whose first cedent has n literals, for n from 0 to `spaces[0].most`.
    """
    spaces, copies = delegated(spaces)
    tallies, offers = _offers(spaces, copies)
    choices = {offered: tuple(offer.choice for offer in offered) for offered in set(offers.values())}
    return _count(tallies, {attribute: choices[offered] for attribute, offered in offers.items()}, copies)


def count_rules_with_sets(
    spaces: Sequence[CedentSpace], first: CedentSpace, second: CedentSpace
) -> list[int]:
    """As `count_rules`, with two more cedents that differ, and may share attributes with each other."""
    sides = len(spaces), len(spaces) + 1
    (*spaces, first, second), copies = delegated([*spaces, first, second])
    tallies, offers = _offers([*spaces, first, second], copies, sharing=sides)
    sizes = {meaning(literal): literal.size for literal in first.literals}
    in_both = Counter((each.attribute, sizes.get(meaning(each)), each.size) for each in second.literals)
    pairs = {
        attribute: [
            (one, other) for one, other in product(offered, offered) if (one.side, other.side) == sides
        ]
        for attribute, offered in offers.items()
    }
    joinings = {(one.disjunction, other.disjunction) for own in pairs.values() for one, other in own}
    any_two: dict[Attribute, list[_Choice]] = {}
    equal: dict[Attribute, list[_Choice]] = {}
    for attribute, offered in offers.items():
        any_two[attribute] = [offer.choice for offer in offered]
        equal[attribute] = [offer.choice for offer in offered if offer.side not in sides]
        for one, other in pairs[attribute]:
            both = _together(one.choice, other.choice)
            any_two[attribute].append(both)
            alike = _joined_alike((one.disjunction, other.disjunction), joinings)
            equal[attribute].append(
                _together(both, alike)._replace(literals=in_both[attribute, one.size, other.size])
            )
    totals, alike_pairs = (_count(tallies, offered, copies) for offered in (any_two, equal))
    return [total - same for total, same in zip(totals, alike_pairs, strict=True)]


def meaning(literal: Literal) -> tuple[Attribute, frozenset[int], bool]:
    """What makes literals of two spaces the same."""
    return literal.attribute, frozenset(literal.categories), literal.negated


def _together(one: _Choice, other: _Choice) -> _Choice:
    return _Choice(
        one.literals * other.literals,
        one.tallies + other.tallies,
        one.marks | other.marks,
        one.barred_by | other.barred_by,
    )


def _joined_alike(own: Joining, joinings: set[Joining]) -> _Choice:
    """Two literals of equal cedents share a disjunction in both of them, or in neither."""
    unlike = frozenset(
        ("joining", other)
        for other in joinings
        if len({mine is not None and mine == theirs for mine, theirs in zip(own, other, strict=True)}) > 1
    )
    return _Choice(1, (), frozenset([("joining", own)] if unlike else []), unlike)


def _count(
    tallies: list[_Length], offered: Mapping[Attribute, Sequence[_Choice]], copies: Mapping[Attribute, int]
) -> list[int]:
    alike = Counter[tuple[_Choice, ...]]()
    for attribute, choices in offered.items():
        if choices:
            alike[tuple(choices)] += copies.get(attribute, 1)
    steps = [_Step(choices, alike[choices]) for choices in _linked_together(list(alike))]
    last_step: dict[Hashable, int] = {}
    for position, step in enumerate(steps):
        for choice in step.choices:
            last_step.update(dict.fromkeys((*choice.tallies, *choice.barred_by), position))
    if any(tally.least and index not in last_step for index, tally in enumerate(tallies)):
        return [0] * (tallies[0].most + 1)

    states: States = {((0,) * len(tallies), _NO_MARKS): 1}
    for position, step in enumerate(steps):
        states = _take(states, step, tallies)
        ended = {
            key
            for choice in step.choices
            for key in (*choice.tallies, *choice.marks, *choice.barred_by)
            if last_step.get(key) == position
        }
        if ended:
            states = _forget(states, ended, tallies)
    counts = [0] * (tallies[0].most + 1)
    for (lengths, _), rules in states.items():
        counts[lengths[0]] += rules
    return counts


def _offers(
    spaces: Sequence[CedentSpace], copies: Mapping[Attribute, int], sharing: Sequence[int] = ()
) -> tuple[list[_Length], dict[Attribute, tuple[_Offer, ...]]]:
    """The lengths to watch, the first cedent's first, and the choices that each attribute offers.

    The cedents in `sharing` do not bar each other from a column.
    """
    rivals = _rivals({attribute: None for space in spaces for attribute in space.attributes})
    tallies = [_Length(space.least, space.most) for space in spaces]
    # A wide table has thousands of attributes that offer the same, and they share one tuple.
    offers: dict[Attribute, tuple[_Offer, ...]] = {}
    for side, space in enumerate(spaces):
        user, others = (side, (None, side)) if side in sharing else (None, (None, *sharing))
        settings = Counter(map(attrgetter("attribute", "part", "basic", "exclusive", "size"), space.literals))
        sizes = Counter[int]()
        for attribute, part, _, _, size in settings:
            sizes[part] += size * copies.get(attribute, 1)
        with_remaining = {part for _, part, basic, _, _ in settings if not basic}
        watched: dict[int, int] = {}
        for part, (least, most, _) in enumerate(space.parts):
            if least or most < min(space.most, sizes[part]) or part in with_remaining:
                watched[part] = len(tallies)
                tallies.append(
                    _Length(least, most, ("basic", side, part) if part in with_remaining else None)
                )
        made: dict[Hashable, tuple[_Offer, ...]] = {}
        for (attribute, part, basic, exclusive, size), literals in settings.items():
            earlier = offers.get(attribute, ())
            kind = earlier, part, basic, exclusive, size, literals, attribute in rivals and _origin(attribute)
            if kind in made:
                offers[attribute] = made[kind]
                continue
            marks = barred_by = frozenset([("class", side, exclusive)]) if exclusive >= 0 else _NO_MARKS
            if basic and part in with_remaining:
                marks |= {("basic", side, part)}
            if attribute in rivals:
                marks |= {(_origin(attribute), user)}
                barred_by |= set(product(rivals[attribute], others))
            counted = (side, watched[part]) if part in watched else (side,)
            disjunction = part if space.parts[part].disjunctive else None
            offer = _Offer(_Choice(literals, counted * size, marks, barred_by), side, disjunction, size)
            offers[attribute] = made[kind] = (*earlier, offer)
    return tallies, offers


def _origin(attribute: Attribute) -> Hashable:
    return attribute.column, attribute.date_part


def _rivals(attributes: Collection[Attribute]) -> dict[Attribute, Marks]:
    """For each attribute that shares a column, the origins that it clashes with, its own included."""
    by_column = defaultdict(list)
    for attribute in attributes:
        for column in (attribute.column, *attribute.made_from):
            by_column[column].append(attribute)
    rivals: dict[Attribute, Marks] = {}
    for sharing in by_column.values():
        by_origin = {_origin(attribute): attribute for attribute in sharing}
        for attribute in sharing if sharing[1:] else ():
            found = frozenset(key for key, other in by_origin.items() if clash(attribute, other))
            rivals[attribute] = found | rivals.get(attribute, found)
    return rivals


def _linked_together(attributes: list[tuple[_Choice, ...]]) -> list[tuple[_Choice, ...]]:
    """Reorder attributes so that those that bar each other are close, and their marks are soon forgotten."""
    bars = [[mark for choice in choices for mark in choice.barred_by] for choices in attributes]
    barred = defaultdict(list)
    for index, marks in enumerate(bars):
        for mark in marks:
            barred[mark].append(index)
    order: dict[int, None] = {}
    for start in range(len(attributes)):
        waiting = [start]
        for index in waiting:
            if index not in order:
                order[index] = None
                for mark in bars[index]:
                    waiting.extend(barred.pop(mark, ()))
    return [attributes[index] for index in order]


def _take(states: States, step: _Step, tallies: list[_Length]) -> States:
    """Use any number of a step's attributes. They are alike, so a binomial coefficient says which."""
    reached = defaultdict(int, states)
    for used in range(1, step.attributes + 1):
        if not (states := _add_literal(states, step.choices, tallies)):
            break
        ways = comb(step.attributes, used)
        for state, rules in states.items():
            reached[state] += ways * rules
        if len(reached) > MAX_STATES:
            raise LimitError(
                "the cedents' lengths, parts and classes of equivalence interlock in too many ways to size "
                "the search; shorten the cedents"
            )
    return reached


def _add_literal(states: States, choices: tuple[_Choice, ...], tallies: list[_Length]) -> States:
    grown: States = defaultdict(int)
    for (lengths, marks), rules in states.items():
        for choice in choices:
            longer = list(lengths)
            for index in choice.tallies:
                longer[index] += 1
                if longer[index] > tallies[index].most:
                    break
            else:
                if marks.isdisjoint(choice.barred_by):
                    grown[tuple(longer), marks | choice.marks] += rules * choice.literals
    return grown


def _forget(states: States, ended: set[Hashable], tallies: list[_Length]) -> States:
    """Drop the states that fail a finished tally, and merge those that differ only in what has ended."""
    finished = {index: tallies[index] for index in ended if isinstance(index, int)}
    spent = ended | {tally.basic_mark for tally in finished.values()}
    merged: States = defaultdict(int)
    for (lengths, marks), rules in states.items():
        if all(_satisfies(tally, lengths[index], marks) for index, tally in finished.items()):
            kept = tuple(0 if index and index in finished else n for index, n in enumerate(lengths))
            merged[kept, marks - spent] += rules
    return merged


def _satisfies(tally: _Length, length: int, marks: Marks) -> bool:
    return length >= tally.least and (length == 0 or tally.basic_mark is None or tally.basic_mark in marks)
