"""The factors of a formula: a column, or arithmetic on columns, checked and then interpreted.

Python's parser supplies the syntax tree, but nothing is ever compiled or passed to `eval`.
"""

import ast
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

import numpy as np

from discriminant.errors import FormulaError, unknown
from discriminant.frames import Floats, label_of

_OPERATORS: Mapping[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_ELEMENTWISE: Mapping[str, Callable[..., Any]] = {
    "I": np.positive,
    "abs": np.abs,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
}
_ROW_WISE: Mapping[str, Callable[..., Any]] = {"mean": np.mean, "sum": np.sum, "min": np.min, "max": np.max}
FUNCTIONS = ("C", *_ELEMENTWISE, *_ROW_WISE, "center", "scale", "poly")
MAX_DEGREE = 20

# The mean and divisor that each `center` or `scale` found in the fitted rows, kept for new ones.
Scalings = dict[ast.AST, tuple[float, float]]


@dataclass(frozen=True)
class Factor:
    """A bare column, a column declared categorical by `C`, or an `expression` of columns.

    With a `degree`, it stands for that many orthogonal polynomials of the expression.
    """

    name: str
    columns: tuple[str, ...]
    expression: ast.expr | None = field(default=None, compare=False)
    categorical: bool = False
    reference: str | None = None
    degree: int = 0

    @property
    def label(self) -> str:
        """The name for readers, to whom `C(kind, "b")` is just the column."""
        return self.columns[0] if self.categorical else self.name

    @classmethod
    def of_column(cls, name: str) -> "Factor":
        return cls(name, (name,))

    def values(self, columns: Mapping[str, Floats]) -> Floats:
        """Its value in each row, if it is arithmetic that takes nothing from the other rows."""
        assert self.expression is not None
        return np.asarray(evaluate(self.expression, columns, {}))


def factor_of_call(name: str, call: ast.expr, columns: Sequence[str]) -> Factor:
    """Check a function call, whose `ast.Name` operands are the `columns`."""
    if not columns:
        raise FormulaError(f"{name!r} uses no column.")
    match call:
        case ast.Call(ast.Name("C"), [ast.Name(column)], []):
            return Factor(name, (column,), categorical=True)
        case ast.Call(ast.Name("C"), [ast.Name(column), level], []) | ast.Call(
            ast.Name("C"), [ast.Name(column)], [ast.keyword("reference", level)]
        ) if isinstance(level, ast.Constant):
            return Factor(name, (column,), categorical=True, reference=label_of(level.value))
        case ast.Call(ast.Name("poly"), [operand, ast.Constant(int(degree))], []) if 0 < degree <= MAX_DEGREE:
            _check(operand, name)
            return Factor(name, tuple(dict.fromkeys(columns)), operand, degree=degree)
    _check(call, name)
    return Factor(name, tuple(dict.fromkeys(columns)), call)


def require_function(name: str) -> None:
    if name not in FUNCTIONS:
        raise FormulaError(unknown("function", name, FUNCTIONS))


def _check(node: ast.expr, name: str) -> bool:
    """Refuse all but arithmetic and the listed functions. Returns whether the node is a constant."""
    match node:
        case ast.Name():
            return False
        case ast.Constant(float() | int()):
            operands = []
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            operands = [left, right]
        case ast.UnaryOp(operator, operand) if type(operator) in _OPERATORS:
            operands = [operand]
        case ast.Call(ast.Name("C")):
            raise FormulaError(f'Cannot read {name!r}. Write C(column) or C(column, "reference level").')
        case ast.Call(ast.Name("poly")):
            raise FormulaError(
                f"Cannot read {name!r}. Write poly(column, degree) outside any other function, "
                f"with a whole degree from 1 to {MAX_DEGREE}."
            )
        case ast.Call(ast.Name(function), operands, []) if function in _ROW_WISE:
            if len(operands) < 2:
                raise FormulaError(f"{function} works within a row, on several values: {function}(a, b).")
        case ast.Call(ast.Name(function), [operand], []) if function in FUNCTIONS:
            operands = [operand]
        case _:
            raise FormulaError(
                f"{name!r} is not allowed: a function takes one argument, "
                "made of columns, numbers, + - * / ** and other functions."
            )
    are_constant = [_check(operand, name) for operand in operands]
    if all(are_constant):
        return True
    if not all(np.isfinite(evaluate(constant, {}, {})) for constant in compress(operands, are_constant)):
        raise FormulaError(f"A number in {name!r} is too large or undefined.")
    return False


@np.errstate(all="ignore")
def evaluate(node: ast.expr, columns: Mapping[str, Floats], scalings: Scalings) -> Any:
    """The value of a checked expression. Numbers are floats, so that no power takes long."""
    match node:
        case ast.Name(column):
            return columns[column]
        case ast.Constant(value):
            return np.float64(str(value))
        case ast.BinOp(left, operator, right):
            return _OPERATORS[type(operator)](*(evaluate(side, columns, scalings) for side in (left, right)))
        case ast.UnaryOp(operator, operand):
            return _OPERATORS[type(operator)](evaluate(operand, columns, scalings))
        case ast.Call(ast.Name(function), operands) if function in _ROW_WISE:
            each = np.broadcast_arrays(*(evaluate(operand, columns, scalings) for operand in operands))
            return _ROW_WISE[function](each, axis=0)
        case ast.Call(ast.Name(function), [operand]):
            values = evaluate(operand, columns, scalings)
            if function in _ELEMENTWISE:
                return _ELEMENTWISE[function](values)
            if node not in scalings:
                spread = np.std(values, ddof=1) if function == "scale" and np.ndim(values) else 1.0
                scalings[node] = float(np.mean(values)), float(spread) or 1.0
            mean, divisor = scalings[node]
            return (values - mean) / divisor
    raise AssertionError(f"unchecked node {node!r}")
