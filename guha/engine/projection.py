"""Squeezing strings down to the rows of a mask, so that deep levels of the walk touch few words."""

from guha.engine.compiling import kernel
from guha.engine.lanes import LANES, Vector, gather, load, peek, pext, popcount, repeat, store
from guha.engine.layout import Frame, Ints, Projection

STEPS = 6  # a bit moves right by up to 63 places: by 1, 2, 4, 8, 16 and 32, or not


@kernel
def _plan_moves(masks: Ints, first: int, moves: Ints) -> None:
    """For eight masks at once, the bits that move at each step (Warren's parallel-suffix compress)."""
    mask = load(masks, first)
    gaps = (mask ^ repeat(-1)) << repeat(1)
    for step in range(STEPS):
        odd = gaps
        for doubling in range(STEPS):
            odd = odd ^ (odd << (1 << doubling))
        moving = odd & mask
        store(moves, step * LANES, moving)
        mask = (mask ^ moving) | (moving >> (1 << step))
        gaps = gaps ^ (gaps & odd)


@kernel
def _squeeze(words: Vector, mask: int, moves: Ints, which: int) -> Vector:
    """What `pext` does, for processors that lack it or are slow at it."""
    words = words & mask
    for step in range(STEPS):
        moving = words & peek(moves, step * LANES + which)
        words = (words ^ moving) | (moving >> (1 << step))
    return words


@kernel
def project(
    source: Ints,
    step: int,
    multipliers: Ints,
    plan: Projection,
    arena: Ints,
    frame: Frame,
    new_multipliers: Ints,
    use_pext: int,
) -> int:
    """Fill `frame` with the source's strings, whose words lie `step` apart. Gives its number of words."""
    offsets, masks, moves = plan.offsets, plan.masks, plan.moves
    stride, row = frame.stride, frame.at
    for lane in range(0, stride, LANES):
        store(arena, row + lane, repeat(0))
    words = filled = multiplier = 0
    for word in range(len(multipliers)):
        if not use_pext and word % LANES == 0:
            _plan_moves(masks, word, moves)
        mask = peek(masks, word)
        if mask == 0:
            continue
        if (
            peek(multipliers, word) != multiplier and filled > 0
        ):  # rows of different weights never share a word
            words, row, filled = words + 1, row + stride, 0
            for lane in range(0, stride, LANES):
                store(arena, row + lane, repeat(0))
        multiplier = new_multipliers[words] = peek(multipliers, word)
        for lane in range(0, stride, LANES):
            bits = gather(source, word * step, offsets, lane)
            bits = pext(bits, mask) if use_pext else _squeeze(bits, mask, moves, word % LANES)
            store(arena, row + lane, load(arena, row + lane) | (bits << filled))
            # Always writing what spills over is cheaper than a branch that cannot be predicted.
            store(arena, row + stride + lane, (bits >> repeat(1)) >> (63 - filled))
        filled += popcount(mask)
        words, row, filled = words + (filled >> 6), row + (filled >> 6) * stride, filled & 63
        new_multipliers[words] = multiplier
    return words + (filled > 0)
