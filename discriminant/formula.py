"""A formula read into its response and terms, without running any of it.

formulaic would pass a function call to `eval`, so it never sees one: each factor is checked here and
replaced by a placeholder, and formulaic does the algebra of terms on the placeholders.
"""

import ast
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from discriminant.errors import FormulaError, unknown
from discriminant.factors import Factor, factor_of_call, require_function

MAX_LENGTH = 50_000
MAX_CALL_TOKENS = 200
MAX_DEPTH = 20

_NAME = r"[^\W\d][\w.]*"
_TOKEN = re.compile(
    rf"""(?P<quoted>`(?:[^`]|``)+`)
    | (?P<function>{_NAME})(?=\s*\()
    | (?P<keyword>reference)(?=\s*=)
    | (?P<name>{_NAME})
    | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    | (?P<text>"[^"]*"|'[^']*')
    | (?P<sign>\*\*|[-+*/:^~(),=.])
    | (?P<other>\S)""",
    re.VERBOSE,
)
_BACKTICKS = "Put a column's name in backticks if it holds spaces or signs."


class _Token(NamedTuple):
    kind: str
    text: str  # for a column, its name without quotes


@dataclass(frozen=True)
class Formula:
    """`terms` holds the factors of each term as places in `factors`. Main effects come first."""

    response: Factor
    factors: Sequence[Factor]
    terms: Sequence[tuple[int, ...]]
    intercept: bool

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for f in (self.response, *self.factors) for name in f.columns))


def formula_columns(formula: str, available: Iterable[str] | None = None) -> list[str]:
    """Check a formula and return the columns that it uses, the response's first. No data is needed.

    With the table's column names as `available`, an unknown column is an error and `.` is expanded;
    without them `.` adds nothing to the list. Raises `FormulaError`.

    >>> formula_columns("y ~ log(a) + b:c")
    ['y', 'a', 'b', 'c']
    """
    return parse(formula, None if available is None else list(available)).columns


def response_columns(formula: str) -> list[str]:
    """The columns on the left of a formula.

    >>> response_columns("log(income) ~ age")
    ['income']
    """
    return list(dict.fromkeys(parse(formula, None).response.columns))


def quote(column: str) -> str:
    """Any column's name as a formula must spell it.

    >>> quote("age"), quote("body mass")
    ('age', '`body mass`')
    """
    return column if re.fullmatch(_NAME, column) else "`" + column.replace("`", "``") + "`"


def parse(formula: str, available: Sequence[str] | None, reserved: Collection[str] = ()) -> Formula:
    """The dot stands for the available columns, less the response's and the reserved ones."""
    from discriminant.algebra import expand

    match list(_items(_tokens(formula))):
        case [Factor() as response, "~", *right] if right and "~" not in right:
            pass
        case _:
            raise FormulaError(
                f"A formula is one response, then ~, then terms, as in 'y ~ a + log(b)'. {_BACKTICKS}"
            )
    if response.degree:
        raise FormulaError(f"The response must be one column, which {response.name!r} is not.")
    _check_signs(right)
    if available is not None:
        _check_columns([response, *right], available)
    rest = [Factor.of_column(name) for name in available or () if name not in (*response.columns, *reserved)]
    candidates: dict[Factor, int] = {}

    def place(factor: Factor) -> int:
        return candidates.setdefault(factor, len(candidates))

    places = [place(item) if isinstance(item, Factor) else item for item in right]
    terms, intercept = expand(places, dot=[place(factor) for factor in rest] if "." in right else [])
    used = sorted({index for term in terms for index in term})
    if place(response) in used:
        raise FormulaError(f"The response {response.name!r} is also among the terms.")
    if not (terms or intercept or "." in right):
        raise FormulaError("The formula has neither terms nor an intercept.")
    factors = list(candidates)
    renumbered = [tuple(map(used.index, term)) for term in terms]
    return Formula(response, [factors[index] for index in used], renumbered, intercept)


def parse_arithmetic(text: str) -> Factor:
    """What `I()` may hold, as far as each row's value depends on that row alone."""
    tokens = list(_tokens(text))
    for kind, name in tokens:
        if kind == "function" and name in ("C", "center", "scale", "poly"):
            raise FormulaError(f"{name} belongs in the formula of a model, since it looks at all rows.")
    return _read_call([_Token("function", "I"), _Token("sign", "("), *tokens, _Token("sign", ")")])


