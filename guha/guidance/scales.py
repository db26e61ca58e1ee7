"""Orders that text labels plainly have. They are only proposed: the task spells each one out."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_MONTHS = "january february march april may june july august september october november december"
_CYCLES = [[name[:letters] for name in names.split()] for names in (_WEEKDAYS, _MONTHS) for letters in (3, 9)]
_STEPS = [
    steps.split(", ")
    for steps in (
        "never, very rarely, rarely, seldom, occasionally, sometimes, often, very often, usually, always",
        "never, yearly, monthly, weekly, daily",
        "very poor, poor, fair, average, good, very good, excellent",
        "none, slight, mild, moderate, severe, very severe, critical",
        "not at all, a little, slightly, somewhat, moderately, very, a lot, extremely",
    )
]
# Scales between two poles, each of which an adverb may weaken or strengthen.
_POLES = (
    ("disagree", "agree"),
    ("dissatisfied", "satisfied"),
    ("unsatisfied", "satisfied"),
    ("unlikely", "likely"),
    ("unimportant", "important"),
    ("unhappy", "happy"),
    ("negative", "positive"),
    ("liberal", "conservative"),
    ("bad", "good"),
    ("worse", "better"),
    ("low", "high"),
    ("lower", "higher"),
    ("small", "large"),
    ("short", "long"),
    ("young", "old"),
)
_ADVERBS = {"slightly ": 1, "somewhat ": 2, "rather ": 3, "": 4, "very ": 5, "strongly ": 6, "extremely ": 7}
_MIDDLES = ("neutral", "neither", "undecided", "medium", "mid", "middle", "moderate", "average", "same")

_NUMBER = r"[$€£]?(\d+(?:\.\d+)?(?:e[+-]\d+)?)"
_BELOW = r"(<=?|≤|under|below|less than|up to|\(-inf,) ?"
_ABOVE = r"(>=?|≥|over|above|more than) ?"
# The start of `18-24`, `65+`, `[10,15)`, `under 18` or `3 = often`.
_QUANTITY = re.compile(rf"(?:{_BELOW}|{_ABOVE}|[\[(])?{_NUMBER}(?![a-z]*\d)")
_THOUSANDS_MARK = re.compile(r"(?<=\d),(?=\d{3}\b)")
_TIME_UNIT = re.compile("minute|hour|day|week|month|year")
_MULTIPLE = re.compile(r"(?<=\d) ?([km])\b")


class Scale(NamedTuple):
    order: list[str]
    cyclic: bool = False


def find_scale(labels: Sequence[str]) -> Scale | None:
    """The labels in order, if all stand on one scale that we know."""
    words = {label: _word(label) for label in labels}
    known = [
        *((_ranks(cycle), set(cycle) == set(words.values())) for cycle in _CYCLES),
        *((_ranks(steps), False) for steps in _STEPS),
        *((_between(*poles), False) for poles in _POLES),
        (_quantities(list(words.values())), False),
    ]
    for ranks, cyclic in known:
        if all(word in ranks for word in words.values()):
            order = sorted(labels, key=lambda label: ranks[words[label]])
            if all(ranks[words[low]] < ranks[words[high]] for low, high in pairwise(order)):
                return Scale(order, cyclic)
    return None


def _word(label: str) -> str:
    word = label.casefold().replace("_", " ")
    return "neither" if word.startswith("neither ") else word


def _ranks(steps: Sequence[str]) -> Mapping[str, tuple[float, ...]]:
    return {step: (rank,) for rank, step in enumerate(steps)}


def _between(low: str, high: str) -> Mapping[str, tuple[float, ...]]:
    ranks: dict[str, tuple[float, ...]] = dict.fromkeys(_MIDDLES, (0,))
    for adverb, strength in _ADVERBS.items():
        ranks[adverb + low], ranks[adverb + high] = (-strength,), (strength,)
    return ranks


def _quantities(words: Sequence[str]) -> Mapping[str, tuple[float, ...]]:
    # Units that differ, as in `6 months` and `2 years`, or `500` and `2k`, make the numbers mislead.
    multiples = {frozenset(_MULTIPLE.findall(word)) for word in words}
    if len(multiples) > 1 or len(set(_TIME_UNIT.findall(" ".join(words)))) > 1:
        return {}
    ranks: dict[str, tuple[float, ...]] = {"none": (-1,), "never": (-1,)}
    for word in words:
        text = word if word.startswith(("[", "(")) else _THOUSANDS_MARK.sub("", word)
        if start := _QUANTITY.match(text):
            below, above, number = start.groups()
            # `under 5`, `5`, `5-9` and `over 5` follow each other in this order.
            ranks[word] = (
                float(number),
                0 if below else 3 if above else 1 if start.end() == len(text) else 2,
            )
    return ranks
