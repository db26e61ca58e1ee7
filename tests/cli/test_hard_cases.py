"""Small tables on which rule miners are known to go wrong, from the file to the written rules."""

import importlib.util
import json
import random
from itertools import combinations
from math import comb
from pathlib import Path

import pytest

import guha as library
from guha.cli.streams import notice_of_compilation

X_TO_Y = "antecedent: {literals: {x: {category: 1}}}\nsuccedent: {literals: {y: {category: 1}}}\n"
ONES_TO_Y = 'antecedent: {literals: {"*": {category: 1}}}\nsuccedent: {literals: {y: {category: 1}}}\n'


def table(header, *rows):
    return "\n".join([header, *map(",".join, rows)])


def four_fold(a, b, c, d):
    return table("x,y", *["11"] * a, *["10"] * b, *["01"] * c, *["00"] * d)


def counts(rules):
    return {rule["antecedent"]: tuple(int(rule[cell]) for cell in "abcd") for rule in rules}


@pytest.mark.parametrize(
    ("cells", "quantifier"),
    [
        ((7, 0, 0, 93), "support: 0.07"),
        ((35, 15, 0, 17), "founded_implication: 0.7"),
        ((3, 2, 2, 3), "above_average: 0.2"),
        ((4, 1, 0, 1), "founded_implication: 0.8"),
        ((2, 0, 1, 1), "founded_implication: 1"),
    ],
)
def test_a_rule_exactly_at_its_threshold_survives_the_pruning(rules_of, cells, quantifier):
    assert counts(rules_of(four_fold(*cells), f"{X_TO_Y}quantifiers: {{{quantifier}}}")) == {"x(1)": cells}


def test_an_empty_cell_is_exactly_zero(rules_of):
    assert rules_of(four_fold(1, 2, 7, 0), f"{X_TO_Y}quantifiers: {{odds_ratio: 1e-300}}") == []
    (_, miss) = library.run("t.yaml").findings.why_nothing
    assert "odds_ratio = 0:" in miss


def test_margins_whose_product_passes_64_bits(rules_of):
    rows = four_fold(60_000, 40_000, 40_000, 60_000)
    (rule,) = rules_of(rows, f"{X_TO_Y}quantifiers: {{chi_square: 1e-3}}")
    assert float(rule["chi_square"]) == pytest.approx(8000)


@pytest.mark.parametrize("height", [63, 64, 65])
def test_a_negation_does_not_count_the_padding(rules_of, height):
    task = "antecedent: {literals: {v: {category: x, sign: negative}}}\nsuccedent: y\nquantifiers: {base: 1}"
    assert counts(rules_of(table("v,y", *["x1"] * (height - 1), "z1"), task)) == {
        "¬v(x)": (1, 0, height - 1, 0)
    }


def test_a_disjunction_is_found_though_its_parts_miss_the_base(rules_of):
    task = ONES_TO_Y.replace("}}}", "}}, connective: or, length: [2, 2]}", 1) + "quantifiers: {base: 4}"
    assert counts(rules_of(table("A,B,y", "101", "101", "011", "011", "000"), task)) == {
        "A(1) | B(1)": (4, 0, 0, 1)
    }


def test_no_rules_are_written_with_the_usual_columns(rules_of):
    rows, task = four_fold(1, 1, 1, 1), X_TO_Y + "quantifiers: {founded_implication: %s}"
    (usual,) = rules_of(rows, task % 0.5)
    others = [option for kind in ("json", "parquet", "xlsx", "html") for option in ("-o", f"rules.{kind}")]
    assert rules_of(rows, task % 0.9, *others) == []
    assert Path("rules.csv").read_text(encoding="utf-8-sig").strip().split(",") == list(usual)
    assert library.load("rules.json").best().to_polars().sort("lift").columns == list(usual)


def test_equal_labels_of_different_columns_stay_apart(rules_of):
    rows = "q1,q2,y\nyes,no,1\nno,yes,1\nno,no,1"
    task = 'antecedent: {literals: {"q*": {category: yes}}}\nsuccedent: y\nquantifiers: {base: 0}'
    found = {antecedent: a for antecedent, (a, *_) in counts(rules_of(rows, task)).items()}
    assert found == {"q1(yes)": 1, "q2(yes)": 1, "q1(yes) & q2(yes)": 0}


def test_a_longer_rule_of_equal_confidence_is_dropped(rules_of):
    rows = table("A,B,y", *["111"] * 3, "110", *["101"] * 3, "100", *["000"] * 8)
    task = ONES_TO_Y + "quantifiers: {founded_implication: 0.75}\n"
    assert set(counts(rules_of(rows, task))) == {"A(1)", "B(1)", "A(1) & B(1)"}
    assert set(counts(rules_of(rows, task + "select: {drop: [unproductive]}"))) == {"A(1)", "B(1)"}


