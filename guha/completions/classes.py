"""Classes of four-fold quantifiers: which changes to a table keep a true rule true.

A class's law need not hold across a change that empties or fills one of its `margins`, since a measure is
undefined on one side of such a change.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from guha.completions.nine_fold import CELLS, Completions
from guha.errors import PluginError
from guha.tables import Flags, Floats, FourFold


class QuantifierClass(ABC):
    name: str

    @property
    def margins(self) -> tuple[str, ...]:
        return ("ab", "cd", "ac", "bd")

    @abstractmethod
    def keeps(self, old: FourFold, new: FourFold) -> Flags:
        """Whether the law says that a rule true on `old` is true on `new`."""

    def same_empty_margins(self, old: FourFold, new: FourFold) -> Flags:
        alike = [(old.total(margin) == 0) == (new.total(margin) == 0) for margin in self.margins]
        same: Flags = np.logical_and.reduce(alike)
        return same

    def __str__(self) -> str:
        return self.name


class OrderingClass(QuantifierClass):
    """A class that knows the best and the worst of a set of completions, so it can judge unknown values."""

    # False if `extreme` gives a table that outdoes every completion, but need not be one.
    attained: ClassVar[bool] = True

    @abstractmethod
    def extreme(self, completions: Completions, best: bool) -> FourFold:
        """The table that is true if any completion is (best), or only if all are (worst)."""

    def candidate(self, completions: Completions, best: bool) -> FourFold:
        """A completion at or near the extreme."""
        return self.extreme(completions, best)


@dataclass(frozen=True)
class _ByCells(OrderingClass):
    rises: str = ""
    falls: str = ""
    name: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        cells = self.rises + self.falls
        if not cells or len(set(cells) & set(CELLS)) < len(cells):
            raise PluginError(
                f"A class takes each of the cells a, b, c, d at most once, such as rises='a', falls='bc'; "
                f"got rises={self.rises!r}, falls={self.falls!r}."
            )
        if not self.name:
            moves = (("rises with", self.rises), ("falls with", self.falls))
            name = ", ".join(f"{verb} {self._format(cells)}" for verb, cells in moves if cells)
            object.__setattr__(self, "name", name)

    @abstractmethod
    def _format(self, cells: str) -> str: ...

    def candidate(self, completions: Completions, best: bool) -> FourFold:
        # Indifferent places go in the order that most other classes like, so that they agree more often.
        others = "".join(place for place in "adobc" if place not in self.rises + self.falls)
        order = self.rises + others + self.falls
        return completions.fill(order if best else order[::-1])


@dataclass(frozen=True)
class BySums(_ByCells):
    """True stays true if the sum of the cells in `rises` does not fall, and that of `falls` does not rise."""

    @property
    def margins(self) -> tuple[str, ...]:
        return (self.rises + self.falls,)

    def _format(self, cells: str) -> str:
        return " + ".join(cells)

    def keeps(self, old: FourFold, new: FourFold) -> Flags:
        return (new.total(self.rises) >= old.total(self.rises)) & (
            new.total(self.falls) <= old.total(self.falls)
        )

    def extreme(self, completions: Completions, best: bool) -> FourFold:
        return self.candidate(completions, best)


@dataclass(frozen=True)
class ByEachCell(_ByCells):
    """True stays true if no cell in `rises` falls, and no cell in `falls` rises."""

    attained: ClassVar[bool] = False

    def _format(self, cells: str) -> str:
        return " and ".join(cells)

    def keeps(self, old: FourFold, new: FourFold) -> Flags:
        rose = [new.total(cell) >= old.total(cell) for cell in self.rises]
        fell = [new.total(cell) <= old.total(cell) for cell in self.falls]
        kept: Flags = np.logical_and.reduce(rose + fell)
        return kept

    def extreme(self, completions: Completions, best: bool) -> FourFold:
        high, low = (self.rises, self.falls) if best else (self.falls, self.rises)
        near = self.candidate(completions, best)
        corner = {cell: getattr(near, cell) for cell in CELLS}
        corner |= {cell: completions.most(cell) for cell in high}
        corner |= {cell: completions.least(cell) for cell in low}
        return FourFold(**corner)


@dataclass(frozen=True)
class _FisherType(OrderingClass):
    name = "Fisher type"

    def keeps(self, old: FourFold, new: FourFold) -> Flags:
        same_sums = (new.total("ad") == old.total("ad")) & (new.total("bc") == old.total("bc"))
        better_spread = (new.a * new.d >= old.a * old.d) & (new.b * new.c <= old.b * old.c)
        kept: Flags = EQUIVALENCY.keeps(old, new) | (same_sums & better_spread)
        return kept

    def extreme(self, completions: Completions, best: bool) -> FourFold:
        if best:
            a, d = _share(completions, "ad", after="", evenly=True)
            b, c = _share(completions, "bc", after="ado", evenly=False)
        else:
            b, c = _share(completions, "bc", after="", evenly=True)
            a, d = _share(completions, "ad", after="bco", evenly=False)
        return FourFold(a, b, c, d)


@dataclass(frozen=True)
class _Overlap(OrderingClass):
    name = "overlap type"

    @property
    def margins(self) -> tuple[str, ...]:
        return ("ab", "ac")

    def keeps(self, old: FourFold, new: FourFold) -> Flags:
        fewer_misses = (new.b <= old.b) & (new.c <= old.c)
        better_spread = (new.total("bc") == old.total("bc")) & (new.b * new.c <= old.b * old.c)
        kept: Flags = (new.a >= old.a) & (fewer_misses | better_spread)
        return kept

    def extreme(self, completions: Completions, best: bool) -> FourFold:
        filled = completions.fill("adobc" if best else "cboda")
        b, c = _share(completions, "bc", after="ado" if best else "", evenly=not best)
        return FourFold(filled.a, b, c, filled.d)


@dataclass(frozen=True)
class _ByLift(OrderingClass):
    sign: int
    name: str

    @property
    def margins(self) -> tuple[str, ...]:
        return ("ab", "ac")

    def keeps(self, old: FourFold, new: FourFold) -> Flags:
        undefined = np.isnan(old.lift) & np.isnan(new.lift)
        kept: Flags = (self.sign * new.lift >= self.sign * old.lift) | undefined
        return kept

    def extreme(self, completions: Completions, best: bool) -> FourFold:
        return _largest_lift(completions) if best == (self.sign > 0) else _smallest_lift(completions)


@dataclass(frozen=True)
class _OutsideLift(QuantifierClass):
    name = "rises as lift leaves 1"

    @property
    def margins(self) -> tuple[str, ...]:
        return HIGH_LIFT.margins

    def keeps(self, old: FourFold, new: FourFold) -> Flags:
        above, below = old.determinant >= 0, old.determinant <= 0
        return (above & HIGH_LIFT.keeps(old, new)) | (below & LOW_LIFT.keeps(old, new))


@dataclass(frozen=True)
class _WeaklyImplicational(QuantifierClass):
    name = "weakly implicational"

    @property
    def margins(self) -> tuple[str, ...]:
        return IMPLICATIONAL.margins

    def keeps(self, old: FourFold, new: FourFold) -> Flags:
        kept: Flags = IMPLICATIONAL.keeps(old, new) & (new.n == old.n)
        return kept


@dataclass(frozen=True)
class _Symmetric(QuantifierClass):
    name = "symmetric"

    @property
    def margins(self) -> tuple[str, ...]:
        return (CELLS,)

    def keeps(self, old: FourFold, new: FourFold) -> Flags:
        kept: Flags = (new.a == old.a) & (new.b == old.c) & (new.c == old.b) & (new.d == old.d)
        return kept


IMPLICATIONAL = BySums("a", "b", "implicational")
DOUBLE_IMPLICATIONAL = BySums("a", "bc", "Σ-double implicational")
SUM_EQUIVALENCY = BySums("ad", "bc", "Σ-equivalency")
EQUIVALENCY = ByEachCell("ad", "bc", "equivalency")
FISHER_TYPE = _FisherType()
OVERLAP_TYPE = _Overlap()
HIGH_LIFT = _ByLift(+1, "rises with lift")
LOW_LIFT = _ByLift(-1, "falls with lift")
OUTSIDE_LIFT = _OutsideLift()
WEAKLY_IMPLICATIONAL = _WeaklyImplicational()
SYMMETRIC = _Symmetric()


def _share(completions: Completions, pair: str, after: str, evenly: bool) -> tuple[Floats, Floats]:
    """Fill two cells once the places in `after` are full, as evenly or as unevenly as can be."""
    both = completions.room(pair, after)
    high = completions.room(pair[0], after)
    low = both - completions.room(pair[1], after)
    first = np.clip(np.floor(both / 2), low, high) if evenly else np.where(low + high >= both, high, low)
    return first, both - first


def _largest_lift(completions: Completions) -> FourFold:
    # Lift rises when a row leaves b or c for anywhere, and when one joins d. Only a is left to choose.
    b, c = _share(completions, "bc", after="ado", evenly=False)
    least_a, most_a = completions.room("a", after="do"), completions.most("a")
    most_d, most_ad = completions.most("d"), completions.most("ad")
    knee = most_ad - most_d  # up to here a grows at no cost to d; from here on n is constant
    bc = b * c
    with np.errstate(all="ignore"):
        first_peak = (bc + np.sqrt(bc * (bc + most_d * (b + c + most_d)))) / most_d
    first_peak = np.floor(np.where(most_d > 0, first_peak, knee))
    second_peak = np.floor(np.sqrt(bc))
    choices = [np.clip(first_peak + step, least_a, knee) for step in (0, 1)]
    choices += [np.clip(second_peak + step, knee, most_a) for step in (0, 1)]
    return _by_lift([FourFold(a, b, c, np.minimum(most_d, most_ad - a)) for a in choices], +1)


def _smallest_lift(completions: Completions) -> FourFold:
    # Lift has no dip between these three choices of a.
    b, c = _share(completions, "bc", after="", evenly=True)
    least_d, least_ad = completions.least("d"), completions.least("ad")
    choices = [completions.least("a"), least_ad - least_d, completions.room("a", after="bc")]
    return _by_lift([FourFold(a, b, c, np.maximum(least_d, least_ad - a)) for a in choices], -1)


def _by_lift(choices: list[FourFold], sign: int) -> FourFold:
    """Of tables that share b and c, those whose lift is the largest (+1) or the smallest (−1)."""
    first = choices[0]
    a, d, record = first.a, first.d, np.full(len(first), -np.inf)
    for choice in choices:
        with np.errstate(invalid="ignore"):
            score = sign * choice.determinant / (choice.r * choice.k)
        better = score > record
        a, d, record = np.where(better, choice.a, a), np.where(better, choice.d, d), np.fmax(score, record)
    return FourFold(a, first.b, first.c, d)
