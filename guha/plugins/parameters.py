"""A quantifier's parameters: read from its signature, and checked against what a task gives."""

import inspect
import math
import typing
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, TypeAdapter, ValidationError, ValidationInfo

from guha.errors import KeyPath, PluginError, TaskError, suggest

_CONVERSION = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False, arbitrary_types_allowed=True)


@dataclass(frozen=True, kw_only=True)
class Range:
    """The values that a number may take: `p: Annotated[float, Range(above=0, at_most=1)]`."""

    above: float = -math.inf
    at_least: float = -math.inf
    below: float = math.inf
    at_most: float = math.inf

    def __contains__(self, value: float) -> bool:
        return self.above < value < self.below and self.at_least <= value <= self.at_most

    def format(self, name: str) -> str:
        ends = [
            (self.above, f"{self.above:g} < "),
            (self.at_least, f"{self.at_least:g} ≤ "),
            (0, name),
            (self.below, f" < {self.below:g}"),
            (self.at_most, f" ≤ {self.at_most:g}"),
        ]
        return "".join(text for end, text in ends if math.isfinite(end))


def _percent_of_rows(percent: float, rows: int | None) -> float:
    """A percentage of the whole table's rows, rounded only once so that 7% of 100 is 7."""
    if rows is None:
        raise ValueError("a percentage needs the table's number of rows, which is not known here")
    if not 0 <= percent <= 100:
        raise ValueError("a percentage lies between 0 and 100")
    return float(Fraction(repr(percent)) * rows / 100)


def _count(value: object, info: ValidationInfo) -> object:
    if not isinstance(value, str | float):
        return value
    text = str(value).strip()
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        raise ValueError("write a number of rows, such as 30, or a percentage, such as 2.5%") from None
    if text.endswith("%"):
        return _percent_of_rows(number, (info.context or {}).get("rows"))
    if 0 < number < 1:
        raise ValueError(f"this counts rows; for a share of all rows write {number * 100:g}%")
    return number


# A number of rows, which a task may also give as a percentage of the whole table: `base: 5%`.
Count = Annotated[float, BeforeValidator(_count), Range(at_least=0)]


@dataclass(frozen=True)
class Parameter:
    name: str
    annotation: Any
    default: Any = inspect.Parameter.empty

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty

    @cached_property
    def range(self) -> Range | None:
        return next((part for part in _parts(self.annotation) if isinstance(part, Range)), None)

    @cached_property
    def choices(self) -> tuple[object, ...]:
        literals = [part for part in _parts(self.annotation) if typing.get_origin(part) is typing.Literal]
        return typing.get_args(literals[0]) if literals else ()

    @cached_property
    def _adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.annotation, config=_CONVERSION)

    def convert(self, raw: object, rows: int | None, at: KeyPath) -> Any:
        try:
            value = self._adapter.validate_python(raw, context={"rows": rows})
        except ValidationError as error:
            raise TaskError(f"{self.name} cannot be {raw!r}: {_reason(error, raw)}.", at=at) from None
        except Exception as error:  # an annotation is a plugin's code
            problem = f"{type(error).__name__}: {error}"
            raise PluginError(f"The annotation of {self.name} failed with {problem}", at=at) from error
        if isinstance(raw, bool) and not isinstance(value, bool):
            raise TaskError(f"{self.name} cannot be {raw!r}: it should be a number.", at=at)
        if self.range and isinstance(value, int | float) and value not in self.range:
            raise TaskError(f"{self.name} cannot be {raw}: it needs {self.range.format(self.name)}.", at=at)
        return value

    def __str__(self) -> str:
        text = self.range.format(self.name) if self.range else self.name
        if self.choices:
            text += ": " + " or ".join(map(str, self.choices))
        if self.required:
            return text
        return (
            f"{text} (optional)" if self.default is None else f"{text} (default {format_value(self.default)})"
        )


def read_parameter(declared: inspect.Parameter, hints: Mapping[str, Any], owner: str) -> Parameter:
    if declared.kind not in (declared.POSITIONAL_OR_KEYWORD, declared.KEYWORD_ONLY):
        raise PluginError(f"Quantifier {owner!r} takes {declared}; give each parameter a name of its own.")
    if isinstance(hints.get(declared.name), Range | float | int):
        raise PluginError(
            f"Parameter {declared.name!r} of quantifier {owner!r} needs a type as its annotation, "
            "such as float or Annotated[float, guha.Range(above=0)]."
        )
    implied = type(declared.default) if isinstance(declared.default, bool | str) else float
    return Parameter(declared.name, hints.get(declared.name, implied), declared.default)


def check_arguments(
    parameters: Sequence[Parameter], raw: object, rows: int | None, at: KeyPath
) -> dict[str, Any]:
    """A value for every parameter. `raw` is the first one's value, a mapping by name, or None."""
    by_name = {parameter.name: parameter for parameter in parameters}
    if raw is None:
        raw = {}
    if not parameters and raw != {}:
        raise TaskError(
            "This quantifier takes only the tables, and no parameter; write nothing after its name.", at=at
        )
    given = raw if isinstance(raw, Mapping) else {parameters[0].name: raw}
    for name in given:
        if name not in by_name:
            raise TaskError(f"There is no parameter {name!r}. {suggest(str(name), by_name)}", at=(*at, name))
    required = [parameter for parameter in parameters if parameter.required]
    if lacking := [str(parameter) for parameter in required if given.get(parameter.name) is None]:
        pattern = ", ".join(f"{parameter.name}: …" for parameter in required)
        raise TaskError(f"Give a value for {' and '.join(lacking)}, as in {{{pattern}}}.", at=at)
    return {
        name: parameter.default
        if given.get(name) is None
        else parameter.convert(given[name], rows, (*at, name) if given is raw else at)
        for name, parameter in by_name.items()
    }


def format_value(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {format_value(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(format_value, value)) + "]"
    return str(value)


def _reason(error: ValidationError, raw: object) -> str:
    first = error.errors()[0]
    if first["type"] in ("float_parsing", "float_type"):
        if isinstance(raw, list | tuple) and not first["loc"]:
            return "it should be one number; give several parameters by name, in a mapping"
        return "it should be a number" + (", such as 0.05 for 5%" if "%" in str(raw) else "")
    return first["msg"].removeprefix("Value error, ").replace("Input", "it", 1)


def _parts(annotation: Any) -> list[Any]:
    """An annotation and all that it is made of."""
    return [annotation, *(part for inner in typing.get_args(annotation) for part in _parts(inner))]
