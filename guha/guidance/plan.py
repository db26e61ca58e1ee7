"""How finely a `target` task searches, and how it confirms. The table's size decides, never the clock."""

from collections.abc import Callable
from itertools import product
from typing import Any, NamedTuple

from guha.data.table import Table
from guha.engine.cubes import combinations
from guha.guidance.columns import MOST_CUT_POINTS
from guha.tables import Floats

LONGEST = 3
_CUT_POINTS = (MOST_CUT_POINTS, 24, 16, 12, 8)
_ROWS_FOR_A_BIN = 10
# Work is in steps of about a nanosecond. A task takes a search for each finding, and one for each shuffle.
_FOR_A_CUBE, _FOR_A_CEDENT = 2000, 0.5
_QUICK_SEARCH, _LONG_SEARCH, _ALL_SHUFFLES = 6e7, 1.5e9, 1.5e9
_MOST_CASES_TO_SHUFFLE, _SHUFFLES = 2000, 199
_FEWEST_CASES_TO_SPLIT, _ENOUGH_CASES_TO_SPLIT = 200, 600
_LEAST_FREEDOM_TO_SPLIT = 60
_MOST_ROWS_TO_SEARCH = 200_000


class Plan(NamedTuple):
    length: int
    cut_points: int
    confirm: dict[str, Any]


# From a number of cut points to two arrays [attribute, length]: the literals, and the kinds of literal, that
# count so much towards a cedent's length. A band counts as two.
Sizes = Callable[[int], tuple[Floats, Floats]]


def can_split(table: Table) -> bool:
    """Whether half of the cases, or of a design's clusters, can show anything."""
    has_freedom = not table.sample or table.sample.freedom >= _LEAST_FREEDOM_TO_SPLIT
    return has_freedom and table.cases >= _FEWEST_CASES_TO_SPLIT


def plan_search(sizes: Sizes, outcomes: int, table: Table, *, can_shuffle: bool, must_split: bool) -> Plan:
    """Shuffling leaves all rows to the search, and so has the most power. It is used where it is quick."""
    rows, cases = table.height, table.cases

    def work(length: int, cut_points: int, searched: float) -> tuple[float, float]:
        """That of filling the cubes from the rows, and that of scanning them for cedents."""
        literals, kinds = sizes(cut_points)
        filling = combinations(kinds, length) * (_FOR_A_CUBE + searched)
        return outcomes * filling, outcomes * combinations(literals, length) * _FOR_A_CEDENT

    def cut_point_counts(searched: float) -> list[int]:
        return [min(count, max(int(searched // _ROWS_FOR_A_BIN), 3)) for count in _CUT_POINTS]

    if can_shuffle and not (must_split or table.sample) and cases <= _MOST_CASES_TO_SHUFFLE:
        # Half of a very small table would show little, so it rather gets shorter rules.
        lengths = (LONGEST, 2) if cases < _ENOUGH_CASES_TO_SPLIT else (LONGEST,)
        for length, cut_points in product(lengths, cut_point_counts(cases)):
            if sum(work(length, cut_points, cases)) * _SHUFFLES <= _ALL_SHUFFLES:
                return Plan(length, cut_points, {"method": "permutation", "permutations": _SHUFFLES})
    share = max(0.5, round(1 - _MOST_ROWS_TO_SEARCH / rows, 3))
    confirm = {"method": "holdout"} | ({"share": min(share, 0.999)} if share > 0.5 else {})
    if table.sample and not must_split and (cases <= _MOST_CASES_TO_SHUFFLE or not can_split(table)):
        share, confirm = 0, {"method": "layered"}
    searched, counts = rows * (1 - share), cut_point_counts(cases * (1 - share))
    length = next((n for n in range(LONGEST, 1, -1) if sum(work(n, counts[-1], searched)) <= _LONG_SEARCH), 1)
    for cut_points in counts:
        filling, scanning = work(length, cut_points, searched)
        if scanning <= max(_QUICK_SEARCH, filling / 2):
            break
    return Plan(length, cut_points, confirm)
