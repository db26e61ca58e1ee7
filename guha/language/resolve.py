"""From a cedent as a task describes it to the space of cedents on one table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from guha.data.catalog import Catalog
from guha.errors import LimitError, TaskError
from guha.language.cedent import CedentSpace, Literal, Literals, Part, Run
from guha.language.coefficients import Bands, Coefficients, Fixed, Generated
from guha.language.given import GivenCatalog
from guha.language.roles import Role
from guha.language.settings import Setting, parts_of, settings_of
from guha.language.size import count_rules
from guha.task.cedents import CedentSpec

# Limits for one cedent space.
MAX_LITERALS = 1_000_000
MAX_LISTED_CATEGORIES = 20_000_000  # in the coefficients of all literals together
MAX_LENGTH = 100
MAX_PARTS = 200

_NEGATIONS = {"positive": (False,), "negative": (True,), "both": (False, True)}


class _Kind(NamedTuple):
    """Literals of one attribute that are made in one way."""

    setting: Setting
    coefficients: Coefficients
    signs: tuple[bool, ...]  # whether each is negated
    size: int


def resolve_cedent(spec: CedentSpec | None, catalog: Catalog, role: Role) -> CedentSpace:
    """The cedents that the task's section for a role allows. Without one there is only the empty cedent."""
    if isinstance(catalog, GivenCatalog):
        return catalog.spaces[role.name]
    if spec is None:
        return CedentSpace(role)
    key = role.key
    if len(spec.parts) > MAX_PARTS:
        raise LimitError(
            f"a cedent may have {MAX_PARTS} parts at most; `exclusive` can replace parts of one literal",
            at=(key, "parts"),
        )
    least, most = spec.length or role.length
    settings = settings_of(spec, catalog, key)
    band_size = 1 if role.change else 2  # a change counts its attributes, which both states share
    parts = _parts(spec, key, settings, most, band_size)
    kinds = [kind for each in settings for kind in _kinds(each, catalog, band_size, parts[each.part].most)]
    _check_size(kinds)
    least = max(least, sum(part.least for part in parts.values()))
    if least > most:
        raise TaskError(
            f"the parts need {least} literals together, but the cedent takes {most}; raise its `length`",
            at=(key, "length"),
        )
    most = min(most, sum(part.most for part in parts.values()))
    if most > MAX_LENGTH:
        raise LimitError(f"a cedent may have {MAX_LENGTH} literals at most; shorten it", at=(key, "length"))
    literals = Literals(_runs(kinds, {declared: kept for kept, declared in enumerate(parts)}))
    return _within_reach(CedentSpace(role, literals, tuple(parts.values()), least, most), key)


def _parts(
    spec: CedentSpec, key: str, settings: list[Setting], cedent_most: int, band_size: int
) -> dict[int, Part]:
    """The parts that have attributes, by their declared position."""
    if not settings:
        raise TaskError(
            "no attribute is left: all are excepted, or are text in which nearly every value differs. "
            "Name the ones to use",
            at=(key,),
        )
    sizes: Counter[int] = Counter()
    for setting in settings:
        sizes[setting.part] += (band_size if setting.spec.bands else 1) * setting.attributes.size
    parts = {}
    for index, (part, at) in enumerate(parts_of(spec, key)):
        least, most = part.length if spec.parts and part.length else (0, cedent_most)
        if least > sizes[index]:
            raise TaskError(
                f"{least} literals need as many attributes, but this part has {sizes[index]}; shorten it",
                at=(*at, "length"),
            )
        if sizes[index]:
            parts[index] = Part(least, min(most, cedent_most, sizes[index]), part.connective == "or")
    return parts


def _within_reach(space: CedentSpace, key: str) -> CedentSpace:
    """Cap the lengths at the longest cedent that exists."""
    reached = [length for length, cedents in enumerate(count_rules([space])) if cedents]
    if not reached:
        raise TaskError(
            f"no cedent of {space.least} or more literals can be made: it takes one literal of each "
            "column and `exclusive` class at most, within the parts' lengths. Shorten it, or add attributes",
            at=(key, "length"),
        )
    return _capped(space, reached[-1])


def beside_each_other(spaces: Sequence[CedentSpace]) -> list[CedentSpace]:
    """Cap the lengths at what a rule's other cedents leave, since conditions and succedents get listed."""
    if all(space.least <= 1 for space in spaces):
        return list(spaces)
    # A band cannot be shortened by one.
    shortest = [replace(each, most=each.least) if each.sizes.max() < 2 else each for each in spaces]
    capped = list(spaces)
    for place, space in enumerate(spaces):
        others = [*shortest[:place], *shortest[place + 1 :]]
        if space.most > 1 and any(other.least > 1 for other in others):
            reached = [length for length, rules in enumerate(count_rules([space, *others])) if rules]
            capped[place] = _capped(space, max(reached[-1], 1)) if reached else space
    return capped


def _capped(space: CedentSpace, most: int) -> CedentSpace:
    if not most:
        return CedentSpace(space.role)
    return replace(
        space, parts=tuple(part._replace(most=min(part.most, most)) for part in space.parts), most=most
    )


def _kinds(setting: Setting, catalog: Catalog, band_size: int, room: int) -> Iterator[_Kind]:
    attribute, spec, signs = setting.attributes.first, setting.spec, _NEGATIONS[setting.spec.sign]
    yield _Kind(setting, setting.coefficients, signs, 1)
    if spec.unknown and catalog.whole.counts(attribute)[-1]:
        yield _Kind(setting, Fixed({len(attribute.labels)}), (False,), 1)
    if spec.bands and isinstance(setting.coefficients, Generated) and band_size <= room:
        yield _Kind(setting, Bands(attribute, setting.coefficients.lengths), signs, band_size)


def _check_size(kinds: list[_Kind]) -> None:
    """Refuse too many literals by arithmetic, before any is made."""
    literals = listed = 0
    for setting, coefficients, signs, _ in kinds:
        for length, count in coefficients.sizes():
            made = count * len(signs) * setting.attributes.size
            literals, listed = literals + made, listed + made * length
            if literals > MAX_LITERALS or listed > MAX_LISTED_CATEGORIES:
                attribute = setting.attributes.first
                excess = (
                    f"has more than {MAX_LITERALS:,} literals"
                    if literals > MAX_LITERALS
                    else f"lists more than {MAX_LISTED_CATEGORIES:,} categories in its literals"
                )
                raise LimitError(
                    f"with {attribute.name!r} ({len(attribute.labels):,} categories) the cedent {excess}; "
                    "shorten the coefficients, or merge categories with `groups` or bins",
                    at=setting.at,
                )


def _runs(kinds: list[_Kind], part_numbers: dict[int, int]) -> Iterator[Run]:
    with_basic = {kind.setting.part for kind in kinds if kind.setting.spec.basic}
    for _, (first, *others) in groupby(kinds, lambda kind: id(kind.setting)):
        attributes, _, spec, part, exclusive, _ = first.setting
        traits = part_numbers[part], spec.basic or part not in with_basic, exclusive
        literals = [
            Literal(attributes.first, categories, negated, *traits, size)
            for _, coefficients, signs, size in (first, *others)
            for negated in signs
            for categories in coefficients.members
        ]
        if literals:
            yield Run(attributes, tuple(literals))
