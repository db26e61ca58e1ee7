"""Counting all conjunctions over three attributes at once.

One pass over the rows fills a *cube*, with a cell for each combination of the attributes' categories. After
running sums, each literal is a few differences. A cell holds a sum of the target in its upper half and a
number of cases in its lower, so one addition serves both.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guha.engine.compiling import entry, kernel
from guha.engine.lanes import LANES, load, padded, peek, poke, store
from guha.engine.layout import Floats, Ids, Ints, Record, Records

HALF = 32
_WORK_BETWEEN_PAUSES = 1 << 26


class Axis(Record):
    """Literals of one attribute that have one size and count the same rows. Axis 0 stands for none."""

    codes: int  # the row of `Cubes.codes` that gives each bit's bin
    bins: int
    literals: int
    first: int  # the place of its first literal in `Cubes.ids`
    runs: int  # the most stretches of neighbouring bins in one of its literals
    first_run: int  # from there, run after run, come the ends of each literal and then of all counted bins
    size: int


class Cubes(NamedTuple):
    axes: Records[Axis]
    triples: Ids  # [cube, 3]: its axes
    codes: NDArray[np.uint16]
    ids: Ids
    starts: NDArray[np.uint32]
    stops: NDArray[np.uint32]


class Sieve(Record):
    """The bounds in the units of the cells. A group of r cases has the sum s and the excess s − r × mean."""

    least_rows: float
    least_sum: float
    least_support: float
    least_mean: float
    most_mean: float
    least_difference: float
    most_difference: float
    least_lift: float
    most_lift: float
    zero: float  # where the target's own 0 lies
    least_square: float  # of the excess, for each case
    square_for_a_literal: float  # what each literal adds to that
    growth_for_a_literal: float  # and the share by which each then raises it
    is_chi_square: float  # whether the variance and the share of the other cases scale it too
    least_excess: float
    rounding: float  # the most that a mean may be off
    # Under sampling weights each row's cases and sum are off by up to 1. These bound a group's rows.
    rows_at_first: float
    rows_for_a_case: float
    most_rows: float
    # These follow from the fields above and the margins of one cube.
    rows: float
    total: float
    mean: float
    margin: float
    floor: float
    low: float
    high: float
    square: float
    shrinking: float


class Progress(Record):
    cube: int
    stop: int
    literal: int  # of the cube's first axis; the cube is filled when this is 0
    found: int
    at_once: int
    verified: int


class Scratch(NamedTuple):
    cells: Ints  # [bin, bin, bin]
    planes: Ints  # [bin, bin, literal]: running sums along the first two axes
    plane: Ints  # [bin, literal], for one literal of the first axis
    line: Ints  # [literal], for one of the second as well


_padded = kernel(padded)


@kernel
def _fill(cubes: Cubes, first: Axis, second: Axis, third: Axis, target: Ints, cells: Ints) -> None:
    for cell in range(first.bins * second.bins * (third.bins + 1)):
        poke(cells, cell, 0)
    one, two, three = cubes.codes[first.codes], cubes.codes[second.codes], cubes.codes[third.codes]
    rows, columns = second.bins, third.bins + 1
    for bit in range(len(target)):
        cell = (one[bit] * rows + two[bit]) * columns + three[bit] + 1
        poke(cells, cell, peek(cells, cell) + peek(target, bit))


@kernel
def _expand(cubes: Cubes, axis: Axis, cells: Ints, at: int, line: Ints) -> None:
    """Turn a line of cells into the sums of the axis's literals, and last that of all its counted bins."""
    total, count = 0, axis.literals + 1
    for cell in range(at, at + axis.bins + 1):
        total += peek(cells, cell)
        poke(cells, cell, total)
    for literal in range(_padded(count)):
        poke(line, literal, 0)
    for run in range(axis.first_run, axis.first_run + axis.runs * count, count) if total else range(0):
        starts, stops = cubes.starts[run : run + count], cubes.stops[run : run + count]
        for literal in range(count):
            inside = peek(cells, at + stops[literal]) - peek(cells, at + starts[literal])
            poke(line, literal, peek(line, literal) + inside)


