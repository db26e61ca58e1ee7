"""Reading a table that comes without a task: the keys of `data` that its layout calls for."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from guha.data.answers import separating_mark, split_setting
from guha.data.cells import quoted
from guha.data.coded import holds_collections
from guha.data.source import LayoutError
from guha.data.table import Table
from guha.rules.where import read_table
from guha.task.attributes import AttributeSpec
from guha.task.data import DataSpec

_JUDGED_ROWS = 5000
_BASKET = re.compile(
    r"(invoice|order|basket|trans(action)?|receipt|ticket|bill|cart|sale)[ _]?(no\.?|nr|num(ber)?|id)?|tid",
    re.IGNORECASE,
)
# Names read better in a rule than codes do, so they come first.
_ITEMS = (
    re.compile(r"(item|product|article)s?[ _]?(name|description)?|description", re.IGNORECASE),
    re.compile(r"(item|product|article|stock)[ _]?(no\.?|number|id|code)|sku|ean", re.IGNORECASE),
)


def recognised_table(
    source: Any, spec: DataSpec, folder: Path = Path(), attributes: Mapping[str, AttributeSpec] | None = None
) -> Table:
    """The table, with the keys that were recognised in its `spec` and a notice of each in its source."""

    def again(keys: Mapping[str, object], *notices: str) -> Table:
        return recognised_table(source, spec.model_copy(update=keys), folder, attributes).noting(*notices)

    try:
        table = read_table(source, spec, folder, attributes or {})
    except LayoutError as error:
        if any(getattr(spec, key) for key in (*error.keys, "basket", "weight", "split", "compute")):
            raise
        return again(error.keys, f"{error.finding} It is read with {error.setting}.")
    if table.source.baskets:
        return table
    declared = {table.find(each.column or name) for name, each in (attributes or {}).items()}
    if marks := {name: mark for name, mark in _marks(table).items() if name not in declared}:
        notices = (
            f"The cells of {name!r} hold several answers. With {split_setting(name, mark)}, each answer is a "
            "column of yes and no."
            for name, mark in marks.items()
        )
        return again({"split": spec.split | marks}, *notices)
    table = replace(table, spec=table.spec.model_copy(update=table.source.found_keys))
    return table.noting(*_pointer_to_baskets(table))


def _marks(table: Table) -> dict[str, str]:
    texts = [name for name in table.names if not table.stores_numbers(name)]
    sample, marks = table.take(range(0, table.height, table.height // _JUDGED_ROWS + 1)), {}
    for batch in sample.batches(texts):
        for name, cells in batch.items():
            if not holds_collections(cells) and (mark := separating_mark(sample.encode(name, cells))):
                marks[name] = mark
    return marks


def _pointer_to_baskets(table: Table) -> list[str]:
    """Order lines are an ordinary table too, so the choice is the user's."""
    basket = next(filter(_BASKET.fullmatch, table.names), None)
    item = next((name for pattern in _ITEMS for name in filter(pattern.fullmatch, table.names)), None)
    if basket is None or item is None or len(table.column(basket).numbers) == table.height:
        return []
    return [
        f"{table.name} looks like the lines of orders. To find which items go together, set "
        f"`basket: {quoted([basket])}` and `item: {quoted([item])}` under `data`."
    ]
