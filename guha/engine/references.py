"""Named tuples of arrays pass from kernel to kernel by reference.

numba would take each apart into a hundred numbers at every call, and put it together again. Inlining removes
either way of passing, so only the time to compile differs. A kernel reads such a tuple by its fields' names.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, lower_cast, lower_getattr_generic, models, register_model


class _Reference(types.Type):  # type: ignore[misc]
    def __init__(self, whole: Any) -> None:
        self.whole = whole
        super().__init__(f"{whole.instance_class.__name__}Reference")

    @property
    def key(self) -> Any:
        return self.whole

    def can_convert_from(self, _: object, other: object) -> Any:
        return Conversion.safe if other == self.whole else None


def as_passed(argument: Any) -> Any:
    """The type in which a kernel takes an argument. A constant is not worth a version of its own."""
    if isinstance(argument, types.BaseNamedTuple) and any(isinstance(each, types.Array) for each in argument):
        return _Reference(argument)
    return types.unliteral(argument)


register_model(_Reference)(models.OpaqueModel)


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = _Reference

    def generic_resolve(self, reference: _Reference, name: str) -> Any:
        return dict(zip(reference.whole.fields, reference.whole, strict=True)).get(name)


def _refer(_: object, builder: Any, _whole: object, _reference: object, value: Any) -> Any:
    return builder.bitcast(cgutils.alloca_once_value(builder, value), cgutils.voidptr_t)


def _read_field(context: Any, builder: Any, reference: _Reference, address: Any, name: str) -> Any:
    whole = builder.bitcast(address, context.get_value_type(reference.whole).as_pointer())
    return builder.load(cgutils.gep_inbounds(builder, whole, 0, reference.whole.fields.index(name)))


lower_cast(types.BaseNamedTuple, _Reference)(_refer)
lower_getattr_generic(_Reference)(_read_field)
