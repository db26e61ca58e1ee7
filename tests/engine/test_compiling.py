"""The cache of kernels, which rests on private members of numba, and the checking of their indices."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import guha

ROOT = Path(__file__).parents[2]
# The smallest kernel that the engine caches.
SCRIPT = """
import numpy
from guha.engine.compiling import on_first_compilation
from guha.engine.numbering import numbered
with on_first_compilation(lambda: print("compiled")):
    print(*numbered(numpy.array([[5], [7], [5]])))
"""


def output_of(script, folder, **environment):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")} | environment
    ended = subprocess.run(
        [sys.executable, "-c", script],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    return (ended.stdout + ended.stderr).split()


def test_a_damaged_cache_is_a_miss_and_is_mended(tmp_path):
    assert output_of(SCRIPT, tmp_path) == ["compiled", "0", "1", "0"]
    for pattern in ("*.nbc", "*.nbi"):
        [file] = tmp_path.rglob(pattern)
        file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
        assert output_of(SCRIPT, tmp_path) == ["compiled", "0", "1", "0"]
        assert output_of(SCRIPT, tmp_path) == ["0", "1", "0"]


def test_a_later_kernel_compiles_in_silence_unless_it_takes_long(tmp_path):
    later = "    compiling.entry(lambda number: number)(1)"
    script = f"from guha.engine import compiling\n{SCRIPT}{later}"
    assert output_of(script, tmp_path) == ["compiled", "0", "1", "0"]
    assert output_of(script, tmp_path) == ["0", "1", "0"]
    impatient = script.replace("import numpy", "import numpy; compiling._LONG_SECONDS = -1")
    assert output_of(impatient, tmp_path) == ["0", "1", "0", "compiled"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on the size of files")
def test_a_cache_that_cannot_be_written_loses_no_run(tmp_path):
    full_disk = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    assert output_of(full_disk + SCRIPT, tmp_path, PYTHONDONTWRITEBYTECODE="1") == ["compiled", "0", "1", "0"]


def test_a_change_in_any_file_of_the_engine_makes_the_cache_stale(tmp_path):
    shutil.copytree(
        Path(guha.__file__).parent, tmp_path / "guha", ignore=shutil.ignore_patterns("__pycache__")
    )
    assert [output_of(SCRIPT, tmp_path)[0] for _ in range(2)] == ["compiled", "0"]
    with (tmp_path / "guha" / "engine" / "layout.py").open("a") as file:
        file.write("# changed\n")
    assert output_of(SCRIPT, tmp_path)[0] == "compiled"


def test_checked_kernels_notice_a_vector_that_runs_past_its_array(tmp_path):
    script = """
import numpy
from guha.engine.compiling import entry
from guha.engine.lanes import repeat, store
fill = entry(lambda words, at: store(words, at, repeat(1)))
fill(numpy.zeros(9, "int64"), 1), print("fits")
fill(numpy.zeros(9, "int64"), 2)
"""
    output = output_of(script, tmp_path, NUMBA_BOUNDSCHECK="1")
    assert output[0] == "fits"
    assert "IndexError:" in output


def test_the_oracles_agree_with_every_index_checked():
    """A share of each oracle's cases, on every path of the engine."""
    files = [
        "tests/test_against_plain_miner.py",
        "tests/engine/test_walk.py",
        "tests/procedures/test_against_plain_procedures.py",
        "tests/procedures/test_means.py",
        "tests/selection/test_against_plain_selection.py",
    ]
    chosen = "(the_same_ or recounting or unproductive) and (0- or 0]) or wide or baskets or too_small"
    command = [
        sys.executable,
        "-m",
        "pytest",
        "--numprocesses=0",
        "-p",
        "no:cacheprovider",
        *files,
        "-k",
        f"({chosen}) and not processor",
    ]
    ended = subprocess.run(
        command,
        cwd=ROOT,
        env=os.environ | {"NUMBA_BOUNDSCHECK": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert ended.returncode == 0, ended.stdout[-3000:]
