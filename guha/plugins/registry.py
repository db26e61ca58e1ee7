"""The quantifiers that a task may name."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from guha.bounds import Bounds
from guha.errors import KeyPath, PluginError, TaskError, suggest
from guha.plugins.criteria import Criteria
from guha.plugins.criterion import Comparison, Criterion
from guha.plugins.quantifier import Quantifier
from guha.plugins.sources import Offer, file_offers, installed_offers
from guha.plugins.trial import Trial
from guha.tables import TABLE_KINDS, FourFold, Sums, Tables

Plugin = Quantifier | str | PathLike[str]

_TRIAL_TABLES = 200


@dataclass(frozen=True)
class QuantifierEntry:
    """What is listed about a quantifier, as text."""

    name: str
    kind: str  # of table: 4ft, means, cf or kl
    summary: str
    formula: str
    parameters: tuple[str, ...]
    measure: str
    classes: tuple[str, ...]
    source: str


@dataclass(frozen=True)
class Listing:
    quantifiers: tuple[QuantifierEntry, ...]
    broken: tuple[str, ...]  # a sentence for each plugin that cannot be used


class Registry:
    """The installed quantifiers and the given ones. An installed one is imported only when it is named."""

    def __init__(self, plugins: Plugin | Iterable[Plugin] = ()) -> None:
        self._offers = list(installed_offers())
        self.problems: list[str] = []  # plugin files that failed, which stops only a task that needs them
        files: dict[Path, Path] = {}
        if isinstance(plugins, str) or not isinstance(plugins, Iterable):
            plugins = [plugins]
        for plugin in plugins:
            if isinstance(plugin, str | PathLike):
                files.setdefault(Path(plugin).resolve(), Path(plugin))
            else:
                self._offers.append(_given(plugin))
        for path in files.values():
            try:
                self._offers += file_offers(path)
            except PluginError as error:
                self.problems.append(error.message)

    def criteria(
        self,
        quantifiers: Mapping[Any, object],
        *,
        table: type[Tables] = FourFold,
        missing: str = "complete",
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
            members[quantifier.name] = criterion = Criterion(quantifier, raw, rows, place)
            if not self._is_installed(quantifier):
                _try_declarations(criterion, rows or 0)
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
            fitting = _without_shadowed(fitting)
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
            if len(_without_shadowed(namesakes)) > 1:
                broken.append(_clash(name, namesakes.values()))
        return Listing(tuple(entries), tuple(broken))

    def _is_installed(self, quantifier: Quantifier) -> bool:
        named = (offer for offer in self._offers if offer.installed and offer.name == quantifier.name)
        return any(
            offer.kind in (None, quantifier.table.kind) and offer.load() is quantifier for offer in named
        )

    def _not_found(self, name: str, table: type[Tables], named: list[Offer]) -> PluginError | TaskError:
        if named:
            kinds = " and ".join(sorted({offer.kind or offer.load().table.kind for offer in named}))
            return TaskError(f"{name!r} judges {kinds} tables, and this procedure makes {table.kind} tables.")
        if self.problems:
            return PluginError(f"There is no quantifier {name!r}. {' '.join(self.problems)}")
        entries = [entry for entry in self.listing().quantifiers if entry.kind == table.kind]
        if limiting := [f"{entry.name} ({entry.formula})" for entry in entries if entry.measure == name]:
            return TaskError(f"{name!r} is a measure, not a quantifier. Use {' or '.join(limiting)}.")
        return TaskError(
            f"There is no quantifier {name!r}. {suggest(name, [entry.name for entry in entries])} "
            "One of your own needs @guha.quantifier, and its file given with --plugin or plugins=."
        )


def _try_declarations(criterion: Criterion, rows: int) -> None:
    """A quick trial, since a wrong bound or class would lose rules or invent them without a sign."""
    measure = criterion.measure
    declares = (
        criterion.classes
        or criterion.bounds != Bounds()
        or (measure and (measure.bounds or measure.optimistic))
    )
    if criterion.quantifier.table not in (FourFold, Sums) or not declares:
        return
    fault = None
    with suppress(PluginError):  # it may fail on made-up tables that the task never meets
        fault = next(Trial(criterion, _TRIAL_TABLES, rows).faults(), None)
    if fault:
        raise PluginError(f"{fault} Correct the quantifier or what it declares.", at=criterion.at)


def _without_shadowed(namesakes: dict[Quantifier, Offer]) -> dict[Quantifier, Offer]:
    """A plugin takes the place of a built-in, so that a new built-in breaks nobody's task."""
    return {each: offer for each, offer in namesakes.items() if not each.is_built_in} or namesakes


def _given(plugin: object) -> Offer:
    if not isinstance(plugin, Quantifier):
        name = getattr(plugin, "__name__", plugin)
        raise PluginError(f"{name!r} is not a quantifier; decorate the function with @guha.quantifier.")
    return Offer.of(plugin, f"module {plugin.__module__}")


def _clash(name: str, offers: Iterable[Offer]) -> str:
    sources = " and ".join(offer.source() for offer in offers)
    return f"More than one quantifier is named {name!r}, from {sources}. Rename or remove one."


def _entry(quantifier: Quantifier, source: str) -> QuantifierEntry:
    classes = quantifier.classes
    return QuantifierEntry(
        name=quantifier.name,
        kind=quantifier.table.kind,
        summary=quantifier.summary,
        formula=quantifier.formula,
        parameters=tuple(map(str, quantifier.parameters)),
        measure=quantifier.measure.name if quantifier.measure else "",
        classes=("depends on the parameters",) if callable(classes) else tuple(map(str, classes)),
        source=source,
    )
