"""Rules, held by column. Cedents stay literal ids until someone reads them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from guha.data.bits import Positions
from guha.language.cedent import Cedents, Ids, Literal
from guha.language.formatting import format_cedents, format_coefficient
from guha.language.notation import spell_name
from guha.language.roles import Use
from guha.tables import Counts, Floats, FourFold, Tables

Column = NDArray[Any]
Columns = Mapping[str, Column]
# The cedents of many rules, or of many tables, by the names of their roles.
CedentsByRole = Mapping[str, Cedents]

WEIGHTED = "weighted_"  # before a count's name, it makes that of its weighted total


def take_cedents(cedents: CedentsByRole, which: NDArray[np.integer] | slice) -> dict[str, Cedents]:
    return {name: each.take(which) for name, each in cedents.items()}


def used_as(cedents: CedentsByRole, *uses: Use) -> list[Cedents]:
    return [each for each in cedents.values() if each.role.use in uses]


def positions_by_value(numbers: NDArray[np.integer]) -> Iterator[tuple[int, Positions]]:
    """Each number that occurs, with the places where it does."""
    order = np.argsort(numbers, kind="stable")
    for places in filter(len, np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1)):
        yield int(numbers[places[0]]), places


def with_weighted(counts_of: Callable[[Any], dict[str, Floats]], tables: Tables) -> dict[str, Floats]:
    """Some counts of the tables' respondents and then, under sampling weights, their weighted totals."""
    weighted = counts_of(tables) if tables.is_weighted else {}
    return counts_of(tables.respondents) | {WEIGHTED + name: cells for name, cells in weighted.items()}


def four_fold_cells(tables: FourFold) -> dict[str, Floats]:
    return {cell: getattr(tables, cell) for cell in "abcd"}


@dataclass(frozen=True, eq=False)
class Rules:
    """The three mappings give the result's columns, in order. Every array has an entry for each rule.

    An entry may be a histogram or a cross-table, padded with 0 to the largest shape in its array.
    """

    cedents: CedentsByRole
    counts: Mapping[str, Counts]
    values: Columns = field(default_factory=dict)  # measures, and what later steps add

    def __len__(self) -> int:
        return len(next(iter(self.counts.values()), ()))

    def take(self, rules: Positions) -> "Rules":
        return Rules(
            take_cedents(self.cedents, rules),
            {name: column[rules] for name, column in self.counts.items()},
            {name: column[rules] for name, column in self.values.items()},
        )

    def four_folds(self) -> FourFold:
        return FourFold(*map(self.cells.__getitem__, "abcd"))

    @property
    def cells(self) -> dict[str, Column]:
        """The counts that the measures come from: under sampling weights, their weighted totals."""
        return {name: self.values.get(WEIGHTED + name, counts) for name, counts in self.counts.items()}

    def lengths(self) -> Column:
        """The number of literals in all of each rule's cedents."""
        return sum((side.lengths() for side in self.cedents.values()), np.zeros(len(self), np.uint16))

    def with_values(self, values: Columns) -> "Rules":
        return replace(self, values={**self.values, **values})

    def texts(self) -> dict[str, pl.Series]:
        """The result's text columns. The two states of a change share one, and a complement gains one."""
        by_key: dict[str, list[Cedents]] = {}
        for cedents in self.cedents.values():
            by_key.setdefault(cedents.role.key, []).append(cedents)
        texts = {}
        for key, (first, *later) in by_key.items():
            texts[key] = _format_changes(first, *later) if later else cedent_texts(first)
            if first.role.complement and first.role.complement not in self.cedents:
                texts[first.role.complement] = "¬(" + texts[key] + ")"
        return texts

    def shapes(self) -> NDArray[np.intp]:
        """[rule, axis]: the number of categories along each axis of the rule's own table."""
        sizes = []
        for axis in used_as(self.cedents, Use.AXIS):
            by_id = np.array([0, *(len(literal.categories) for literal in axis.space.literals)])
            sizes.append(by_id[axis.ids[:, 0]])
        return np.stack(sizes, axis=1)

    def to_polars(self) -> pl.DataFrame:
        held = {**self.counts, **self.values}
        wide = {
            name: each.astype(np.int64) if each.dtype.kind == "i" else each for name, each in held.items()
        }
        columns = {
            name: column if column.ndim == 1 else _as_lists(column, self.shapes())
            for name, column in wide.items()
        }
        # An undefined measure is null: NaN would sort above every number.
        return pl.DataFrame({**self.texts(), **columns}, nan_to_null=True)

    @classmethod
    def join(cls, pieces: Sequence["Rules"]) -> "Rules":
        first = pieces[0]
        return cls(
            {role: Cedents.join([piece.cedents[role] for piece in pieces]) for role in first.cedents},
            {name: _stacked([piece.counts[name] for piece in pieces]) for name in first.counts},
            {name: _stacked([piece.values[name] for piece in pieces]) for name in first.values},
        )


