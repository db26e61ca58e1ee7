import sys
from textwrap import dedent

import polars as pl
import pytest

import guha

# x(1) against y(1) is (6, 2, 1, 11).
FRAME = pl.DataFrame({"x": [1] * 8 + [0] * 12, "y": [1] * 6 + [0] * 2 + [1] + [0] * 11})


@pytest.fixture
def mine():
    """Gives the four-fold tables of the true rules on a small table."""

    def tables(quantifiers, **options):
        result = guha.mine(
            FRAME, antecedent="x", succedent="y", quantifiers=quantifiers, threads=1, **options
        )
        return sorted(result.to_polars().select(*"abcd").rows())

    return tables


@pytest.fixture
def write(tmp_path):
    """Writes a module that has guha and NumPy imported in its first two lines."""

    def module(source, name="plugin"):
        path = tmp_path / f"{name}.py"
        path.write_text(f"import guha\nimport numpy as np\n{dedent(source).strip()}\n", encoding="utf-8")
        return path

    yield module
    for path in tmp_path.glob("*.py"):
        sys.modules.pop(path.stem, None)


@pytest.fixture
def install(tmp_path, monkeypatch, write):
    """Installs the package `extras`, with one module and the given entry points."""

    def package(source, *entry_points):
        write(source, "extras")
        metadata = tmp_path / "extras-1.0.dist-info"
        metadata.mkdir()
        (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: extras\nVersion: 1.0\n")
        (metadata / "entry_points.txt").write_text("\n".join(["[guha.quantifiers]", *entry_points]))
        monkeypatch.syspath_prepend(tmp_path)

    return package
