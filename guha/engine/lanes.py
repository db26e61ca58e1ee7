"""Eight 64-bit words that kernels treat as one value, and the bit instructions that numba lacks.

numba's own vectoriser gives up on loops as short as ours. LLVM maps `Lanes` onto whatever vectors the
processor has. Arrays are padded to a multiple of `LANES`, since loads and stores check their indices only
under NUMBA_BOUNDSCHECK=1.
"""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from guha.engine.processor import has_pext

LANES = 8
Vector = Any  # a value of the type `Lanes`, which exists only in compiled code

_WORD = ir.IntType(64)
_INDEX = ir.IntType(32)
_VECTOR = ir.VectorType(_WORD, LANES)


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="Lanes")


Lanes = LanesType()
register_model(LanesType)(lambda manager, lanes: models.PrimitiveModel(manager, lanes, _VECTOR))


class _Array(NamedTuple):
    """An array, as the code of an instruction gets it."""

    context: Any
    builder: Any
    array: Any

    def pointer(self, at: Any, count: int = 1) -> Any:
        """To the `count` items from `at` on."""
        if config.BOUNDSCHECK:
            for index in (at, self.builder.add(at, _WORD(count - 1))):
                cgutils.do_boundscheck(self.context, self.builder, index, self.array.nitems)
        return self.builder.gep(self.array.data, [at])

    def vector(self, at: Any) -> Any:
        return self.builder.bitcast(self.pointer(at, LANES), _VECTOR.as_pointer())


def _instruction(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make `emit(builder, *values)` callable from kernels."""

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            values = [
                _Array(context, builder, context.make_array(kind)(context, builder, value))
                if isinstance(kind, types.Array)
                else value
                for kind, value in zip(signature.args, arguments, strict=True)
            ]
            made = emit(builder, *values)
            return context.get_dummy_value() if result is types.void else made

        def typed(*_: Any) -> Any:
            return result(*parameters), generate

        typed.__name__, typed.__wrapped__ = emit.__name__, emit  # type: ignore[attr-defined]
        return intrinsic(typed)

    return define


_Words = types.int64[::1]


def padded(size: int) -> int:
    return (size + LANES - 1) & -LANES


def aligned_words(size: int) -> NDArray[np.int64]:
    """Uninitialised words that begin on a cache line, so that no vector straddles two."""
    spacious = np.empty(size + LANES, np.int64)
    return spacious[-spacious.ctypes.data // 8 % LANES :][:size]


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def _assemble(builder: Any, words: list[Any]) -> Any:
    vector = ir.Constant(_VECTOR, ir.Undefined)
    for lane, word in enumerate(words):
        vector = builder.insert_element(vector, word, _INDEX(lane))
    return vector


def _split(builder: Any, vector: Any) -> list[Any]:
    return [builder.extract_element(vector, _INDEX(lane)) for lane in range(LANES)]


@_instruction(types.int64, types.int64)
def popcount(builder: Any, word: Any) -> Any:
    return builder.ctpop(word)


@_instruction(types.int64, types.int64)
def lowest_bit(builder: Any, word: Any) -> Any:
    return builder.cttz(word, cgutils.true_bit)


@_instruction(types.int64, _Words, types.int64)
def peek(builder: Any, words: _Array, at: Any) -> Any:
    """`words[at]` without the test for a negative index."""
    return builder.load(words.pointer(at))


@_instruction(types.void, _Words, types.int64, types.int64)
def poke(builder: Any, words: _Array, at: Any, word: Any) -> Any:
    builder.store(word, words.pointer(at))


@_instruction(types.void, types.int32[::1], types.int64)
def prefetch(builder: Any, numbers: _Array, at: Any) -> Any:
    address = builder.bitcast(builder.gep(numbers.array.data, [at]), cgutils.voidptr_t)
    for_reading, into_all_caches, as_data = _INDEX(0), _INDEX(3), _INDEX(1)
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, for_reading, into_all_caches, as_data)


@_instruction(Lanes, types.int64)
def repeat(builder: Any, word: Any) -> Any:
    return _assemble(builder, [word] * LANES)


@_instruction(Lanes, _Words, types.int64)
def load(builder: Any, words: _Array, at: Any) -> Any:
    return builder.load(words.vector(at), align=8)


@_instruction(types.void, _Words, types.int64, Lanes)
def store(builder: Any, words: _Array, at: Any, vector: Any) -> Any:
    builder.store(vector, words.vector(at), align=8)


@_instruction(Lanes, _Words, types.int64, _Words, types.int64)
def gather(builder: Any, words: _Array, origin: Any, offsets: _Array, at: Any) -> Any:
    """The words at `origin` plus each of the eight offsets from `offsets[at]` on."""
    first = offsets.pointer(at, LANES)
    steps = [builder.load(builder.gep(first, [_WORD(lane)])) for lane in range(LANES)]
    return _assemble(builder, [builder.load(words.pointer(builder.add(origin, step))) for step in steps])


@_instruction(Lanes, Lanes)
def popcounts(builder: Any, vector: Any) -> Any:
    return _call(builder, f"llvm.ctpop.v{LANES}i64", _VECTOR, vector)


@_instruction(types.int64, Lanes, Lanes)
def at_least(builder: Any, vector: Any, floor: Any) -> Any:
    """One bit for each lane that reaches its floor."""
    return builder.zext(builder.bitcast(builder.icmp_signed(">=", vector, floor), ir.IntType(LANES)), _WORD)


@_instruction(Lanes, Lanes, types.int64)
def chosen(builder: Any, vector: Any, bits: Any) -> Any:
    """The lanes for which the eight lowest bits are set, and 0 in the others."""
    flags = builder.bitcast(builder.trunc(bits, ir.IntType(LANES)), ir.VectorType(ir.IntType(1), LANES))
    return builder.select(flags, vector, ir.Constant(_VECTOR, None))


@_instruction(types.int64, Lanes)
def lane_sum(builder: Any, vector: Any) -> Any:
    return _call(builder, f"llvm.vector.reduce.add.v{LANES}i64", _WORD, vector)


@_instruction(Lanes, Lanes, types.int64)
def pext(builder: Any, vector: Any, mask: Any) -> Any:
    """The bits that `mask` selects from each lane, moved to its low end. Only where `has_pext()`."""
    if not has_pext():
        return vector  # never run, but it has to compile
    words = [_call(builder, "llvm.x86.bmi.pext.64", _WORD, word, mask) for word in _split(builder, vector)]
    return _assemble(builder, words)


def _define_operator(symbol: Any, instruction: str) -> None:
    """Define `lanes op lanes`, and `lanes op integer` for the same integer in every lane."""

    def result_type(left: Any, right: Any) -> Any:
        return Lanes if left == Lanes and right in (Lanes, types.int64) else None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = arguments
        if signature.args[1] != Lanes:
            right = _assemble(builder, [right] * LANES)
        return getattr(builder, instruction)(left, right)

    type_callable(symbol)(lambda context: result_type)
    lower_builtin(symbol, LanesType, types.Any)(generate)


for _symbol, _name in {
    operator.add: "add",
    operator.sub: "sub",
    operator.mul: "mul",
    operator.and_: "and_",
    operator.or_: "or_",
    operator.xor: "xor",
    operator.lshift: "shl",
    operator.rshift: "lshr",
}.items():
    _define_operator(_symbol, _name)
