"""Recognising a column whose groups are clusters: patients with visits, or pupils in schools.

The rows of a cluster are alike in the outcome, and it fixes other columns, as a patient fixes a sex. But an
ordinary predictor may do both, as a state fixes its region. So the less that a column's name says, the more
its groups must look like units that were drawn and then measured.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import combinations
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from guha.data.bits import Codes
from guha.data.cells import quoted
from guha.data.column import FEW_VALUES
from guha.data.table import Table
from guha.guidance.excerpt import ExcerptColumn, excerpt
from guha.guidance.names import (
    COLLECTIVE,
    INDIVIDUAL,
    LONGEST_SCALE,
    OCCASION,
    PERHAPS_IDENTIFIER,
    PLACE,
    PREDICTOR,
    names_units,
    words_of,
)
from guha.rules.significance import mid_ranks
from guha.tables import Floats

_FEWEST_GROUPS, _SEVERAL_GROUPS, _MANY_GROUPS = 5, 10, 20
_LEAST_SIZE, _SMALL_GROUP = 3, 12
_FEWEST_PAIRS, _MOST_PAIRS, _LEAST_REPEATED = 20, 1000, 0.1
_EXCEPTIONS = 0.03  # the share of pairs that may break a pattern, as typing errors do
_LEAST_CHANCE_DIFFERENCES = 8
_LEAST_CROSSING = 1.5  # the combinations of two attributes, over the values of the finer one
_SOME_EVIDENCE, _CLEAR_EVIDENCE = 0.05, 0.001  # p-values
_MOST_NAMED, _MOST_OUTCOMES, _TESTED_CATEGORIES = 20, 12, 3


class Cluster(NamedTuple):
    column: str
    evidence: str
    aliases: tuple[str, ...] = ()  # other columns that identify these clusters, or units within them


def find_cluster(table: Table, outcomes: Sequence[str], unavailable: Collection[str] = ()) -> Cluster | None:
    """The column whose groups look like clusters that share an outcome. Given none, any column is one."""
    named = [name for name in table.names if names_units(words_of(name))][:_MOST_NAMED]
    columns = excerpt(table, [*named, *outcomes[:_MOST_OUTCOMES]])
    shared = [columns[name] for name in outcomes[:_MOST_OUTCOMES] if name in columns]
    others = [each for each in columns.values() if each.name not in unavailable and len(each.sizes) > 1]
    groupings = [
        _Grouping(each, others, shared or others, table.height)
        for each in others
        if len(each.sizes) >= _FEWEST_GROUPS and [each.name] != list(outcomes)
    ]
    if not (found := [each for each in groupings if each.is_cluster()]):
        return None
    # Of pupils within schools, the schools are the clusters, unless they are too few to test anything.
    best = min(found, key=lambda each: (each.count < _MANY_GROUPS, not each.is_named, each.rank))
    aliases = [each.name for each in found if each is not best and each.is_named]
    aliases += [each.name for each in best.fixed if each.numbers is None and best.is_recoding(each)]
    return Cluster(best.name, best.evidence(), tuple(dict.fromkeys(aliases)))


class _Grouping:
    """The rows of an excerpt, in groups by one column."""

    def __init__(
        self, key: ExcerptColumn, columns: list[ExcerptColumn], outcomes: list[ExcerptColumn], height: int
    ) -> None:
        self._key, self.name, self._words = key, key.name, words_of(key.name)
        self._others = [each for each in columns if each is not key]
        self._outcomes = [each for each in outcomes if each is not key]
        self.count, self.is_named = len(key.sizes), names_units(self._words)
        self.rank = self.count if self.count >= _MANY_GROUPS else -self.count
        # The size of a row's group in the whole table, on average.
        others_in_group = float(key.sizes @ (key.sizes - 1) / key.sizes.sum())
        self._size = 1 + others_in_group * height / len(key.codes)

    def is_cluster(self) -> bool:
        words, count = self._words, self.count
        if self._key.has_fractions or self._size < 1 + _LEAST_REPEATED or len(self._pairs[0]) < _FEWEST_PAIRS:
            return False
        if INDIVIDUAL.fullmatch(words):
            if self._attributes or self._stands_together:
                return self._clearest_outcome[0] < _SOME_EVIDENCE
            # Numbers that start again in each year or arm join rows that have nothing in common.
            return (count >= _MANY_GROUPS or self._is_balanced) and self._clearest_outcome[
                0
            ] < _CLEAR_EVIDENCE
        if COLLECTIVE.fullmatch(words):
            looks_drawn = count >= _SEVERAL_GROUPS and (self._is_even or self._attributes or self._is_regular)
            is_unit = looks_drawn or count > LONGEST_SCALE or self._is_panel
            return bool(is_unit) and self._clearest_outcome[0] < _SOME_EVIDENCE
        if OCCASION.fullmatch(words) or PREDICTOR.fullmatch(words):
            return False
        return self._looks_drawn() and self._clearest_outcome[0] < _CLEAR_EVIDENCE

    def evidence(self) -> str:
        facts = [f"about {max(self._size, 2):,.0f} rows share a value"]
        if self._attributes:
            facts.append(f"it fixes {quoted([each.name for each in self._attributes[:3]])}")
        elif self._is_panel and self._occasion:
            facts.append(f"it has one row for each {self._occasion.name!r}")
        return f"{', '.join(facts)}, and its rows are alike in {self._clearest_outcome[1]!r}"

    def _looks_drawn(self) -> bool:
        if self._is_panel and (self.count >= _SEVERAL_GROUPS or PLACE.fullmatch(self._words)):
            return True
        if self.count < _MANY_GROUPS or PLACE.fullmatch(self._words):
            return False
        is_small = self._size <= _SMALL_GROUP
        if self.is_named:
            return is_small or self._is_even or self._stands_together
        if PERHAPS_IDENTIFIER.fullmatch(self._words) and self._is_regular:
            return True
        if is_small and self._is_balanced:
            return bool(self._attributes)
        if self._is_even and any(each.has_fractions for each in self._attributes):
            return self._size >= _LEAST_SIZE
        return (
            self._size >= _LEAST_SIZE and (self._is_regular or self._is_even) and self._has_own_attributes()
        )

    @property
    def _is_even(self) -> bool:
        """The categories of a predictor, such as occupations, mostly differ far more in size."""
        sizes = self._key.sizes
        return bool(sizes.var() - sizes.mean() < (0.6 * sizes.mean()) ** 2)

    @property
    def _is_balanced(self) -> bool:
        """Whether the sizes are more equal than chance makes them."""
        sizes = self._key.sizes
        return bool(sizes.var() < 0.15 * (sizes.mean() - 1))

    @cached_property
    def _stands_together(self) -> bool:
        codes = self._key.codes[self._key.codes >= 0]
        breaks = np.count_nonzero(np.diff(codes)) + 1 - self.count
        return bool(breaks <= _EXCEPTIONS * (len(codes) - self.count))

    @property
    def _is_regular(self) -> bool:
        return self._is_balanced or self._stands_together

    @cached_property
    def _pairs(self) -> tuple[Codes, Codes]:
        """Random pairs of rows that share a group."""
        codes, random = self._key.codes, np.random.default_rng(0)
        rows = random.permutation(np.flatnonzero(codes >= 0))
        rows = rows[np.argsort(codes[rows].astype(np.min_scalar_type(len(codes))), kind="stable")]
        places = np.flatnonzero(codes[rows[1:]] == codes[rows[:-1]])
        places = places[:: len(places) // _MOST_PAIRS + 1]
        return rows[places], rows[places + 1]

    def _differences(self, column: ExcerptColumn) -> tuple[int, int]:
        """The pairs that differ in a column, and those that have it."""
        first, second = (column.codes[rows] for rows in self._pairs)
        known = (first >= 0) & (second >= 0)
        return int(np.count_nonzero(known & (first != second))), int(np.count_nonzero(known))

    @cached_property
    def fixed(self) -> list[ExcerptColumn]:
        def is_fixed(column: ExcerptColumn) -> bool:
            different, known = self._differences(column)
            by_chance = known * column.variety
            return by_chance >= _LEAST_CHANCE_DIFFERENCES and different <= _EXCEPTIONS * by_chance

        return list(filter(is_fixed, self._others))

    def is_recoding(self, column: ExcerptColumn) -> bool:
        return len(column.sizes) >= (1 - _EXCEPTIONS) * self.count

    @cached_property
    def _attributes(self) -> list[ExcerptColumn]:
        """The fixed columns that are no mere recodings of the key."""
        return [
            each
            for each in self.fixed
            if (each.has_fractions or not self.is_recoding(each)) and not self._follows_numbers(each)
        ]

    def _follows_numbers(self, column: ExcerptColumn) -> bool:
        """As age groups and the square of age follow age. Patients may be numbered arm by arm, though."""
        if self._key.numbers is None or self._is_balanced or (self.is_named and self._stands_together):
            return False
        known = (self._key.codes >= 0) & (column.codes >= 0)
        order = np.argsort(self._key.numbers[self._key.codes[known]])
        if column.numbers is None or len(column.sizes) <= FEW_VALUES:
            return bool(np.count_nonzero(np.diff(column.codes[known][order])) < len(column.sizes))
        steps = np.diff(column.numbers[column.codes[known][order]])
        return bool(np.count_nonzero(np.diff(np.sign(steps[steps != 0]))) <= 1)

    def _has_own_attributes(self) -> bool:
        """Whether two attributes cut across each other. The levels of a classification, by contrast, nest."""
        return any(_cross(*pair) for pair in combinations(self._attributes[:FEW_VALUES], 2))

    @cached_property
    def _occasion(self) -> ExcerptColumn | None:
        """A column whose values each group goes through, one row for each."""

        def is_occasion(column: ExcerptColumn) -> bool:
            different, known = self._differences(column)
            alike_by_chance = known * (1 - column.variety)
            is_shared = len(column.sizes) <= 4 * self._size and 2 * known > len(self._pairs[0])
            return is_shared and known - different <= _EXCEPTIONS * alike_by_chance and alike_by_chance >= 3

        found = list(filter(is_occasion, self._others))
        return min(found, key=lambda each: not OCCASION.fullmatch(words_of(each.name)), default=None)

    @cached_property
    def _is_panel(self) -> bool:
        has_times = any(OCCASION.fullmatch(words_of(each.name)) for each in self._others)
        return bool(has_times and self._occasion and OCCASION.fullmatch(words_of(self._occasion.name)))

    @cached_property
    def _clearest_outcome(self) -> tuple[float, str]:
        """The least p-value of a difference between the groups, by Bonferroni, and its outcome's name."""
        scores = []
        for outcome in self._outcomes:
            known = (outcome.codes >= 0) & (self._key.codes >= 0)
            for values in _as_numbers(outcome, known):
                if self._occasion:  # a common trend would hide that the groups differ
                    values = values - _group_means(self._occasion.codes[known] + 1, values)
                scores.append((_f_test(self._key.codes[known], values), outcome.name))
        least, name = min(scores, default=(1, ""))
        return least * max(len(scores), 1), name


