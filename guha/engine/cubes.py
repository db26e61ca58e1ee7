"""A space of short conjunctions as cubes, and whether counting those is quicker than the walk."""

from dataclasses import replace
from functools import lru_cache
from math import prod

import numpy as np
from numpy.typing import NDArray

from guha.data.attribute import Attribute
from guha.engine.combining import every_cedent
from guha.engine.cube_counting import HALF, Axis, Cubes, Scratch
from guha.engine.lanes import aligned_words, padded
from guha.engine.layout import ALL, NOTHING, Floats, Ints
from guha.engine.matrix import BitMatrix, unpack_flags
from guha.engine.threads import Runner
from guha.language.cedent import CedentSpace

MOST_AXES = 3
_MOST_WORDS = 1 << 23  # of one cube
_MOST_CUBES, _MOST_CODE_BYTES = 2_000_000, 1 << 29
# Rough costs in nanoseconds, which only choose between two exact methods.
_FOR_A_CUBE, _FOR_A_ROW, _FOR_A_CUBE_CEDENT = 500, 1, 0.6
_FOR_A_NODE, _FOR_A_TARGET, _FOR_A_SUMMED_ROW, _FOR_A_WORD = 6, 2, 0.2, 0.17
_LEAST_WALK = 3e6  # making the cubes takes this long


def cubes_pay(matrix: BitMatrix, space: CedentSpace, targets: int, *, sums: bool) -> bool:
    """The walk costs little for each cedent, and cubes even less, but they read all rows for each triple."""
    if all(len(run.literals) == 1 for run in space.runs):  # a cube would hold one cedent
        return False
    rows, axes = 64 * matrix.words, _axes(space)
    by_axes, literals = _by_attribute(space, axes)
    cubes, cedents = combinations(by_axes, space.most), combinations(literals, space.most)
    walk = cedents * (_FOR_A_NODE + targets * (_FOR_A_TARGET + sums * rows * _FOR_A_SUMMED_ROW))
    walk += _projecting(matrix, space, literals, targets)
    cost = targets * (cubes * (_FOR_A_CUBE + rows * _FOR_A_ROW) + cedents * _FOR_A_CUBE_CEDENT)
    return cubes <= _MOST_CUBES and _LEAST_WALK + cost < walk


def _projecting(matrix: BitMatrix, space: CedentSpace, literals: Floats, targets: int) -> float:
    """What the walk pays to read a frame for each cedent that lacks only its last literal."""
    share = matrix.supports(matrix.grammar(space), possibly=False)[1:].mean() / max(matrix.margins[ALL], 1)
    lanes = sum(len(attribute.labels) for attribute in space.attributes) / 2 + targets
    words = matrix.words * share ** max(space.most - 2, 0) * lanes
    return float(combinations(literals, space.most - 1) * words * _FOR_A_WORD * min(targets, 4))


def fits_cubes(matrix: BitMatrix, space: CedentSpace) -> bool:
    if not 0 < space.most <= MOST_AXES or any(part.disjunctive and part.most > 1 for part in space.parts):
        return False
    if matrix.with_gaps(space) and not matrix.is_complete:
        return False
    alike = {run.attributes.first: run.attributes.size for run in space.runs}
    bins = sorted(len(each.labels) + 3 for each in alike for _ in range(min(alike[each], space.most)))
    bins = bins[-space.most :]
    return bool(
        matrix.margins[ALL] < 1 << (HALF - 4)
        and bins[-1] < 1 << 16
        and prod(bins) <= _MOST_WORDS
        and 128 * matrix.words * sum(alike.values()) <= _MOST_CODE_BYTES
    )


@lru_cache(2)  # findings and rule models search one space many times
def _axes(space: CedentSpace) -> list[list[int]]:
    """The ids of the literals, by axis."""
    axes: dict[object, list[int]] = {}
    for number, literal in enumerate(space.literals, start=1):
        axes.setdefault((literal.attribute, literal.size, literal.is_unknown), []).append(number)
    return list(axes.values())


def _by_attribute(space: CedentSpace, axes: list[list[int]]) -> Floats:
    """[axes or literals, attribute, size]"""
    places = {attribute: place for place, attribute in enumerate(space.attributes)}
    counts = np.zeros((2, len(places), 3))
    for ids in axes:
        literal = space.literals[ids[0] - 1]
        counts[:, places[literal.attribute], literal.size] += 1, len(ids)
    return counts


def combinations(counts: Floats, most: int) -> float:
    """The cedents up to a length, where `counts[attribute, size]` says how many literals there are."""
    by_length = [1.0] + [0.0] * (most + 2)
    for _, plain, bands in counts.tolist():
        for length in range(most - 1, -1, -1):
            by_length[length + 1] += by_length[length] * plain
            by_length[length + 2] += by_length[length] * bands
    return sum(by_length[: most + 1])


