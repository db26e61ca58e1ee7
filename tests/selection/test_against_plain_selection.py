"""`drop`, `top` and `diverse` against slow versions, on random tables and tasks."""

from fractions import Fraction
from functools import cache
from random import Random

import polars as pl
import pytest

import guha
from guha.engine import search, targets
from guha.selection import relatives
from tests.random_tasks import random_case
from tests.selection.plain_selection import Plain

SIDES = ["antecedent", "succedent", "condition"]
CASES = [(seed, None) for seed in range(40) if seed % 8 != 7]
CASES += [(seed, "complete") for seed in range(32) if seed % 8 != 7]
CASES += [(seed, missing) for missing in ("secured", "optimistic") for seed in (0, 1, 2, 5)]
IMPLIED_SEEDS = [
    seed for seed in range(200, 225) if seed not in (209, 217)
]  # those two are slow for the plain miner


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    """So that these small tasks, too, come in many batches."""
    made = search.Walker.__init__

    def init(walker, task, threshold):
        task.at_once = min(task.at_once, 150)
        made(walker, task, threshold)

    monkeypatch.setattr(search.Walker, "__init__", init)


@cache
def solved(seed, missing=None, variant=""):
    rows, task = random_case(seed, missing)
    if "complete" in variant:
        task |= {"missing": "complete"}
    if "implicational" in variant:
        task |= {"quantifiers": {"base": 1, "founded_implication": 0.4}}
    if variant == "symmetric":
        task = {key: value for key, value in task.items() if key != "condition"}
        names = list(Plain(rows, task).table.attributes)[:3]
        sides = [
            {"length": 2, "connective": Random(seed + side).choice(["and", "or"]), "literals": names}
            for side in (0, 1)
        ]
        task |= {"antecedent": sides[0], "succedent": sides[1], "quantifiers": {"above_average": 0.1}}
    return pl.DataFrame(rows, infer_schema_length=None), task, Plain(rows, task)


def mined(frame, task, threads=1, **select):
    return guha.mine(frame, **task, select=select, threads=threads).to_polars()


def texts(found):
    return found.select(SIDES).rows()


@pytest.mark.parametrize(("seed", "missing"), CASES)
def test_unproductive(seed, missing):
    frame, task, plain = solved(seed, missing)
    expected = [text for rule, text in plain.texts.items() if plain.is_productive(rule)]
    assert sorted(texts(mined(frame, task, 1 + seed % 2, drop=["unproductive"]))) == sorted(expected), task


def test_the_cases_drop_some_rules_and_keep_others():
    shares = [
        {plain.is_productive(rule) for rule in plain.texts} for *_, plain in (solved(*c) for c in CASES)
    ]
    assert shares.count({True, False}) >= 12


@pytest.mark.parametrize("seed", [0, 1, 2, 4, 9, 10])
def test_a_batch_with_too_many_relatives_is_split(seed, monkeypatch):
    frame, task, _ = solved(seed, None)
    expected = mined(frame, task, drop=["unproductive"])
    monkeypatch.setattr(relatives, "_MOST_RELATIVES", 60)
    assert mined(frame, task, drop=["unproductive"]).equals(expected)


