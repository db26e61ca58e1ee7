"""Resolving, counting and spelling random cedents, against the plain miner's lists."""

from collections import Counter
from pathlib import Path
from random import Random

import numpy as np
import pytest

from guha.data.catalog import Catalog
from guha.data.loading import load_table
from guha.language.clashes import clash
from guha.language.formatting import format_cedents
from guha.language.resolve import resolve_cedent
from guha.language.roles import Role, Use
from guha.language.size import count_rules
from guha.task.schema import parse_task
from tests import plain_miner
from tests.random_tasks import random_case


def spaces_of(case):
    task = parse_task(case.task)
    catalog = Catalog(load_table(case.frame, task.data, Path()), task.attributes)
    return [
        resolve_cedent(getattr(task, key), catalog, Role(key, Use.WITHIN, tuple(length)))
        for key, length in plain_miner.DEFAULT_LENGTHS.items()
    ]


def length_of(cedent):
    return sum(plain_miner.length_of(literals) for _, literals in cedent)


def members(space, chosen=()):
    """Yield the rows of ids that a space's own fields allow."""
    literals = [space.literals[number - 1] for number in chosen]
    parts = [[one for one in literals if one.part == index] for index in range(len(space.parts))]
    length = plain_miner.length_of(literals)
    if space.least <= length <= space.most and all(
        part.least <= plain_miner.length_of(taken) <= part.most
        and (not taken or any(one.basic for one in taken))
        for part, taken in zip(space.parts, parts, strict=True)
    ):
        yield chosen
    if length < space.most:
        for number in range(max(chosen, default=0) + 1, len(space.literals) + 1):
            new = space.literals[number - 1]
            if not any(
                clash(new.attribute, one.attribute) or new.exclusive == one.exclusive >= 0 for one in literals
            ):
                yield from members(space, (*chosen, number))


@pytest.mark.parametrize("seed", range(1000, 1120))
def test_spaces_hold_count_and_spell_what_the_plain_miner_lists(seed, monkeypatch):
    if seed % 2:  # the way in which many cedents are spelled
        monkeypatch.setattr("guha.language.formatting._FEW_CEDENTS", 0)
        monkeypatch.setattr("guha.language.formatting._IDS_FOR_A_TEXT", 0)
    case = random_case(seed)
    table = plain_miner.Table(case.rows, case.task)
    sides = [list(side) for side in plain_miner.sides_of(table, case.task)]
    spaces = spaces_of(case)
    rng = Random(seed)

    for space, side in zip(spaces, sides, strict=True):
        width = space.most + 1
        shuffled = [rng.sample([*row, *[0] * (width - len(row))], width) for row in members(space)]
        spelled = format_cedents(space, np.array(shuffled, np.int32))
        assert sorted(spelled) == sorted(plain_miner.spell(table, cedent) for cedent in side)
        assert space.most == max(map(length_of, side))

    rules = list(plain_miner.combinations_of(table, *sides))
    for first in range(3):
        by_length = Counter(length_of(rule[first]) for rule in rules)
        expected = [by_length[length] for length in range(spaces[first].most + 1)]
        assert count_rules(spaces[first:] + spaces[:first]) == expected
