"""The keys of a task as keyword arguments, so that editors complete them and type checkers know them."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, TypedDict

Settings = Mapping[Any, Any] | None
Names = str | Iterable[Any] | None  # a name, a pattern, a literal, a list of them, or a mapping


class EvaluationKeys(TypedDict, total=False):
    procedure: str
    data: str | PathLike[str] | Settings
    attributes: Settings
    design: str | Settings
    missing: str
    confirm: str | Settings
    limits: Settings


class TaskKeys(EvaluationKeys, total=False):
    rules: str | PathLike[str] | Iterable[str]
    antecedent: Names
    succedent: Names
    condition: Names
    target: Names
    rows: Names
    columns: Names
    first_set: Names
    second_set: Names
    antecedent_change: Names
    succedent_change: Names
    disjoint: bool
    quantifiers: Settings
    select: Settings
    follow_up: Settings
    formula: str
    event: object
    method: str
    exclude: Names
    group: str
    groups: Names
    predictors: Names
    priors: str | Settings
    stepwise: bool
    folds: int
    seed: int
    tolerance: float
    alpha: float
    f_enter: float
    f_remove: float
    p_enter: float
    p_remove: float
    force: Names
    max_steps: int
