"""Which columns the names and patterns under `attributes` stand for."""

from collections.abc import Mapping

from guha.data.patterns import is_pattern, matching
from guha.data.table import Table
from guha.errors import TaskError
from guha.task.attributes import AttributeSpec


def named_and_matched(
    table: Table, specs: Mapping[str, AttributeSpec]
) -> tuple[dict[str, AttributeSpec], dict[str, list[AttributeSpec]]]:
    """The settings by name, and for each column that has none, those of the patterns that match it."""
    patterns = {
        name for name, spec in specs.items() if is_pattern(name) and not (spec.column or table.find(name))
    }
    named = {name: spec for name, spec in specs.items() if name not in patterns}
    taken = {*named, *(table.find(spec.column or name) for name, spec in named.items())}
    matched: dict[str, list[AttributeSpec]] = {}
    for pattern in filter(patterns.__contains__, specs):
        if not (columns := matching(pattern, table.names)):
            raise TaskError(f"no column matches {pattern!r}.", at=("attributes", pattern))
        for column in columns:
            if column not in taken:
                matched.setdefault(column, []).append(specs[pattern])
    return named, matched


def columns_of_attributes(table: Table, specs: Mapping[str, AttributeSpec]) -> dict[str, str]:
    """Each attribute's column, in column order. A column that feeds no declared attribute is its own."""
    if not specs:
        return dict(zip(table.positions, table.positions, strict=True))
    declared: dict[str, list[str]] = {}
    for name, spec in specs.items():
        at = ("attributes", name) if spec.column is None else ("attributes", name, "column")
        declared.setdefault(table.require(spec.column or name, at), []).append(name)
    return {
        name: column
        for column in table.positions
        for name in declared.get(column, [] if column in specs else [column])
    }
