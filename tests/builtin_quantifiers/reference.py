"""Rewrites the tables in docs/quantifiers.md: python -m tests.builtin_quantifiers.reference"""

import re
from pathlib import Path

from guha.plugins.registry import Registry
from guha.tables import TABLE_KINDS, FourFold

PAGE = Path(__file__).parents[2] / "docs" / "quantifiers.md"


def cells_of(entry, quantifier):
    measures = filter(None, (quantifier.measure, *quantifier.extra_measures))
    cells = {
        "Name": f"`{entry.name}`",
        "Meaning": entry.summary + " Needs ordered categories." * quantifier.ordered,
        "Formula": entry.formula,
        "Parameters": "; ".join(entry.parameters),
        "Columns": ", ".join(f"`{measure.name}`" for measure in measures),
    }
    if quantifier.table is FourFold:
        direction = quantifier.direction
        cells["Looks for"] = "varies" if callable(direction) else direction.name.lower() if direction else ""
        cells["Classes"] = "; ".join(entry.classes)
    return cells


def table_of(kind):
    registry, table = Registry(), next(table for table in TABLE_KINDS if table.kind == kind)
    entries = [
        entry for entry in registry.listing().quantifiers if (entry.kind, entry.source) == (kind, "guha")
    ]
    rows = [cells_of(entry, registry.find(entry.name, table)) for entry in entries]
    lines = [rows[0].keys(), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def up_to_date(page):
    return re.sub(
        r"(?s)<!-- (\w+) -->\n.*?<!-- end -->",
        lambda found: f"<!-- {found[1]} -->\n\n{table_of(found[1])}\n<!-- end -->",
        page,
    )


if __name__ == "__main__":
    PAGE.write_text(up_to_date(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
