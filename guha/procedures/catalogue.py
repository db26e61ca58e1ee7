"""The procedures that mine rules, by the name that a task gives."""

from collections.abc import Callable

from guha.procedures.four_fold import FourFoldProcedure
from guha.procedures.procedure import Procedure

# Each is called with its task, a catalog and a registry.
PROCEDURES: dict[str, Callable[..., Procedure]] = {"4ft": FourFoldProcedure}
