"""The GUHA method: find every true rule of a stated form in a table."""

import lazy_loader

# The names in __init__.pyi load on first use, so that `guha --help` waits for neither numba nor polars.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
