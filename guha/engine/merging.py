"""Merging equal rows into one with a frequency: a million rows of 15 flags hold 32,768 different ones."""

from copy import copy
from itertools import pairwise
from math import prod

import numpy as np

from guha.engine.compiling import entry
from guha.engine.lanes import peek, poke
from guha.engine.layout import ALL, Ints
from guha.engine.matrix import BitMatrix, pack_flags

# A merged row is repeated for each bit of its frequency, so the rows must shrink well for merging to pay.
_LEAST_SHRINKING, _LEAST_WORDS = 16, 1 << 10


def merge_equal_rows(matrix: BitMatrix) -> BitMatrix:
    """A matrix with the same counts and fewer rows, if the attributes have few combinations; else itself."""
    words = matrix.words
    if words < _LEAST_WORDS or matrix.sample or len(matrix.starts) > (64 * words).bit_length():
        return matrix
    # A row's key has a digit for each attribute: the place of its string, or 0 if it may be in none.
    spans = [range(*ends) for ends in pairwise([*matrix.starts.tolist(), len(matrix.bit_strings)])]
    bases = [len(span) + int(matrix.margins[span].sum() < matrix.margins[ALL]) for span in spans]
    if prod(bases) * _LEAST_SHRINKING > 64 * words:
        return matrix
    steps, digits = np.ones((2, len(matrix.bit_strings)), np.int64)
    for place, (span, base) in enumerate(zip(spans, bases, strict=True)):
        steps[span], digits[span] = prod(bases[:place]), range(base - len(span), base)
    digits[ALL] = 0
    cases = np.zeros(prod(bases), np.int64)
    _count_keys(
        np.asarray(matrix.bit_strings), matrix.multipliers, steps * digits, np.empty(64, np.int64), cases
    )
    keys = np.flatnonzero(cases)
    strings = []
    for span, base in zip([range(ALL + 1), *spans], [1, *bases], strict=True):
        digit = (keys // steps[span.start] % base).astype(np.int32)
        strings.append(pack_flags(digit == digits[span][:, None].astype(np.int32)))
    smaller = copy(matrix)
    smaller.set_rows(np.vstack(strings), cases[keys])
    return smaller


@entry
def _count_keys(strings: Ints, multipliers: Ints, key_parts: Ints, keys: Ints, cases: Ints) -> None:
    """A row's key is the sum of the `key_parts` of the strings that hold it."""
    for word in range(strings.shape[1]):
        for bit in range(64):
            poke(keys, bit, 0)
        for string in range(len(key_parts)):
            bits, key_part = strings[string, word], key_parts[string]
            if key_part and bits:
                for bit in range(64):
                    poke(keys, bit, peek(keys, bit) + (-(bits >> bit & 1) & key_part))
        rows, multiplier = strings[ALL, word], multipliers[word]
        for bit in range(64):
            key = peek(keys, bit)
            poke(cases, key, peek(cases, key) + ((rows >> bit & 1) * multiplier))
