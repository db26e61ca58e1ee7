"""Time and memory, measured the same way for us and for the peers. Memory needs Linux or macOS."""

import resource
import sys
import time
from collections.abc import Callable
from multiprocessing import get_context
from typing import Any, TypeVar

Made = TypeVar("Made")


def best_time(work: Callable[[], Made], repeats: int = 7, patience: float = 5.0) -> tuple[float, Made]:
    """The least seconds of several runs, and the last one's result. None starts after `patience` seconds."""
    times: list[float] = []
    while True:
        began = time.perf_counter()
        made = work()
        times.append(time.perf_counter() - began)
        if len(times) == repeats or sum(times) > patience:
            return min(times), made
        del made


def peak_megabytes(usage: resource.struct_rusage | None = None) -> float:
    """The peak resident size of this process, or of the one that `usage` describes."""
    peak = (usage or resource.getrusage(resource.RUSAGE_SELF)).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def apart(work: Callable[..., Made], *arguments: Any, timeout: float | None = None) -> Made | None:
    """Run in a fresh process. Gives None where that runs out of time."""
    with get_context("spawn").Pool(1) as pool:
        pending = pool.apply_async(work, arguments)
        pending.wait(timeout)
        return pending.get() if pending.ready() else None
