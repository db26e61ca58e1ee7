"""Literals that a task writes as in a rule, such as `succedent: churn(yes)`, in its ordinary keys."""

from typing import Any, NamedTuple

from guha.data.attribute import Attribute
from guha.data.bins import Bins
from guha.data.catalog import Catalog
from guha.data.patterns import is_pattern, matching
from guha.errors import KeyPath, TaskError
from guha.language.notation import Parser, Source, WrittenCedent
from guha.language.settings import parts_of
from guha.language.typed import Vocabulary
from guha.task.attributes import AttributeSpec
from guha.task.cedents import CedentSpec, LiteralSpec, PartSpec
from guha.task.common import Task


class _Entry(NamedTuple):
    """A key under `literals` that is written in the notation of rules."""

    cedent: WrittenCedent
    at: KeyPath


def with_literals_spelled_out(task: Task, catalog: Catalog) -> tuple[Task, Catalog]:
    """A cut such as `age(>=60)` adds `breaks` to the task's attributes, and then the catalog is new."""
    cedents = {key: spec for key, spec in task if isinstance(spec, CedentSpec)}
    parser, entries = Parser(), {}
    for key, spec in cedents.items():
        for part, at in parts_of(spec, key):
            for text, setting in part.literals.items():
                if _is_written(text, catalog):
                    if setting.model_dump(exclude_defaults=True):
                        raise TaskError("a literal has its categories; remove these settings", at=(*at, text))
                    entries[text] = _Entry(parser.cedent(Source(text, at)), at)
    if not entries:
        return task, catalog
    vocabulary = Vocabulary(parser.places, catalog)
    changes: dict[str, Any] = {}
    if cut := {each.name: _breaks(each, task) for each in vocabulary.cut_anew}:
        changes["attributes"] = task.attributes | cut
        catalog = Catalog(catalog.table, changes["attributes"], catalog.threads)
    speller = _Speller(vocabulary, catalog, entries)
    return task.model_copy(
        update=changes | {key: speller.cedent(spec) for key, spec in cedents.items()}
    ), catalog


def _is_written(text: str, catalog: Catalog) -> bool:
    """A column may have brackets in its name, and so may a pattern."""
    if "(" not in text or catalog.find(text):
        return False
    return not (is_pattern(text) and matching(text, catalog.names))


def _breaks(attribute: Attribute, task: Task) -> AttributeSpec:
    bins, declared = attribute.categories, task.attributes.get(attribute.name, AttributeSpec())
    assert isinstance(bins, Bins)
    sides = {in_lower for _, in_lower in bins.cuts}
    if declared.way or len(sides) != 1 or bins.unit != "number":
        raise TaskError(
            f"in a search, {attribute.name!r} takes its own categories or, if it has none, cuts that are "
            "closed on one side, such as >=60 and 30..<45. Declare the bins, and name them by their labels",
            at=("attributes", attribute.name),
        )
    cuts = {"breaks": [cut for cut, _ in bins.cuts], "closed": "right" if sides.pop() else "left"}
    return AttributeSpec.model_validate(declared.model_dump(exclude_unset=True) | cuts)


class _Speller(NamedTuple):
    vocabulary: Vocabulary
    catalog: Catalog
    entries: dict[str, _Entry]

    def cedent(self, spec: CedentSpec) -> CedentSpec:
        if spec.parts:
            return spec.model_copy(update={"parts": tuple(map(self._part, spec.parts))})
        first, *others = spec.literals
        if others or spec.length or first not in self.entries:
            return self._part(spec)  # type: ignore[return-value]
        # A text that stands alone is the one cedent, with all of its literals.
        entry = self.entries[first]
        parts = [
            {
                "literals": self._settings([factor], entry.at),
                "length": [len(factor)] * 2,
                "connective": "or" if factor[1:] else "and",
            }
            for factor in entry.cedent
        ]
        whole = {"parts": parts, "length": [sum(map(len, entry.cedent))] * 2}
        return CedentSpec.model_validate(whole if parts[1:] else parts[0])

    def _part(self, part: PartSpec) -> PartSpec:
        literals: dict[str, LiteralSpec] = {}
        for text, setting in part.literals.items():
            if not (entry := self.entries.get(text)):
                _add(literals, text, setting, ())
            elif sum(map(len, entry.cedent)) > 1:
                raise TaskError(f"in a list, each entry is one literal; split {text!r}", at=entry.at)
            else:
                [(name, spelled)] = self._settings(entry.cedent, entry.at).items()
                _add(literals, name, spelled, entry.at)
        return part.model_copy(update={"literals": literals})

    def _settings(self, cedent: WrittenCedent, at: KeyPath) -> dict[str, LiteralSpec]:
        settings: dict[str, LiteralSpec] = {}
        for literal in (literal for factor in cedent for literal in factor):
            attribute, categories = self.vocabulary.meanings[literal]
            [own] = self.catalog.attributes([attribute.name])
            if categories == (len(own.labels),):
                raise TaskError(f"to search with this, write {{{own.name}: {{unknown: true}}}}", at=at)
            sign = {"sign": "negative"} if literal.negated else {}
            labels = [own.labels[category] for category in categories]
            _add(settings, own.name, LiteralSpec.model_validate({"category": labels, **sign}), at)
        return settings


def _add(literals: dict[str, LiteralSpec], name: str, setting: LiteralSpec, at: KeyPath) -> None:
    if name in literals:
        raise TaskError(f"{name!r} is named twice in this cedent; list its categories in one literal", at=at)
    literals[name] = setting
