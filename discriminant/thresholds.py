"""The limits at which a term enters and leaves a model."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from discriminant.errors import DiscriminantError, listed

_DEFAULTS = {"F": (3.84, 2.71), "p": (0.05, 0.10)}


@dataclass(frozen=True)
class Thresholds:
    by: Literal["F", "p"]
    enter: float
    remove: float

    def enters(self, f: float, p: float) -> bool:
        return f >= self.enter if self.by == "F" else p < self.enter

    def removes(self, f: float, p: float) -> bool:
        return f < self.remove if self.by == "F" else p > self.remove


Limits = tuple[float | None, float | None]


def thresholds(f: Limits, p: Limits, default: Literal["F", "p"]) -> Thresholds:
    """The thresholds for limits given as (enter, remove). A missing one never contradicts the other."""
    by_f, by_p = f != (None, None), p != (None, None)
    if by_f and by_p:
        raise DiscriminantError(
            "Select either by F (f_enter, f_remove) or by p (p_enter, p_remove).", "p_enter"
        )
    by: Literal["F", "p"] = "F" if by_f else "p" if by_p else default
    enter, remove = f if by == "F" else p
    stricter, laxer = (max, min) if by == "F" else (min, max)
    usual_enter, usual_remove = _DEFAULTS[by]
    if enter is None:
        enter = usual_enter if remove is None else stricter(usual_enter, remove)
    if remove is None:
        remove = laxer(usual_remove, enter)
    if not all(0 <= limit <= (np.inf if by == "F" else 1) for limit in (enter, remove)):
        raise DiscriminantError(f"{enter!r} to enter and {remove!r} to remove are not both values of {by}.")
    if stricter(enter, remove) != enter:
        raise DiscriminantError(
            f"{by} to enter ({enter:g}) must be at least as strict as {by} to remove ({remove:g}), "
            "or the selection could go round in circles.",
            f"{by.lower()}_enter",
        )
    return Thresholds(by, enter, remove)


def refuse_unused(advice: str, **settings: object) -> None:
    if given := [name for name, value in settings.items() if value is not None]:
        raise DiscriminantError(f"{listed(given)} would have no effect without selection: {advice}.")