def cedent_texts(cedents: Cedents) -> pl.Series:
    if cedents.role.use is Use.AXIS:
        names = ["", *(literal.attribute.name for literal in cedents.space.literals)]
        return pl.Series(names).gather(cedents.ids[:, 0])
    if len(cedents.shared) > len(cedents):
        return format_cedents(cedents.space, cedents.ids)
    return format_cedents(cedents.space, cedents.shared).gather(cedents.which)


def _stacked(pieces: Sequence[Column]) -> Column:
    if len({piece.shape[1:] for piece in pieces}) == 1:
        return np.concatenate(pieces)
    largest = np.max([piece.shape[1:] for piece in pieces if len(piece)] or [pieces[0].shape[1:]], axis=0)
    stacked, start = np.zeros((sum(map(len, pieces)), *largest), pieces[0].dtype), 0
    for piece in filter(len, pieces):
        stacked[start : start + len(piece), *map(slice, piece.shape[1:])] = piece
        start += len(piece)
    return stacked


def _as_lists(tables: Column, shapes: NDArray[np.intp]) -> pl.Series:
    """Padded tables as lists, or lists of lists, of their own shapes."""
    kind = np.float64 if tables.dtype.kind == "f" else np.int64
    nested: pl.DataType = pl.Float64() if kind is np.float64 else pl.Int64()
    for _ in tables.shape[1:]:
        nested = pl.List(nested)
    kinds = np.ravel_multi_index(tuple(shapes.T), np.add(tables.shape[1:], 1))
    pieces = [pl.Series(dtype=nested)]
    for _, alike in positions_by_value(kinds):
        cut = tables[:, *map(slice, shapes[alike[0]])][alike]
        pieces.append(pl.Series(np.ascontiguousarray(cut, kind)).cast(nested))
    return pl.concat(pieces).gather(np.argsort(np.argsort(kinds, kind="stable")))


def _changed_literals(before: Cedents, after: Cedents) -> tuple[Ids, Ids]:
    """The ids of both states of a change, lined up by attribute, with the padding last."""
    places = {attribute: place for place, attribute in enumerate(before.space.attributes)}
    width, lined = min(before.shared.shape[1], after.shared.shape[1]), []
    for state in (before, after):
        ids = state.ids
        by_id = np.array(
            [len(places), *(places.get(literal.attribute, 0) for literal in state.space.literals)]
        )
        lined.append(np.take_along_axis(ids, np.argsort(by_id[ids], axis=1), axis=1)[:, :width])
    return lined[0], lined[1]


def _format_changes(before: Cedents, after: Cedents) -> pl.Series:
    """Such as `price(high → low) & plan(basic → plus)`."""
    old, new = _changed_literals(before, after)
    radix = len(after.space.literals) + 1
    pairs, places = np.unique(old.astype(np.int64) * radix + new, return_inverse=True)
    texts: list[str | None] = []
    for first, second in zip(*np.divmod(pairs, radix), strict=True):
        texts.append(
            _format_change(before.space.literals[first - 1], after.space.literals[second - 1])
            if first
            else None
        )
    items = pl.Series(texts, dtype=pl.String)
    frame = pl.DataFrame({str(place): items.gather(column) for place, column in enumerate(places.T)})
    return frame.select(pl.concat_str(pl.all(), separator=" & ", ignore_nulls=True)).to_series()


def _format_change(before: Literal, after: Literal) -> str:
    states = []
    for literal in (before, after):
        coefficient = format_coefficient(literal)
        states.append(f"¬({coefficient})" if literal.negated else coefficient)
    return f"{spell_name(before.attribute.name)}({' → '.join(states)})"
