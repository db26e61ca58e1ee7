"""What formulaic does for us: expanding products of terms, and choosing each term's contrasts.

It sees only placeholders, `f0` for factor 0 and so on. It is slow to import, so import this module late.
"""

from collections.abc import Callable, Sequence
from typing import Any

import formulaic
import pandas as pd
from formulaic.errors import FormulaicError
from formulaic.parser import DefaultFormulaParser, DefaultOperatorResolver
from formulaic.parser.types import Operator

from discriminant.design import MAX_COLUMNS, Coding
from discriminant.errors import FormulaError

MAX_INTERACTION = 6
_MAX_WORK = 300_000
_TOO_LARGE = f"The formula is too large: it may expand to at most {MAX_COLUMNS:,} terms."
_SIGNS = ("+", "-", "*", ":", "**")
_ANY_COLUMN = "rest"


class _BoundedResolver(DefaultOperatorResolver):  # type: ignore[misc]
    """Charges for each operation before doing it, as a short formula can stand for billions of terms."""

    work = 0

    @property
    def operators(self) -> list[Operator]:
        return [
            Operator(
                each.symbol,
                arity=2,
                precedence=each.precedence,
                associativity=each.associativity,
                to_terms=self._charged(each.symbol, each.to_terms),
            )
            if each.arity == 2 and each.symbol in ("*", ":", "**")
            else each
            for each in super().operators
        ]

    def _charged(self, symbol: str, operation: Any) -> Callable[[Any, Any], Any]:
        def run(left: Any, right: Any) -> Any:
            if symbol == "**":
                if len(left) == 1:
                    raise FormulaError("To raise a column to a power, write it as I(x ** 2).")
                power = int(str(next(iter(right))))
                self.work += power * len(left) ** power
            else:
                self.work += len(left) * len(right)
            if self.work > _MAX_WORK:
                raise FormulaError(_TOO_LARGE)
            terms = operation(left, right)
            if len(terms) > 2 * MAX_COLUMNS:
                raise FormulaError(_TOO_LARGE)
            if any(term.degree > MAX_INTERACTION for term in terms):
                raise FormulaError(f"An interaction may join at most {MAX_INTERACTION} factors.")
            return terms

        return run


def expand(items: Sequence[int | str], dot: Sequence[int]) -> tuple[list[tuple[int, ...]], bool]:
    """The terms that factors (numbers) and signs stand for, and whether there is an intercept."""
    if sum(len(dot) if item == "." else item in _SIGNS for item in items) > 2 * MAX_COLUMNS:
        raise FormulaError(_TOO_LARGE)
    every = " + ".join(f"f{index}" for index in dot) or f"{_ANY_COLUMN}1 + {_ANY_COLUMN}2"
    text = " ".join(f"f{item}" if isinstance(item, int) else item for item in items).replace(
        ".", f"({every})"
    )
    parser = DefaultFormulaParser(operator_resolver=_BoundedResolver())
    try:
        expanded: Any = formulaic.Formula(text, _parser=parser)
    except (FormulaicError, RecursionError, StopIteration):
        raise FormulaError("Cannot read the terms: a sign or a parenthesis is out of place.") from None
    terms = [
        tuple(int(factor.expr[1:]) for factor in term.factors if factor.expr != "1")
        for term in expanded
        if _ANY_COLUMN not in str(term)
    ]
    if len(terms) > MAX_COLUMNS + 1:
        raise FormulaError(_TOO_LARGE)
    return list(dict.fromkeys(filter(None, terms))), () in terms


def codings(terms: Sequence[tuple[int, ...]], categorical: Sequence[bool], intercept: bool) -> list[Coding]:
    """How each term must be coded so that no column repeats what earlier terms span."""
    if not any(categorical):
        return [[[(index, False) for index in term]] for term in terms]
    # formulaic would turn any other frame into one of pandas through pyarrow, which may not be installed.
    levels = pd.Categorical(["a", "b"])
    sample = pd.DataFrame(
        {f"f{index}": levels if is_so else [0.0, 1.0] for index, is_so in enumerate(categorical)}
    )
    written = ["1"] * intercept + [":".join(f"f{index}" for index in term) for term in terms]
    matrix: Any = formulaic.Formula(written).get_model_matrix(sample, output="numpy", context={})
    return [
        [
            [(int(part.factor.expr[1:]), part.reduced) for part in scoped.factors]
            for scoped in term.scoped_terms
        ]
        for term in matrix.model_spec.structure[intercept:]
    ]
