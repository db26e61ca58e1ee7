"""Succedents whose cases are shuffled, as the targets of one search."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from guha.data.bits import code_type, pack, unpack
from guha.engine.layout import NOTHING, Ints
from guha.engine.matrix import BitMatrix
from guha.engine.targets import PooledTargets, TargetBuilder
from guha.engine.threads import Runner

# A search takes as many shuffles as keep its frames of a moderate size.
_WORDS_AT_ONCE, _TARGETS_AT_ONCE = 1 << 21, 4096
_SHUFFLES_A_JOB = 32


@dataclass(frozen=True, eq=False)
class Shuffles:
    """Random exchanges of the targets between the rows of each layer."""

    layers: NDArray[np.intp]
    profiles: NDArray[np.intp]  # equal for rows whose targets are equal
    count: int
    seed: int

    def order(self, number: int) -> NDArray[np.intp]:
        """For each row, one whose targets it gets. A shuffle depends only on the seed and its number."""
        random = np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(number,)))
        rows = len(self.layers)
        if self._narrow_layers.any():
            order = random.permutation(rows)
            order[self._by_layer] = order[np.argsort(self._narrow_layers[order], kind="stable")]
        else:  # drawing is most of a test's time, and the commonest profile needs none
            common, others = self._commonest_and_others
            order = np.full(rows, common)
            order[random.choice(rows, len(others), replace=False)] = others
        return order

    def targets(
        self, matrix: BitMatrix, pooled: PooledTargets, runner: Runner
    ) -> Iterator[tuple[range, PooledTargets]]:
        """For each pass of a search, the numbers of its shuffles and the targets of each in turn."""
        pool, targets = pooled
        strings, places = np.unique([targets.true, targets.unknown], return_inverse=True)
        places = places.reshape(2, -1) - (strings[0] == NOTHING)
        rows = np.array(
            [unpack(pool[each].view(np.uint64), len(self.layers)) for each in strings if each >= 0]
        )

        def shuffled(numbers: range) -> Ints:
            packed = []
            for order in map(self.order, numbers):
                runner.check_time()
                packed += [pack(each.take(order)) for each in rows]
            return np.array(packed).view(np.int64)

        size = max(1, min(_WORDS_AT_ONCE // pool.shape[1], _TARGETS_AT_ONCE) // len(rows))
        for start in range(0, self.count, size):
            numbers = range(start, min(start + size, self.count))
            shares = (numbers[at : at + _SHUFFLES_A_JOB] for at in range(0, len(numbers), _SHUFFLES_A_JOB))
            builder = TargetBuilder(matrix)
            with ThreadPoolExecutor(runner.threads) as threads:
                added = np.concatenate([builder.add(each) for each in threads.map(shuffled, shares)])
            by_shuffle = added.reshape(len(numbers), len(rows))
            true, unknown = (np.where(each < 0, NOTHING, by_shuffle[:, each]).ravel() for each in places)
            yield numbers, builder.build(true, unknown, np.tile(targets.attribute_keys, (len(numbers), 1)))

    @cached_property
    def _narrow_layers(self) -> NDArray[np.unsignedinteger]:
        """NumPy sorts small integers in linear time."""
        return self.layers.astype(code_type(int(self.layers.max()) + 1))

    @cached_property
    def _commonest_and_others(self) -> tuple[np.intp, NDArray[np.intp]]:
        is_common = self.profiles == np.bincount(self.profiles).argmax()
        return is_common.argmax(), np.flatnonzero(~is_common)

    @cached_property
    def _by_layer(self) -> NDArray[np.intp]:
        return np.argsort(self.layers, kind="stable")
