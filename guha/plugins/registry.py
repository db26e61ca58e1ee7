"""The quantifiers that a task may name."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from guha.errors import KeyPath, PluginError, TaskError, suggest
from guha.plugins.criteria import Criteria
from guha.plugins.criterion import Comparison, Criterion
from guha.plugins.quantifier import Quantifier
from guha.plugins.sources import Offer, file_offers, installed_offers
from guha.plugins.tables import TABLE_KINDS, FourFold, Tables


@dataclass(frozen=True)
class Entry:
    """What is listed about a quantifier, as text."""

    name: str
    kind: str  # of table: 4ft, cf or kl
    summary: str
    formula: str
    parameters: tuple[str, ...]
    measure: str
    classes: tuple[str, ...]
    source: str


@dataclass(frozen=True)
class Listing:
    quantifiers: tuple[Entry, ...]
    broken: tuple[str, ...]  # a sentence for each plugin that cannot be used


class Registry:
    """The installed quantifiers and the given ones. An installed one is imported only when it is named."""

    def __init__(self, plugins: Iterable[Quantifier | Path] = ()) -> None:
        self._offers = list(installed_offers())
        self.problems: list[str] = []  # plugin files that failed, which stops only a task that needs them
        for plugin in dict.fromkeys(plugins):
            if not isinstance(plugin, str | Path):
                self._offers.append(_given(plugin))
                continue
            try:
                self._offers += file_offers(Path(plugin))
            except PluginError as error:
                self.problems.append(error.message)

    def criteria(
        self,
        quantifiers: Mapping[Any, object],
        *,
        table: type[Tables] = FourFold,
        missing: str = "delete",
        rows: int | None = None,
        at: KeyPath = ("quantifiers",),
    ) -> Criteria:
        """A task's quantifiers, by name or function. `base: 5%` needs `rows`, the table's total weight."""
        members: dict[str, Criterion] = {}
        for key, raw in quantifiers.items():
            quantifier = self.find(key, table, at)
            place = (*at, quantifier.name)
            if quantifier.name in members:
                raise TaskError(
                    f"Two quantifiers are named {quantifier.name!r}; keep or rename one.", at=place
                )
            members[quantifier.name] = Criterion(quantifier, raw, rows, place)
        return Criteria(list(members.values()), missing)

    def comparisons(
        self, quantifiers: Mapping[Any, object], *, table: type[Tables] = FourFold, at: KeyPath = ()
    ) -> list[Comparison]:
        """The measures and limits under a two-table task's `difference` or `ratio`."""
        found = [(self.find(key, table, at), raw) for key, raw in quantifiers.items()]
        return [Comparison(quantifier, raw, at=(*at, quantifier.name)) for quantifier, raw in found]

    def find(self, key: str | Quantifier, table: type[Tables] = FourFold, at: KeyPath = ()) -> Quantifier:
        offers, name = self._offers, key
        if not isinstance(name, str):
            offers = [*offers, _given(name)]
            name = offers[-1].name
        try:
            named = [offer for offer in offers if offer.name == name]
            loaded = {offer.load(): offer for offer in named if offer.kind in (None, table.kind)}
            fitting = {quantifier: offer for quantifier, offer in loaded.items() if quantifier.table is table}
            if len(fitting) > 1:
                raise PluginError(_clash(name, fitting.values()))
            if not fitting or not (isinstance(key, str) or key in fitting):
                raise self._not_found(name, table, named if isinstance(key, str) else named[-1:])
        except (PluginError, TaskError) as error:
            error.at = (*at, name) if at else ()
            raise
        return next(iter(fitting))

    def listing(self) -> Listing:
        """Load every quantifier, and describe it or say why it cannot be used."""
        broken = list(self.problems)
        loaded: dict[tuple[int, str], dict[Quantifier, Offer]] = {}
        for offer in self._offers:
            try:
                quantifier = offer.load()
            except PluginError as error:
                broken.append(error.message)
            else:
                namesakes = loaded.setdefault((TABLE_KINDS.index(quantifier.table), quantifier.name), {})
                namesakes.setdefault(quantifier, offer)
        entries = []
        for (_, name), namesakes in sorted(loaded.items()):
            entries += [_entry(quantifier, offer.source()) for quantifier, offer in namesakes.items()]
            if len(namesakes) > 1:
                broken.append(_clash(name, namesakes.values()))
        return Listing(tuple(entries), tuple(broken))

    def _not_found(self, name: str, table: type[Tables], named: list[Offer]) -> PluginError | TaskError:
        if named:
            kinds = " and ".join(sorted({offer.kind or offer.load().table.kind for offer in named}))
            return TaskError(f"{name!r} judges {kinds} tables, and this procedure makes {table.kind} tables.")
        if self.problems:
            return PluginError(f"There is no quantifier {name!r}. {' '.join(self.problems)}")
        names = [entry.name for entry in self.listing().quantifiers if entry.kind == table.kind]
        return TaskError(f"There is no quantifier {name!r}. {suggest(name, names)}")


def _given(plugin: object) -> Offer:
    if not isinstance(plugin, Quantifier):
        name = getattr(plugin, "__name__", plugin)
        raise PluginError(f"{name!r} is not a quantifier; decorate the function with @guha.quantifier.")
    return Offer.of(plugin, f"module {plugin.function.__module__}")


def _clash(name: str, offers: Iterable[Offer]) -> str:
    sources = " and ".join(offer.source() for offer in offers)
    return f"More than one quantifier is named {name!r}, from {sources}. Rename or remove one."


def _entry(quantifier: Quantifier, source: str) -> Entry:
    classes = quantifier.classes
    return Entry(
        name=quantifier.name,
        kind=quantifier.table.kind,
        summary=quantifier.summary,
        formula=quantifier.formula,
        parameters=tuple(map(str, quantifier.parameters)),
        measure=quantifier.measure.name if quantifier.measure else "",
        classes=("depends on the parameters",) if callable(classes) else tuple(map(str, classes)),
        source=source,
    )
