"""Eight 64-bit words as one value in a kernel, which LLVM lowers to AVX-512, AVX2 or NEON.

A vector takes &, |, ^, +, −, << and >> word by word, with another vector or with an integer. Loops
that are written so compile far sooner than those that LLVM must vectorize for itself.
"""

from __future__ import annotations

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic as _intrinsic
from numba.extending import lower_builtin, models, register_model, type_callable

intrinsic: Any = _intrinsic  # its annotations keep the context argument, which callers omit

VECTOR_WORDS = 8
WORD = ir.IntType(64)
VECTOR = ir.VectorType(WORD, VECTOR_WORDS)


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("vector")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, VECTOR)


vector = _VectorType()


def emit_call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Call one of LLVM's own functions."""
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def emit_spread(builder: Any, value: Any, lanes: int = VECTOR_WORDS) -> Any:
    """A vector with the value in every lane."""
    first = builder.insert_element(
        ir.VectorType(value.type, lanes)(None), value, cgutils.int32_t(0)
    )
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, lanes)(None))


def emit_address(context: Any, builder: Any, kind: Any, arguments: Any, to: Any) -> Any:
    """Point to a value of the type ``to``. The arguments start with an array and an index."""
    data = context.make_array(kind)(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), to.as_pointer())


@intrinsic
def load(_: Any, array: Any, at: Any) -> Any:
    """The 64 bytes from an index of the flattened array on. The index is not checked."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(emit_address(context, builder, array, arguments, VECTOR), align=1)

    return (vector(array, types.int64), emit) if array.layout == "C" else None


@intrinsic
def store(_: Any, array: Any, at: Any, value: Any) -> Any:
    """Write a vector where `load` would read it."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = emit_address(context, builder, array, arguments, VECTOR)
        builder.store(arguments[2], address, align=1)

    return (types.void(array, types.int64, vector), emit) if array.layout == "C" else None


@intrinsic
def spread(_: Any, word: Any) -> Any:
    """The same word eight times."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return emit_spread(builder, arguments[0])

    return vector(types.int64), emit


@intrinsic
def popcounts(_: Any, words: Any) -> Any:
    """The number of set bits in each word."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return emit_call(builder, "llvm.ctpop.v8i64", VECTOR, *arguments)

    return vector(vector), emit


@intrinsic
def word_sum(_: Any, words: Any) -> Any:
    """The sum of the eight words."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return emit_call(builder, "llvm.vector.reduce.add.v8i64", WORD, *arguments)

    return types.int64(vector), emit


@intrinsic
def any_set(_: Any, words: Any) -> Any:
    """Whether any bit is set."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        merged = emit_call(builder, "llvm.vector.reduce.or.v8i64", WORD, *arguments)
        return builder.icmp_unsigned("!=", merged, WORD(0))

    return types.boolean(vector), emit


@intrinsic
def majority(_: Any, first: Any, second: Any, third: Any) -> Any:
    """The bits that are set in two or three of the vectors: the carry of their sum."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b, c = arguments
        return builder.or_(builder.and_(a, b), builder.and_(builder.xor(a, b), c))

    return vector(vector, vector, vector), emit


@intrinsic
def butterfly(_: Any, array: Any, first: Any, second: Any) -> Any:
    """The sum and the difference of two vectors, read as elements of the array's type."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.VectorType(context.get_value_type(array.dtype), 512 // array.dtype.bitwidth)
        a, b = (builder.bitcast(value, kind) for value in arguments[1:])
        prefix = "f" if isinstance(array.dtype, types.Float) else ""
        both = (getattr(builder, prefix + name)(a, b) for name in ("add", "sub"))
        results = [builder.bitcast(value, VECTOR) for value in both]
        return context.make_tuple(builder, signature.return_type, results)

    return types.UniTuple(vector, 2)(array, vector, vector), emit


@intrinsic
def store_scaled(_: Any, floats: Any, at: Any, integers: Any, source: Any, factor: Any) -> Any:
    """Write eight integers, each times a factor, in single precision. Both arrays are flattened."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        narrow = ir.VectorType(context.get_value_type(integers.dtype), 8)
        wide = ir.VectorType(ir.FloatType(), 8)
        given = emit_address(context, builder, integers, arguments[2:], narrow)
        values = builder.sitofp(builder.load(given, align=1), wide)
        target = emit_address(context, builder, floats, arguments, wide)
        builder.store(builder.fmul(values, emit_spread(builder, arguments[4])), target, align=1)

    return types.void(floats, types.int64, integers, types.int64, types.float32), emit


def _define(operation: Any, instruction: str) -> None:
    @type_callable(operation)
    def _(context: Any) -> Any:
        return lambda left, right: vector if left == vector else None

    @lower_builtin(operation, _VectorType, _VectorType)
    @lower_builtin(operation, _VectorType, types.Integer)
    def _(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = arguments
        if (kind := signature.args[1]) != vector:
            right = emit_spread(builder, context.cast(builder, right, kind, types.int64))
        return getattr(builder, instruction)(left, right)


for _name, _instruction in {
    "and": "and_",
    "or": "or_",
    "xor": "xor",
    "add": "add",
    "sub": "sub",
    "lshift": "shl",
    "rshift": "lshr",
}.items():
    for _form in ("__{}__", "__i{}__"):
        _define(getattr(operator, _form.format(_name)), _instruction)
