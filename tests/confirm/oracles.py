from pathlib import Path

from scipy.stats import hypergeom

from guha.data.cases import split
from guha.data.catalog import Catalog
from guha.data.loading import load_table
from guha.task.data import DataSpec
from tests import plain_miner

CONFIGS = Path(__file__).parents[2] / "configs"


def parts_of(frame, seed=1, weight=None, share=0.5):
    """The search part and the held-out part, with a row for each case."""
    catalog = Catalog(load_table(frame, DataSpec(weight=weight)), {})
    return [frame[part.one_row_each().rows].drop(weight or []) for part in split(catalog, share, seed)]


def fisher(a, b, c, d, sign=1):
    distribution = hypergeom(a + b + c + d, a + b, a + c)
    return distribution.sf(a - 1) if sign > 0 else distribution.cdf(a)


def cells(rules, prefix=""):
    return [rules[prefix + cell].to_numpy() for cell in "abcd"]


def table_without_gaps(cases, task, rule):
    """The plain miner's table of a rule, on the cases that have a value for each column of its two sides."""
    if task.get("missing") != "ignore":
        sides = rule["antecedent"] + rule["succedent"]
        cases = cases.drop_nulls([name for name in cases.columns if f"{name}(" in sides])
    tables = {each[:3]: each[3:] for each in plain_miner.mine(cases.to_dicts(), task | {"quantifiers": {}})}
    return tables[rule["antecedent"], rule["succedent"], rule["condition"]]
