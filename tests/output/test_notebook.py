"""The example notebook, and how guha behaves in a real kernel."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "voters.ipynb"
FURTHER_CELLS = {
    "mistake": 'guha.mine(now, antecedant="*", succedent="vote")',
    "figure": "from discriminant import regress\n"
    'regress(now, "income ~ age").figures["Histogram of residuals"]',
    "plot": "found.plot()",
    "progress": (
        "import IPython.display, guha.report.progress\n"
        "from unittest.mock import patch\n"
        "guha.report.progress.SECONDS_WITHOUT_A_BAR = 0\n"
        "with patch.object(IPython.display, 'display', wraps=IPython.display.display) as shown:\n"
        "    guha.run(found.task, now)\n"
        "shown.call_args.args[0].data"
    ),
}


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    """The outputs of each cell by its id."""
    notebook, folder = nbformat.read(EXAMPLE, as_version=4), tmp_path_factory.mktemp("kernel")
    notebook.cells += [nbformat.v4.new_code_cell(code, id=name) for name, code in FURTHER_CELLS.items()]
    client = NotebookClient(
        notebook, allow_error_names=["TaskError"], resources={"metadata": {"path": EXAMPLE.parent}}
    )
    client.km = client.create_kernel_manager()
    client.km.transport, client.km.ip = "ipc", str(folder / "socket")
    client.execute()
    return {cell.id: cell.get("outputs", []) for cell in notebook.cells}


def test_the_example_runs_and_shows_its_results(outputs):
    own = [output for name, cell in outputs.items() if name not in FURTHER_CELLS for output in cell]
    assert [output for output in own if output.output_type == "error"] == []
    pages = " ".join(output.get("data", {}).get("text/html", "") for output in own)
    assert "points for Dole" in pages
    assert "earlier lift" in pages


def test_a_mistake_is_one_line(outputs):
    [error] = outputs["mistake"]
    assert error.traceback == ["TaskError: antecedant: unknown key. Did you mean 'antecedent'?"]


def test_a_figure_shows_without_a_magic(outputs):
    assert "image/png" in outputs["figure"][-1].data
    assert "image/png" in outputs["plot"][-1].data


def test_a_search_shows_its_progress(outputs):
    assert "<progress" in outputs["progress"][-1].data["text/plain"]
