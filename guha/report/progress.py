"""A progress bar for long work in a notebook."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

Progress = Callable[[float], None]

SECONDS_WITHOUT_A_BAR = 1.0
_SECONDS_BETWEEN_UPDATES = 0.2


@contextmanager
def notebook_progress() -> Iterator[Progress | None]:
    """A function to call with the share done, or None outside a notebook. The bar goes when the work ends."""
    if not ("IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")):
        yield None
        return
    from IPython.display import HTML, display

    shown: Any = None
    due = time.monotonic() + SECONDS_WITHOUT_A_BAR

    def advance(share: float) -> None:
        nonlocal shown, due
        if time.monotonic() < due:
            return
        due = time.monotonic() + _SECONDS_BETWEEN_UPDATES
        bar = HTML(f'<progress value="{share:.3f}"></progress> {share:.0%}')
        if shown:
            shown.update(bar)
        else:
            shown = display(bar, display_id=True)

    try:
        yield advance
    finally:
        if shown:
            shown.update(HTML(""))
