"""Every rule as a few small numbers, for the page's script to filter, sort and list.

The script works out and formats nothing. A cedent is a row of literal ids, and each literal comes with its
words. A column is the ascending list of its distinct texts, and each rule's place in that list, which also
sorts the rules.
"""

import json
import zlib
from base64 import b64encode
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from guha.data.bits import Positions
from guha.language.cedent import CedentSpace, in_declared_order
from guha.language.formatting import format_literal
from guha.report.text import Style, plain, styled
from guha.report.views.view import in_words
from guha.rules.findings import Findings
from guha.rules.table import Column, Rules


def in_report_order(findings: Findings) -> Positions:
    """The short list, then the confirmed rules, then the others, each best first."""
    rules, lead = findings.rules, findings.lead().rules
    place = np.full(len(rules), len(lead))
    place[lead] = np.arange(len(lead))
    if "confirmed" in rules.values:
        place += (place == len(lead)) & ~rules.values["confirmed"]
    order: Positions = np.lexsort((rules.lengths(), -findings.ranking.scores(rules), place))
    return order


def best_of_each_outcome(rules: Rules, outcome_roles: Sequence[str], leading: int, room: int) -> Positions:
    """The `leading` rules, and then equally many of each outcome's first ones: `room` at most, in order."""
    if len(rules) <= room:
        return np.arange(len(rules))
    ids = np.hstack([np.sort(rules.cedents[role].ids) for role in outcome_roles if role in rules.cedents])
    turns = pl.DataFrame(ids, orient="row").select(pl.int_range(pl.len()).over(pl.all())).to_series()
    turn = np.where(np.arange(len(rules)) < leading, -1, turns.to_numpy())
    return np.sort(np.argsort(turn, kind="stable")[:room])


def spelled(column: pl.Series, style: Style) -> tuple[list[str], list[Any], Column]:
    """A column's distinct texts, a value that has each, and each cell's text. The first text is for nulls.

    A larger value never has an earlier text, so bisection finds where the texts change, and a million values
    need only some thousand calls of the formatter.
    """
    distinct = column.drop_nulls().unique().sort()
    values, firsts = distinct.to_list(), []
    pending = [(0, len(values) - 1)] if values else []
    while pending:
        low, high = pending.pop()
        if styled(values[low], style) == styled(values[high], style):
            continue
        if high - low == 1:
            firsts.append(high)
        else:
            pending += [((low + high) // 2, high), (low, (low + high) // 2)]
    firsts = [0, *firsts] if values else []
    codes = np.searchsorted(firsts, column.rank("dense").fill_null(0).to_numpy(), side="left")
    samples = [None, *(values[first] for first in firsts)]
    return [styled(value, style) for value in samples], samples, codes


class Pack:
    """Arrays of whole numbers, which a description refers to by their positions."""

    def __init__(self) -> None:
        self._bytes: list[bytes] = []
        self._widths: list[int] = []

    def add(self, numbers: Column) -> int:
        """Low and high bytes are kept apart, since they compress better so."""
        width = max(1, (int(numbers.max(initial=0)).bit_length() + 7) // 8)
        self._bytes += [(numbers >> 8 * byte).astype(np.uint8).tobytes() for byte in range(width)]
        self._widths.append(width)
        return len(self._widths) - 1

    def cedents(self, space: CedentSpace, ids: Column, attributes: dict[str, int]) -> dict[str, Any]:
        """The literals that occur, numbered afresh from 1, and an array for each place in a cedent."""
        used = np.flatnonzero(np.bincount(ids.ravel(), minlength=1)[1:]) + 1
        renumbered = np.zeros(len(space.literals) + 1, np.int64)
        renumbered[used] = np.arange(1, len(used) + 1)
        places = [renumbered[place] for place in in_declared_order(ids).T if place.any()]
        literals = [_literal(space, number, attributes) for number in used.tolist()]
        return {"literals": [None, *literals], "ids": list(map(self.add, places))}

    def texts(self, description: dict[str, Any]) -> tuple[str, str]:
        """The description and the arrays, each compressed and in Base64."""
        # Only runs repeat in these arrays, and looking for nothing else is several times as quick.
        packer = zlib.compressobj(strategy=zlib.Z_RLE)
        arrays = b"".join([*map(packer.compress, self._bytes), packer.flush()])
        layout = {"widths": self._widths, "checksum": zlib.crc32(arrays)}
        described = json.dumps(description | layout, separators=(",", ":")).encode()
        return b64encode(zlib.compress(described)).decode(), b64encode(arrays).decode()


def _literal(space: CedentSpace, number: int, attributes: dict[str, int]) -> dict[str, Any]:
    literal = space.literals[number - 1]
    words = in_words(space, [number])
    return {
        "words": plain(words),
        "formula": "" if words == literal.attribute.name else plain(format_literal(literal)),
        "attribute": attributes[literal.attribute.name],
        "categories": literal.categories,
        "negated": literal.negated,
        "disjunction": literal.part + 1 if space.parts[literal.part].disjunctive else 0,
    }