class CubeSpace:
    """Every cedent of a space lies in exactly one cube."""

    def __init__(self, matrix: BitMatrix, space: CedentSpace, runner: Runner) -> None:
        by_axis = _axes(space)
        places = {attribute: place for place, attribute in enumerate(space.attributes, start=1)}
        records, runs = [(0, 1, 1, 0, 1, 0, 0)], [np.array([[0, 0], [1, 1]])]
        for ids in by_axis:
            literal, (_, _, literals, first, depth, first_run, _) = space.literals[ids[0] - 1], records[-1]
            inside = _bins_of_literals(matrix, space, ids)
            runs.append(_runs(inside))
            where = first + literals, runs[-1].shape[1] // len(inside), first_run + depth * (literals + 1)
            records.append((places[literal.attribute], inside.shape[1], len(ids), *where, literal.size))
        axes = Axis.array(records)
        # One literal of each axis shows which of them may meet.
        samples = replace(space, literals=tuple(space.literals[ids[0] - 1] for ids in by_axis))
        triples = every_cedent(matrix, samples, runner)
        triples = np.pad(triples, [(0, 0), (MOST_AXES - triples.shape[1], 0)])
        # Vectors run along the last axis, so that takes the most literals.
        triples = np.take_along_axis(triples, np.lexsort((triples, axes["literals"][triples])), axis=1)
        codes = np.array([np.zeros(64 * matrix.words, np.uint16), *(_codes(matrix, each) for each in places)])
        every_id = np.concatenate([[0], *by_axis], dtype=np.int32)
        starts, stops = np.hstack(runs).astype(np.uint32)
        self.cubes = Cubes(axes, np.ascontiguousarray(triples), codes, every_id, starts, stops)
        self.attribute_keys = matrix.grammar(space).literals["attribute_key"][every_id[axes["first"]]]
        self._bins, self._literals = axes["bins"][triples].T, axes["literals"][triples].T
        self.work: Ints = codes.shape[1] + self._literals.prod(axis=0)
        self.most_in_a_plane = int((self._literals[1] * self._literals[2]).max(initial=1))

    def new_scratch(self) -> Scratch:
        (first, second, third), width = self._bins + 1, padded(self._literals[2] + 1)
        sizes = first * second * third, first * second * width, second * width, width
        return Scratch(*(aligned_words(int(np.max(size, initial=0))) for size in sizes))


def _has_outside(matrix: BitMatrix, strings: range) -> bool:
    return bool(matrix.margins[strings].sum() < matrix.margins[ALL])


def _codes(matrix: BitMatrix, attribute: Attribute) -> NDArray[np.uint16]:
    """Each bit's bin: the place of its string, after a first bin for any rows that are in none."""
    strings = matrix.strings_of(attribute)
    bins, codes = (
        np.arange(len(strings)) + _has_outside(matrix, strings),
        np.zeros(64 * matrix.words, np.uint16),
    )
    for power in range(int(bins[-1]).bit_length()):
        plane = np.bitwise_or.reduce(matrix.bit_strings[strings.start + np.flatnonzero(bins >> power & 1)])
        codes += unpack_flags(plane) * np.uint16(1 << power)
    return codes


def _bins_of_literals(matrix: BitMatrix, space: CedentSpace, ids: list[int]) -> NDArray[np.int8]:
    """[literal, bin]: 1 where it is surely true. A last row has the bins that its tables count."""
    grammar, strings = matrix.grammar(space), matrix.strings_of(space.literals[ids[0] - 1].attribute)
    literals, outside = grammar.literals[np.array(ids)], _has_outside(matrix, strings)
    counts = literals["end_term"] - literals["first_term"]
    owners = np.repeat(np.arange(len(ids)), counts)
    terms = grammar.terms[np.arange(len(owners)) + (literals["end_term"] - counts.cumsum())[owners]]
    inside, is_all = np.zeros((len(ids) + 1, len(strings) + outside), np.int8), terms["string"] == ALL
    inside[owners[~is_all], terms["string"][~is_all] - strings.start + outside] = terms["surely"][~is_all]
    inside += np.bincount(owners[is_all], terms["surely"][is_all], len(inside)).astype(np.int8)[:, None]
    inside[-1] = 1
    inside[-1, -1] = literals["unknown"][0] == NOTHING
    return inside


def _runs(inside: NDArray[np.int8]) -> Ints:
    """[start or stop, run × literal]: the stretches of each literal's bins, padded with empty ones."""
    edges = np.diff(inside, axis=1, prepend=0, append=0)
    (owners, starts), (_, stops) = np.nonzero(edges > 0), np.nonzero(edges < 0)
    ordinals = np.arange(len(owners)) - owners.searchsorted(owners)
    runs = np.zeros((2, ordinals.max(initial=0) + 1, len(inside)), np.int64)
    runs[:, ordinals, owners] = starts, stops
    return runs.reshape(2, -1)