def _tokens(formula: str) -> Iterator[_Token]:
    if not isinstance(formula, str) or len(formula) > MAX_LENGTH:
        raise FormulaError(f"A formula is a text of at most {MAX_LENGTH:,} characters.")
    depth = 0
    for found in _TOKEN.finditer(formula):
        kind, text = str(found.lastgroup), found.group()
        depth += (text == "(") - (text == ")")
        if kind == "other" or depth < 0:
            raise FormulaError(f"{text!r} is not allowed at character {found.start() + 1}. {_BACKTICKS}")
        if depth > MAX_DEPTH:
            raise FormulaError(f"Parentheses may nest at most {MAX_DEPTH} deep.")
        if kind == "function":
            require_function(text)
        yield _Token("name", text[1:-1].replace("``", "`")) if kind == "quoted" else _Token(kind, text)
    if depth:
        raise FormulaError("A parenthesis is never closed.")


def _items(tokens: Iterator[_Token]) -> Iterator[Factor | str]:
    """The factors, and the signs and numbers between them."""
    for token in tokens:
        if token.kind == "name":
            yield Factor.of_column(token.text)
        elif token.kind == "function":
            call, depth = [token, next(tokens)], 1
            while depth:
                call.append(next(tokens))
                depth += (call[-1] == ("sign", "(")) - (call[-1] == ("sign", ")"))
            yield _read_call(call)
        else:
            yield "**" if token.text == "^" else token.text


def _read_call(tokens: Sequence[_Token]) -> Factor:
    if len(tokens) > MAX_CALL_TOKENS:
        raise FormulaError(f"A call of {tokens[0].text} may hold at most {MAX_CALL_TOKENS} names and signs.")
    columns = [token.text for token in tokens if token.kind == "name"]
    aliases = {f"_{place}": token.text for place, token in enumerate(tokens) if token.kind == "name"}
    source = " ".join(_python_spelling(place, token) for place, token in enumerate(tokens))
    try:
        call = ast.parse(source, mode="eval").body
    except SyntaxError:
        raise FormulaError(f"Cannot read {' '.join(t.text for t in tokens)!r}. {_BACKTICKS}") from None
    operands = [(n, aliases[n.id]) for n in ast.walk(call) if isinstance(n, ast.Name) and n.id in aliases]
    for node, column in operands:
        node.id = quote(column)
    name = ast.unparse(call)
    for node, column in operands:
        node.id = column
    if any(isinstance(n, ast.Call) and n.func in dict(operands) for n in ast.walk(call)):
        raise FormulaError(f"{name!r} calls a column as if it were a function.")
    return factor_of_call(name, call, columns)


def _python_spelling(place: int, token: _Token) -> str:
    if token.kind == "name":
        return f"_{place}"
    if token.kind == "text":
        return repr(token.text[1:-1])
    return "**" if token.text == "^" else token.text


def _check_signs(items: Sequence[Factor | str]) -> None:
    """Refuse arithmetic among the terms, where its signs would quietly mean something else."""
    for before, item, after in zip(["+", *items], items, [*items[1:], "+"], strict=False):
        if _is_operand(item) and (_is_operand(after) or after == "("):
            name = item.name if isinstance(item, Factor) else item
            raise FormulaError(f"A sign is missing after {name!r}. {_BACKTICKS}")
        if item in ("*", ":") and isinstance(before, Factor) and before == after:
            raise FormulaError(f"To square {before.name!r}, write it as I(x ** 2).")
        if isinstance(item, Factor) or item in ("+", "-", "*", ":", "(", ")", "."):
            continue
        is_power = item == "**" and before in (")", ".") and after in tuple("123456")
        is_intercept = item in ("0", "1") and before in ("+", "-", "(") and after in ("+", "-", ")")
        if not (is_power or is_intercept or before == "**"):
            raise FormulaError(
                f"{item!r} cannot stand here among the terms. "
                "Put arithmetic inside I(), as in I(x ** 2) or I(a / b)."
            )


def _is_operand(item: Factor | str) -> bool:
    return isinstance(item, Factor) or item[0].isdigit() or item == "."


def _check_columns(items: Iterable[Factor | str], available: Sequence[str]) -> None:
    known = set(available)
    for name in (name for item in items if isinstance(item, Factor) for name in item.columns):
        if name not in known:
            raise FormulaError(unknown("column", name, available))
