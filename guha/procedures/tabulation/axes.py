"""The attributes along an axis of a table."""

from guha.data.catalog import Catalog
from guha.data.cells import quoted
from guha.errors import TaskError
from guha.language.cedent import CedentSpace, Literal, Part
from guha.language.resolve import resolve_cedent
from guha.language.roles import Role
from guha.language.settings import needs_order
from guha.task.axes import AxisSpec


def resolve_axis(spec: AxisSpec, catalog: Catalog, role: Role, ordered_for: str | None) -> CedentSpace:
    """A literal of all categories for each attribute, so that it clashes and is stored like any cedent.

    `ordered_for` is a quantifier that needs ordered categories, if the task has one.
    """
    attributes = resolve_cedent(spec.cedent, catalog, role).attributes
    if ordered_for and (
        unordered := [each for each in attributes if not each.ordered or each.scale_size < len(each.labels)]
    ):
        exact = {catalog.find(name) for name in spec.literals}
        named = [attribute for attribute in unordered if attribute.name in exact]
        if named or len(unordered) == len(attributes):
            raise TaskError(needs_order((named or unordered)[0], ordered_for), at=(role.key,))
        passed = quoted(attribute.name for attribute in unordered)
        catalog.notify(f"Patterns pass over {passed}: `{ordered_for}` needs ordered categories.")
        attributes = tuple(attribute for attribute in attributes if attribute not in unordered)
    literals = tuple(
        Literal(attribute, tuple(range(len(attribute.labels))), False, 0, True, -1)
        for attribute in attributes
    )
    return CedentSpace(role, literals, (Part(1, 1, False),), 1, 1)
