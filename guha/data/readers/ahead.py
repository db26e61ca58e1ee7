"""Reading a text file while the caller does something else, such as importing the engine."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from guha.data.readers.files import read_file
from guha.data.source import Source
from guha.task.data import DataSpec

# The readers of other formats import libraries, which is not safe beside another thread's imports.
_TEXT = (".csv", ".tsv", ".txt", ".csv.gz", ".tsv.gz", ".txt.gz")

_begun: dict[Path, tuple[DataSpec, Future[Source]]] = {}


@contextmanager
def reading_ahead(spec: DataSpec, folder: Path) -> Iterator[None]:
    """Within the block, the first `finish_reading` of the table gets what a thread has read, or its error."""
    path = folder / Path(spec.path or "").expanduser()
    with ThreadPoolExecutor(1) as reader:
        if spec.path and path.name.lower().endswith(_TEXT):
            _begun[path] = spec, reader.submit(read_file, path, spec)
        try:
            yield
        finally:
            _begun.pop(path, None)


def finish_reading(path: Path, spec: DataSpec) -> Source:
    """As `read_file`, which it calls unless the same reading has begun."""
    begun_as, reading = _begun.pop(path, (spec, None))
    # A design may have changed `weight` since, which is applied only after reading.
    is_same = begun_as.model_dump(exclude={"weight"}) == spec.model_dump(exclude={"weight"})
    return reading.result() if reading and is_same else read_file(path, spec)
