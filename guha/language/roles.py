"""The places that a cedent can take in a rule. Each procedure declares those of its own rules."""

from dataclasses import dataclass
from enum import Enum, auto


class Use(Enum):
    """What a cedent does when a rule's table is counted."""

    ANTECEDENT = auto()  # parts the rows of a four-fold table
    WITHIN = auto()  # keeps the table to the rows in which the cedent is true
    OUTSIDE = auto()  # keeps it to those in which the cedent is false
    KNOWN = auto()  # only names attributes, which must have a value under `missing: complete`
    SUCCEDENT = auto()  # parts the columns of a four-fold table
    AXIS = auto()  # one literal with all categories of an attribute, each of which gets a cell


@dataclass(frozen=True)
class Role:
    name: str
    use: Use
    length: tuple[int, int] = (1, 1)  # of a cedent for which the task states none
    covers: bool = False  # whether it says which rows a rule applies to, rather than what the rule claims
    change: str | None = None  # the task's key, if this is one of the two states of a change
    complement: str | None = None  # a role that stands for the other rows, in rules that lack it

    @property
    def key(self) -> str:
        """The task's section for this role, and the result's column with its text."""
        return self.change or self.name


ANTECEDENT = Role("antecedent", Use.ANTECEDENT, length=(1, 3), covers=True)
SUCCEDENT = Role("succedent", Use.SUCCEDENT)
CONDITION = Role("condition", Use.WITHIN, length=(0, 1), covers=True)
TARGET = Role("target", Use.AXIS)
