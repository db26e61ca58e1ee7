"""The report on paper and on small screens."""

import pytest
from pypdfium2 import PdfDocument

# Each run of words that is set in a narrower strip than a short word needs, although it takes several lines.
SQUEEZED = """() => {
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), squeezed = [];
    while (texts.nextNode()) {
        const range = new Range(), text = texts.currentNode.data.trim();
        range.selectNode(texts.currentNode);
        const lines = new Set([...range.getClientRects()].map((line) => line.top)).size;
        if (lines > text.split(/[\\s-]+/).length && text.length / lines < 8) squeezed.push(text);
    }
    return squeezed;
}"""
# Each text that runs out of the cell or box that should hold it.
SPILLED = """all => all.filter((box) => box.scrollWidth > box.clientWidth + 1 && box.clientWidth)
    .map((box) => box.textContent)"""
CELLS = (
    "all => all.map((table) => [...table.rows].map((row) => [...row.cells].map((cell) => cell.textContent)))"
)
every_kind = pytest.mark.parametrize("name", ["wordy_rules", "wordy_table", "wordy_model"])


def printed(page):
    """The text that lies on the sheets, without white space, and their number."""
    sheets = PdfDocument(page.pdf(format="A4"))
    return squashed("".join(sheet.get_textpage().get_text_bounded() for sheet in sheets)), len(sheets)


def squashed(text):
    """The PDF reader has its own mark for a hyphen at the end of a line."""
    return (
        "".join(text.split())
        .replace("\x02", "-")
        .replace("\ufffe", "-")
        .replace("ﬁ", "fi")
        .replace("ﬀ", "ff")
    )


@every_kind
def test_no_text_is_squeezed_and_wide_tables_keep_their_labels(report, request, name):
    page = report(request.getfixturevalue(name))
    page.evaluate("document.querySelector('.summary')?.click()")
    for width in (320, 390, 740):
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert page.evaluate(SQUEEZED) == []
        assert page.eval_on_selector_all("th, td, dd, .bars > *, .clauses > *", SPILLED) == []
        shifts = page.eval_on_selector_all(
            ".scroll",
            """all => all.map((box) => {
                box.scrollLeft = box.scrollWidth;
                const label = box.querySelector("tbody tr > *").getBoundingClientRect();
                return Math.abs(label.x - box.getBoundingClientRect().x);
            })""",
        )
        assert max(shifts) < 2


@every_kind
def test_every_cell_of_every_table_is_printed(report, request, name):
    page = report(request.getfixturevalue(name))
    cells = [
        squashed(cell) for table in page.eval_on_selector_all("table", CELLS) for row in table for cell in row
    ]
    text, sheets = printed(page)
    assert [cell for cell in set(cells) if text.count(cell) < cells.count(cell)] == []
    assert sheets < 25
    # Chromium shrinks a page that is too wide, which would hide a table that does not fit.
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 688, "height": 900})
    assert page.evaluate("document.documentElement.scrollWidth") == 688
    assert page.evaluate(SQUEEZED) == []


def test_all_rules_are_printed_with_the_filters_that_chose_them(report, result):
    page = report(result)
    text, _ = printed(page)
    assert squashed(f"{len(result)} when") in text.replace("among", "when")
    assert text.count("rulerowssharewiththeoutcome") > 1  # the headings, on each sheet
    assert page.locator("#list > tbody").count() == 25
    page.select_option("#outcome", label="passed is no")
    assert squashed("Outcome: passed is no.") in printed(page)[0]
