"""Writing the JSON that `guha.load` reads back. docs/results.md describes the format."""

import json
import sys
from typing import Any, BinaryIO

import polars as pl

from guha.export.flat import slices
from guha.language.cedent import in_declared_order
from guha.report.asked import as_data, task_data
from guha.rules.findings import LEAD_SIZES, Analysis, Findings
from guha.rules.table import Column, Rules

FORMAT = "guha-result"
VERSION = 2
RULES_OPEN = b'"rules": [\n'
# JSON has no infinity. The largest float stands for it, and still sorts as it should.
INFINITY = sys.float_info.max


def write_json(findings: Findings, file: BinaryIO) -> None:
    file.write(b"{\n")
    for key, value in (compared_keys(findings) | _other_keys(findings)).items():
        file.write(f'"{key}": {json.dumps(value, ensure_ascii=False, allow_nan=False)},\n'.encode())
    file.write(RULES_OPEN)
    separator = b""
    for rules in filter(len, slices(findings.rules)):
        file.write(separator + _lines(rules).str.join(",\n").cast(pl.Binary).item())
        separator = b",\n"
    file.write(b"\n]}\n")


def compared_keys(findings: Findings) -> dict[str, Any]:
    """The keys in which equal results agree, besides their rules."""
    rules = findings.rules
    spaces = {role: cedents.space for role, cedents in rules.cedents.items()}
    attributes = dict.fromkeys(attribute for space in spaces.values() for attribute in space.attributes)
    return {
        "format": FORMAT,
        "version": VERSION,
        "task": task_data(findings.task),
        "rows": findings.rows,
        "unit": findings.unit,
        "quantifiers": list(findings.quantifiers),
        "searched": findings.searched,
        "ranking": findings.ranking._asdict(),
        "details": as_data(findings.details),
        "attributes": [attribute.to_json() for attribute in attributes],
        "cedents": {role: space.to_json() for role, space in spaces.items()},
        "counts": {name: _layout(column) for name, column in rules.counts.items()},
        "values": {name: _layout(column) for name, column in rules.values.items()},
        "analyses": {name: _analysis(analysis) for name, analysis in findings.analyses.items()},
    }


def _other_keys(findings: Findings) -> dict[str, Any]:
    leads = {size: findings.lead(size) for size in LEAD_SIZES}
    return {
        "table": findings.table,
        "notices": findings.notices,
        "remarks": findings.remarks,
        "why_nothing": findings.why_nothing,
        "leads": [
            {"size": size, "rules": lead.rules.tolist(), "chosen": lead.chosen, "twins": lead.twins}
            for size, lead in leads.items()
        ],
    }


def _layout(column: Column) -> dict[str, Any]:
    kinds = {"i": "integer", "u": "integer", "f": "number", "b": "boolean"}
    return {"type": kinds.get(column.dtype.kind, "text"), "shape": list(column.shape[1:])}


def _analysis(analysis: Analysis) -> dict[str, Any]:
    tables = {title: list(map(_table_column, _finite(frame))) for title, frame in analysis.tables.items()}
    sentences = {"answer": list(analysis.answer), "notes": list(analysis.notes)}
    names = {"wording": dict(analysis.wording), "titles": dict(analysis.titles)}
    return {"title": analysis.title, **sentences, "tables": tables, **names}


def _table_column(column: pl.Series) -> dict[str, Any]:
    kinds: dict[type, str] = {int: "integer", float: "number", bool: "boolean"}
    kind = kinds.get(column.dtype.to_python(), "text")
    return {"name": column.name, "type": kind, "cells": as_data(column.to_list())}


def _lines(rules: Rules) -> pl.Series:
    literals = pl.DataFrame({role: in_declared_order(cedents.ids) for role, cedents in rules.cedents.items()})
    frame = _finite(rules.to_polars()).with_columns(literals.to_struct("literal_ids"))
    return frame.to_struct().struct.json_encode()


def _finite(frame: pl.DataFrame) -> pl.DataFrame:
    floats = (column for column in frame if column.dtype == pl.Float64)
    return frame.with_columns(column.fill_nan(None).clip(-INFINITY, INFINITY) for column in floats)
