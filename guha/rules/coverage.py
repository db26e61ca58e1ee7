"""The rows that given rules cover in any table, by the categories that were mined."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from guha.data.baskets import basket_rows
from guha.data.bits import unpack
from guha.data.catalog import Catalog
from guha.data.computing import with_computed
from guha.data.kinds import holds_padded_codes, is_numeric
from guha.data.loading import in_baskets, open_table, without_returns
from guha.data.readers.files import FORMAT_KEYS
from guha.data.table import Table
from guha.data.typed import typed_series
from guha.engine.evaluation import Truth, batches, truth
from guha.engine.matrix import BitMatrix
from guha.errors import KeyPath, LimitError, TaskError
from guha.language.cedent import Cedents
from guha.language.notation import Parser, Source
from guha.language.roles import CONDITION
from guha.language.typed import Vocabulary
from guha.rules.findings import Findings
from guha.rules.table import Rules, cedent_texts
from guha.task.data import DataSpec

MAX_INDICATOR_CELLS = 1 << 30

_PLACE_KEYS = {"path", "database", "query"}
_CASE_KEYS = {"weight", "where"}


def reading_keys(findings: Findings, source: object) -> dict[str, Any]:
    """The `data` keys of the mined table that also suit another. A file's layout suits its own format."""
    spec = findings.task.data or DataSpec()
    is_same_format = isinstance(source, str | PathLike) and Path(source).suffix == Path(findings.table).suffix
    unsuited = _PLACE_KEYS if is_same_format else {*_PLACE_KEYS, *FORMAT_KEYS}
    return spec.model_dump(exclude=unsuited, exclude_defaults=True)


def table_like(findings: Findings, source: Any) -> Table:
    """A frame or a file, read as the mined table was. Each row counts once, so it needs no weights."""
    return in_baskets(_lines_like(findings, source))


def _lines_like(findings: Findings, source: Any) -> Table:
    if source is None:
        raise TaskError("Give the table to apply the rules to: a frame, or the path of a file.")
    keys = {key: value for key, value in reading_keys(findings, source).items() if key not in _CASE_KEYS}
    table = open_table(source, DataSpec(**keys), new_rows=True)
    return without_returns(with_computed(table, findings.task.attributes, new_rows=True))


def features(findings: Findings, source: Any) -> pl.DataFrame:
    """The rules' indicators. Baskets in long form get a row each, which begins with the basket's id."""
    lines = _lines_like(findings, source)
    columns = indicators(findings.rules, in_baskets(lines), findings.missing)
    if lines.spec.basket is None:
        return columns
    baskets = lines.column(lines.spec.basket)
    if baskets.written is not None and (not is_numeric(baskets) or holds_padded_codes(baskets)):
        ids = pl.Series(baskets.written).gather(baskets.rows.codes())
    else:
        ids = typed_series(baskets, lines.notation, "keep", notices=[])
    firsts = np.unique(basket_rows(lines, baskets.name), return_index=True)[1]
    return pl.DataFrame([ids.gather(firsts).rename(baskets.name), *columns])


def covering_roles(rules: Rules) -> list[str]:
    """Those that say which rows a rule speaks of, whatever it goes on to claim about them."""
    return [name for name, cedents in rules.cedents.items() if cedents.role.covers]


def coverage(rules: Rules, table: Table, roles: Sequence[str], missing: str) -> Iterator[Truth]:
    """For each rule in turn, the rows in which its cedents of these roles all hold.

    The table needs only the columns that those cedents use. Weights play no part: a bit is a row.
    """
    sides = [narrowed(rules.cedents[role]) for role in roles]
    attributes = [attribute for side in sides for attribute in side.space.attributes]
    matrix = BitMatrix(attributes, lambda attribute: attribute.bit_strings(table), table.height, missing)
    for batch in batches(matrix, len(rules)):
        yield from map(Truth, *truth(matrix, *(side.take(batch) for side in sides)))


def true_rows(text: str, catalog: Catalog, at: KeyPath = ()) -> NDArray[np.bool_]:
    """For each row of the catalog's table, whether a typed cedent is true there, by Kleene's logic.

    `at` is the text's place in the task, for errors. For a bare table, pass `Catalog(table, {})`.
    """
    parser = Parser()
    written = parser.cedent(Source(text, at))
    cedent = Vocabulary(parser.places, catalog).cedents(CONDITION, [written])
    height = catalog.table.height
    matrix = BitMatrix(cedent.space.attributes, catalog.bit_strings, height, "delete")
    return unpack(truth(matrix, cedent).sure[0].view(np.uint64), height)


def indicators(rules: Rules, table: Table, missing: str) -> pl.DataFrame:
    """A column for each rule: 1 in the rows that it covers, 0 in others, null where that is unknown.

    Rules that differ only in what they say about their rows share a column.
    """
    names = indicator_names(rules)
    distinct = names.arg_unique().to_numpy().astype(np.intp)
    if len(distinct) * table.height > MAX_INDICATOR_CELLS:
        raise LimitError(
            f"{len(distinct):,} rules on {table.height:,} rows would pass the limit of "
            f"{MAX_INDICATOR_CELLS:,} cells. Take fewer rules, as with `result.best(20)`."
        )
    covered = coverage(rules.take(distinct), table, covering_roles(rules), missing)
    return pl.DataFrame(
        [
            _indicator(name, rows, table.height)
            for name, rows in zip(names.gather(distinct), covered, strict=True)
        ]
    )


def indicator_names(rules: Rules) -> pl.Series:
    """The name of each rule's column: `antecedent / condition`."""
    texts = pl.DataFrame({role: cedent_texts(rules.cedents[role]) for role in covering_roles(rules)})
    joined = pl.concat_str(pl.all().replace("", None), separator=" / ", ignore_nulls=True)
    return texts.select(joined.replace("", "all rows")).to_series()


def _indicator(name: str, rows: Truth, height: int) -> pl.Series:
    column = pl.Series(name, unpack(rows.sure.view(np.uint64), height).view(np.int8))
    return column.scatter(np.flatnonzero(unpack(rows.unknown.view(np.uint64), height)), None)


def narrowed(cedents: Cedents) -> Cedents:
    """The same cedents, a row for each, in a space of only the literals that they use."""
    space, ids = cedents.space, cedents.ids
    is_used = np.bincount(ids.ravel(), minlength=1) > 0
    is_used[0] = True
    used = np.flatnonzero(is_used)
    literals = tuple(space.literals[number - 1] for number in used[1:].tolist())
    return Cedents.of(replace(space, literals=literals), (is_used.cumsum(dtype=np.int32) - 1)[ids])
