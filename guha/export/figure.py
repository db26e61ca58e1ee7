"""A result's figure as a file."""

from functools import partial
from typing import BinaryIO

from guha.report.pictures import figure_of, picture
from guha.rules.findings import Findings


def _write(kind: str, findings: Findings, file: BinaryIO) -> None:
    file.write(picture(figure_of(findings), kind))


write_svg, write_png, write_pdf = (partial(_write, kind) for kind in ("svg", "png", "pdf"))
