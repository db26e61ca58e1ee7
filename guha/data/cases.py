"""A table's cases, split at random into a part to search and a part to hold out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from guha.data.attribute import Attribute
from guha.data.bins import Bins
from guha.data.bits import Words, pack, unpack
from guha.data.catalog import Catalog
from guha.data.sample import Sample
from guha.data.table import Table
from guha.errors import DataError
from guha.tables import Counts, Flags
from guha.task.attributes import AttributeSpec

# NumPy draws without replacement from fewer cases than this.
_MOST_DRAWN_EXACTLY = 10**9


@dataclass(frozen=True, eq=False)
class Cases:
    """Some of the cases of a catalog's table. Its bit strings are cut from those of the whole."""

    whole: Catalog
    rows: NDArray[np.intp]
    frequencies: Counts | None
    drawn: Flags | None = None  # under a design, the clusters of this part

    @classmethod
    def all_of(cls, catalog: Catalog) -> "Cases":
        return cls(catalog, np.arange(catalog.table.height), catalog.table.frequencies)

    @classmethod
    def searched_in(cls, catalog: Catalog) -> "Cases":
        """A catalog's cases, as a part of the whole table."""
        return catalog.part if isinstance(catalog, CasesCatalog) else cls.all_of(catalog)

    @property
    def size(self) -> int:
        return len(self.rows) if self.frequencies is None else int(self.frequencies.sum())

    @cached_property
    def table(self) -> Table:
        return replace(self.whole.table.take(self.rows), frequencies=self.frequencies, sample=self.sample)

    @cached_property
    def sample(self) -> Sample | None:
        if not (sample := self.whole.table.sample):
            return None
        return replace(sample.take(self.rows), drawn=sample.drawn if self.drawn is None else self.drawn)

    def take(self, which: NDArray[np.intp]) -> "Cases":
        frequencies = None if self.frequencies is None else self.frequencies[which]
        return replace(self, rows=self.rows[which], frequencies=frequencies)

    def one_row_each(self) -> "Cases":
        """The same cases without weights."""
        return (
            self if self.frequencies is None else Cases(self.whole, self.rows.repeat(self.frequencies), None)
        )

    def whole_frequencies(self) -> Counts:
        """For each row of the whole table, how many of its cases are in this part."""
        frequencies = np.zeros(self.whole.table.height, np.int64)
        frequencies[self.rows] = 1 if self.frequencies is None else self.frequencies
        return frequencies

    def bit_strings(self, attribute: Attribute) -> Words:
        height = self.whole.table.height
        return np.array(
            [pack(unpack(each, height).take(self.rows)) for each in self.whole.bit_strings(attribute)]
        )

    def codes(self, attribute: Attribute) -> NDArray[np.int32]:
        """Each row's category. Of K, the code K is for unknown values, and K + 1 for an item's absence."""
        codes = np.full(self.whole.table.height, len(attribute.labels) + 1, np.int32)
        for code, string in enumerate(self.whole.bit_strings(attribute)):
            codes[unpack(string, len(codes))] = code
        return codes[self.rows]


def split(catalog: Catalog, share: float, seed: int) -> tuple[Cases, Cases]:
    """The cases to search and those held out. The cases of one weighted row may go to both."""
    whole, random = Cases.all_of(catalog), np.random.default_rng(seed)
    if whole.sample:
        return _split_clusters(catalog, whole.sample, whole.sample.choose_clusters(share, random))
    frequencies, wanted = whole.whole_frequencies(), round(whole.size * share)
    if whole.frequencies is None:
        held = np.zeros_like(frequencies)
        held[random.choice(len(held), wanted, replace=False, shuffle=False)] = 1
    elif whole.size < _MOST_DRAWN_EXACTLY:
        held = random.multivariate_hypergeometric(frequencies, wanted)
    else:
        held = random.binomial(frequencies, share)
    if not 0 < held.sum() < whole.size:
        raise DataError(
            f"holding out {share:.0%} of {whole.size:,} cases leaves one part empty. "
            "Use more cases, or a `share` nearer to 0.5.",
            at=("confirm",),
        )

    def part(cases: Counts) -> Cases:
        rows = np.flatnonzero(cases)
        return Cases(catalog, rows, None if whole.frequencies is None else cases[rows])

    return part(frequencies - held), part(held)


def _split_clusters(catalog: Catalog, sample: Sample, held: Flags) -> tuple[Cases, Cases]:
    searched, held_out = (
        Cases(catalog, np.flatnonzero(side[sample.clusters]), None, side) for side in (~held, held)
    )
    if not (searched.size and held_out.size):
        raise DataError(
            "there are too few clusters for any verdict: holding out whole ones leaves one part empty. "
            "Without `confirm`, the rules still describe these rows.",
            at=("confirm",),
        )
    return searched, held_out


def joint_codes(columns: Iterable[NDArray[np.integer] | NDArray[np.bool_]], height: int) -> NDArray[np.intp]:
    """Numbers from 0 for the combinations of codes that occur."""
    joint = np.zeros(height, np.intp)
    for codes in columns:
        joint = np.unique(joint * (int(codes.max(initial=0)) + 1) + codes, return_inverse=True)[1]
    return joint


class CasesCatalog(Catalog):
    """The attributes of a part. Its own cases place the cuts of bins.

    Which values a column has is read from the whole table, as from a codebook. So a task means the same,
    and meets the same errors, under every split, and no held-out value falls between the categories.
    """

    def __init__(self, part: Cases, specs: Mapping[str, AttributeSpec]) -> None:
        super().__init__(part.table, specs)
        self.part = part
        self._own: dict[str, Attribute] = {}
        self.notices = part.whole.notices

    @property
    def whole(self) -> Catalog:
        return self.part.whole

    @property
    def origins(self) -> NDArray[np.intp]:
        return self.part.rows

    def spec_of(self, attribute: Attribute) -> AttributeSpec:
        return self.part.whole.spec_of(attribute)

    def identifiers(self, names: Iterable[str]) -> set[str]:
        return self.part.whole.identifiers(names)

    def attributes(self, names: Iterable[str]) -> list[Attribute]:
        names = list(names)
        new = self.part.whole.attributes(name for name in names if name not in self._own)
        self._own |= {attribute.name: attribute for attribute in new}
        if specs := {each.name: spec for each in new if (spec := self._spec_if_cut_by_data(each))}:
            own = Catalog(self.table, specs)
            # A part may have too few values to be binned, and then keeps the bins of the whole.
            self._own |= {
                each.name: each for each in own.attributes(specs) if isinstance(each.categories, Bins)
            }
            self.notify(*own.notices)
        return [self._own[name] for name in names]

    def bit_strings(self, attribute: Attribute) -> Words:
        return self.part.bit_strings(attribute)

    def _spec_if_cut_by_data(self, attribute: Attribute) -> AttributeSpec | None:
        spec = self.spec_of(attribute)
        if not isinstance(attribute.categories, Bins) or spec.breaks:
            return None
        return spec if spec.bins else spec.model_copy(update={"level": "numeric"})
