"""What the first rows of a text file or a sheet look like: a title, names, units, data or baskets."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise, zip_longest

from guha.data.cells import parse_number

Line = Sequence[str]  # the clean cells of a row

ANY_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,' ]*(e[-+]?\d+)?", re.IGNORECASE)
# In fewer rows, a label that occurs once is nothing unusual.
_MIN_ROWS_FOR_LABELS = 20
_MIN_BASKETS = 5
_MOST_TITLE_LINES = 5
_UNIT = re.compile(r"\(.*\)|\[.*\]")
_NUMBERED_NAME = re.compile(r"(\D+?)\d+")
_ORANGE_TYPES = {"continuous", "discrete", "string", "time"}
_ORANGE_ROLES = {"class", "meta", "ignore", "weight"}
# What SurveyMonkey writes under a question that takes one answer.
_NO_OPTION = ("Response", "Open-Ended Response")


def filled_width(cells: Line) -> int:
    return max((index + 1 for index, cell in enumerate(cells) if cell), default=0)


def _columns(rows: Sequence[Line]) -> Iterator[list[str]]:
    return (list(filter(None, cells)) for cells in zip_longest(*rows))


def _is_repetitive(cells: Sequence[str]) -> bool:
    return len(cells) >= _MIN_ROWS_FOR_LABELS and 4 * len(set(cells)) <= len(cells)


def _are_numbers(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and all(map(ANY_NUMBER.fullmatch, cells))


def title_lines(rows: Sequence[Line]) -> int:
    """How many of the first rows are comments, or have too few cells to be the header."""
    counts = [sum(map(bool, cells)) for cells in rows]
    below = [count for cells, count in zip(rows[1:], counts[1:], strict=True) if cells[0][:1] != "#"]
    usual = sorted(below)[len(below) // 2] if below else 0
    width = Counter(map(len, rows[len(rows) // 2 :])).most_common(1)[0][0]
    comments = next((at for at, cells in enumerate(rows) if cells[0][:1] != "#"), 0)
    if comments and (len(rows[comments - 1]) != width or counts[comments - 1] == 1 < usual):
        return comments
    if usual > counts[0] + (counts[0] > 1 or not rows[0][0]):
        return next(at for at, count in enumerate(counts) if count >= usual)
    return comments - 1 if comments > 1 else 0  # the last of them has the names


def is_title(cells: Line, header: Line, *, may_be_padded: bool) -> bool:
    """Whether a row cannot be the upper line of a header, whose names would stand over later columns."""
    if len(cells) < len(header) or cells[0].startswith("#"):
        return True
    return may_be_padded and filled_width(cells) <= 2 and (sum(map(bool, cells)) == 1 or all(header[:2]))


def are_names(cells: Line, below: Sequence[Line]) -> bool:
    """Whether a row is surely no data: it has different words, and one is unlike the column under it."""
    names = list(filter(None, cells))
    pairs = [(name, column) for name, column in zip(cells, _columns(below), strict=False) if name]
    return (
        len(set(names)) == len(names)
        and not any(name in column and len(set(column)) > 1 for name, column in pairs)
        and any(_oddness(name, column) > 0 for name, column in pairs)
    )


def is_data(cells: Line, below: Sequence[Line]) -> bool:
    """Whether a row is like the rows under it. Files that were joined repeat their header."""
    columns = _columns([row for row in below if row != cells])
    numbers, outlying, repeated, new, against = [], 0, 0, 0, 0
    for cell, column in zip(cells, columns, strict=False):
        if ANY_NUMBER.fullmatch(cell):
            numbers.append(cell)
            outlying += _is_outlying(cell, column)
        elif cell in column:  # those of a box to tick may hold the name of their column, and nothing else
            repeated += len(set(column)) > 1
        elif cell and _are_numbers(column):
            return False
        elif cell:
            new, against = new + 1, against + _is_repetitive(column)
    if new:
        return repeated >= 2 * (1 + against)
    if not repeated and 2 * outlying > len(numbers):
        return False
    # Whole numbers that name columns, such as years, stand in order.
    steps = {(int(b) > int(a)) - (int(b) < int(a)) for a, b in pairwise(filter(str.isdecimal, numbers))}
    return bool(repeated) or any("." in number for number in numbers) or len(steps) > 1 or 0 in steps


def _is_outlying(cell: str, column: Sequence[str]) -> bool:
    """Whether a number lies further from the others than they do from each other, as a name would."""
    numbers = [number for number in map(parse_number, column) if not math.isnan(number)]
    least, most = min(numbers, default=math.inf), max(numbers, default=-math.inf)
    return parse_number(cell) < 2 * least - most or parse_number(cell) > 2 * most - least


def are_baskets(rows: Sequence[Line]) -> bool:
    """Whether the rows list items: without gaps or repeats, and with the same items in any column."""
    baskets = [cells[: filled_width(cells)] for cells in rows]
    lists = [basket for basket in baskets if all(basket) and len(set(basket)) == len(basket)]
    if len(baskets) < _MIN_BASKETS or len(lists) < 0.9 * len(baskets):
        return False
    places = Counter(item for column in _columns(baskets) for item in set(column))
    if any(ANY_NUMBER.fullmatch(item) and not item.isdecimal() for item in places):
        return False
    if len(set(map(len, baskets[1:]))) == 1 and all(map(str.isdecimal, baskets[-1])):
        return False  # equally long rows of numbers are measurements
    moving = sum(places[item] > 1 for basket in baskets for item in basket)
    is_ragged = Counter(map(len, baskets)).most_common(1)[0][1] < 0.7 * len(baskets)
    return moving > (0.2 if is_ragged else 0.8) * sum(map(len, baskets))


def names_places(cells: Line, below: Sequence[Line]) -> bool:
    """Whether a row above baskets is a header such as `item 1, item 2`."""
    stems = {match and match[1] for match in map(_NUMBERED_NAME.fullmatch, filter(None, cells))}
    return len(cells) > 1 and len(stems) == 1 and None not in stems and not is_basket(cells, below)


def is_basket(cells: Line, below: Sequence[Line]) -> bool:
    """Whether the first row lists items too, where the rows below it do."""
    items, others = list(filter(None, cells)), {cell for row in below for cell in row}
    return 2 * sum(item in others or item.isdecimal() for item in items) >= len(items)


def notes_above_baskets(rows: Sequence[Line], numbers: Sequence[int]) -> int:
    """How many of the first rows are comments, or a title that an empty line sets apart from the rest."""
    comments = next((at for at, cells in enumerate(rows) if cells[0][:1] != "#"), 0)
    gaps = [at for at, (first, second) in enumerate(pairwise(numbers), 1) if second > first + 1]
    if len(gaps) == 1 and gaps[0] <= _MOST_TITLE_LINES < len(rows) - gaps[0]:
        return comments if any(is_basket(cells, rows[gaps[0] :]) for cells in rows[: gaps[0]]) else gaps[0]
    return comments


def is_second_header(cells: Line, below: Sequence[Line], missing: Collection[str]) -> bool:
    """Whether the row under the header holds units or more names."""
    evidence = 0.0
    for first, column in zip(cells, _columns(below), strict=False):
        if first and first.lower() not in missing:
            evidence += _oddness(first, [text for text in column if text.lower() not in missing])
            if evidence < 0:
                break
    return evidence >= 1


def _oddness(first: str, below: list[str]) -> float:
    """How much a column's first cell speaks for a header. A cell like the others rules that out."""
    if first in below or ANY_NUMBER.fullmatch(first):
        return -math.inf
    if _UNIT.fullmatch(first) and not any(map(_UNIT.fullmatch, below)):
        return 1
    if _are_numbers(below):
        return 0 if first.lstrip("<>=≤≥ ")[:1].isdigit() else 1
    return 0.5 if _is_repetitive(below) else 0


