"""A Word document: the findings as a table and a figure, the methods, and any models."""

from collections.abc import Iterable, Sequence
from io import BytesIO
from typing import Any, BinaryIO

from docx import Document
from docx.enum.section import WD_ORIENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt

from guha.report import summary
from guha.report.findings_table import FindingsTable
from guha.report.methods import methods
from guha.report.pictures import figure_of, picture
from guha.report.text import plain
from guha.report.views import view_of
from guha.rules.findings import Analysis, Findings

_A4, _MARGIN = (Cm(21), Cm(29.7)), Cm(2)
_SHORT_SIDE, _LONG_SIDE = (side - 2 * _MARGIN for side in _A4)
_MOST_COLUMNS = 9  # of a statistical table; a wider one goes on in a further table
_LONGEST_WORD, _LONGEST_PHRASE = 14, 60  # that a column makes room for, in characters
_CHARACTER, _PADDING = Pt(5.6), Pt(12)


def write_document(findings: Findings, file: BinaryIO) -> None:
    document = Document()
    document.styles["Normal"].font.name = "Times New Roman"
    _set_page(document.sections[0], WD_ORIENT.LANDSCAPE)
    document.core_properties.author = document.core_properties.comments = ""
    if not findings.is_statistical:
        _add_findings(document, findings)
    for analysis in findings.analyses.values():
        if document.paragraphs:
            _set_page(document.add_section(), WD_ORIENT.LANDSCAPE)
        _add_analysis(document, analysis)
    document.save(file)


def _set_page(section: Any, orientation: WD_ORIENT) -> None:
    """Tables stand on wide pages, and figures and prose on tall ones."""
    section.orientation = orientation
    section.page_width, section.page_height = sorted(_A4, reverse=orientation == WD_ORIENT.LANDSCAPE)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = _MARGIN


def _add_findings(document: Any, findings: Findings) -> None:
    view = view_of(findings)
    document.add_heading(plain(view.question()))
    _add_paragraphs(document, [summary.lead_title(findings), *findings.why_nothing])
    if len(findings.rules):
        table = FindingsTable(view)
        columns = table.columns
        numeric = [table.word_columns <= at < len(columns) - 1 for at in range(len(columns))]
        _add_table(document, table.caption, [list(columns), *zip(*columns.values(), strict=True)], numeric)
        _add_paragraphs(document, [" ".join(table.notes)])
        _set_page(document.add_section(), WD_ORIENT.PORTRAIT)
        _add_figure(document, f"Forest plot. {table.effect_heading} of each finding.", figure_of(findings))
    document.add_heading("Methods", 2)
    _add_paragraphs(document, methods(view))


def _add_analysis(document: Any, analysis: Analysis) -> None:
    document.add_heading(plain(analysis.title))
    _add_paragraphs(document, [" ".join(analysis.answer), " ".join(analysis.notes)])
    table: Any
    for table in analysis.text_tables:
        for start in range(1, max(len(table.headings), 2), _MOST_COLUMNS - 1):
            *rows, numeric = (
                [row[0], *row[start : start + _MOST_COLUMNS - 1]]
                for row in (table.headings, *table.rows, table.numeric)
            )
            _add_table(document, table.title + ", continued" * (start > 1), rows, numeric)
        _add_paragraphs(document, [table.note])
    if analysis.figures:
        _set_page(document.add_section(), WD_ORIENT.PORTRAIT)
    for caption, figure in analysis.figures.items():
        _add_figure(document, caption, figure)


def _add_paragraphs(document: Any, paragraphs: Iterable[str]) -> None:
    for paragraph in paragraphs:
        document.add_paragraph(plain(paragraph))


def _add_caption(document: Any, caption: str) -> None:
    document.add_paragraph(plain(caption), "Caption").paragraph_format.keep_with_next = True


def _add_table(document: Any, caption: str, rows: Sequence[Sequence[str]], numeric: Sequence[bool]) -> None:
    """The first row holds the headings, which Word repeats on each page."""
    _add_caption(document, caption)
    table = document.add_table(0, len(numeric), "Light Shading")
    table.autofit = False
    look = table._tbl.tblPr.find(qn("w:tblLook"))
    look.attrib.update({qn("w:noHBand"): "1", qn("w:val"): "06A0"})  # lines between rows, and no grey bands
    for column, width in zip(table.columns, _widths(rows), strict=True):
        column.width = width
    for texts in rows:
        for cell, text, is_number in zip(table.add_row().cells, texts, numeric, strict=True):
            [paragraph] = cell.paragraphs
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if is_number else WD_ALIGN_PARAGRAPH.LEFT
            paragraph.paragraph_format.space_before = paragraph.paragraph_format.space_after = Pt(2)
            run = paragraph.add_run(plain(text))
            run.font.size, run.bold = Pt(9), texts is rows[0]
    table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))


def _widths(rows: Sequence[Sequence[str]]) -> list[int]:
    """Each column gets room for its longest word, and then a fair part of what its phrases need besides."""
    words, phrases = [], []
    for heading, *cells in zip(*rows, strict=True):
        words.append(min(max(map(len, " ".join([heading, *cells]).split()), default=0), _LONGEST_WORD))
        phrases.append(max(min(max(map(len, cells), default=0), _LONGEST_PHRASE) - words[-1], 1))
    spare = max(_LONG_SIDE - sum(words) * _CHARACTER - len(words) * _PADDING, 0)
    growth = min(spare / sum(phrases), _CHARACTER)
    return [
        int(_PADDING + word * _CHARACTER + more * growth) for word, more in zip(words, phrases, strict=True)
    ]


def _add_figure(document: Any, caption: str, figure: Any) -> None:
    _add_caption(document, caption)
    width, height = figure.get_size_inches() * Cm(2.54)
    shrunk = min(1, _SHORT_SIDE / width, 0.9 * _LONG_SIDE / height)
    document.add_picture(BytesIO(picture(figure, "png")), width=int(width * shrunk))
