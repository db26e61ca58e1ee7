"""`secured` and `optimistic` against a search through every completion."""

from functools import cache
from itertools import product

import numpy as np
import pytest

import guha
from guha.completions import search
from guha.completions.nine_fold import NineFold
from guha.plugins.registry import Registry
from tests.builtin_quantifiers.settings import RANKED

MODES = ["secured", "optimistic"]
TRUTHS = [(True,), (True, False), (False,)]
CELL = {
    (True, True): (1, 0, 0, 0),
    (True, False): (0, 1, 0, 0),
    (False, True): (0, 0, 1, 0),
    (False, False): (0, 0, 0, 1),
}


def every_completion(f, x):
    """Decide the unknown values one row at a time."""
    tables = {(0, 0, 0, 0)}
    for i, j in product(range(3), repeat=2):
        cells = [CELL[truths] for truths in product(TRUTHS[i], TRUTHS[j])]
        for options in [cells] * f[i, j] + [[*cells, (0, 0, 0, 0)]] * x[i, j]:
            tables = {(a + p, b + q, c + r, d + s) for a, b, c, d in tables for p, q, r, s in options}
    return sorted(tables)


@cache
def sample(seed=0):
    """Tables from nearly empty to some dozens of rows, half of them with unknown conditions."""
    random = np.random.default_rng(seed)
    known = np.array([[1, 0, 1], [0, 0, 0], [1, 0, 1]], dtype=bool)
    fs, xs = [], []
    for known_size, unknown_size, condition_size in product([0.3, 1, 3, 8], [0.2, 0.7, 1.6], [0, 0.4]):
        for _ in range(30):
            fs.append(
                random.poisson(np.where(known, known_size, unknown_size) * random.exponential(size=(3, 3)))
            )
            xs.append(random.poisson(condition_size * random.exponential(size=(3, 3))))
    completions = [every_completion(f, x) for f, x in zip(fs, xs, strict=True)]
    distinct, which = np.unique(np.concatenate(completions), axis=0, return_inverse=True)
    starts = np.cumsum([0, *map(len, completions[:-1])])
    return NineFold(np.dstack(fs), np.dstack(xs)), guha.FourFold(*distinct.T), which, starts


def assert_exact(quantifiers, mode, seed=0):
    tables, completions, which, starts = sample(seed)
    holds = Registry().criteria(quantifiers).verdict(completions)[which]
    expected = (np.logical_and if mode == "secured" else np.logical_or).reduceat(holds, starts)
    verdict = Registry().criteria(quantifiers, missing=mode).verdict(tables)
    wrong = np.flatnonzero(verdict != expected)[:1]
    assert not len(wrong), f"{quantifiers}: f={tables.f[..., wrong[0]]}, x={tables.x[..., wrong[0]]}"
    return expected


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("name", dict(RANKED))
def test_each_quantifier_is_exact(name, mode):
    verdicts = np.array([assert_exact({name: value}, mode) for each, value in RANKED if each == name])
    assert verdicts.any()
    assert not verdicts.all()


@pytest.mark.parametrize("name", dict(RANKED))
def test_each_quantifier_is_exact_with_a_base(name):
    for value in (value for each, value in RANKED if each == name):
        assert_exact({"base": 3, name: value}, "optimistic")


@pytest.mark.parametrize(("mode", "tasks"), [("secured", 40), ("optimistic", 120)])
def test_combinations_are_exact(mode, tasks):
    random = np.random.default_rng(1)
    for _ in range(tasks):
        assert_exact(dict(RANKED[i] for i in random.choice(len(RANKED), random.integers(2, 5))), mode)


EXAMPLE = NineFold([[40, 3, 5], [2, 4, 1], [10, 2, 33]])


@pytest.mark.parametrize(
    ("name", "column", "deleting", "secured", "optimistic"),
    [
        ("founded_implication", "confidence", 40 / 45, 40 / 53, 49 / 54),
        ("double_founded_implication", "double_confidence", 40 / 55, 40 / 67, 49 / 64),
        ("founded_equivalence", "agreement", 73 / 88, 0.73, 0.85),
        ("above_average", "lift", 1.564444, 1.397624, 1.636364),
        ("chi_square", "chi_square", 38.606066, 20.929517, 49.494949),
    ],
)
def test_worked_example(name, column, deleting, secured, optimistic):
    for mode, expected in (("secured", secured), ("optimistic", optimistic)):
        measures = Registry().criteria({"base": 1, name: 0.1}, missing=mode).measures(EXAMPLE)
        assert measures[column] == pytest.approx([deleting], abs=1e-6)
        assert measures[f"{mode}_{column}"] == pytest.approx([expected], abs=1e-6)


def test_one_completion_must_reach_both_the_base_and_the_lift():
    def verdict(**quantifiers):
        return Registry().criteria(quantifiers, missing="optimistic").verdict(EXAMPLE)[0]

    # At a = 49 the best completion is (49, 5, 10, 36), whose lift is 1.538.
    assert verdict(base=49)
    assert verdict(above_average=0.6)
    assert not verdict(base=49, above_average=0.6)
    assert verdict(base=49, above_average=0.53)


