"""Reading a stored result back. Every later release must go on reading each version of the format."""

from codecs import BOM_UTF8
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
import polars as pl
from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from guha.data.attribute import Attribute
from guha.errors import GuhaError, OutputError
from guha.export.stored import FORMAT, INFINITY, VERSION
from guha.language.cedent import CedentSpace
from guha.rules.findings import Findings, Lead, Ranking
from guha.rules.table import Cedents, Column, Rules
from guha.task.schema import parse_task

Kind = Literal["integer", "number", "boolean", "text"]
Records = Sequence[Mapping[str, Any]]

_TYPES: dict[Kind, Any] = {"integer": int, "number": float, "boolean": bool, "text": str}


class _Layout(BaseModel):
    type: Kind
    shape: list[int]


class _TableColumn(BaseModel):
    name: str
    type: Kind
    cells: list[Any]


class _Analysis(BaseModel):
    title: str
    notes: list[str]
    tables: dict[str, list[_TableColumn]]


class _Lead(BaseModel):
    rules: list[int]
    chosen: str


class _Header(BaseModel):
    task: dict[str, Any]
    table: str
    rows: int
    quantifiers: tuple[str, ...]
    searched: int
    ranking: Ranking
    notices: tuple[str, ...]
    remarks: tuple[str, ...]
    why_nothing: tuple[str, ...]
    lead: _Lead
    details: dict[str, Any]
    attributes: list[dict[str, Any]]
    cedents: dict[str, dict[str, Any]]
    counts: dict[str, _Layout]
    values: dict[str, _Layout]
    analyses: dict[str, _Analysis]


@dataclass(frozen=True)
class StoredAnalysis:
    """What a file keeps of a fitted model: its tables, but not its plots or the means to predict."""

    title: str
    notes: Sequence[str]
    tables: Mapping[str, pl.DataFrame]
    figures: Mapping[str, Any] = field(default_factory=dict)


def read_findings(path: Path) -> Findings:
    document = _document(path)
    try:
        return _findings(_Header.model_validate(document), document["rules"])
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].lower()}"
    except KeyError as error:
        cause = f"{error} is missing"
    except (GuhaError, TypeError, ValueError, IndexError, OverflowError, pl.exceptions.PolarsError) as error:
        cause = str(error)
    raise OutputError(f"{path} is damaged ({cause}). Restore it from a copy, or run its task again.")


def _document(path: Path) -> dict[str, Any]:
    advice = "`guha.load` reads the .json file that `guha run -o` or `Result.write` made."
    try:
        document = from_json(path.read_bytes().removeprefix(BOM_UTF8))
    except OSError as error:
        raise OutputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except ValueError as error:
        raise OutputError(f"{path} is not JSON, or is cut short or damaged ({error}). {advice}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise OutputError(f"{path} is not a stored result. {advice}")
    version = document.get("version")
    if not isinstance(version, int) or version < 1:
        raise OutputError(f"{path} is damaged: it gives no version of the format. {advice}")
    if version > VERSION:
        raise OutputError(
            f"{path} has format version {version}, and this guha reads up to {VERSION}. Upgrade guha."
        )
    return document


def _findings(header: _Header, records: Records) -> Findings:
    attributes = {stored["name"]: Attribute.from_json(stored) for stored in header.attributes}
    spaces = {role: CedentSpace.from_json(stored, attributes) for role, stored in header.cedents.items()}
    rules = Rules(
        {role: _cedents(space, role, records) for role, space in spaces.items()},
        {name: _column(name, layout, records) for name, layout in header.counts.items()},
        {name: _column(name, layout, records) for name, layout in header.values.items()},
    )
    _require_within(header.lead.rules, len(rules), "a rule of `lead`")
    lead = Lead(np.array(header.lead.rules, np.intp), header.lead.chosen)
    if spaces and header.ranking.column not in {*rules.counts, *rules.values}:
        raise KeyError(header.ranking.column)
    return Findings(
        task=parse_task(header.task),
        table=header.table,
        rows=header.rows,
        quantifiers=header.quantifiers,
        rules=rules,
        ranking=header.ranking,
        searched=header.searched,
        verified=0,
        notices=header.notices,
        remarks=header.remarks,
        analyses={name: _analysis(stored) for name, stored in header.analyses.items()},
        details=header.details,
        choose_lead=partial(lead.settled, header.ranking),
        explain_nothing=partial(tuple, header.why_nothing),
    )


def _cedents(space: CedentSpace, role: str, records: Records) -> Cedents:
    for literal in space.literals:
        _require_within(literal.categories, len(literal.attribute.labels), f"a category of the {role}")
        _require_within([literal.part], len(space.parts), f"a part of the {role}")
    ids = np.array([record["literal_ids"][role] for record in records] or np.empty((0, 1), np.int32))
    _require_within(ids, len(space.literals) + 1, f"a literal of the {role}")
    ids = ids.astype(np.int32, casting="same_kind").reshape(len(records), ids.shape[-1])
    return Cedents(space, ids, np.arange(len(ids), dtype=np.int32))


def _column(name: str, layout: _Layout, records: Records) -> Column:
    cells = [record[name] for record in records]
    if layout.shape:
        cells = [_padded(cell, layout.shape) for cell in cells]
    column: Column
    if layout.type == "number":
        column = np.array(cells, np.float64)
        infinite = np.abs(column) == INFINITY
        column[infinite] *= np.inf
    elif layout.type == "text":
        column = np.array(cells, object)
    else:
        column = np.array(cells).astype(_TYPES[layout.type], casting="same_kind" if cells else "unsafe")
    return column.reshape(len(records), *layout.shape)


def _padded(table: list[Any], shape: Sequence[int]) -> Column:
    own = np.array(table)
    padded = np.zeros(shape, own.dtype)
    padded[tuple(map(slice, own.shape))] = own
    return padded


def _analysis(stored: _Analysis) -> StoredAnalysis:
    tables = {title: pl.DataFrame(map(_series, columns)) for title, columns in stored.tables.items()}
    return StoredAnalysis(stored.title, stored.notes, tables)


def _series(stored: _TableColumn) -> pl.Series:
    series = pl.Series(stored.name, stored.cells, _TYPES[stored.type])
    return series.replace([INFINITY, -INFINITY], [np.inf, -np.inf]) if stored.type == "number" else series


def _require_within(positions: Sequence[int] | Column, size: int, what: str) -> None:
    if np.size(positions) and not 0 <= np.min(positions) <= np.max(positions) < size:
        raise ValueError(f"{what} does not exist")
