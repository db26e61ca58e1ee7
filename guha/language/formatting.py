"""Cedents in GUHA's notation and in plain English."""

import re
from collections.abc import Iterable
from itertools import groupby

import numpy as np
import polars as pl
from numpy.typing import NDArray

from guha.data.attribute import Attribute
from guha.data.bins import Bins
from guha.language.cedent import CedentSpace, Literal, in_declared_order
from guha.language.notation import spell_label, spell_name

Indices = NDArray[np.uint32]
# One stretch of many cedents: the texts that it can have, and the place of each cedent's among them.
Piece = tuple[list[str], Indices]

# Indexed by whether a literal opens a bracket, plus 2 if it follows "and" or 4 if it follows "or".
_BEFORE = ["", "(", " & ", " & (", " | "]
_AFTER = ["", ")"]
_IDS_FOR_A_TEXT = 1000  # spelling a literal takes as long as looking through this many ids
_FEW_CEDENTS = 500  # Python joins this many before polars has started

# Intervals as bins spell them, and in words.
_NUMBER = r"(-?\d+(?:[-: ]\d\d)*(?:\.\d+)?(?:e[-+]\d+)?)"  # or a date, or a duration
_INTERVALS = {
    "<N": "below {}",
    "<=N": "at most {}",
    ">N": "above {}",
    ">=N": "at least {}",
    "N..N": "{} to {}",
    "N..<N": "{} to under {}",
    "N<..N": "above {} up to {}",
    "N<..<N": "above {} and under {}",
}
_PERIODS = _INTERVALS | {
    "<N": "before {}",
    "<=N": "{} or earlier",
    ">N": "after {}",
    ">=N": "{} or later",
    "N..<N": "from {} to before {}",
    "N<..N": "after {} up to {}",
    "N<..<N": "after {} and before {}",
}


def format_cedents(space: CedentSpace, ids: NDArray[np.int32]) -> pl.Series:
    """The text of each row of literal ids, such as `age(30..45) & ¬sex(F) & (a(1) | b(2))`."""
    if ids.size == 0:
        return pl.repeat("", len(ids), dtype=pl.String, eager=True).rename("")
    columns = np.ascontiguousarray(in_declared_order(ids).T).view(np.uint32)
    texts, places = _texts(space, columns)
    if any(part.disjunctive and part.most > 1 for part in space.parts):
        return _joined(_punctuated(space, columns, texts, places))
    later = [text and f" & {text}" for text in texts]
    return _joined([(texts, places[0]), *((later, column) for column in places[1:])])


def format_literal(literal: Literal) -> str:
    return f"{'¬' * literal.negated}{spell_name(literal.attribute.name)}({format_coefficient(literal)})"


def format_coefficient(literal: Literal) -> str:
    return ", ".join(_format_run(literal.attribute, *run) for run in runs_of(literal))


def _format_run(attribute: Attribute, first: int, last: int) -> str:
    categories = attribute.categories
    is_interval = isinstance(categories, Bins) and not categories.names and last < attribute.scale_size
    if is_interval or last == len(attribute.labels):
        return attribute.span(first, last)
    ends = dict.fromkeys([first, last])
    return "..".join(spell_label(attribute.labels[end], in_range=first < last) for end in ends)


def runs_of(literal: Literal) -> list[tuple[int, int]]:
    """A coefficient as runs of neighbouring categories. Only ordered categories have neighbours."""
    runs: list[tuple[int, int]] = []
    for category in literal.categories:
        if runs and literal.attribute.ordered and runs[-1][1] + 1 == category < literal.attribute.scale_size:
            runs[-1] = (runs[-1][0], category)
        else:
            runs.append((category, category))
    return runs


def _texts(space: CedentSpace, columns: Indices) -> tuple[list[str], Indices]:
    """The texts of at least the ids that occur, and each id's place among them. Padding is empty."""
    literals = space.literals
    if _IDS_FOR_A_TEXT * len(literals) < columns.size:
        return ["", *map(format_literal, literals)], columns
    used = np.zeros(len(literals) + 1, dtype=bool)
    used[columns], used[0] = True, False
    texts = [format_literal(literals[number - 1]) for number in np.flatnonzero(used).tolist()]
    return ["", *texts], used.cumsum(dtype=np.uint32).take(columns)


