"""Which rows, and which table, a given rule has. Whatever counts rules outside the walk asks here.

What each cedent does follows from the `Use` of its role. What unknown values do follows from the matrix.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from guha.engine.evaluation import (
    KeyColumns,
    Truth,
    batches,
    in_joint_grammar,
    incomplete_rows,
    offsets,
    tally,
    truth,
)
from guha.engine.layout import ALL, Floats, Ids, Ints
from guha.engine.matrix import BitMatrix
from guha.engine.numbering import numbered
from guha.engine.summing import mean_weight
from guha.engine.weights import Weights
from guha.language.cedent import Cedents, CedentSpace, in_declared_order
from guha.language.roles import Use
from guha.rules.table import CedentsByRole, take_cedents, used_as
from guha.tables import Counts, FourFold

CheckTime = Callable[[], None]  # raises when the task's time is up
Count = Callable[[Ints], Counts | Floats]  # gives the cases, or the weight, of each of some strings

_WORDS_BETWEEN_CHECKS = 1 << 27
# In the key of a `means` rule, the target takes the succedent's place.
_IN_KEYS = {Use.SUCCEDENT: (Use.SUCCEDENT, Use.AXIS)}


def no_time_limit() -> None:
    pass


def size_of(cedents: CedentsByRole) -> int:
    return len(next(iter(cedents.values())))


def rows_where(matrix: BitMatrix, cedents: CedentsByRole, use: Use) -> Truth:
    """For each rule, the rows in which its cedents of one use all hold. Without any, that is every row."""
    if conjuncts := used_as(cedents, use):
        return truth(matrix, *conjuncts)
    everywhere = np.broadcast_to(matrix.bit_strings[ALL], (size_of(cedents), matrix.words))
    return Truth(everywhere, everywhere)


def counted_rows(matrix: BitMatrix, cedents: CedentsByRole) -> Ints:
    """For each rule, the rows to which its table is confined."""
    rows = rows_where(matrix, cedents, Use.WITHIN).sure
    for complemented in used_as(cedents, Use.OUTSIDE):
        rows = rows & ~truth(matrix, complemented).possible
    gaps = gap_sets(matrix, *cedents.values())
    return rows & ~incomplete_rows(matrix, gaps) if gaps.size else rows


def gap_sets(matrix: BitMatrix, *cedents: Cedents) -> Ids:
    """For each rule, the strings of the unknown values that `missing: complete` leaves out of its table.

    They descend and are padded with 0, so equal sets make equal rows.
    """
    if not (width := _gap_width(matrix, [each.space for each in cedents])):
        return np.empty((len(cedents[0]), 0), np.int32)
    by_id = (matrix.grammar(each.space).literals["unknown"].clip(0).astype(np.int32) for each in cedents)
    strings = np.sort(np.hstack([unknown[each.ids] for unknown, each in zip(by_id, cedents, strict=True)]))
    repeated = (strings[:, 1:] == strings[:, :-1]) & (strings[:, 1:] > 0)
    if repeated.any():  # two cedents share an attribute
        strings[:, 1:][repeated] = 0
        strings.sort()
    return strings[:, : -width - 1 : -1]


def _gap_width(matrix: BitMatrix, spaces: Sequence[CedentSpace]) -> int:
    if not matrix.is_complete:
        return 0
    return min(len(matrix.with_gaps(*spaces)), sum(space.most for space in spaces))


# Histograms and cross-tables. The rules of one call must agree in the number of categories on each axis.


def cell_rows(matrix: BitMatrix, cedents: CedentsByRole) -> Ints:
    """[rule, cell, word]: the rows in each cell of each rule's table."""
    cells = counted_rows(matrix, cedents)[:, None]
    for axis in used_as(cedents, Use.AXIS):
        categories = matrix.bit_strings[_category_strings(matrix, axis)]
        cells = (cells[:, :, None] & categories[:, None]).reshape(len(cells), -1, matrix.words)
    return cells


