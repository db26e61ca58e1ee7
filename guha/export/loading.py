"""Reading a stored result back. Every later release must go on reading each version of the format."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, Literal

import numpy as np
import polars as pl
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import from_json

from guha.data.attribute import Attribute
from guha.data.forks import refuse_forked_process
from guha.errors import GuhaError, OutputError
from guha.export.stored import FORMAT, INFINITY, RULES_OPEN, VERSION
from guha.language.cedent import Cedents, CedentSpace
from guha.procedures.catalogue import PROCEDURES
from guha.rules.findings import LEAD_SIZE, LEAD_SIZES, Analysis, Findings, Lead, Ranking, stored_lead
from guha.rules.table import Column, Rules
from guha.task.schema import parse_task

Kind = Literal["integer", "number", "boolean", "text"]
Records = Sequence[Mapping[str, Any]]

_ADVICE = "`guha.load` reads the .json file that `guha run -o` or `Result.write` made."
_SIGNS_OF_DAMAGE = AttributeError, TypeError, ValueError, IndexError, OverflowError
_BYTES_AT_ONCE = 1 << 18
_TYPES: dict[Kind, Any] = {"integer": int, "number": float, "boolean": bool, "text": str}


class _Stored(BaseModel):
    model_config = ConfigDict(defer_build=True)  # every run imports this module, and few load a result


class _Layout(_Stored):
    type: Kind
    shape: list[int]


class _TableColumn(_Stored):
    name: str
    type: Kind
    cells: list[Any]


class _Analysis(_Stored):
    title: str
    notes: list[str]
    tables: dict[str, list[_TableColumn]]
    titles: dict[str, str] = {}
    answer: list[str] = []
    wording: dict[str, str] = {}


class _Lead(_Stored):
    size: int
    rules: list[int]
    chosen: str
    twins: tuple[tuple[str, ...], ...] = ()


class _Header(_Stored):
    task: dict[str, Any]
    table: str
    rows: int
    unit: Literal["row", "case"]
    quantifiers: tuple[str, ...]
    searched: int
    ranking: Ranking
    notices: tuple[str, ...]
    remarks: tuple[str, ...]
    why_nothing: tuple[str, ...]
    leads: list[_Lead]
    details: dict[str, Any]
    attributes: list[dict[str, Any]]
    cedents: dict[str, dict[str, Any]]
    counts: dict[str, _Layout]
    values: dict[str, _Layout]
    analyses: dict[str, _Analysis]


def read_findings(path: Path) -> Findings:
    refuse_forked_process()
    try:
        with path.open("rb") as file:
            return _read(file, path)
    except OSError as error:
        raise OutputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def _read(file: BinaryIO, path: Path) -> Findings:
    pieces = (_parsed(piece, path) for piece in _pieces(file))
    document = _of_known_format(next(pieces), path)
    try:
        return _findings(_Header.model_validate(_migrated(document)), chain([document["rules"]], pieces))
    except OutputError:
        raise
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].lower()}"
    except KeyError as error:
        cause = f"{error} is missing"
    except (GuhaError, pl.exceptions.PolarsError, *_SIGNS_OF_DAMAGE) as error:
        cause = str(error)
    raise OutputError(f"{path} is damaged ({cause}). Restore it from a copy, or run its task again.")


def _pieces(file: BinaryIO) -> Iterator[bytes]:
    """The document as JSON, and then lists of any rules that it leaves out.

    Parsed rules take much memory, so those that stand one to a line, as we write them, come a few at a time.
    """
    head = b"".join(iter(lambda: file.readline() or RULES_OPEN, RULES_OPEN)).removeprefix(BOM_UTF8)
    if not (lines := file.readlines(_BYTES_AT_ONCE)):
        yield head
    elif not lines[0].startswith(b'{"'):
        yield b"".join([head, RULES_OPEN, *lines, file.read()])
    else:
        yield head + RULES_OPEN + b"]}"
        while following := file.readlines(_BYTES_AT_ONCE):
            if following[0].startswith(b"{"):
                yield b"[" + b"".join(lines).rstrip().removesuffix(b",") + b"]"
                lines = []
            lines += following
        yield b"[" + b"".join(lines).rstrip().removesuffix(b"}")


def _parsed(text: bytes, path: Path) -> Any:
    try:
        return from_json(text, cache_strings="keys")
    except ValueError as error:
        cause = str(error).partition(" at line ")[0]  # which counts from the start of the piece
        raise OutputError(f"{path} is not JSON, or is cut short or damaged ({cause}). {_ADVICE}") from None


def _of_known_format(document: Any, path: Path) -> dict[str, Any]:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise OutputError(f"{path} is not a stored result. {_ADVICE}")
    version = document.get("version")
    if not isinstance(version, int) or version < 1:
        raise OutputError(f"{path} is damaged: it gives no version of the format. {_ADVICE}")
    if version > VERSION:
        raise OutputError(
            f"{path} has format version {version}, and this guha reads up to {VERSION}. Upgrade guha."
        )
    return document


def _migrated(document: dict[str, Any]) -> dict[str, Any]:
    """The header of any version as one of the latest."""
    if document["version"] == 1:
        task = document["task"]
        if task["procedure"] in PROCEDURES:
            task.setdefault("missing", "delete")  # the default of the time
        document["unit"] = "case" if (task.get("data") or {}).get("weight") else "row"
        document["leads"] = [{"size": LEAD_SIZE, **document["lead"]}]
    return document


def _leads(header: _Header, rules: Rules) -> dict[int, Lead]:
    """Version 1 stored only the short list, which the ranking then extends."""
    leads = {}
    for stored in header.leads:
        _require_within(stored.rules, len(rules), "a rule of `lead`")
        leads[stored.size] = Lead(np.array(stored.rules, np.intp), stored.chosen, stored.twins)
    short = leads[LEAD_SIZE]
    return {
        size: leads.get(size) or short.extended(header.ranking, rules, size)
        for size in LEAD_SIZES
        if len(rules)
    }


def _findings(header: _Header, batches: Iterable[Records]) -> Findings:
    attributes = {stored["name"]: Attribute.from_json(stored) for stored in header.attributes}
    task = parse_task(header.task)
    roles = {role.name: role for role in PROCEDURES[task.procedure].roles} if header.cedents else {}
    spaces = {
        name: CedentSpace.from_json(roles[name], stored, attributes)
        for name, stored in header.cedents.items()
    }
    for role, space in spaces.items():
        for literal in space.literals:
            _require_within(
                literal.categories, len(literal.attribute.labels) + 1, f"a category of the {role}"
            )
            _require_within([literal.part], len(space.parts), f"a part of the {role}")
    pieces = [_rules(header, spaces, records) for records in batches]
    rules = Rules.join(list(filter(len, pieces)) or pieces)
    if spaces and header.ranking.column not in {*rules.counts, *rules.values}:
        raise KeyError(header.ranking.column)
    return Findings(
        task=task,
        table=header.table,
        rows=header.rows,
        unit=header.unit,
        quantifiers=header.quantifiers,
        rules=rules,
        ranking=header.ranking,
        searched=header.searched,
        verified=0,
        notices=header.notices,
        remarks=header.remarks,
        analyses={name: _analysis(stored) for name, stored in header.analyses.items()},
        details=header.details,
        choose_lead=partial(stored_lead, _leads(header, rules)),
        explain_nothing=partial(tuple, header.why_nothing),
    )


def _rules(header: _Header, spaces: Mapping[str, CedentSpace], records: Records) -> Rules:
    return Rules(
        {role: _cedents(space, role, records) for role, space in spaces.items()},
        {name: _column(name, layout, records) for name, layout in header.counts.items()},
        {name: _column(name, layout, records) for name, layout in header.values.items()},
    )


def _cedents(space: CedentSpace, role: str, records: Records) -> Cedents:
    ids = np.array([record["literal_ids"][role] for record in records] or np.empty((0, 1), np.int32))
    _require_within(ids, len(space.literals) + 1, f"a literal of the {role}")
    ids = ids.astype(np.int32, casting="same_kind").reshape(len(records), ids.shape[-1])
    return Cedents.of(space, ids)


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


def _analysis(stored: _Analysis) -> Analysis:
    from guha.models.stored import StoredAnalysis  # it brings SciPy

    tables = {title: pl.DataFrame(list(map(_series, columns))) for title, columns in stored.tables.items()}
    analysis = StoredAnalysis(stored.title, stored.answer, stored.notes, tables, stored.wording)
    analysis.titles = stored.titles
    return analysis


def _series(stored: _TableColumn) -> pl.Series:
    series = pl.Series(stored.name, stored.cells, _TYPES[stored.type])
    return series.replace([INFINITY, -INFINITY], [np.inf, -np.inf]) if stored.type == "number" else series


def _require_within(positions: Sequence[int] | Column, size: int, what: str) -> None:
    if np.size(positions) and not 0 <= np.min(positions) <= np.max(positions) < size:
        raise ValueError(f"{what} does not exist")
