"""A Word document: the findings as a table and a figure, the methods, and any models."""

from collections.abc import Iterable, Sequence
from io import BytesIO
from typing import Any, BinaryIO

from docx import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.shared import Cm, Pt

from guha.report import summary
from guha.report.findings_table import FindingsTable
from guha.report.forest import forest_plot
from guha.report.methods import methods
from guha.report.pictures import picture
from guha.report.text import plain
from guha.report.views import view_of
from guha.rules.findings import Analysis, Findings

_A4, _MARGIN = (Cm(21), Cm(29.7)), Cm(2)
_WIDTH, _HEIGHT = (side - 2 * _MARGIN for side in _A4)
_MOST_COLUMNS = 8  # of a statistical table; a wider one goes on in a further table


def write_document(findings: Findings, file: BinaryIO) -> None:
    document = Document()
    page = document.sections[0]
    page.page_width, page.page_height = _A4
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = _MARGIN
    document.core_properties.author = document.core_properties.comments = ""
    if not findings.is_statistical:
        _add_findings(document, findings)
    for analysis in findings.analyses.values():
        _add_analysis(document, analysis)
    document.save(file)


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
        _add_figure(document, f"Forest plot. {table.effect_heading} of each finding.", forest_plot(table))
    document.add_heading("Methods", 2)
    _add_paragraphs(document, methods(view))


def _add_analysis(document: Any, analysis: Analysis) -> None:
    document.add_heading(plain(analysis.title))
    _add_paragraphs(document, [*analysis.answer, *analysis.notes])
    table: Any
    for table in analysis.text_tables:
        for start in range(1, max(len(table.headings), 2), _MOST_COLUMNS - 1):
            *rows, numeric = (
                [row[0], *row[start : start + _MOST_COLUMNS - 1]]
                for row in (table.headings, *table.rows, table.numeric)
            )
            _add_table(document, table.title + ", continued" * (start > 1), rows, numeric)
        _add_paragraphs(document, [table.note])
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
    table = document.add_table(0, len(numeric), "Light List")
    table.autofit = False
    widths = [_room_needed(texts) for texts in zip(*rows, strict=True)]
    for column, width in zip(table.columns, widths, strict=True):
        column.width = int(_WIDTH * width / sum(widths))
    for texts in rows:
        for cell, text, is_number in zip(table.add_row().cells, texts, numeric, strict=True):
            [paragraph] = cell.paragraphs
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if is_number else WD_ALIGN_PARAGRAPH.LEFT
            run = paragraph.add_run(plain(text))
            run.font.size, run.bold = Pt(8.5), texts is rows[0]
    table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))


def _room_needed(texts: Sequence[str]) -> int:
    """In characters: a column's longest word, or more where its cells are phrases."""
    word = max((len(word) for text in texts for word in text.split()), default=0)
    return 4 + min(max(word, max(map(len, texts[1:]), default=0) * 3 // 5), 24)


def _add_figure(document: Any, caption: str, figure: Any) -> None:
    _add_caption(document, caption)
    width, height = figure.get_size_inches() * Cm(2.54)
    shrunk = min(1, _WIDTH / width, 0.9 * _HEIGHT / height)
    document.add_picture(BytesIO(picture(figure, "png")), width=int(width * shrunk))
