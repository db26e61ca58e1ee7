"""`select` on tables small enough to count by eye, and what it refuses."""

import numpy as np
import polars as pl
import pytest

import guha
from guha.selection import relatives


def table(columns, rows):
    """`rows` maps a row's digits to its number of copies."""
    cells = [[int(digit) for digit in row] for row, copies in rows.items() for _ in range(copies)]
    return pl.DataFrame(cells, schema=list(columns), orient="row")


def ones(*names, **keys):
    return {"literals": {name: {"category": 1} for name in names}, **keys}


def antecedents(frame, antecedent, quantifiers, **select):
    result = guha.mine(
        frame, antecedent=antecedent, succedent=ones("Y"), quantifiers=quantifiers, select=select
    )
    return sorted(result.to_polars()["antecedent"])


TIED = table("ABY", {"111": 3, "110": 1, "101": 3, "100": 1, "000": 8})


def test_a_longer_rule_of_equal_confidence_is_dropped():
    assert antecedents(TIED, ones("A", "B"), {"founded_implication": 0.7}, drop="unproductive") == [
        "A(1)",
        "B(1)",
    ]


def test_a_shorter_rule_counts_though_it_is_not_true():
    assert antecedents(TIED, ones("A", "B"), {"ceiling": 3}, drop="unproductive") == ["B(1)"]


def test_a_rule_must_beat_all_shorter_ones():
    # ABC has 0.8, each pair 0.4, and A alone 0.88.
    frame = table("ABCY", {"1111": 4, "1110": 1, "1100": 5, "1010": 5, "0110": 5, "1001": 80, "0000": 100})
    assert antecedents(frame, ones(*"ABC"), {"founded_implication": 0.8}, drop="unproductive") == ["A(1)"]


def test_a_disjunct_that_adds_rows_is_productive_and_an_idle_one_is_not():
    frame = table("ABCY", {"1001": 1, "1011": 1, "0101": 2, "0000": 1})
    found = antecedents(frame, ones(*"ABC", connective="or"), {"base": 2}, drop="unproductive")
    assert found == ["A(1)", "A(1) | B(1)", "B(1)", "B(1) | C(1)"]


def test_a_wider_coefficient_as_strong_replaces_a_narrow_one():
    frame = table("XY", {"11": 4, "10": 1, "21": 4, "20": 1, "31": 1, "30": 4})
    found = antecedents(
        frame, {"literals": {"X": {"sequence": 2}}}, {"above_average": 0.1}, drop="unproductive"
    )
    assert found == ["X(1..2)"]


def test_explain_names_the_replacement_in_every_file(tmp_path):
    task = {"antecedent": ones("A", "B"), "succedent": ones("Y"), "quantifiers": {"ceiling": 3}}
    result = guha.mine(TIED, **task, select={"drop": "unproductive", "explain": True})
    rules = result.to_polars().sort("antecedent")
    assert rules["dropped"].to_list() == ["unproductive", ""]
    assert rules["replacing_antecedent"][0] in ("A(1)", "B(1)")
    assert "1 unproductive" in str(result)
    for extension in ("csv", "json", "parquet", "xlsx", "html"):
        result.write(tmp_path / f"rules.{extension}")
    assert guha.load(tmp_path / "rules.json").to_polars().equals(result.to_polars())
    assert "unproductive" in pl.read_csv(tmp_path / "rules.csv")["dropped"]


@pytest.mark.parametrize(
    "select",
    [
        {"drop": ["unproductive", "implied", "mirrored"], "top": 20, "by": "lift", "diverse": True},
        {"drop": ["unproductive", "implied", "mirrored"], "explain": True},
    ],
)
def test_no_rules_have_the_usual_columns(select):
    task = {"antecedent": "*", "succedent": "*", "select": select}
    none, some = (guha.mine(TIED, **task, quantifiers={"base": base}).to_polars() for base in (16, 1))
    assert (len(none), none.schema) == (0, some.schema)


def test_ties_do_not_depend_on_the_order_of_rows():
    frame = TIED.with_columns(B="A", C="A")
    for seed in range(3):
        shuffled = frame.sample(fraction=1, shuffle=True, seed=seed)
        assert antecedents(shuffled, ones(*"ABC"), {"base": 1}, top=2) == ["A(1)", "B(1)"]


