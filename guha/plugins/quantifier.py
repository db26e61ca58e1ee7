"""`@guha.quantifier`: a function over a batch of tables, and what it declares about itself."""

import inspect
import typing
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum
from functools import update_wrapper
from typing import Any, TypedDict, Unpack, overload

import numpy as np

from guha.bounds import Bounds
from guha.completions.classes import QuantifierClass
from guha.errors import PluginError
from guha.plugins.installed import pickle_by_value
from guha.plugins.parameters import read_parameter
from guha.tables import TABLE_KINDS, FourFold, Tables, columns_of

Function = Callable[..., Any]


class Direction(Enum):
    """Whether a quantifier looks for more of the succedent than usual, less, or either."""

    MORE = 1
    LESS = -1
    EITHER = 0


@dataclass(frozen=True)
class Measure:
    """A result column. Its function takes the tables, and any of the quantifier's parameters by name.

    Without a function, `name` is a property of the tables, such as `confidence`. `bounds` takes a value
    and any parameters, and says what a table with so good a measure satisfies; `select.top` prunes by it.
    `optimistic` takes four-fold tables with b = 0, and is at least as good as the measure of any table with
    no more a, no less c and no more b + d; `select.top` then cuts the branches that have too small an a.
    With `absolute` the column keeps its sign, but rules are ranked and compared by its size.
    """

    name: str
    function: Function | None = None
    higher_is_better: bool | Callable[..., bool] = True
    bounds: Callable[..., Bounds] | None = None
    absolute: bool | Callable[..., bool] = False
    optimistic: Function | None = None


class Declarations(TypedDict, total=False):
    """What a quantifier may declare. The functions take any of its parameters by name."""

    name: str
    formula: str
    measure: Measure | Function | str
    extra_measures: Iterable[Measure]  # further result columns
    classes: Iterable[QuantifierClass] | Callable[..., Iterable[QuantifierClass]]
    direction: Direction | Callable[..., Direction]
    bounds: Bounds | Callable[..., Bounds]
    ordered: bool  # it makes sense only for ordered categories
    check: Callable[..., None]  # raises ValueError if the parameters do not go together


