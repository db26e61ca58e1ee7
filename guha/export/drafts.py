"""Files and folders that exist only while a result is being written."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

_drafts: set[Path] = set()


@contextmanager
def temporary(path: Path) -> Iterator[Path]:
    """Whatever is made at this path is removed afterwards."""
    _drafts.add(path)
    try:
        yield path
    finally:
        try:
            _remove(path)
        except KeyboardInterrupt:  # one Ctrl-C is raised by polars, and then again by Python
            _remove(path)
            raise


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` once it is whole."""
    with temporary(path.with_name(f".guha-{os.urandom(6).hex()}.part")) as draft:
        with draft.open("xb") as file:
            if path.exists():  # a private file stays private
                shutil.copymode(path, draft)
            yield file
        draft.replace(path)


def remove_drafts() -> None:
    """For a process that ends without waiting for its writer."""
    for path in list(_drafts):
        _remove(path)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
    _drafts.discard(path)
