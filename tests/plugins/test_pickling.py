"""Criteria reach a worker process that has none of the user's files."""

import importlib
import pickle
import subprocess
import sys

import numpy as np
import pytest

import guha
from guha.completions.nine_fold import NineFold
from guha.plugins.registry import Registry
from tests.builtin_quantifiers.settings import EACH, RANKED

cloudpickle = pytest.importorskip("cloudpickle")

PLUGIN = """
from dataclasses import dataclass
from enum import Enum
import {helpers}

class Side(Enum):
    UP = "up"

@dataclass
class Scale:
    factor: "float"

def score(t):
    return Scale(1).factor * t.a / {helpers}.either(t)

@guha.quantifier(
    measure=score,
    classes=[guha.classes.DOUBLE_IMPLICATIONAL],
    bounds=lambda p: guha.Bounds(least_confidence=p)
)
def jaccard(t, p, side: Side = Side.UP):
    return (score(t) >= p) & (side is Side.UP)
"""
WORKER = """
import pickle, sys
jobs = pickle.load(sys.stdin.buffer)
pickle.dump([(job.verdict(tables), job.measures(tables)) for job, tables in jobs], sys.stdout.buffer)
"""
TABLES = NineFold(np.random.default_rng(0).integers(0, 9, (3, 3, 40)) ** 2)


def test_a_worker_without_the_files_judges_alike(write, tmp_path, monkeypatch):
    for helpers in ("file_helpers", "module_helpers"):
        write("def either(t):\n    return t.a + t.b + t.c", helpers)
    registry = Registry([write(PLUGIN.format(helpers="file_helpers"))])
    write(PLUGIN.format(helpers="module_helpers"), "own_module")
    monkeypatch.syspath_prepend(tmp_path)
    imported = importlib.import_module("own_module").jaccard
    local = guha.quantifier(lambda t, p: t.a > p, name="local")
    jobs = [
        (registry.criteria({"jaccard": {"p": 0.2, "side": "up"}}, missing="secured"), TABLES),
        (Registry().criteria({"base": 5, imported: {"p": 0.5, "side": "up"}}, missing="optimistic"), TABLES),
        (Registry().criteria({local: 20}), TABLES),
        (
            Registry().criteria({"max_share": 0.5}, table=guha.Histogram),
            guha.Histogram(TABLES.f[0].T, [1] * 3, "xyz"),
        ),
        (Registry().criteria({"kendall": 0}, table=guha.CrossTable), guha.CrossTable(TABLES.f.T)),
    ]
    assert all(0 < job.verdict(tables).sum() < len(tables) for job, tables in jobs)
    jobs += [(Registry().criteria({name: value}), TABLES) for name, value in dict(EACH).items()]
    jobs += [
        (Registry().criteria({name: value}, missing="secured"), TABLES)
        for name, value in dict(RANKED).items()
    ]
    sent = cloudpickle.dumps(jobs)
    for path in tmp_path.glob("*.py"):
        path.rename(path.with_suffix(".gone"))
    answers = pickle.loads(subprocess.check_output([sys.executable, "-c", WORKER], input=sent))
    np.testing.assert_equal(answers, [(job.verdict(tables), job.measures(tables)) for job, tables in jobs])


def test_classes_and_comparisons_survive():
    [support] = pickle.loads(cloudpickle.dumps(Registry().criteria({"support": 0.1}))).members
    assert (guha.classes.SYMMETRIC in support.classes, support.implicational) == (True, True)
    [ratio] = pickle.loads(cloudpickle.dumps(Registry().comparisons({"odds_ratio": 2})))
    assert (ratio.at_least, ratio.measure(guha.FourFold(2, 1, 1, 3))) == (2, [6])
