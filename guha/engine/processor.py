"""What the processor offers."""

import os
from functools import cache

from llvmlite import binding
from numba import config

from guha.errors import GuhaError

# These have the instruction, but take up to 300 cycles over it.
_SLOW_PEXT = {"bdver4", "znver1", "znver2"}


@cache
def has_pext() -> bool:
    """Whether compiled code may use the bit-extracting instruction of x86 with BMI2."""
    features = config.CPU_FEATURES
    if features is None:
        features = binding.get_host_cpu_features().flatten()
    return "+bmi2" in features.split(",")


def use_pext() -> bool:
    """Whether to project with `pext`: where it is quick, unless GUHA_PROJECTION says otherwise."""
    choice = os.environ.get("GUHA_PROJECTION")
    if not choice:
        return has_pext() and binding.get_host_cpu_name() not in _SLOW_PEXT
    if choice == "portable" or (choice == "pext" and has_pext()):
        return choice == "pext"
    raise GuhaError(
        f"GUHA_PROJECTION is {choice!r}, which this processor cannot do. Unset it or use 'portable'."
    )
