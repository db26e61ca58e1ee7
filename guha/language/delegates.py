"""Spaces in which one attribute stands for all that are alike, so that counting need not visit each item."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from guha.data.attribute import Attribute
from guha.data.families import Family
from guha.language.cedent import CedentSpace, Literal


def delegated(spaces: Sequence[CedentSpace]) -> tuple[list[CedentSpace], dict[Attribute, int]]:
    """The smaller spaces, and how many attributes each delegate stands for, itself included.

    Members of a family share a delegate if they lie in the same run of every space.
    """
    runs = [run for space in spaces for run in space.runs]
    families = {alike.family for alike, _ in runs if alike.family and alike.size > 1}
    if not families:
        return list(spaces), {}
    delegates: dict[int, list[Attribute]] = {}  # by run
    copies: dict[Attribute, int] = {}
    for family in families:
        members = {}
        for number, (alike, _) in enumerate(runs):
            if alike.family is family:
                members[number] = alike.places
            elif alike.first in family.places:
                members[number] = np.array([family.places[alike.first]])
        stands_for = _stands_for(family, list(members.values()))
        for number, places in members.items():
            chosen = places[stands_for[places] > 0].tolist()
            delegates[number] = [family[place] for place in chosen]
            copies |= {family[place]: int(stands_for[place]) for place in chosen}
    smaller, numbers = [], iter(range(len(runs)))
    for space in spaces:
        literals: list[Literal] = []
        for run, number in zip(space.runs, numbers, strict=False):
            if number in delegates:
                literals += [literal for each in delegates[number] for literal in run.of(each)]
            else:
                literals += run.literals
        smaller.append(replace(space, literals=tuple(literals)))
    return smaller, copies


def _stands_for(family: Family, runs: list[np.ndarray]) -> np.ndarray:
    """By place, the size of the class that a member is the delegate of, or 0."""
    classes, count = np.zeros(len(family.names), np.intp), 1
    for places in runs:  # each run splits the classes that it meets
        met = np.bincount(classes[places]) > 0
        classes[places] = (count - 1 + met.cumsum())[classes[places]]
        count += int(met.sum())
    delegate = np.zeros(count, np.intp)
    delegate[classes] = np.arange(len(classes))
    return np.bincount(delegate[classes], minlength=len(classes))
