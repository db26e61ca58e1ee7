"""Tables, text, HTML and figures, with labels that must stay text."""

import subprocess
import sys
from html import escape
from io import BytesIO

import numpy as np
import polars as pl
import pytest
from matplotlib.font_manager import findSystemFonts
from matplotlib.text import Text

from discriminant import lda, logistic, regress
from discriminant.plotting import label
from discriminant.presentation import TextTable

LABELS = {"low": "<script>x</script>", "mid": "_$\\nonsense$", "top": "red\x1b[31m\u202e\n"}


@pytest.fixture(scope="module", params=["lda", "lda of two groups", "regress", "logistic"])
def fit(request, survey):
    frame = survey().with_columns(pl.col("grade").replace(LABELS)).rename({"a": "$a^$", "y": "<b>\x07"})
    if request.param == "regress":
        return regress(frame, "`<b>\x07` ~ `$a^$` + grade", "stepwise")
    if request.param == "logistic":
        return logistic(frame.with_columns(up=pl.col("b") > 0), "up ~ `$a^$` + grade", "stepwise", folds=2)
    if request.param == "lda of two groups":
        frame = frame.filter(pl.col("grade") != LABELS["top"])
    return lda(frame, "grade", ["$a^$", "b"], stepwise=True)


def test_text_shows_every_table_and_no_control_character(fit):
    text = str(fit)
    assert all(title in text and frame.height for title, frame in fit.tables.items())
    assert text.replace("\n", "").isprintable()
    assert repr(fit).isprintable()
    assert "optimistic" in text


def test_html_escapes_labels(fit):
    html = fit._repr_html_()
    assert html.count("<table>") == len(fit.tables)
    assert escape(LABELS["low"]) in html
    assert "<script" not in html
    assert "<b>" not in html


def test_figures_draw_labels_as_text(fit):
    texts = []
    for figure in fit.figures.values():
        figure.savefig(BytesIO(), format="png", dpi=30)  # mathtext would fail on these labels
        texts += [text.get_text() for text in figure.findobj(Text)]
    assert any("nonsense" in text for text in texts)


def test_groups_may_be_named_like_our_columns(survey):
    frame = survey().with_columns(
        pl.col("grade").replace({"low": "predictor", "mid": "(all)", "top": "true_group"})
    )
    means = lda(frame, "grade", ["a"]).tables["Group means"]
    assert means["predictor"][0] == pytest.approx(frame.filter(grade="predictor")["a"].mean())
    assert means.width == 5


def test_large_plots_draw_a_sample_that_keeps_the_outliers(survey):
    fit = regress(survey(20_000), "y ~ a")
    for figure in (fit.figures["Residuals against fitted values"], fit.residual_plot("a")):
        drawn = figure.axes[0].collections[0].get_offsets()[:, 1]
        assert len(drawn) < 4000
        assert abs(drawn).max() == fit.casewise["residual"].abs().max()
        assert "of 20,000 rows" in figure.get_suptitle()


def test_the_answer_comes_first_and_says_what_was_selected(fit):
    assert fit.answer[0] in " ".join(str(fit).splitlines()[1:3])
    assert any(sentence.startswith("Selection kept") for sentence in fit.answer)
    assert any(sentence.startswith("Report the") for sentence in fit.answer)


def test_headings_are_words(fit):
    shown = [text for table in fit.text_tables for text in (*table.headings, *(row[0] for row in table.rows))]
    assert [text for text in shown if "[T." in text or ("_" in text and "nonsense" not in text)] == []


@pytest.mark.parametrize(
    ("title", "columns", "expected"),
    [
        ("Model summary", {"adjusted_r_squared": 0.12345}, {"Adjusted R²": "0.123"}),
        ("Accuracy", {"accuracy": 0.747368, "n": 1200}, {"Accuracy": "74.7%", "n": "1,200"}),
        ("Confusion matrix, %", {"true_group": "p", "p": 74.7368}, {"True group": "p", "p": "74.7"}),
        ("Coefficients", {"estimate": -3.01e-15, "std_error": 0.09996}, {"Estimate": "0", "SE": "0.100"}),
        ("Coefficients", {"estimate": -3.01e-15, "std_error": 1e-15}, {"Estimate": "-3.01 × 10⁻¹⁵"}),
        ("Coefficients", {"estimate": 12345.6, "t": -0.001}, {"Estimate": "12,346", "t": "0.00"}),
        ("Odds ratios", {"odds_ratio": 1.00042, "p": 1e-9}, {"Odds ratio": "1.0004", "p": "<0.001"}),
    ],
)
def test_numbers_are_set_as_in_a_journal(title, columns, expected):
    table = TextTable.of(title, pl.DataFrame([columns]), {})
    assert dict(zip(table.headings, table.rows[0], strict=True)).items() >= expected.items()


def test_printed_numbers_line_up_at_their_points():
    frame = pl.DataFrame({"x": [0.0, 1, 2, 4], "y": [50.1, 50.2, 50.2, 50.4]})
    lines = str(regress(frame, "y ~ x")).split("Coefficients\n")[1].splitlines()
    assert (lines[2].split()[1], lines[3].split()[1]) == ("50.1", "0.0714")
    assert lines[2].index(".") == lines[3].index(".")


def test_a_category_is_shown_against_its_reference(survey):
    fit = regress(survey(), 'y ~ a * C(kind, "q")')
    [table] = [table for table in fit.text_tables if table.title == "Coefficients"]
    assert [row[0] for row in table.rows[2::2]] == ["kind: p vs q", "a × kind: p vs q"]


def test_the_area_of_a_dot_shows_its_tied_rows():
    frame = pl.DataFrame({"x": [0, 0, 1, 1], "y": [0, 1, 0, 2], "n": [1, 2, 3, 10]})
    figure = regress(frame, "y ~ x", weight="n").figures["Residuals against fitted values"]
    areas = np.sort(figure.axes[0].collections[0].get_sizes())
    assert areas / areas[0] == pytest.approx(frame["n"].to_numpy())
    assert "up to 10" in figure.get_suptitle()


@pytest.mark.parametrize("repeats", [2, 20])
def test_long_names_keep_what_tells_them_apart(repeats):
    shown = label("How satisfied are you with the " * repeats + "food")
    assert (shown[:13], shown[-4:]) == ("How satisfied", "food")
    assert max(map(len, shown.splitlines())) < 35


@pytest.mark.filterwarnings("error")
@pytest.mark.skipif(
    not any(word in path for path in findSystemFonts() for word in ("CJK", "wqy", "msyh", "PingFang")),
    reason="no Chinese font is installed",
)
def test_chinese_labels_have_their_glyphs(survey):
    frame = survey().with_columns(pl.col("grade").replace({"low": "低", "top": "高"})).rename({"a": "年龄"})
    for fit in (lda(frame, "grade", ["年龄", "b"]), regress(frame, "y ~ 年龄")):
        for figure in list(fit.figures.values())[:2]:
            figure.savefig(BytesIO(), format="png", dpi=30)  # a missing glyph would warn


def test_importing_loads_neither_guha_nor_the_slow_libraries():
    code = "import sys, discriminant; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "discriminant" in loaded
    assert not {"guha", "matplotlib", "formulaic", "pandas", "scipy.stats"} & set(loaded)
