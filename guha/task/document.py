"""YAML read into dicts, lists and text, with the line of each key.

The values are built from the parser's events, so no tag is ever resolved and no scalar is retyped: `no`,
`010` and `18:30` stay as typed until the schema says what is expected there.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from guha.errors import GuhaError, KeyPath, LimitError, TaskError

MAX_SIZE = 2_000_000  # bytes in a file, and characters once its aliases are expanded
MAX_DEPTH = 32

_LOADER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
_MERGE = "<<"
_TOO_DEEP = f"the task is nested more than {MAX_DEPTH} levels deep; check its brackets and indentation"
_QUOTE_PATTERN = 'Put a pattern that starts with * in quotes, as in "*"'

# Remedies, by a phrase in the parser's complaint.
_REMEDIES = {
    "alias": _QUOTE_PATTERN,
    "escape": "Write a path with / or put it in 'single quotes'",
    "hex": "Write a path with / or put it in 'single quotes'",
    "tab": "Indent with spaces",
    "any token": "Indent with spaces, not tabs, and put text that starts with a symbol in quotes",
    "mapping values": "Check the indentation and the space after each colon, here and in the line above. "
    "Put text that holds a colon in quotes",
    "flow": "Close each [ and {, and put text that holds one of , : ? [ ] { } in quotes",
    "quoted": "Close the quotation",
    "expected ':'": "Write `key: value`, with a space after the colon",
}


class Document(NamedTuple):
    content: Any
    lines: dict[KeyPath, int]  # an entry of a list is here both by position and by its text


class _Value(NamedTuple):
    content: Any
    size: int  # in characters, with aliases expanded
    depth: int


def read_document(source: bytes, name: str) -> Document:
    """Parse one YAML document. `name` is the file's, for errors."""
    builder = _Builder(yaml.parse(source, Loader=_LOADER), name)
    try:
        return Document(builder.document(), builder.lines)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, name) from None
    except yaml.YAMLError:
        raise place(TaskError("this is not UTF-8 text; save the task as plain text in UTF-8"), name) from None


def place(error: GuhaError, name: str, line: int | None = None) -> GuhaError:
    """Give an error its file and line."""
    error.source = name if line is None else f"{name}, line {line}"
    return error


def _syntax_error(error: yaml.MarkedYAMLError, name: str) -> GuhaError:
    complaint = ", ".join(filter(None, (error.context, error.problem)))
    if "nesting depth" in complaint:  # the scanner reads ahead, and may meet its own limit before ours
        return place(LimitError(_TOO_DEEP), name)
    remedy = next(
        (remedy for phrase, remedy in _REMEDIES.items() if phrase in complaint),
        "Check the indentation, and put text that holds symbols in quotes",
    )
    # An open bracket or quotation is noticed only lines later; the fault is where it began.
    unfinished = any(phrase in complaint for phrase in ("flow", "quoted", "simple key"))
    mark = (error.context_mark if unfinished else None) or error.problem_mark
    return place(TaskError(f"not valid YAML ({complaint}). {remedy}"), name, mark.line + 1 if mark else None)


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _holds_label(at: KeyPath) -> bool:
    """Whether a category is expected here, so that `null` is a word like any other."""
    parent, key = (None, None, *at)[-2:]
    if isinstance(key, int) or parent == "groups":
        return True
    return key in ("category", "other") and parent not in ("literals", "attributes")


class _Builder:
    def __init__(self, events: Iterator[Any], name: str) -> None:
        self.lines: dict[KeyPath, int] = {}
        self._events = events
        self._name = name
        self._anchors: dict[str, _Value] = {}

    def document(self) -> Any:
        next(self._events)
        if isinstance(next(self._events), yaml.StreamEndEvent):
            return None
        content = self._value(next(self._events), ()).content
        next(self._events)
        if isinstance(event := next(self._events), yaml.DocumentStartEvent):
            raise self._at(event, TaskError("a file holds one task; remove this `---` and what follows it"))
        return content

    def _at(self, event: Any, error: GuhaError) -> GuhaError:
        return place(error, self._name, _line(event))

    def _value(self, event: Any, at: KeyPath) -> _Value:
        if isinstance(event, yaml.AliasEvent):
            value = self._alias(event, at)
        else:
            value = self._written(event, at)
            if event.anchor:
                self._anchors[event.anchor] = value
        self._check_depth(event, len(at) + value.depth)
        if value.size > MAX_SIZE:
            cause = f"with its aliases expanded the task has over {MAX_SIZE:,} characters"
            raise self._at(event, LimitError(f"{cause}; use patterns in place of long lists"))
        return value

    def _check_depth(self, event: Any, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise self._at(event, LimitError(_TOO_DEEP))

    def _alias(self, event: Any, at: KeyPath) -> _Value:
        if event.anchor not in self._anchors:
            cause = f"*{event.anchor} is read as an alias, but no complete &{event.anchor} stands before it"
            raise self._at(event, TaskError(f"{cause}. {_QUOTE_PATTERN}", at=at))
        return self._anchors[event.anchor]

    def _written(self, event: Any, at: KeyPath) -> _Value:
        if event.tag:
            cause = f"a task holds only data, so the tag {event.tag!r} is not allowed"
            raise self._at(event, TaskError(f"{cause}. Put text that starts with ! in quotes", at=at))
        if isinstance(event, yaml.ScalarEvent):
            null = event.value in ("null", "Null", "NULL", "~") and not _holds_label(at)
            nothing = not event.style and (null or not event.value)
            return _Value(None if nothing else event.value, len(event.value) + 1, 0)
        self._check_depth(event, len(at) + 1)
        return self._list(at) if isinstance(event, yaml.SequenceStartEvent) else self._mapping(at)

    def _list(self, at: KeyPath) -> _Value:
        items: list[Any] = []
        size, depth = 1, 0
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            self.lines[*at, len(items)] = _line(event)
            item = self._value(event, (*at, len(items)))
            if isinstance(item.content, str):
                self.lines.setdefault((*at, item.content), _line(event))
            items.append(item.content)
            size, depth = size + item.size, max(depth, item.depth)
        return _Value(items, size, depth + 1)

    def _mapping(self, at: KeyPath) -> _Value:
        entries: dict[str, Any] = {}
        size, depth = 1, 0
        merge = None
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key = self._key(event, at)
            self.lines[*at, key] = _line(event)
            entry = self._value(next(self._events), (*at, key))
            if key == _MERGE and isinstance(event, yaml.ScalarEvent) and not event.style:
                merge = self._merged(event, entry.content)
            else:
                entries[key] = entry.content
            size, depth = size + len(key) + entry.size, max(depth, entry.depth)
        return _Value(merge | entries if merge else entries, size, depth + 1)

    def _key(self, event: Any, at: KeyPath) -> str:
        key = self._value(event, (*at, 0)).content  # as in a list, `null` is a word here
        if not isinstance(key, str):
            cause = "a key must be a name; put one that holds brackets in quotes"
            raise self._at(event, TaskError(cause, at=at))
        if (*at, key) in self.lines:
            cause = f"this key is already on line {self.lines[*at, key]}; keep one of the two"
            raise self._at(event, TaskError(cause, at=(*at, key)))
        return key

    def _merged(self, event: Any, content: Any) -> dict[str, Any]:
        """The entries that `<<` brings in. Of several mappings, the first wins."""
        merged: dict[str, Any] = {}
        for mapping in content if isinstance(content, list) else [content]:
            if not isinstance(mapping, dict):
                raise self._at(event, TaskError("`<<` takes the alias of a mapping, or a list of them"))
            for key, value in mapping.items():
                merged.setdefault(key, value)
        return merged