@kernel
def _accumulate(cubes: Cubes, first: Axis, second: Axis, third: Axis, scratch: Scratch) -> None:
    planes, width = scratch.planes, _padded(third.literals + 1)
    height = (second.bins + 1) * width
    for at in range(height):
        poke(planes, at, 0)
    for row in range(first.bins):
        at = (row + 1) * height
        for lane in range(width):
            poke(planes, at + lane, 0)
            poke(scratch.plane, lane, 0)
        for column in range(second.bins):
            _expand(
                cubes, third, scratch.cells, (row * second.bins + column) * (third.bins + 1), scratch.line
            )
            at += width
            for lane in range(0, width, LANES):
                running = load(scratch.plane, lane) + load(scratch.line, lane)
                store(scratch.plane, lane, running)
                store(planes, at + lane, running + load(planes, at - height + lane))


@kernel
def _combine(cubes: Cubes, axis: Axis, literal: int, running: Ints, size: int, out: Ints) -> None:
    """A literal's sums, from the running sums along its axis, each of which is `size` words."""
    for run in range(axis.runs):
        place = axis.first_run + run * (axis.literals + 1) + literal
        start, stop = cubes.starts[place] * size, cubes.stops[place] * size
        for lane in range(0, size, LANES):
            inside = load(running, stop + lane) - load(running, start + lane)
            store(out, lane, inside + load(out, lane) if run else inside)


@kernel
def _split(cell: int) -> tuple[float, float]:
    return float(np.int32(cell)), float(np.int32(cell >> HALF))


@kernel
def _error(sieve: Sieve, rows: float) -> float:
    """The most by which rounded weights overstate a group's cases, or misstate its sum."""
    return min(sieve.rows_at_first + sieve.rows_for_a_case * rows, sieve.most_rows)


@kernel
def _fit_sieve(sieve: Sieve, rows: float, total: float, length: int) -> None:
    mean = total / max(rows, 1)
    sieve.rows, sieve.total, sieve.mean = rows, total, mean
    error = _error(sieve, rows)
    sieve.floor = max(sieve.least_sum, sieve.least_support * max(rows - error, 0))
    margin = sieve.margin = sieve.rounding + (1 + abs(mean)) * error / max(rows - error, 1e-9)
    sieve.low = max(sieve.least_mean, mean + sieve.least_difference) - margin
    sieve.high = min(sieve.most_mean, mean + sieve.most_difference) + margin
    overall = mean - sieve.zero
    if overall > margin:
        least, most = sieve.least_lift, sieve.most_lift
        sieve.low = max(sieve.low, sieve.zero + least * overall - (1 + abs(least)) * margin)
        sieve.high = min(sieve.high, sieve.zero + most * overall + (1 + abs(most)) * margin)
    sieve.square = sieve.least_square + sieve.square_for_a_literal * length
    sieve.square *= (1 + sieve.growth_for_a_literal) ** length
    sieve.square *= mean * (1 - mean) if sieve.is_chi_square else 1
    sieve.shrinking = sieve.is_chi_square / max(rows, 1)


@kernel
def _passes(sieve: Sieve, rows: float, total: float) -> bool:
    excess, lightest = abs(total - sieve.mean * rows) + sieve.margin * rows, rows
    low, high = sieve.low * rows, sieve.high * rows
    if sieve.most_rows > 0:
        error = _error(sieve, rows)
        excess, lightest = excess + (1 + abs(sieve.mean)) * error, rows - error
        low, high = low - (1 + abs(sieve.low)) * error, high + (1 + abs(sieve.high)) * error
    return bool(
        (rows >= sieve.least_rows)
        & (total >= sieve.floor)
        & (total >= low)
        & (total <= high)
        & (excess >= sieve.least_excess)
        & (excess * excess >= sieve.square * lightest * (1 - sieve.shrinking * rows))
    )


