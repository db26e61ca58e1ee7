"""Operations on bit strings whose words lie together, as in the pool."""

from guha.engine.compiling import kernel
from guha.engine.lanes import LANES, chosen, lane_sum, load, popcount, popcounts, repeat
from guha.engine.layout import Ints


@kernel
def count_both(left: Ints, right: Ints, multipliers: Ints) -> int:
    """The cases in both strings. `multipliers` is empty where each row is one case."""
    total = 0
    if len(multipliers):
        for word in range(len(left)):
            total += popcount(left[word] & right[word]) * multipliers[word]
    else:  # inside the walk, LLVM does not vectorise this well by itself
        whole, totals = len(left) & -LANES, repeat(0)
        for word in range(0, whole, LANES):
            totals = totals + popcounts(load(left, word) & load(right, word))
        total = lane_sum(totals)
        for word in range(whole, len(left)):
            total += popcount(left[word] & right[word])
    return total


@kernel
def weigh_both(left: Ints, right: Ints, weights: Ints) -> int:
    """The total of the rows in both strings, for weights by bit."""
    # Two totals, so that an addition need not wait for the one before it.
    even = odd = repeat(0)
    for word in range(len(left)):
        bits = left[word] & right[word]
        for first in range(0, 64, 2 * LANES):
            even = even + chosen(load(weights, 64 * word + first), bits >> first)
            odd = odd + chosen(load(weights, 64 * word + first + LANES), bits >> first + LANES)
    return int(lane_sum(even + odd))


@kernel
def assign(out: Ints, string: Ints) -> None:
    for word in range(len(out)):
        out[word] = string[word]


@kernel
def intersect(out: Ints, string: Ints) -> None:
    for word in range(len(out)):
        out[word] &= string[word]


@kernel
def subtract(out: Ints, string: Ints) -> None:
    for word in range(len(out)):
        out[word] &= ~string[word]


@kernel
def unite(out: Ints, string: Ints) -> None:
    for word in range(len(out)):
        out[word] |= string[word]


@kernel
def toggle(out: Ints, string: Ints) -> None:
    for word in range(len(out)):
        out[word] ^= string[word]
