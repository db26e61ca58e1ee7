"""The attributes along an axis of a table."""

from guha.data.catalog import Catalog
from guha.data.cells import quoted
from guha.errors import TaskError
from guha.language.cedent import CedentSpace, Literal, Part
from guha.language.resolve import resolve_cedent
from guha.language.settings import needs_order, notify
from guha.task.axes import AxisSpec


def resolve_axis(spec: AxisSpec, catalog: Catalog, key: str, ordered_for: str | None) -> CedentSpace:
    """A literal of all categories for each attribute, so that it clashes and is stored like any cedent.

    `ordered_for` is a quantifier that needs ordered categories, if the task has one.
    """
    attributes = resolve_cedent(spec.cedent, catalog, key, (1, 1)).attributes
    if ordered_for and (unordered := [attribute for attribute in attributes if not attribute.ordered]):
        exact = {catalog.find(name) for name in spec.literals}
        named = [attribute for attribute in unordered if attribute.name in exact]
        if named or len(unordered) == len(attributes):
            raise TaskError(needs_order((named or unordered)[0], ordered_for), at=(key,))
        passed = quoted(attribute.name for attribute in unordered)
        notify(catalog, f"Patterns pass over {passed}: `{ordered_for}` needs ordered categories.")
        attributes = tuple(attribute for attribute in attributes if attribute.ordered)
    literals = tuple(
        Literal(attribute, tuple(range(len(attribute.labels))), False, 0, True, -1)
        for attribute in attributes
    )
    return CedentSpace(literals, (Part(1, 1, False),), 1, 1)