def test_the_reported_completion_is_one_and_satisfies_all():
    tables, *_ = sample()
    quantifiers = {"support": 0.3, "above_average": 0.3, "fisher": 0.3}
    criteria = Registry().criteria(quantifiers, missing="optimistic")
    accepted = tables.take(np.flatnonzero(criteria.verdict(tables))[:60:2])
    cells = [criteria.measures(accepted)[f"optimistic_{cell}"] for cell in "abcd"]
    assert len(accepted) == 30
    assert Registry().criteria(quantifiers).verdict(guha.FourFold(*cells)).all()
    for i, table in enumerate(zip(*cells, strict=True)):
        assert table in every_completion(accepted.f[..., i].astype(int), accepted.x[..., i].astype(int))


@pytest.mark.parametrize(
    "second", [{"founded_implication": 0.62}, {"support": 0.155}, {"founded_equivalence": 0.7}]
)
def test_large_tables_equal_a_scan_of_the_rows_unknown_on_both_sides(second):
    random = np.random.default_rng(2)
    f = np.zeros((3, 3, 200))
    f[::2, ::2] = random.integers(0, 4000, (2, 2, 200)) + np.array([[5, 10], [10, 40]])[..., None] * 1000
    f[1, 1] = 20_000
    quantifiers = {"above_average": 1.05, **second}
    # These quantifiers all prefer a and d to b and c, so only the split between a and d is open.
    plain, to_a = Registry().criteria(quantifiers), np.arange(20_001)
    scans = (
        guha.FourFold(*np.broadcast_arrays(a + to_a, b, c, d + to_a[::-1]))
        for a, b, c, d in f[::2, ::2].reshape(4, -1).T
    )
    expected = [plain.verdict(scan).any() for scan in scans]
    assert 0 < sum(expected) < 200
    assert Registry().criteria(quantifiers, missing="optimistic").verdict(NineFold(f)).tolist() == expected


@guha.quantifier
def classless(t, p):
    return t.a >= p * t.d


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("key", "value", "name"),
    [
        (classless, 1, "classless"),
        ("leverage", 0.1, "leverage"),
        ("conviction", 2, "conviction"),
        ("frequencies", "a = 3", "frequencies"),
        ("frequencies", "r > 3, b < 2", "frequencies"),
        ("average_difference", {"p": 0, "compare": "!="}, "average_difference"),
    ],
)
def test_a_quantifier_without_a_ranking_is_refused_by_name(key, value, name, mode):
    with pytest.raises(guha.TaskError, match=f"{name}.*missing: {mode}") as raised:
        Registry().criteria({"base": 1, key: value}, missing=mode)
    assert raised.value.at == ("quantifiers", name)


def test_a_search_that_would_not_end_is_refused(monkeypatch):
    monkeypatch.setattr(search, "MOST_STEPS", 3)
    opposed = Registry().criteria({"above_average": 0.1, "below_average": 0}, missing="optimistic")
    with pytest.raises(guha.LimitError, match="above_average and below_average"):
        opposed.verdict(NineFold(np.full((3, 3), 10_000)))


@pytest.mark.parametrize("mode", MODES)
def test_no_tables_give_the_usual_columns(mode):
    criteria = Registry().criteria({"base": 1, "fisher": 0.05, "outside_average": 0.1}, missing=mode)
    none = EXAMPLE.take(slice(0))
    assert criteria.verdict(none).shape == (0,)
    assert list(criteria.measures(none)) == list(criteria.measures(EXAMPLE))


@pytest.mark.parametrize("name", sorted(dict(RANKED).keys() - {"frequencies"}))
def test_a_secured_measure_is_the_worst_of_any_completion(name):
    tables, completions, which, starts = sample()
    for value in (value for each, value in RANKED if each == name):
        criteria = Registry().criteria({name: value}, missing="secured")
        [(member, column)], true = criteria.columns.items(), criteria.verdict(tables)
        worst = np.fmin if member.measure.higher_is_better else np.fmax
        expected = worst.reduceat(member.measure(completions)[which], starts)[true]
        if name == "outside_average":
            above, below = (
                np.logical_or.reduceat(sign * completions.determinant[which] > 0, starts) for sign in (1, -1)
            )
            expected[(above & below)[true]] = np.nan
        assert criteria.measures(tables)[f"secured_{column}"][true] == pytest.approx(expected, nan_ok=True)


def test_the_optimistic_lift_is_the_largest_among_completions_that_reach_the_base():
    tables, completions, which, starts = sample()
    criteria = Registry().criteria({"base": 3, "above_average": 0.1}, missing="optimistic")
    true = criteria.verdict(tables)
    largest = np.fmax.reduceat(np.where(completions.a >= 3, completions.lift, np.nan)[which], starts)
    assert true.sum() > 100
    assert criteria.measures(tables)["optimistic_lift"][true] == pytest.approx(largest[true])


@pytest.mark.parametrize("mode", MODES)
def test_a_plugin_that_is_ranked_cell_by_cell_is_exact(mode):
    @guha.quantifier(classes=[guha.classes.ByEachCell(rises="a", falls="bc")])
    def weighted(t, p):
        return t.a / (t.a + t.b + 2 * t.c) >= p

    assert assert_exact({weighted: 0.3}, mode).any()
