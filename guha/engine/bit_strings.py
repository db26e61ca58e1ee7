"""Operations on bit strings whose words lie together, as in the pool. LLVM vectorises these loops."""

from guha.engine.compiling import kernel
from guha.engine.lanes import LANES, chosen, lane_sum, load, popcount, repeat
from guha.engine.layout import Ints


@kernel
def count_both(left: Ints, right: Ints, multipliers: Ints) -> int:
    """The cases in both strings. `multipliers` is empty where each row is one case."""
    total = 0
    if len(multipliers):
        for word in range(len(left)):
            total += popcount(left[word] & right[word]) * multipliers[word]
    else:
        for word in range(len(left)):
            total += popcount(left[word] & right[word])
    return total


@kernel
def weigh_both(left: Ints, right: Ints, weights: Ints) -> int:
    """The total of the rows in both strings, for weights by bit."""
    totals = repeat(0)
    for word in range(len(left)):
        bits = left[word] & right[word]
        if bits != 0:
            for first in range(0, 64, LANES):
                totals = totals + chosen(load(weights, 64 * word + first), bits >> first)
    return int(lane_sum(totals))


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
