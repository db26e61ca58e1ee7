"""The attributes that a name or a pattern in a task stands for."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from guha.data.bits import Positions
from guha.data.catalog import Catalog
from guha.data.cells import clean
from guha.data.patterns import is_pattern, matching
from guha.errors import KeyPath, TaskError, suggest

_TEST = re.compile(r"(?P<name>.+?) *(?:[<>]=? *(?P<limit>.+)|(?:==?|\() *(?P<value>.+?)\)?)")
_STAR_IS_A_NAME = 'A column or item is named "*", so "*" stands for that one alone. For all, write "**".'


class Match(NamedTuple):
    names: list[str]
    exact: bool


class NamePatterns:
    """Looks names up in a catalog."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def match(self, entry: str, at: KeyPath) -> Match:
        """The attributes of one entry, in column order. A column called `why?` is matched by name."""
        if (name := self._catalog.find(entry)) is not None:
            if name == "*":
                self._catalog.notify(_STAR_IS_A_NAME)
            return Match([name], exact=True)
        if is_pattern(entry) and (names := matching(entry, self._catalog.names)):
            return Match(names, exact=False)
        self._catalog.table.refuse_design_column(entry, at)
        cause = "no attribute or column matches" if is_pattern(entry) else "there is no attribute or column"
        raise TaskError(f"{cause} {entry!r}. {self._advice(entry)}", at=at)

    def places(self, entry: str, at: KeyPath) -> tuple[Positions, bool]:
        """As `match`, with each attribute's place among the catalog's names."""
        if entry == "*" and self._catalog.names and not self._catalog.has(entry):
            return np.arange(len(self._catalog.names)), False
        names, exact = self.match(entry, at)
        return self._catalog.places(names), exact

    def match_all(self, entries: Iterable[str], at: KeyPath) -> tuple[set[str], set[str]]:
        """The attributes that a list names exactly, and those that it stands for in any way."""
        is_design = self._catalog.table.key_in_design  # such a column is in no cedent anyway
        matches = [
            self.match(entry, (*at, place)) for place, entry in enumerate(entries) if not is_design(entry)
        ]
        exact = {match.names[0] for match in matches if match.exact}
        return exact, {name for match in matches for name in match.names}

    def _advice(self, entry: str) -> str:
        """For a list without its brackets, a literal written as in a rule, or else a mistyped name."""
        if all(self._catalog.find(piece) for piece in entry.split(",")):
            return f"A list needs brackets: [{entry}]."
        if (test := _TEST.fullmatch(clean(entry))) and (name := self._catalog.find(test["name"])):
            if test["value"]:
                return f"For one category write {{literals: {{{name}: {{category: {test['value']}}}}}}}."
            return (
                f"Name {name!r} alone, and cut it under `attributes`: {name}: {{breaks: [{test['limit']}]}}."
            )
        return suggest(entry, self._catalog.names)
