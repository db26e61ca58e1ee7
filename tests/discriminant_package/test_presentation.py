"""Tables, text, HTML and figures, with labels that must stay text."""

import subprocess
import sys
from html import escape
from io import BytesIO

import polars as pl
import pytest
from matplotlib.text import Text

from discriminant import lda, regress

LABELS = {"low": "<script>x</script>", "mid": "_$\\nonsense$", "top": "red\x1b[31m\u202e\n"}


@pytest.fixture(scope="module", params=["lda", "lda of two groups", "regress"])
def fit(request, survey):
    frame = survey().with_columns(pl.col("grade").replace(LABELS)).rename({"a": "$a^$", "y": "<b>\x07"})
    if request.param == "regress":
        return regress(frame, "`<b>\x07` ~ `$a^$` + grade", "stepwise")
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


def test_importing_loads_neither_guha_nor_the_slow_libraries():
    code = "import sys, discriminant; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "discriminant" in loaded
    assert not {"guha", "matplotlib", "formulaic", "pandas", "scipy.stats"} & set(loaded)