def _cross(first: ExcerptColumn, second: ExcerptColumn) -> bool:
    known = (first.codes >= 0) & (second.codes >= 0)
    cells = len(np.unique(first.codes[known] * len(known) + second.codes[known]))
    return cells >= _LEAST_CROSSING * max(len(first.sizes), len(second.sizes))


def _as_numbers(outcome: ExcerptColumn, rows: np.ndarray) -> Iterator[Floats]:
    """Its ranks, or an indicator for each of its commonest categories."""
    codes = outcome.codes[rows]
    if outcome.numbers is not None:
        yield mid_ranks(outcome.numbers[codes])
    else:
        for category in np.argsort(-np.bincount(codes))[: min(len(outcome.sizes) - 1, _TESTED_CATEGORIES)]:
            yield (codes == category).astype(np.float64)


def _group_means(groups: Codes, values: Floats) -> Floats:
    return (np.bincount(groups, values) / np.maximum(np.bincount(groups), 1))[groups]


def _f_test(groups: Codes, values: Floats) -> float:
    """The p-value of a one-way analysis of variance, by Paulson's approximation."""
    count = np.count_nonzero(np.bincount(groups))
    if not 1 < count < len(values) or np.ptp(values) == 0:
        return 1
    means = _group_means(groups, values)
    between, within = np.var(means) / (count - 1), np.var(values - means) / (len(values) - count)
    root = np.cbrt(between / max(within, 1e-9 * between))
    first, second = 2 / (9 * (count - 1)), 2 / (9 * (len(values) - count))
    return NormalDist().cdf((1 - first - (1 - second) * root) / np.sqrt(first + second * root**2))
