"""Preparing a search for `sparse`: only what can be in a rule is kept, and each row gets its list."""

from typing import NamedTuple

import numpy as np

from guha.engine.grammars import only_literals
from guha.engine.layout import ALL, NOTHING, TRUE, Grammar, Ids, Ints, Strings, Targets
from guha.engine.matrix import BitMatrix
from guha.engine.pool import SparseStrings, for_kernels
from guha.engine.sparse import fill_lists
from guha.language.cedent import CedentSpace

NO_LISTS = np.zeros(0, np.int32), np.zeros(0, np.int32)

_MOST_ENTRIES, _MOST_EXPANDED_WORDS = 1 << 28, 1 << 23
# What an entry of a list costs, in words of a frame: to use it, and to make it.
_USE_COST, _MAKE_COST = 6, 20


class SparseTable(NamedTuple):
    """A search's strings are numbered anew, in the order in which the first frame gives them lanes."""

    positions: Ints  # of the live literals in the whole grammar
    grammar: Grammar
    targets: Targets
    strings: Strings
    by_row: tuple[Ids, Ids]  # the `starts` and `lists` of the pool
    listed: int  # the strings up to here are in the rows' lists; 0 if so few are left that lists do not pay
    first_words: int  # the most that the rows of one literal take


def lists_pay(words: int, sizes: Ints, supports: Ints) -> bool:
    """Whether lists of strings of these sizes are the quicker way to visit literals of these supports."""
    entries, visits = int(sizes.sum()), float(np.minimum(supports / (64 * max(words, 1)), 1).sum())
    by_words = float(np.minimum(supports, words).sum()) * len(sizes)
    return entries <= _MOST_ENTRIES and entries * (_USE_COST * visits + _MAKE_COST) <= by_words


def as_sparse(
    matrix: BitMatrix, space: CedentSpace, grammar: Grammar, targets: Targets, supports: Ints
) -> SparseTable | None:
    """None if the pool serves as it is. `supports` is 0 for a literal that is too rare for any rule."""
    positions = np.append(TRUE, 1 + np.flatnonzero(supports[1:]))
    grammar = only_literals(grammar, positions, space)
    terms = grammar.terms["string"]
    listed = _in_order_of_use(np.concatenate([[ALL], targets.true, targets.unknown, terms]))
    sizes = matrix.sizes[listed[1:]]
    pool, has_lists = matrix.bit_strings, lists_pay(matrix.words, sizes, supports[1:])
    if not (has_lists or isinstance(pool, SparseStrings)):
        return None
    used = _in_order_of_use(np.append(listed, grammar.literals["unknown"]))
    number_of = np.full(len(matrix.bit_strings) + 1, NOTHING)  # NOTHING falls on the last
    number_of[used] = np.arange(len(used))
    terms[:] = number_of[terms]
    grammar.literals["unknown"][:] = number_of[grammar.literals["unknown"]]
    targets = targets._replace(true=number_of[targets.true], unknown=number_of[targets.unknown])

    if not has_lists and len(used) * matrix.words <= _MOST_EXPANDED_WORDS:
        return SparseTable(positions, grammar, targets, for_kernels(pool[used]), NO_LISTS, 0, 0)
    if matrix.unknown and isinstance(pool, SparseStrings):  # `gap_sets` reads only words
        strings = for_kernels(pool[used])
    else:
        bits, places, spans, listed_rows = matrix.strings
        strings = Strings(bits, places[used], spans[used] if len(spans) else spans, listed_rows)
    rows = 64 * matrix.words
    starts, lists = np.zeros(rows + 2, np.int32), np.empty(sizes.sum(), np.int32)
    fill_lists(strings, len(listed), starts, lists, np.empty(rows + 1, np.int64))
    most_words = _most_words(matrix, supports[1:])
    return SparseTable(positions, grammar, targets, strings, (starts, lists), len(listed), most_words)


def _in_order_of_use(strings: Ints) -> Ints:
    """Each once, and without NOTHING."""
    strings = strings[strings != NOTHING]
    places = np.arange(len(strings))
    first = np.full(strings.max() + 1, len(strings))
    np.minimum.at(first, strings, places)
    distinct: Ints = strings[first[strings] == places]
    return distinct


def _most_words(matrix: BitMatrix, supports: Ints) -> int:
    """Rows of different weights never share a word."""
    runs = 1 + np.count_nonzero(np.diff(matrix.weights.rounded if matrix.weights else matrix.multipliers))
    return min(matrix.words, int(supports.max(initial=0) // 64 + runs))