def _joined(pieces: list[Piece]) -> pl.Series:
    if len(pieces[0][1]) <= _FEW_CEDENTS:
        chosen = ([texts[place] for place in places.tolist()] for texts, places in pieces)
        return pl.Series(["".join(row) for row in zip(*chosen, strict=True)], dtype=pl.String)
    frame = pl.DataFrame(
        {str(number): pl.Series(texts).gather(places) for number, (texts, places) in enumerate(pieces)}
    )
    return frame.select(pl.format("{}" * frame.width, *frame.columns)).to_series().rename("")


def _punctuated(space: CedentSpace, columns: Indices, texts: list[str], places: Indices) -> list[Piece]:
    """The literals of each column, between their connectives and brackets."""
    numbers = [literal.part if space.parts[literal.part].disjunctive else -1 for literal in space.literals]
    disjunction = np.array([-1, *numbers], dtype=np.int32)[columns]
    after_or = np.zeros((len(columns) + 1, columns.shape[1]), dtype=bool)
    after_or[1:-1] = (disjunction[1:] == disjunction[:-1]) & (disjunction[1:] >= 0)
    before_or, after_or = after_or[1:], after_or[:-1]
    after_and = (columns > 0) & ~after_or
    after_and[0] = False
    # A disjunction that is the whole cedent needs no brackets.
    bracketed = after_and.any(axis=0)
    before = (before_or & ~after_or & bracketed) + np.uint32(2) * after_and + np.uint32(4) * after_or
    after = (after_or & ~before_or & bracketed).astype(np.uint32)
    return [
        piece
        for literal, opening, closing in zip(places, before, after, strict=True)
        for piece in ((_BEFORE, opening), (texts, literal), (_AFTER, closing))
    ]


def describe(space: CedentSpace, ids_row: Iterable[int]) -> str:
    """One cedent in words, such as "age is 30 to 45 and job is clerk or teacher". The empty one is ""."""
    literals = [space.literals[number - 1] for number in sorted(ids_row) if number]
    clauses = []
    for part, members in groupby(literals, key=lambda literal: literal.part):
        phrases = [_describe_literal(literal) for literal in members]
        if not space.parts[part].disjunctive or len(phrases) == 1:
            clauses += phrases
        elif len(phrases) == len(literals):
            clauses.append(", or ".join(phrases))
        else:
            clauses.append(f"({', or '.join(phrases)})")
    return " and ".join(clauses)


def _describe_literal(literal: Literal) -> str:
    attribute = literal.attribute
    if literal.is_unknown:
        return f"{attribute.caption} has {'a' if literal.negated else 'no'} value"
    if attribute.is_item:
        return f"{'no ' * literal.negated}{attribute.caption}"
    *items, last = (item for run in runs_of(literal) for item in _describe_run(attribute, *run))
    if not items:
        return f"{attribute.caption} is {'not ' if literal.negated else ''}{last}"
    if literal.negated:
        return f"{attribute.caption} is neither {', '.join(items)} nor {last}"
    return f"{attribute.caption} is {', '.join(items)} or {last}"


def _describe_run(attribute: Attribute, first: int, last: int) -> list[str]:
    """Neighbouring categories as one alternative, or as two."""
    span, ends = attribute.span(first, last), [attribute.labels[first], attribute.labels[last]]
    if first < last and span == "..".join(ends):
        return ends if last == first + 1 else [" to ".join(ends)]
    unit = attribute.categories.unit if isinstance(attribute.categories, Bins) else "number"
    for form, words in (_PERIODS if unit == "date" else _INTERVALS).items():
        if interval := re.fullmatch(re.escape(form).replace("N", _NUMBER), span):
            return [words.format(*interval.groups())]
    return [span]
