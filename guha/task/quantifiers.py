"""The `quantifiers` section of a task, for one table and for two."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from guha.task.fields import SPACE_AFTER_COLON, KeyFault, Section


def _as_quantifiers(value: object) -> object:
    if not isinstance(value, Mapping):
        raise ValueError("write each quantifier with its threshold, such as {base: 30, above_average: 0.5}")
    for name in (key for key, given in value.items() if isinstance(key, str) and given is None):
        if ":" in name:
            raise KeyFault(name, SPACE_AFTER_COLON)
        if name.isdecimal():
            raise KeyFault(name, "a comma ends an entry; write numbers like 0.8 and 1000")
    return value


# Keys are names or decorated functions. The plugins convert and check the values.
Quantifiers = Annotated[dict[Any, Any], BeforeValidator(_as_quantifiers)]


class PairQuantifiers(Section):
    """What each of two tables must satisfy, and how their measures must compare."""

    first: Quantifiers = Field({}, description="For the first set's table, or the one before a change.")
    second: Quantifiers = Field({}, description="For the second set's table, or the one after a change.")
    difference: Quantifiers = Field({}, description="Limits on first − second, or on after − before.")
    ratio: Quantifiers = Field({}, description="Limits on first / second, or on after / before.")

    @classmethod
    def explain_unknown(cls, key: str) -> str:
        if key == "between":
            return "only `procedure: sdcf` judges one table against the other; use `difference` or `ratio`"
        return (
            f"{super().explain_unknown(key)} With two tables a quantifier stands under one of these keys, "
            "as in {first: {base: 30}, second: {base: 30}}"
        )


class HistogramPairQuantifiers(PairQuantifiers):
    """What each of two histograms must satisfy, and how they must compare."""

    between: Quantifiers = Field(
        {}, description="For the first histogram, with the second in place of the whole table's."
    )
