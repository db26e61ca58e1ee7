"""What only a real process shows: imports, pipes and signals."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

GUHA = [sys.executable, "-m", "guha"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals")

# Says when the search has reached it, and then never returns, like a long compilation.
STUCK = """
import sys, time
import guha

@guha.quantifier
def stuck(t: guha.FourFold, p: float):
    print("stuck", file=sys.stderr, flush=True)
    time.sleep(600)
"""


# The writer swallows the interrupt, like one that is busy outside Python.
STUCK_WRITER = """
import signal, sys, time
import guha
from guha.export import workbook

@guha.quantifier
def stuck(t: guha.FourFold, p: float):
    return t.a > p

def write(*_):
    signal.signal(signal.SIGINT, lambda *_: None)
    print("stuck", file=sys.stderr, flush=True)
    time.sleep(600)

workbook._add_sheets = write
"""


def traced(*arguments, **variables):
    """The standard output of a command, and the modules that it imported."""
    command = [sys.executable, "-X", "importtime", *GUHA[1:], *arguments]
    done = subprocess.run(command, capture_output=True, env=os.environ | variables, check=True)
    return done.stdout, {line.rpartition(b"|")[2].strip().decode() for line in done.stderr.splitlines()}


def test_help_imports_nothing_heavy():
    _, modules = traced("--help")
    assert "guha.cli" in modules
    assert not modules & {"numba", "polars", "numpy", "pydantic", "rich"}


def test_a_small_run_in_another_process_on_an_ascii_terminal(guha):
    Path("t.csv").write_text("p,q,r,y\n" + "a,a,a,u\nb,b,b,v\n" * 3)
    Path("t.yaml").write_text(
        'data: t.csv\nantecedent: "*"\nsuccedent: y\nquantifiers: {base: 1}\nselect: {top: 2}'
    )
    guha("run", "t.yaml", "-o", "here.csv")
    shown, modules = traced("run", "t.yaml", "-o", "there.csv", PYTHONIOENCODING="ascii", PYTHONHASHSEED="7")
    assert b"p(a) -> y(u)" in shown
    assert Path("there.csv").read_bytes() == Path("here.csv").read_bytes()
    assert "numba" in modules
    assert not modules & {"jinja2", "matplotlib", "pandas", "formulaic", "distributed", "rich.progress"}


def test_a_closed_pipe_is_no_error_and_costs_no_file(task):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*GUHA, "run", task, "-o", "a.csv", "-o", "b.csv"], stdout=writing, stderr=writing)
    os.close(writing)
    assert done.returncode == 0
    assert "smokes(yes)" in Path("b.csv").read_text(encoding="utf-8")


@posix
@pytest.mark.parametrize(
    ("plugin", "stop"),
    [(STUCK, signal.SIGINT), (STUCK_WRITER, signal.SIGINT), (STUCK_WRITER, signal.SIGTERM)],
    ids=["search", "writer", "writer killed"],
)
def test_an_interrupt_ends_even_a_stuck_run_and_leaves_no_file(task, plugin, stop):
    Path("stuck.py").write_text(plugin)
    task.write_text(task.read_text().replace("above_average", "stuck"))
    command = [*GUHA, "run", task, "--plugin", "stuck.py", "-o", "rules.xlsx", "--threads", "1"]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"TMPDIR": str(Path.cwd())},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        try:
            assert "stuck\n" in iter(process.stderr.readline, "")
            process.send_signal(stop)
            assert process.wait(timeout=30) == 130
            assert process.stderr.read() == "Interrupted.\n"
        finally:
            process.kill()
    assert {path.name for path in Path().iterdir()} == {"stuck.py", "survey.csv", "task.yaml"}


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a POSIX shell")
@pytest.mark.parametrize("closing", [">&-", "2>&-", ">&- 2>&-"])
@pytest.mark.parametrize(
    "arguments", ["run {configs}/vote.yaml -o rules.csv", "init {configs}/election.csv --target vote"]
)
def test_a_closed_stream_is_no_error(arguments, closing, tmp_path):
    arguments = arguments.format(configs=Path(__file__).parents[2] / "configs")
    ended = subprocess.run(
        f"{sys.executable} -m guha {arguments} {closing}",
        shell=True,
        cwd=tmp_path,
        capture_output=True,
        check=False,
    )
    assert (ended.returncode, b"Traceback" in ended.stdout + ended.stderr) == (0, False)
    assert (tmp_path / "rules.csv").exists() == arguments.startswith("run")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks workers by default")
@pytest.mark.parametrize(("before", "said"), [("", "71"), ("count()", "spawn")])
def test_a_forked_worker_runs_or_names_spawn(before, said):
    script = f"""
import multiprocessing
from guha import GuhaError, run
def count():
    try:
        return len(run("configs/vote.yaml").to_polars())
    except GuhaError as error:
        return error
{before}
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(count).get(60))
"""
    ended = subprocess.run(
        [sys.executable, "-c", script],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        check=True,
    )
    assert said in ended.stdout
