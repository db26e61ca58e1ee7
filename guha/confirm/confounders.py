"""The *layers* of `adjust_for`: the sets of tested cases that are alike in its attributes."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from guha.data.attribute import Attribute
from guha.data.bins import Bins
from guha.data.cases import Cases, joint_codes
from guha.data.catalog import Catalog
from guha.data.making import AUTOMATIC_BINS
from guha.engine.matrix import BitMatrix
from guha.engine.threads import Runner
from guha.errors import LimitError, TaskError, suggest
from guha.procedures.grouping import GroupProcedure
from guha.procedures.procedure import Procedure
from guha.rules.linearised import Units
from guha.rules.table import Rules, positions_by_value
from guha.tables import Floats
from guha.task.confirm import Confirm

ADJUST_FOR = ("confirm", "adjust_for")
MAX_LAYERS = 1000
_TABLES_AT_ONCE = 1 << 20
# Automatic bins are cut finer, until there are this many layers or each has this few cases.
_MOST_FINE_LAYERS, _LEAST_CASES = 400, 10


class Confounders:
    """A case with an unknown confounder is in no layer: among such cases it could still be at work."""

    def __init__(self, procedure: Procedure, settings: Confirm, tested: Cases) -> None:
        if settings.adjust_for and not isinstance(procedure, GroupProcedure):
            raise TaskError(
                "only 4ft and means rules have a stratified test. Remove this key.", at=ADJUST_FOR
            )
        self._procedure, self._alpha = procedure, settings.alpha
        self.attributes = _named(procedure.catalog, settings)
        self.names = " and ".join(attribute.name for attribute in self.attributes)
        binned = [each for each in self.attributes if isinstance(each.categories, Bins)]
        automatic = [each for each in binned if not procedure.catalog.spec_of(each).bins]
        self.layers = _layers(tested, self.attributes, automatic) if self.attributes else []
        self.cautions = []
        if self.layers and (unknown := tested.size - sum(part.size for part in self.layers)):
            unit = procedure.catalog.table.unit
            self.cautions.append(
                f"The test within groups leaves out {unknown:,} {unit}s whose group is unknown."
            )
        if declared := ", ".join(each.name for each in binned if each not in automatic):
            self.cautions.append(f"Differences in {declared} inside one bin are not adjusted for.")

    def test(self, matrix: BitMatrix, rules: Rules, runner: Runner) -> dict[str, Floats]:
        """`log_p` within the layers, and the adjusted effect. The matrix holds all the tested cases."""
        procedure = self._procedure
        assert isinstance(procedure, GroupProcedure)
        if matrix.sample:
            units = Units(matrix.as_complete(), self._by_bit(matrix))
            return procedure.test_under_design(units, rules, self._alpha, runner.check_time)
        layers = [procedure.matrix_of(layer).as_complete() for layer in self.layers]
        parts = np.array_split(np.arange(len(rules)), 1 + len(rules) * len(layers) // _TABLES_AT_ONCE)
        pieces = [
            procedure.adjusted(layers, rules.take(each), self._alpha, runner.check_time) for each in parts
        ]
        return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}

    @property
    def in_words(self) -> str:
        """Words that follow the name of a test."""
        return f", and again within the {len(self.layers)} groups of {self.names}" if self.layers else ""

    def _by_bit(self, matrix: BitMatrix) -> NDArray[np.intp]:
        """The layer of each of a matrix's rows, or −1."""
        layers = np.full(self.layers[0].whole.table.height, np.nan)
        for number, part in enumerate(self.layers):
            layers[part.rows] = number
        return np.nan_to_num(matrix.by_bit(layers), nan=-1).astype(np.intp)


def _named(catalog: Catalog, settings: Confirm) -> list[Attribute]:
    names = []
    for position, name in enumerate(settings.adjust_for):
        if (found := catalog.find(name)) is None:
            catalog.table.refuse_design_column(name, (*ADJUST_FOR, position))
            cause = f"there is no attribute or column {name!r}. {suggest(name, catalog.names)}"
            raise TaskError(cause, at=(*ADJUST_FOR, position))
        names.append(found)
    return catalog.attributes(dict.fromkeys(names))


def _layers(part: Cases, confounders: list[Attribute], automatic: list[Attribute]) -> list[Cases]:
    codes = np.array([part.codes(attribute) for attribute in confounders])
    unknown = np.array([[len(attribute.labels)] for attribute in confounders])
    known = np.flatnonzero((codes != unknown).all(axis=0))
    if not len(known):
        raise TaskError("no tested row has a value for each of these attributes.", at=ADJUST_FOR)
    part, layers = part.take(known), joint_codes(codes[:, known], len(known))
    if (count := layers.max() + 1) > MAX_LAYERS:
        raise LimitError(
            f"these attributes make {count:,} groups; the limit is {MAX_LAYERS:,}. "
            "Adjust for fewer, or merge their categories.",
            at=ADJUST_FOR,
        )
    if automatic:
        layers = _cut_finer(layers, part, automatic)
    return [part.take(rows) for _, rows in positions_by_value(layers)]


def _cut_finer(layers: NDArray[np.intp], part: Cases, numeric: list[Attribute]) -> NDArray[np.intp]:
    """Five bins leave a tenth of a number's effect, which a large sample would confirm.

    With √n of them, what is left shrinks faster than the standard error.
    """
    count, cases = int(layers.max()) + 1, part.size
    room = min(_MOST_FINE_LAYERS, cases / _LEAST_CASES) / count
    pieces = int(min(room ** (1 / len(numeric)), cases**0.5 / AUTOMATIC_BINS))
    if pieces < 2:
        return layers
    for values in part.whole.typed([attribute.name for attribute in numeric]):
        frame = pl.DataFrame({"layer": layers, "value": values.gather(part.rows)})
        below = pl.col("value").rank("min").cast(pl.Int64).fill_null(1) - 1  # `missing_as` may leave gaps
        piece = frame.select((below * pieces // pl.len()).over("layer")).to_series().to_numpy()
        layers = joint_codes([layers, piece], len(layers))
    return layers
