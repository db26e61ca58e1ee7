"""Lines of YAML with comments, safe for any name or label."""

import sys
from collections.abc import Mapping
from textwrap import wrap

import yaml

from guha.report.text import plain

_COMMENT_COLUMN, _WIDTH = 32, 110
_LONGEST_SIMPLE_KEY = 250  # the parser looks 1,024 bytes ahead for the colon


def comment(text: str, depth: int = 0) -> list[str]:
    lead = "  " * depth + "# "
    return wrap(plain(text), _WIDTH, initial_indent=lead, subsequent_indent=lead, break_long_words=False)


def entry(key: str, value: object = None, remark: str = "", depth: int = 0) -> list[str]:
    """`key: value`, or the key alone, with a remark beside it if there is room, and otherwise above."""
    indent, name = "  " * depth, flow(key)
    opening = f"? {name}\n{indent}" if len(name) > _LONGEST_SIMPLE_KEY else name
    line = f"{indent}{opening}:" + ("" if value is None else f" {flow(value)}")
    beside = f"{line:<{_COMMENT_COLUMN - 2}}  # {plain(remark)}"
    return [beside] if remark and len(beside) <= _WIDTH else [*comment(remark, depth), line]


def flow(value: object) -> str:
    """The value on one line."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(flow, value)) + "]"
    if not isinstance(value, str):
        return str(value).lower() if isinstance(value, bool) else str(value)
    plainly = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=sys.maxsize)[1:-2]
    if plainly == value and value.isprintable():
        return value
    return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=sys.maxsize).rstrip("\n")
