"""A column as its distinct values and the rows of each. All cleaning works on the values, never on rows."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from guha.data.cells import (
    EXACT_INTEGERS,
    MISSING_MARKERS,
    Notation,
    clean,
    duration_seconds,
    format_number,
    label_key,
    natural_order,
    parse_number,
    quoted,
    without_point_zero,
)
from guha.data.rows import Rows
from guha.tables import Counts, Flags, Floats
from guha.task.attributes import Level

# A numeric column with more values than this is binned, unless the task says otherwise.
FEW_VALUES = 12


@dataclass(slots=True)
class Column:
    """Every value occurs in some row. Two values may have become equal by cleaning."""

    name: str
    rows: Rows
    numbers: Floats  # NaN where a value is missing or is no number
    written: list[str] | None = None  # "" where missing; None if the source holds numbers, not text
    ranked: bool = False  # the source declares an order, in which the values stand
    labelled: bool = False  # `numbers` are codes, and `written` their labels
    markers: Sequence[str] = ()  # words such as NA that were taken out of a column of `numbers` alone
    level: Level | None = None  # as the task or the file declares it
    # Codes that share a value label get texts such as `Other (19)`. This gives the label of each such text.
    shared_labels: Mapping[str, str] = field(default_factory=dict)
    notation: Notation | None = None  # that of its numbers, where it is not the table's
    notices: tuple[str, ...] = ()  # on how its cells were read, for a task that uses it

    def signature(self) -> Hashable:
        """What columns of the same values share, whatever their rows."""
        return (
            self.numbers.tobytes(),
            tuple(self.written or ()),
            self.ranked,
            self.labelled,
            self.level,
            self.notation,
            *self.markers,
        )

    def texts(self) -> list[str]:
        if self.written is not None:
            return self.written
        return ["" if math.isnan(number) else format_number(number) for number in self.numbers.tolist()]

    def alias(self, text: str) -> str:
        """The other name by which a task may mean a value, where it does not name the text itself."""
        return self.shared_labels.get(text) or without_point_zero(text)

    def spellings(self, merge_case: bool) -> list[str]:
        """Each value's label. Where letter case is merged, the commonest spelling stands for all."""
        labels = [label_key(text) for text in self.texts()]
        if not merge_case:
            return labels
        by_count = sorted(zip(self.rows.counts().tolist(), labels, strict=True))
        commonest = {label.casefold(): label for _, label in by_count}
        return [commonest[label.casefold()] for label in labels]

    def labels(self, merge_case: bool) -> list[str]:
        """The different labels: in their declared order, in that of their codes, or else alphabetically."""
        labels = self.spellings(merge_case)
        if self.written is None or (self.labelled and not self.words()):
            labels = [labels[index] for index in self.numbers.argsort()]
        elif not self.ranked:
            labels = sorted(
                filter(None, labels), key=duration_seconds if self.holds_durations() else natural_order
            )
        return [label for label in dict.fromkeys(labels) if label]

    def holds_durations(self) -> bool:
        return not any(math.isnan(duration_seconds(text)) for text in self.texts() if text)

    def missing(self) -> Flags:
        if self.written is None:
            return np.isnan(self.numbers)
        return np.array([not text for text in self.written], np.bool_)

    def words(self) -> list[str]:
        """The values that are neither numbers nor missing."""
        if self.written is None:
            return list(self.markers)
        pairs = zip(self.written, self.numbers.tolist(), strict=True)
        return [text for text, number in pairs if text and number != number]

    def counts(self, frequencies: Counts | None) -> Counts:
        """The number of cases with each value."""
        if frequencies is None:
            return self.rows.counts()
        return np.bincount(self.rows.codes(), frequencies, len(self.numbers)).astype(np.int64)

    def hide(self, hidden: Flags) -> "Column":
        """The same column with these values missing."""
        written = self.written and [
            "" if gone else text for text, gone in zip(self.written, hidden, strict=True)
        ]
        return replace(self, numbers=np.where(hidden, np.nan, self.numbers), written=written)

    def hide_declared(self, missing_values: Sequence[str], notation: Notation, merge_case: bool) -> "Column":
        if not missing_values:
            return self
        declared, notation = [clean(value) for value in missing_values], self.notation or notation
        # Among text, a code such as 250.0 that the column has as typed is not also 250.00.
        codes = (
            {text for text in declared if "." in text and text in self.written and self.words()}
            if self.written
            else ()
        )
        # A task may write a number as its table does, or with a decimal point.
        numbers = [(notation.number(text), parse_number(text)) for text in declared if text not in codes]
        hidden = np.isin(self.numbers, [pointed if math.isnan(own) else own for own, pointed in numbers])
        if self.written is not None:
            keys = {label_key(value, merge_case) for value in declared}
            hidden |= [
                label_key(text, merge_case) in keys or label_key(self.alias(text), merge_case) in keys
                for text in self.written
            ]
        return replace(self.hide(hidden), markers=[word for word in self.markers if word not in declared])

    def with_labels(self, value_labels: Mapping[float | str, str]) -> "Column":
        """The column under the value labels of an SPSS or Stata file. Codes that share one stay apart."""
        texts, labels = self.texts(), {code: clean(label) for code, label in value_labels.items()}
        codes: Sequence[float | str] = self.written or self.numbers.tolist()
        uses = Counter(
            [*labels.values(), *(text for code, text in zip(codes, texts, strict=True) if code not in labels)]
        )
        written, shared = [], {}
        for code, text in zip(codes, texts, strict=True):
            label = labels.get(code)
            written.append(f"{label} ({text})" if label and uses[label] > 1 else label or text)
            if label and uses[label] > 1:
                shared[written[-1]] = label
        return replace(self, written=written, labelled=True, shared_labels=shared)

    def without_markers(self) -> "Column":
        """The same column with words such as NA missing, as they are among numbers."""
        return self.hide(np.array([text.lower() in MISSING_MARKERS for text in self.texts()], np.bool_))

    def value_labels(self) -> list[str]:
        """The texts that stand for a code."""
        pairs = zip(self.texts(), self.numbers.tolist(), strict=True) if self.labelled else ()
        return [text for text, number in pairs if text and text != format_number(number)]

    def is_label_set(self) -> bool:
        """Whether the labels make the categories. A measurement may have a few too, for special codes."""
        if not (labels := len(self.value_labels())):
            return False
        known = int((~self.missing()).sum())
        return known <= FEW_VALUES or 2 * labels > known

    def place(self, texts: Iterable[str]) -> str:
        """The first of these values in the column, and where it stands, for a message."""
        wanted, own, codes = set(texts), self.texts(), self.rows.codes()
        row = int(np.array([text in wanted for text in own])[codes].argmax())
        text = own[codes[row]]
        return f"{quoted([text]) if text else 'an empty cell'} in data row {row + 1}"


def are_whole(numbers: Floats) -> bool:
    """Whether all are whole numbers. NaN is none."""
    return bool((numbers == np.floor(numbers)).all())


def is_count(numbers: Floats) -> Flags:
    """Which are whole, not negative, and small enough for a float to hold exactly."""
    return np.asarray((numbers >= 0) & (numbers == np.floor(numbers)) & (numbers < EXACT_INTEGERS))
