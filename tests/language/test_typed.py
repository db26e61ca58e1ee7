"""Cedents that someone typed."""

import random
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from guha.errors import TaskError
from guha.language.formatting import format_cedents
from guha.language.notation import Parser, Source
from guha.language.roles import ANTECEDENT
from guha.language.typed import Vocabulary
from guha.report.text import plain
from guha.rules.coverage import true_rows

PIECES = [*"ab1()\",&|¬→/.<>=\\'", "..", "->", " / ", " x", "not ", "\x1b", "\u200d", "é", "\\n"]
PEOPLE = {
    "age": [None if age % 17 == 0 else age for age in range(20, 80)],
    "job": ["clerk", "nurse", "R&D, labs", None] * 15,
    "children": [0, 1, 2, 4, 5] * 12,
    "member": [True, False] * 30,
    "loan": ["yes", "no", "unknown"] * 20,
    "start": [date(2021, 1, 1) + timedelta(days=9 * row) for row in range(60)],
    "wait": [timedelta(minutes=47 * row) for row in range(60)],
}
age, job, children, member, loan, start, wait = map(pl.col, PEOPLE)


def awkward(chance, count):
    texts = ("".join(chance.choices(PIECES, k=chance.randint(1, 3))).strip() for _ in range(count))
    return list(dict.fromkeys([*(" ".join(text.split()) for text in texts), "unknown", "no value"]))


def retyped(catalog, texts):
    parser = Parser()
    written = [parser.cedent(Source(text)) for text in texts]
    return Vocabulary(parser.places, catalog).cedents(ANTECEDENT, written)


def meanings(space, ids):
    literals = (space.literals[number - 1] for number in sorted(ids) if number)
    return [(each.attribute.name, each.categories, each.negated) for each in literals]


@pytest.mark.parametrize("seed", range(25))
def test_awkward_names_and_labels_survive_printing_and_parsing(language, seed):
    chance = random.Random(seed)
    labels = {name: awkward(chance, 4) for name in awkward(chance, 3)}
    columns = {name: [*(values * 6)[:12], None] for name, values in labels.items()}
    orders = {name: {"order": values} for name, values in labels.items()}
    table = language(columns, orders)
    settings = [{name: {"subset": 3, "sign": "both", "unknown": True}} for name in labels]
    halves = [settings[0] | settings[1], {k: v for each in settings[2:] for k, v in each.items()}]
    space = table.space({"parts": [{"literals": halves[0], "connective": "or"}, {"literals": halves[1]}]})
    ids = np.array([chance.sample(range(len(space.literals) + 1), 4) for _ in range(40)], np.int32)
    texts = format_cedents(space, ids).to_list()
    again = retyped(table.catalog, [plain(text) for text in texts])
    assert [meanings(again.space, row) for row in again.ids] == [meanings(space, row) for row in ids]
    assert format_cedents(again.space, again.ids).to_list() == texts


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("age(>=60)", age >= 60),
        ("AGE( ≤ 30 , >70.5 )", (age <= 30) | (age > 70.5)),
        ("age(30..44) & not age(33)", age.is_between(30, 44) & (age != 33)),
        ("age(30<..<44)", age.is_between(30, 44, "none")),
        ('job(Clerk, "R&D, labs")', job.is_in(["clerk", "R&D, labs"])),
        ("¬job(clerk)", job != "clerk"),
        ("age(<40) | job(nurse)", (age < 40) | (job == "nurse")),
        ("(age(<40)|children(3..9))&member(true)", ((age < 40) | (children > 3)) & member),
        ("children(1..4)", children.is_between(1, 4)),
        ("loan(unknown)", loan == "unknown"),
        ("age(unknown) | job(unknown)", age.is_null() | job.is_null()),
        ("not age(unknown)", age.is_not_null()),
        ("loan(no value)", loan.is_null()),
        ("start(>=2021-03-05) & start(<2022-01-01)", start.is_between(date(2021, 3, 5), date(2021, 12, 31))),
        ("wait(01:34:00..<26:00:00)", wait.dt.total_minutes().is_between(94, 1559)),
        ("all rows", pl.repeat(True, 60)),
    ],
)
def test_the_rows_in_which_a_text_is_true(language, text, expected):
    holds = pl.DataFrame(PEOPLE).select(expected.fill_null(False)).to_series()
    assert true_rows(text, language(PEOPLE).catalog).tolist() == holds.to_list()


def test_named_bins_mix_with_cuts(language):
    catalog = language(PEOPLE, {"age": {"breaks": [40], "labels": ["young", "old"]}}).catalog
    assert true_rows("age(old) & age(<43)", catalog).nonzero()[0].tolist() == [20, 21, 22]


@pytest.mark.parametrize(
    ("text", "position", "advice"),
    [
        ("age(>=60) & jbo(clerk)", 13, "Did you mean 'job'"),
        ("job(clrek)", 1, "Did you mean 'clerk'"),
        ("job(clerk) & age >= 60", 14, r"as in age\(>=60\)"),
        ("age(old)", 1, "holds numbers"),
        ("age(60..30)", 1, "lower end first"),
        ("job(clerk..nurse)", 1, "have no order"),
        ("job(clerk", 10, "expected `,` or `\\)`"),
        ('job("clerk)', 5, "quotes closed"),
        ("age(1) & age(2) | age(3)", 17, "needs brackets"),
        ("age(1) and job(clerk)", 8, "expected `&`"),
        ("__import__('os')", 1, "no attribute or column"),
    ],
)
def test_a_mistake_gets_its_position_and_advice(language, text, position, advice):
    with pytest.raises(TaskError, match=f"at character {position} of .*{advice}"):
        true_rows(text, language(PEOPLE).catalog)


@pytest.mark.parametrize("seed", range(5))
def test_a_rule_reads_the_same_alone_and_after_others(seed):
    """A parser takes short cuts over literals that it has met."""
    chance = random.Random(seed)
    literals = [
        "a(1)",
        "b c(x, y)",
        "¬a(2..3)",
        "not d(p & q)",
        "e(x / y)",
        "f(a → b)",
        '"g h"(1)',
        "all rows(1)",
    ]

    def cedent():
        if chance.random() < 0.1:
            return chance.choice(["", "all rows", "a", "(a(1) | e(x / y)) & a(1)"])
        sign = chance.choice([" & ", " & ", " & ", "&", " | ", " &  "])
        return sign.join(chance.sample(literals, chance.randint(1, 2)))

    def outcome(parser, text):
        try:
            return parser.rule(Source(text))
        except TaskError as error:
            return str(error)

    experienced = Parser()
    for _ in range(400):
        arrow, ending = chance.choice([" → ", " -> ", "->"]), chance.choice(["", "", " / ", " → "])
        text = cedent() + arrow + cedent() + (ending and ending + cedent())
        assert outcome(experienced, text) == outcome(Parser(), text)
