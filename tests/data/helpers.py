"""Tables read as a task would read them, and their bit strings spelled out row by row."""

from guha.data.catalog import Catalog
from guha.data.loading import load_table
from guha.task.attributes import AttributeSpec
from guha.task.data import DataSpec

NO_CATEGORY = "(in no category)"


def read(source=None, attributes=None, threads=None, **data):
    specs = {name: AttributeSpec(**how) for name, how in (attributes or {}).items()}
    return Catalog(load_table(source, DataSpec(**data)), specs, threads)


def row_labels(attribute, strings, height):
    """Each row's label, or None where it is unknown. The strings must be disjoint, with clean padding."""
    rows = {}
    for label, string in zip([*attribute.labels, None], strings, strict=True):
        bits = bin(int.from_bytes(string.tobytes(), "little"))[:1:-1]
        held = {row: label for row, bit in enumerate(bits) if bit == "1"}
        assert held.keys().isdisjoint(rows)
        rows |= held
    assert max(rows, default=0) < height
    return [rows.get(row, NO_CATEGORY) for row in range(height)]


def categories(catalog, name):
    """An attribute's labels, and the label of each row."""
    (attribute,) = catalog.attributes([catalog.find(name)])
    return list(attribute.labels), row_labels(attribute, catalog.bit_strings(attribute), catalog.table.height)


def everything(source=None, attributes=None, **data):
    """All that the search sees of a table. Equal tables give equal rules."""
    catalog = read(source, attributes, **data)
    return {name: categories(catalog, name) for name in catalog.names}