def qualtrics_lines(header: Line, rows: Sequence[Line]) -> int:
    """Qualtrics writes the questions under the names and, in CSV, a line of JSON under those."""
    if len(rows) > 1 and any(cell.startswith('{"ImportId"') for cell in rows[1]):
        return 2
    pairs = set(zip(header, rows[0], strict=False))
    return int(bool(pairs & {("StartDate", "Start Date"), ("ResponseId", "Response ID")}))


def orange_lines(rows: Sequence[Line]) -> int:
    """Orange writes types, or lists of values, under the names, and roles under those."""
    types, roles = (set(filter(None, cells)) for cells in [*rows, ()][:2])
    has_roles = bool(roles) and all(role in _ORANGE_ROLES or role in tuple("cmiw") for role in roles)
    has_types = all(kind in _ORANGE_TYPES or kind in tuple("cdst") or " " in kind for kind in types)
    if not has_types or not (types & _ORANGE_TYPES or (has_roles and roles & _ORANGE_ROLES)):
        return 0
    recurs = any(cell in column for cell, column in zip(rows[0], _columns(rows[2:]), strict=False))
    return 0 if recurs else 1 + has_roles


def is_surveymonkey(rows: Sequence[Line]) -> bool:
    """Whether the second row has names too, under questions that span columns or take one answer."""
    if len(rows) < 3 or (all(rows[0]) and all(rows[1])):
        return False
    _, cells, *below = rows
    pairs = zip(cells, _columns(below), strict=False)
    options = [(cell, column) for cell, column in pairs if cell in _NO_OPTION]
    return bool(options) and not any(cell in column for cell, column in options)


def joined_names(upper: Line, lower: Line) -> list[str]:
    """Names such as `question: option`. An upper name also holds for the empty cells to its right."""
    names, question = [], ""
    for above, option in zip_longest(upper, lower, fillvalue=""):
        question = above or question
        if option in ("", above, *_NO_OPTION):
            names.append(above)
        else:
            names.append(f"{question}: {option}" if question else option)
    return names