def test_ties_fall_the_same_way_for_any_row_order_and_thread_count(rules_of):
    rows = ["1111"] * 5 + ["1110", "0001"] + ["0000"] * 5
    task, chosen = ONES_TO_Y + "quantifiers: {above_average: 0.1}\nselect: {top: 2}", set()
    for threads in (1, 2, 3, 7):
        random.Random(threads).shuffle(rows)
        chosen.add(tuple(counts(rules_of(table("p,q,r,y", *rows), task, "--threads", threads))))
    assert chosen == {("p(1)", "q(1)")}


def test_a_blank_is_neither_true_nor_false(rules_of):
    rows = "x,y\n1,1\n1,1\n1,0\n1,\n"
    (rule,) = rules_of(rows, X_TO_Y + "quantifiers: {base: 1}")
    assert counts([rule]) == {"x(1)": (2, 1, 0, 0)}
    assert float(rule["confidence"]) == 2 / 3
    negated = X_TO_Y.replace("y: {", "y: {sign: negative, ") + "quantifiers: {base: 1}"
    assert counts(rules_of(rows, negated)) == {"x(1)": (1, 2, 0, 0)}


def test_a_number_names_its_category_however_it_is_written(rules_of, guha):
    rows = "grade,y\n1,1\n2,1\n,1\n"
    task = "antecedent: {literals: {grade: {category: %s}}}\nsuccedent: y\nquantifiers: {base: 1}"
    for written in ("1", '"1"', "1.0"):
        assert counts(rules_of(rows, task % written)) == {"grade(1)": (1, 0, 1, 0)}
    Path("t.yaml").write_text("data: t.csv\n" + task % 3)
    assert "no category '3'; its categories are '1', '2'" in guha("run", "t.yaml").err


def test_quoted_numbers_are_neighbours_by_value_and_words_need_an_order(rules_of, guha):
    task = "antecedent: {literals: {n: {sequence: [2, 2]}}}\nsuccedent: y\nquantifiers: {base: 1}"
    assert set(counts(rules_of('n,y\n"1",1\n"10",1\n"2",1\n', task))) == {"n(1..2)", "n(2..10)"}
    Path("t.csv").write_text("n,y\nlow,1\nmedium,1\nhigh,1\n")
    assert "order: [" in guha("run", "t.yaml").err


def test_labels_that_yaml_would_retype_select_their_rows(rules_of):
    labels = ["no", "on", "010", "18:30", "1.10"]
    rows = "v,y\n" + "".join(f"{label},1\n" * count for count, label in enumerate(labels, 1))
    task = f"attributes: {{v: {{order: [{', '.join(labels)}]}}}}\nantecedent: v\nsuccedent: y\n"
    found = counts(rules_of(rows, task + "quantifiers: {support: 1e-3}"))
    assert {text: a for text, (a, *_) in found.items()} == {f"v({x})": n for n, x in enumerate(labels, 1)}


def test_all_true_columns_give_every_conjunction_or_a_clean_stop(rules_of, guha):
    rows = table(",".join([*(f"c{number}" for number in range(40)), "y"]), "1" * 41, "1" * 41)
    task = 'antecedent: {literals: "c*", length: %s}\nsuccedent: y\nquantifiers: {base: 1}\n'
    assert len(rules_of(rows, task % 3)) == sum(comb(40, length) for length in (1, 2, 3))
    Path("t.yaml").write_text("data: t.csv\n" + task % 40 + "limits: {rules: 200000}")
    assert f"Candidate rules: {2**40 - 1:,}" in guha("check", "t.yaml").out
    status, out, err = guha("run", "t.yaml", "-o", "all.csv")
    assert (status, out) == (3, "")
    assert "select" in err
    assert not Path("all.csv").exists()


def test_awkward_labels_and_infinite_measures_load_back(rules_of):
    labels = ["a,b", "x & y", "(0, 5]", "žena"]
    rows = "v,y\n" + "".join(f'"{label}",{number}\n' for number, label in enumerate(labels))
    task = "antecedent: {literals: {v: {subset: 2}}}\nsuccedent: y\nquantifiers: {base: 1, conviction: 1}"
    rules_of(rows, task, "-o", "rules.json")
    json.loads(Path("rules.json").read_text(encoding="utf-8"), parse_constant=pytest.fail)
    loaded = library.load("rules.json")
    assert loaded == library.run("t.yaml")
    assert loaded.to_polars()["conviction"].max() == float("inf")
    covered = {tuple(rule.bits("t.csv").search(1)) for rule in loaded}
    assert covered == {rows for size in (1, 2) for rows in combinations(range(4), size)}


def test_a_kernel_runs_where_no_cache_can_be_written(tmp_path, monkeypatch, capsys):
    # A file in place of each folder stops even the superuser.
    for blocked in ("__pycache__", "home"):
        (tmp_path / blocked).touch()
    for variable in ("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    source = tmp_path / "kernels.py"
    source.write_text("from guha.engine.compiling import entry\n@entry\ndef double(x):\n    return 2 * x\n")
    module = importlib.util.module_from_spec(
        spec := importlib.util.spec_from_file_location("kernels", source)
    )
    spec.loader.exec_module(module)
    for is_first in (True, False):
        with notice_of_compilation():
            assert module.double(21) == 42
        assert ("Compiling" in capsys.readouterr().err) is is_first
