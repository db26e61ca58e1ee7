"""Operations on bit strings whose words lie together, as in the pool. LLVM vectorises these loops."""

from guha.engine.compiling import kernel
from guha.engine.lanes import popcount
from guha.engine.layout import Ints


@kernel
def count_both(left: Ints, right: Ints, shifts: Ints) -> int:
    """The cases in both strings. `shifts` is empty where each row is one case."""
    total = 0
    if len(shifts):
        for word in range(len(left)):
            total += popcount(left[word] & right[word]) << shifts[word]
    else:
        for word in range(len(left)):
            total += popcount(left[word] & right[word])
    return total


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
