"""Which attributes a cedent's entries stand for, and with which settings."""

import json
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from guha.data.attribute import Attribute
from guha.data.bits import Positions
from guha.data.catalog import Catalog
from guha.data.cells import quoted
from guha.data.families import Alike
from guha.errors import KeyPath, TaskError
from guha.language.coefficients import TYPES, Coefficients, Fixed, Generated
from guha.language.names import NamePatterns
from guha.task.cedents import CedentSpec, LiteralSpec, PartSpec

_SHOWN_LABELS = 30


class Setting(NamedTuple):
    """The place in a cedent of some attributes that are alike."""

    attributes: Alike
    coefficients: Coefficients
    spec: LiteralSpec
    part: int
    exclusive: int
    at: KeyPath


class _Entry(NamedTuple):
    """A name or a pattern under `literals`, with the attributes that fall to it."""

    places: Positions  # among the catalog's names
    exact: bool
    spec: LiteralSpec
    part: int
    at: KeyPath


def parts_of(spec: CedentSpec, key: str) -> list[tuple[PartSpec, KeyPath]]:
    """A cedent's parts with their places in the task. A cedent without `parts` is its own only part."""
    return [(part, (key, "parts", index)) for index, part in enumerate(spec.parts)] or [(spec, (key,))]


def settings_of(spec: CedentSpec, catalog: Catalog, key: str) -> list[Setting]:
    """The attributes that yield literals, in declared order."""
    names = NamePatterns(catalog)
    entries = _share_out(list(_entries(spec, names, catalog, key)), catalog)
    classes = _classes(spec, names, key, entries, catalog)
    passed: list[str] = []
    for index, entry in enumerate(entries):
        if not entry.exact and len(identifiers := catalog.identifiers_among(entry.places)):
            entries[index] = entry._replace(places=np.setdiff1d(entry.places, identifiers))
            passed += [catalog.names[place] for place in identifiers]
    if passed:
        catalog.notify(f"Patterns pass over {quoted(passed)}: nearly every value differs.")
    catalog.prepare(np.concatenate([entry.places for entry in entries]))
    settings = []
    for entry in entries:
        found = catalog.alike(entry.places, classes)
        settings += [
            Setting(found[place], coefficients, entry.spec, entry.part, int(classes[place]), entry.at)
            for place, coefficients in _fitting(entry, found, catalog).items()
        ]
    return settings


def _entries(spec: CedentSpec, names: NamePatterns, catalog: Catalog, key: str) -> Iterator[_Entry]:
    """Each entry with all that it matches, less the exceptions."""
    cedent_exact, cedent_all = names.match_all(spec.excepted if spec.parts else (), (key, "except"))
    for index, (part, at) in enumerate(parts_of(spec, key)):
        part_exact, part_all = names.match_all(part.excepted, (*at, "except"))
        # A name wins over a pattern here too.
        removed = {True: cedent_exact | part_exact, False: cedent_all | part_all}
        for entry, literal in part.literals.items():
            entry_at = (*at, "literals", entry)
            places, exact = names.places(entry, entry_at)
            if removed[exact]:
                places = np.setdiff1d(places, catalog.places(removed[exact]))
            yield _Entry(places, exact, literal, index, entry_at)


def _share_out(entries: list[_Entry], catalog: Catalog) -> list[_Entry]:
    """Leave each attribute with one entry: its name's, or else the first pattern's."""
    is_taken, shared = np.zeros(len(catalog.names), np.bool_), list(entries)
    for index, entry in sorted(enumerate(entries), key=lambda each: not each[1].exact):
        own = entry.places[~is_taken[entry.places]]
        if entry.exact and len(own) < len(entry.places):
            name = catalog.names[entry.places[0]]
            raise TaskError(f"{name!r} is named twice in this cedent; remove one", at=entry.at)
        is_taken[own], shared[index] = True, entry._replace(places=own)
    return shared


