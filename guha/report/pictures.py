"""A result's figure, and figures as files. matplotlib is imported only when one is drawn."""

import warnings
from functools import partial
from io import BytesIO
from typing import TYPE_CHECKING, Any, BinaryIO

from guha.errors import OutputError
from guha.report.findings_table import FindingsTable
from guha.report.views import view_of
from guha.rules.findings import Findings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Without a date or a version, the same result gives the same file.
_METADATA = {"png": {"Software": None}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
# Text stays text, which journals ask for, and which a browser can set in any script.
_SETTINGS: Any = {"svg.fonttype": "none", "svg.hashsalt": "guha", "pdf.fonttype": 42}


def figure_of(findings: Findings) -> "Figure":
    """The forest plot of the findings or, after a statistical task, the model's first plot."""
    from guha.models.fonts import with_fonts
    from guha.report.forest import forest_plot

    if not findings.is_statistical:
        return with_fonts(forest_plot(FindingsTable(view_of(findings))))
    figures: list[Figure] = [each for fit in findings.analyses.values() for each in fit.figures.values()]
    if not figures:
        raise OutputError(
            "A model that was loaded from a file has no plots. Run its task again to draw them."
        )
    return figures[0]


def picture(figure: "Figure", kind: str, dpi: int = 300) -> bytes:
    """The figure as a "png", "svg" or "pdf" file."""
    from matplotlib import rc_context

    file = BytesIO()
    with rc_context(_SETTINGS), warnings.catch_warnings():
        if kind == "svg":  # the reader's own fonts will set its text
            warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(file, format=kind, dpi=dpi, metadata=_METADATA[kind])
    return file.getvalue()


def _write(kind: str, findings: Findings, file: BinaryIO) -> None:
    file.write(picture(figure_of(findings), kind))


write_svg, write_png, write_pdf = (partial(_write, kind) for kind in ("svg", "png", "pdf"))
