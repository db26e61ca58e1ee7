"""Which threads go through the rows: ours, each on a span of them, or those of the linear algebra library."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Summary = TypeVar("Summary")

_TALL = 256
_SPAN_ROWS = 1 << 15  # fixed, so that sums round alike with any number of threads


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def threads_for(rows: int, columns: int) -> AbstractContextManager[object]:
    """On tall, narrow blocks the library's threads gain nothing, and on a busy machine they wait in vain."""
    return _libraries().limit(limits=1) if rows >= _TALL > columns else nullcontext()


def over_spans(summarise: Callable[[slice], Summary], rows: range, columns: int) -> list[Summary]:
    """The summary of each span of the rows, on as many threads as the library is allowed."""
    spans = [slice(start, min(start + _SPAN_ROWS, rows.stop)) for start in rows[::_SPAN_ROWS]]
    with threads_for(len(rows), columns):
        if len(spans) < 2 or columns >= _TALL:
            return list(map(summarise, spans))
    threads = min((library["num_threads"] for library in _libraries().info()), default=os.cpu_count())
    with threads_for(len(rows), columns), ThreadPoolExecutor(threads) as pool:
        return list(pool.map(summarise, spans))