class Quantifier:
    """A decorated function. Calling it calls the function."""

    def __init__(self, function: Function, **declared: Unpack[Declarations]) -> None:
        if not callable(function):
            raise PluginError(
                f"guha.quantifier takes a function, and keywords such as name=; got {function!r}."
            )
        update_wrapper(self, function, updated=())
        self.function = function
        self.name = declared.get("name") or getattr(function, "__name__", "")
        if not self.name.isidentifier():
            raise PluginError(f"A quantifier needs a name like a variable's, not {self.name!r}; pass name=.")
        if unknown := declared.keys() - Declarations.__optional_keys__:
            raise PluginError(
                f"Quantifier {self.name!r} declares {min(unknown)!r}; "
                f"choose from {', '.join(Declarations.__annotations__)}."
            )
        self.summary = (inspect.getdoc(function) or "").partition("\n")[0]
        self.formula = declared.get("formula", "")
        self.measure = self._as_measure(declared.get("measure"))
        self.extra_measures = _as_tuple(declared.get("extra_measures", ()))
        self.direction = declared.get("direction")
        self.ordered = declared.get("ordered", False)
        self.bounds = declared.get("bounds", Bounds())
        self.check = declared.get("check")
        classes = declared.get("classes", ())
        self.classes = classes if callable(classes) else self.as_classes(classes)
        self._read_signature()
        self._check_declarations()

    def __call__(self, tables: Tables, *arguments: Any, **named: Any) -> Any:
        with np.errstate(all="ignore"):
            return self.function(tables, *arguments, **named)

    def __repr__(self) -> str:
        return f"<quantifier {self.name}>"

    def __getstate__(self) -> dict[str, Any]:
        pickle_by_value([self.function, *self._functions])
        return vars(self)

    def __deepcopy__(self, memo: object) -> "Quantifier":
        return self  # as a function does, so that a copied task names the same quantifier

    @property
    def is_built_in(self) -> bool:
        return str(self.function.__module__).startswith("quantifiers.")

    def as_classes(self, declared: object) -> tuple[QuantifierClass, ...]:
        classes = _as_tuple(declared)
        if not all(isinstance(each, QuantifierClass) for each in classes):
            raise PluginError(
                f"Quantifier {self.name!r} declares classes={declared!r}; "
                "list classes such as guha.classes.IMPLICATIONAL."
            )
        return classes

    def _as_measure(self, declared: Measure | Function | str | None) -> Measure | None:
        if isinstance(declared, str):
            return Measure(declared)
        return Measure(self.name, declared) if callable(declared) else declared

    def _read_signature(self) -> None:
        signature = list(inspect.signature(self.function).parameters.values())
        if not signature:
            raise PluginError(f"Quantifier {self.name!r} needs a first parameter, for the tables.")
        if [each.name for each in signature[:2]] == ["a", "b"]:
            raise PluginError(
                f"Quantifier {self.name!r} gets the tables in one parameter: write def {self.name}(t, ...), "
                "and t.a, t.b, t.c and t.d for the counts."
            )
        try:
            hints = typing.get_type_hints(self.function, include_extras=True)
        except (NameError, TypeError) as error:
            raise PluginError(
                f"The annotations of quantifier {self.name!r} cannot be read: {error}."
            ) from error
        self.table: type[Tables] = hints.get(signature[0].name, FourFold)
        if self.table not in TABLE_KINDS:
            raise PluginError(
                f"The first parameter of quantifier {self.name!r} gets the tables; "
                "annotate it as guha.FourFold, guha.Sums, guha.Histogram or guha.CrossTable."
            )
        self.parameters = tuple(read_parameter(declared, hints, self.name) for declared in signature[1:])

    def _check_declarations(self) -> None:
        self._functions: list[Function] = []
        for declaration in ("bounds", "classes", "direction", "check"):
            self._note_function(declaration, getattr(self, declaration))
        for measure in filter(None, (self.measure, *self.extra_measures)):
            self._check_measure(measure)
            self._note_function("measure", measure.function, skipped=1)
            self._note_function("higher_is_better", measure.higher_is_better)
            self._note_function("absolute", measure.absolute)
            self._note_function("measure's bounds", measure.bounds, skipped=1)
            self._note_function("optimistic", measure.optimistic, skipped=1)
            if measure.optimistic and self.table is not FourFold:
                raise PluginError(
                    f"Quantifier {self.name!r} judges no four-fold tables, so give its measure "
                    "`bounds` in place of `optimistic`."
                )

    def _check_measure(self, measure: object) -> None:
        if not isinstance(measure, Measure) or not isinstance(measure.name, str):
            raise PluginError(
                f"Quantifier {self.name!r} declares the measure {measure!r}; "
                "write guha.Measure(name, function)."
            )
        if not callable(measure.function) and measure.name not in columns_of(self.table):
            raise PluginError(
                f"The measure {measure.name!r} of quantifier {self.name!r} needs a function, as in "
                f"guha.Measure({measure.name!r}, function), since the tables have no value of that name."
            )

    def _note_function(self, declaration: str, function: object, skipped: int = 0) -> None:
        if not callable(function):
            return
        self._functions.append(function)
        if strangers := set(asked_by(function, skipped)) - {parameter.name for parameter in self.parameters}:
            raise PluginError(
                f"The {declaration} function of quantifier {self.name!r} asks for {min(strangers)!r}, "
                "which is not one of the quantifier's parameters."
            )


def asked_by(declared: object, skipped: int = 0) -> tuple[str, ...]:
    """The parameters that a declared function asks for, after the first `skipped`."""
    return tuple(inspect.signature(declared).parameters)[skipped:] if callable(declared) else ()


def _as_tuple(declared: Any) -> tuple[Any, ...]:
    """One item may stand for a list of one."""
    return tuple(declared) if isinstance(declared, Iterable) else (declared,)


@overload
def quantifier(function: Function, /, **declared: Unpack[Declarations]) -> Quantifier: ...
@overload
def quantifier(**declared: Unpack[Declarations]) -> Callable[[Function], Quantifier]: ...
def quantifier(
    function: Function | None = None, /, **declared: Unpack[Declarations]
) -> Quantifier | Callable[[Function], Quantifier]:
    """Make a quantifier of a function that takes a batch of tables and returns a Boolean for each.

    Its other parameters are set by the task, and checked against their annotations. See `Declarations`
    for the keywords, all optional.

    >>> @guha.quantifier
    ... def jaccard(t, least: float):
    ...     return t.a >= least * (t.a + t.b + t.c)
    >>> jaccard(guha.FourFold(a=[6, 2], b=[1, 4], c=[1, 4], d=[2, 0]), least=0.5).tolist()
    [True, False]
    """
    if function is None:
        return lambda function: Quantifier(function, **declared)
    return Quantifier(function, **declared)