@pytest.fixture(scope="module")
def survey():
    rng = np.random.default_rng(0)
    trait = rng.random(2000)
    return pl.DataFrame({f"q{n:02}": (3 * (trait + rng.random(2000)) // 2).astype(int) for n in range(14)})


def everything(survey, quantifiers, **keys):
    return guha.mine(survey, antecedent="*", succedent="*", quantifiers=quantifiers, threads=1, **keys)


@pytest.mark.parametrize(
    ("quantifiers", "by", "column", "lowest"),
    [
        ({"base": 5, "below_average": 0.2}, "lift", "lift", True),
        ({"base": 5, "below_average": 0.2}, "confidence", "confidence", True),
        ({"base": 99, "fisher": 0.01}, "fisher", "fisher_log10_p", True),
        ({"base": 5, "chi_square": 0.01}, "chi_square", "chi_square", False),
        ({"base": 5, "founded_equivalence": 0.6}, None, "agreement", False),
    ],
)
def test_the_task_says_which_end_is_best(survey, quantifiers, by, column, lowest):
    best = everything(survey, quantifiers, select={"top": 9, "by": by}).to_polars()[column]
    assert best.equals(
        everything(survey, quantifiers).to_polars()[column].sort(descending=not lowest).head(9)
    )


@pytest.mark.parametrize(("quantifiers", "by"), [({"base": 1}, "a"), ({"leverage": 0.0001}, "leverage")])
def test_the_rising_threshold_prunes(survey, quantifiers, by):
    pruned, whole = (
        everything(survey, quantifiers, select=select) for select in ({"top": 5, "by": by}, None)
    )
    assert pruned.findings.verified < whole.findings.verified / 2


def test_limits_concern_the_rules_that_are_kept(survey):
    limits = {"rules": 50}
    assert len(everything(survey, {"base": 50}, limits=limits, select={"top": 50, "drop": "mirrored"})) == 50
    with pytest.raises(guha.LimitError, match="more than 50 rules"):
        everything(survey, {"base": 50}, limits=limits, select={"top": 51})


def test_a_rule_with_too_many_shorter_ones_is_refused(monkeypatch):
    monkeypatch.setattr(relatives, "_MOST_RELATIVES", 1000)
    names = [f"x{number}" for number in range(12)]
    frame = pl.DataFrame(1 - np.eye(13, 12, dtype=int), schema=names).with_columns(Y=pl.min_horizontal(names))
    task = {"antecedent": ones(*names, length=[12, 12]), "succedent": ones("Y"), "quantifiers": {"base": 1}}
    assert len(guha.mine(frame, **task).findings.lead().rules) == 1
    with pytest.raises(guha.LimitError, match="simpler ones"):
        guha.mine(frame, **task, select={"drop": "unproductive"})


def test_top_and_mirrored_for_cross_tables(survey):
    task = {"procedure": "kl", "rows": "*", "columns": "*", "quantifiers": {"kendall": 0.1}}
    rules = guha.mine(survey, **task).to_polars()
    once = guha.mine(survey, **task, select={"drop": "mirrored"}).to_polars()
    assert (len(rules), len(once)) == (14 * 13, 14 * 13 // 2)
    best = guha.mine(survey, **task, select={"drop": "mirrored", "top": 3, "by": "kendall"}).to_polars()
    assert best["kendall"].equals(once["kendall"].sort(descending=True).head(3))


BASE = {"base": 30}
PAIR = {"first": BASE, "second": BASE}
SETS = {"first_set": "q1*", "second_set": "complement", "quantifiers": PAIR}
OTHER_PROCEDURES = {
    "cf": {"target": "q00", "condition": "*", "quantifiers": BASE},
    "kl": {"rows": "q00", "columns": "*", "condition": "q1*", "quantifiers": BASE},
    "sd4ft": {"antecedent": ["q01", "q02"], "succedent": "q00", **SETS},
    "sdcf": {"target": "q0*", **SETS},
    "sdkl": {"rows": "q00", "columns": "q0*", **SETS},
    "ac4ft": {"antecedent_change": ["q01", "q02"], "succedent_change": "q00", "quantifiers": PAIR},
}


@pytest.mark.parametrize("procedure", OTHER_PROCEDURES)
def test_other_procedures_have_top_and_refuse_the_rest(survey, procedure):
    task = {"procedure": procedure, **OTHER_PROCEDURES[procedure]}
    whole, best = guha.mine(survey, **task), guha.mine(survey, **task, select={"top": 4})
    column, higher, _ = whole.findings.ranking
    assert best.to_polars()[column].equals(whole.to_polars()[column].sort(descending=higher).head(4))
    assert best.findings.lead().rules.tolist() == [0, 1, 2, 3]
    for select in ({"drop": "unproductive"}, {"drop": "implied"}, {"top": 3, "diverse": True}):
        with pytest.raises(guha.TaskError, match=f"not to {procedure}"):
            guha.mine(survey, **task, select=select)


@pytest.mark.parametrize(
    ("select", "key", "words"),
    [
        ({"drop": ["mirrored", "implied"]}, "select.drop.1", "under above_average"),
        ({"top": 3, "by": "lfit"}, "select.by", "Did you mean 'lift'"),
        ({"diverse": True}, "select.diverse", "top: 20"),
        ({"diverse": True, "top": 1001}, "select.top", "1,000"),
        ({"prefer": "low"}, "select.prefer", "by: lift"),
        ({"explain": True}, "select.explain", "nothing is dropped"),
        ({"explain": True, "drop": "mirrored", "top": 3}, "select.explain", "remove one"),
    ],
)
def test_what_does_not_apply_is_refused(select, key, words):
    with pytest.raises(guha.TaskError, match=f"^{key}: .*{words}"):
        antecedents(TIED, "*", {"base": 1, "above_average": 0.1}, **select)