def _classes(
    spec: CedentSpec, names: NamePatterns, key: str, entries: list[_Entry], catalog: Catalog
) -> Positions:
    """By place, the number of each attribute's class of equivalence, or -1."""
    scopes: list[tuple[PartSpec, KeyPath, int | None]] = [(spec, (key,), None)]
    scopes += [(part, at, index) for index, (part, at) in enumerate(parts_of(spec, key)) if spec.parts]
    declared = [
        (members, (*at, "exclusive", position), part)
        for section, at, part in scopes
        for position, members in enumerate(section.exclusive)
    ]
    part_of = {catalog.names[place]: each.part for each in entries if declared for place in each.places}
    classes: dict[str, int] = {}
    for number, (members, at, part) in enumerate(declared):
        exact, matched = names.match_all(members, at)
        for name in sorted(matched):
            if name in part_of and part in (None, part_of[name]):
                if classes.setdefault(name, number) != number:
                    raise TaskError(f"{name!r} is in two classes; merge them, or keep it in one", at=at)
            elif name in exact and name in part_of:
                raise TaskError(f"{name!r} is in another part; move this class up to the cedent", at=at)
            elif name in exact:
                raise TaskError(
                    f"{name!r} is not among the `literals`; add it there, or remove it here", at=at
                )
    by_place = np.full(len(catalog.names), -1)
    by_place[catalog.places(classes)] = list(classes.values())
    return by_place


def _fitting(entry: _Entry, found: dict[int, Alike], catalog: Catalog) -> dict[int, Coefficients]:
    """Those of an entry's attributes that can take its coefficients."""
    # Wide tables repeat a few scales, such as no and yes, each of which is looked at once.
    by_scale: dict[object, Coefficients | None] = {}
    fitting: dict[int, Coefficients] = {}
    misfits: list[Attribute] = []
    for place, alike in found.items():
        attribute = alike.first
        scale = attribute.labels, attribute.numbers, attribute.scale_size
        if scale not in by_scale:
            by_scale[scale] = _coefficients(attribute, entry.spec)
        if coefficients := by_scale[scale]:
            fitting[place] = coefficients
        else:
            misfits.extend(alike.each())
    if misfits and not fitting:
        why = _why_none(misfits[0], entry.spec)
        raise TaskError(
            why if entry.exact else f"no attribute that matches fits. For one, {why}", at=entry.at
        )
    kind, _ = entry.spec.generator
    firsts = (found[place].first for place in fitting)
    if TYPES[kind].needs_order and (unordered := next((a for a in firsts if not a.ordered), None)):
        raise TaskError(needs_order(unordered, kind), at=entry.at)
    if misfits:
        lack = "no such category" if entry.spec.category else "too few categories"
        passed = quoted(attribute.name for attribute in misfits)
        catalog.notify(f"The pattern {entry.at[-1]!r} passes over {passed}: {lack}.")
    return fitting


def _coefficients(attribute: Attribute, spec: LiteralSpec) -> Coefficients | None:
    if spec.category:
        named = {attribute.category(label) for label in spec.category}
        return None if None in named else Fixed({category for category in named if category is not None})
    kind, lengths = spec.generator
    generated = Generated(kind, attribute, *lengths)
    return generated if generated.lengths else None


def _why_none(attribute: Attribute, spec: LiteralSpec) -> str:
    name, labels = attribute.name, quoted(attribute.labels, _SHOWN_LABELS)
    if spec.category:
        absent = next(label for label in spec.category if attribute.category(label) is None)
        return f"{name!r} has no category {absent!r}; its categories are {labels}"
    kind, (least, _) = spec.generator
    return f"`{kind}` of length {least} needs at least {least + 1} categories, but {name!r} has only {labels}"


def needs_order(attribute: Attribute, kind: str) -> str:
    if attribute.ordered:
        return (
            f"`{kind}` needs ordered categories, but {attribute.labels[-1]!r} has no place in the order of "
            f"{attribute.name!r}. Remove its `missing_as`."
        )
    name, *labels = (
        json.dumps(text, ensure_ascii=False) for text in (attribute.name, *attribute.labels[:_SHOWN_LABELS])
    )
    column = (
        ""
        if attribute.column == attribute.name
        else f"column: {json.dumps(attribute.column, ensure_ascii=False)}, "
    )
    rest = ", ..." if len(attribute.labels) > len(labels) else ""
    return (
        f"`{kind}` needs ordered categories, but {attribute.name!r} has no declared order. "
        f"Under `attributes:` add this line, with the labels in their right order:\n"
        f"  {name}: {{{column}order: [{', '.join(labels)}{rest}]}}"
    )