@pytest.mark.parametrize("first", [[], ["unproductive"]])
@pytest.mark.parametrize("seed", IMPLIED_SEEDS)
def test_implied(seed, first, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(targets, "_TARGETS_IN_A_PASS", (7, 7))
    frame, task, plain = solved(seed, None, "implicational" + " complete" * (seed % 3 == 0))
    rules = [rule for rule in plain.texts if not first or plain.is_productive(rule)]
    found = mined(frame, task, 2, drop=[*first, "implied"])
    assert sorted(texts(found)) == sorted(plain.texts[rule] for rule in plain.prime(rules)), task
    best = mined(frame, task, 2, drop=[*first, "implied"], top=5, by="confidence")
    assert best.equals(mined(frame, task, drop=[*first, "implied"], by="confidence").head(5))


def test_the_cases_have_implied_rules():
    plains = [solved(seed, None, "implicational")[2] for seed in IMPLIED_SEEDS]
    assert sum(len(plain.prime(list(plain.texts))) < len(plain.texts) for plain in plains) >= 5


@pytest.mark.parametrize("seed", [0, 1, 2, 5, 8, 9, 10, 13])
def test_mirrored(seed):
    frame, task, plain = solved(seed, None, "symmetric")
    by_text = {text: rule for rule, text in plain.texts.items()}
    found = mined(frame, task, 2, drop=["mirrored"], by="confidence")
    kept = [by_text[text] for text in texts(found)]
    assert len(kept) < len(plain.texts)
    assert sorted(map(hash, (frozenset(rule[:2]) for rule in kept))) == sorted(
        map(hash, {frozenset(rule[:2]) for rule in plain.texts})
    )
    for rule in kept:  # the more confident of the two has the fewer exceptions
        if (mirror := (rule[1], rule[0], rule[2])) in plain.texts:
            assert plain.counts(rule)[1] <= plain.counts(mirror)[1]
    assert mined(frame, task, 2, drop=["mirrored"], by="confidence", top=7).equals(found.head(7))


@pytest.mark.parametrize(("seed", "missing"), CASES)
def test_top_is_the_head_of_all_rules_in_order(seed, missing):
    frame, task, _ = solved(seed, missing)
    rng = Random(seed)
    drop, prefer = rng.choice([[], [], ["unproductive"]]), rng.choice(["high", "high", "low"])
    everything = mined(frame, task, drop=drop)
    for by in everything.columns[3:4] + everything.columns[7:]:
        top = rng.choice([1, 3, 20])
        ordered = mined(frame, task, drop=drop, by=by, prefer=prefer)
        assert sorted(texts(ordered)) == sorted(texts(everything))
        worst = float("-inf" if prefer == "high" else "inf")
        values = ordered[by].cast(pl.Float64).fill_null(worst).to_list()
        assert values == sorted(values, reverse=prefer == "high")
        best = mined(frame, task, rng.choice([1, 2, 3]), drop=drop, by=by, prefer=prefer, top=top)
        assert best.equals(ordered.head(top)), (task, by)


@pytest.mark.parametrize("seed", range(10))
def test_diverse(seed):
    frame, task, plain = solved(seed, None)
    by_text = {text: rule for rule, text in plain.texts.items()}
    left = {text: plain.covered(by_text[text]) for text in texts(mined(frame, task, by="lift"))}
    everything, picked = sum(plain.table.weights), {}

    def size(rows):
        return sum(plain.table.weights[row] for row in rows)

    def overlap(rows, others):
        chance = Fraction(size(rows) * size(others), everything)
        room = min(size(rows), size(others)) - chance
        return (size(rows & others) - chance) / room if room else size(rows) == size(others)

    while left and len(picked) < 4:
        text = min(
            left, key=lambda text: max([0.5, *(overlap(left[text], rows) for rows in picked.values())])
        )
        picked[text] = left.pop(text)
    assert texts(mined(frame, task, 2, by="lift", top=4, diverse=True)) == list(picked)


@pytest.mark.parametrize("seed", IMPLIED_SEEDS[:8])
def test_explain_marks_what_drop_leaves_out(seed):
    frame, task, plain = solved(seed, None, "implicational")
    drop = ["unproductive", "implied", "mirrored"]
    marked = mined(frame, task, drop=drop, explain=True)
    assert len(marked) == len(plain.texts)
    assert texts(marked.filter(dropped="")) == texts(mined(frame, task, drop=drop))
    by_text = {text: rule for rule, text in plain.texts.items()}
    reasons = dict(zip(texts(marked), marked["dropped"], strict=True))
    for text, other in zip(reasons, marked.select("^replacing_.*$").rows(), strict=True):
        if not reasons[text]:
            assert other == ("", "", "")
        elif other in by_text:
            assert reasons[other] != reasons[text]
            if reasons[text] == "unproductive":
                assert plain.matches(by_text[other], by_text[text])
            elif reasons[text] == "implied":
                assert plain.entails(by_text[other][1], by_text[text][1])
        else:
            assert reasons[text] == "unproductive"