def whole_histograms(matrix: BitMatrix, cedents: CedentsByRole, count: Count) -> Floats:
    """[rule, category]: the target's histogram in all the rows that a rule could count, were it to hold."""
    numbers = numbered(np.hstack([used_as(cedents, Use.AXIS)[0].ids, _gaps_beside_axis(matrix, cedents)]))
    firsts = np.unique(numbers, return_index=True)[1]
    pieces = [
        count(whole_rows(matrix, take_cedents(cedents, firsts[some])))
        for some in batches(matrix, len(firsts), len(used_as(cedents, Use.AXIS)[0].attribute(0).labels))
    ]
    return np.concatenate(pieces, dtype=np.float64)[numbers]


def whole_rows(matrix: BitMatrix, cedents: CedentsByRole) -> Ints:
    """[rule, category, word]: the rows of `whole_histograms`."""
    [target] = used_as(cedents, Use.AXIS)
    complete = ~incomplete_rows(matrix, _gaps_beside_axis(matrix, cedents))
    rows: Ints = matrix.bit_strings[_category_strings(matrix, target)] & complete[:, None]
    return rows


def _gaps_beside_axis(matrix: BitMatrix, cedents: CedentsByRole) -> Ids:
    return gap_sets(matrix, *(each for each in cedents.values() if each.role.use is not Use.AXIS))


def _category_strings(matrix: BitMatrix, axis: Cedents) -> Ints:
    """[rule, category]: where the pool has the categories of each rule's axis."""
    literals, terms, _ = matrix.grammar(axis.space)
    firsts: Ints = terms["string"][literals["first_term"][axis.ids]]
    return firsts + np.arange(len(axis.attribute(0).labels))


# Four-fold tables.


class FourFoldCounter:
    """Counts rules over some spaces. It takes them as keys: rows that hold a rule's ids and its gap set."""

    def __init__(
        self, matrix: BitMatrix, spaces: Iterable[CedentSpace], check_time: CheckTime = no_time_limit
    ) -> None:
        self.matrix, self.check_time = matrix, check_time
        spaces = list(spaces)
        self.columns: dict[str, slice] = {}  # of a key, by role
        self._spaces: list[CedentSpace] = []
        starts, self.width = [], 0
        for use in (Use.ANTECEDENT, Use.WITHIN, Use.OUTSIDE, Use.KNOWN, Use.SUCCEDENT):
            starts.append(self.width)
            if use is Use.KNOWN:
                self.gap_columns = self._take_columns(_gap_width(matrix, spaces))
                continue
            for space in (space for space in spaces if space.role.use in _IN_KEYS.get(use, (use,))):
                self.columns[space.role.name] = self._take_columns(space.width)
                self._spaces.append(space)
        self._stretches = KeyColumns(*starts[1:])
        gaps = self.gap_columns
        self._offsets = np.insert(offsets(self._spaces), [gaps.start] * (gaps.stop - gaps.start), 0)

    def _take_columns(self, count: int) -> slice:
        self.width += count
        return slice(self.width - count, self.width)

    def keys(self, cedents: CedentsByRole) -> Ids:
        keys = np.zeros((size_of(cedents), self.width), np.int32)
        for space in self._spaces:
            ids = cedents[space.role.name].ids
            # The literals of a disjunction have to stand together.
            in_order = in_declared_order(ids) if any(part.disjunctive for part in space.parts) else ids
            keys[:, self.columns[space.role.name]] = in_order
        named = [cedents[name] for name in self.columns] + used_as(cedents, Use.KNOWN)
        keys[:, self.gap_columns] = gap_sets(self.matrix, *named)
        return keys

    def cedents(self, keys: Ids) -> dict[str, Cedents]:
        return {
            space.role.name: Cedents.of(space, keys[:, self.columns[space.role.name]])
            for space in self._spaces
        }

    def count(self, keys: Ids, cells: int = 4, within: Ints | None = None) -> Floats:
        """[cell, rule]: all four cells, or a and b alone, among all rows or those of one string."""
        return self._tally(keys, cells, self.matrix.bit_strings[ALL] if within is None else within, None)

    def weigh(self, keys: Ids, cells: int = 4) -> Floats:
        """The same with sampling weights, if there are any."""
        matrix, antecedents = self.matrix, slice(self._stretches.within)
        rows, weights = matrix.bit_strings[ALL], matrix.weights
        if (
            not weights
            or cells == 2
            or not len(keys)
            or (matrix.with_gaps(*self._spaces) and not matrix.is_complete)
        ):
            return self._tally(keys, cells, rows, weights)
        # Weighing takes long, and many rules share their margins: the cells of an empty antecedent.
        emptied = keys.copy()
        emptied[:, antecedents] = 0
        _, firsts, places = np.unique(numbered(emptied), return_index=True, return_inverse=True)
        own, margins = (self._tally(each, 2, rows, weights) for each in (keys, emptied[firsts]))
        return np.vstack([own, margins[:, places] - own])

    def _tally(self, keys: Ids, cells: int, rows: Ints, weights: Weights | None) -> Floats:
        matrix, tables = self.matrix, []
        step = _WORDS_BETWEEN_CHECKS // (matrix.words * self.width) + 1
        for start in range(0, max(len(keys), 1), step):
            self.check_time()
            joint = in_joint_grammar(keys[start : start + step], self._offsets)
            tables.append(tally(matrix, self._spaces, joint, self._stretches, rows, cells, weights))
        return np.hstack(tables)