@kernel
def _is_live(sieve: Sieve, cell: int) -> bool:
    """Whether a further literal could make a candidate of these rows. Only a count of cases has a floor."""
    rows, total = _split(cell)
    return bool(rows >= sieve.least_rows and total >= sieve.floor)


@kernel
def _count_passing(sieve: Sieve, line: Ints, count: int) -> int:
    """Nearly all lines have none, and this loop is vectorised."""
    passing = 0
    for lane in range(count):
        rows, total = _split(peek(line, lane))
        passing += _passes(sieve, rows, total)
    return passing


@kernel
def _scan_plane(
    cubes: Cubes, triple: Ids, sieve: Sieve, scratch: Scratch, progress: Progress, ids: Ids, sums: Floats
) -> None:
    first, second, third = cubes.axes[triple[0]], cubes.axes[triple[1]], cubes.axes[triple[2]]
    width, line = _padded(third.literals + 1), scratch.line
    for middle in range(second.literals):
        _combine(cubes, second, middle, scratch.plane, width, line)
        if not _is_live(sieve, peek(line, third.literals)):
            continue
        progress.verified += third.literals
        for last in range(third.literals if _count_passing(sieve, line, width) else 0):
            rows, total = _split(peek(line, last))
            if _passes(sieve, rows, total):
                found = progress.found
                ids[found, 0] = cubes.ids[first.first + progress.literal]
                ids[found, 1], ids[found, 2] = cubes.ids[second.first + middle], cubes.ids[third.first + last]
                sums[0, found], sums[1, found], sums[2, found], sums[3, found] = (
                    rows,
                    total,
                    sieve.rows,
                    sieve.total,
                )
                sums[4, found] = first.size + second.size + third.size
                progress.found += 1


@entry
def scan(
    cubes: Cubes,
    barred: NDArray[np.bool_],
    target: Ints,
    sieves: Records[Sieve],
    scratch: Scratch,
    progresses: Records[Progress],
    ids: Ids,
    sums: Floats,
) -> None:
    """Go on through the cubes, until there is a batch of candidates or it is time for a pause.

    A candidate's `sums` are its cases and its sum, those of all rows that it counts, and its length.
    """
    sieve, progress, work = sieves[0], progresses[0], 0
    while progress.cube < progress.stop and progress.found < progress.at_once and work < _WORK_BETWEEN_PAUSES:
        triple = cubes.triples[progress.cube]
        first, second, third = cubes.axes[triple[0]], cubes.axes[triple[1]], cubes.axes[triple[2]]
        if barred[triple[0]] or barred[triple[1]] or barred[triple[2]]:
            progress.cube += 1
            continue
        if progress.literal == 0:
            _fill(cubes, first, second, third, target, scratch.cells)
            _accumulate(cubes, first, second, third, scratch)
            work += len(target)
        width = _padded(third.literals + 1)
        size = (second.bins + 1) * width
        _combine(cubes, first, first.literals, scratch.planes, size, scratch.plane)
        _combine(cubes, second, second.literals, scratch.plane, width, scratch.line)
        rows, total = _split(peek(scratch.line, third.literals))
        _fit_sieve(sieve, rows, total, first.size + second.size + third.size)
        while progress.literal < first.literals and progress.found < progress.at_once:
            _combine(cubes, first, progress.literal, scratch.planes, size, scratch.plane)
            if _is_live(sieve, peek(scratch.plane, second.bins * width + third.literals)):
                _scan_plane(cubes, triple, sieve, scratch, progress, ids, sums)
            progress.literal += 1
            work += second.literals * width
        if progress.literal == first.literals:
            progress.cube, progress.literal = progress.cube + 1, 0


@entry
def sift(sieves: Records[Sieve], sums: Floats, passed: NDArray[np.bool_]) -> None:
    """Try candidates again, after the bounds have risen."""
    for index in range(len(passed)):
        _fit_sieve(sieves[0], sums[2, index], sums[3, index], int(sums[4, index]))
        passed[index] = _passes(sieves[0], sums[0, index], sums[1, index])