def four_folds(
    matrix: BitMatrix,
    cedents: CedentsByRole,
    check_time: CheckTime = no_time_limit,
    counts: FourFold | None = None,
) -> FourFold:
    """Weighted, if the rows have sampling weights. `counts` spares counting their respondents."""
    counter = FourFoldCounter(matrix, (each.space for each in cedents.values()), check_time)
    keys = counter.keys(cedents)
    counts = FourFold(*counter.count(keys)) if counts is None else counts
    return FourFold(*counter.weigh(keys)).weighting(counts, mean_weight(matrix)) if matrix.weights else counts


def four_fold_rows(matrix: BitMatrix, cedents: CedentsByRole) -> Ints:
    """[a or b, rule, word]"""
    rows = counted_rows(matrix, cedents) & rows_where(matrix, cedents, Use.ANTECEDENT).sure
    succedent = rows_where(matrix, cedents, Use.SUCCEDENT)
    return np.array([rows & succedent.sure, rows & ~succedent.possible])


def four_folds_by_layer(
    layers: Sequence[BitMatrix], cedents: CedentsByRole, check_time: CheckTime
) -> FourFold:
    """Tables whose cells are [layer, rule]. Each layer has its own matrix."""
    tables = [four_folds(matrix, cedents, check_time) for matrix in layers]
    return FourFold(*([getattr(each, cell) for each in tables] for cell in "abcd"))


def nine_folds_of_unknown_condition(matrix: BitMatrix, cedents: CedentsByRole) -> Floats:
    """[antecedent, succedent, rule], each true, unknown or false, where the rule's condition is unknown."""
    cells = np.zeros((3, 3, size_of(cedents)))
    for some in batches(matrix, size_of(cedents)):
        part = take_cedents(cedents, some)
        if (rows := rows_where(matrix, part, Use.WITHIN).unknown).any():
            antecedent, succedent = (rows_where(matrix, part, use) for use in (Use.ANTECEDENT, Use.SUCCEDENT))
            # The sure, the possible and all rows are nested, so the cells are differences of their counts.
            nested = [
                [matrix.count(left & right) for right in (*succedent, rows)]
                for left in (antecedent.sure & rows, antecedent.possible & rows, rows)
            ]
            cells[:, :, some] = np.diff(np.diff(np.array(nested), axis=0, prepend=0), axis=1, prepend=0)
    return cells
