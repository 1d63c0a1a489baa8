"""Bit counting in LLVM's portable vectors, which it lowers to AVX-512, AVX2 or NEON."""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic as _intrinsic

intrinsic: Any = _intrinsic  # its annotations keep the context argument, which callers omit

VECTOR_WORDS = 8
TILE_VECTORS = 8

_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, VECTOR_WORDS)


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _load_vector(builder: Any, words: Any, offset: Any) -> Any:
    pointer = builder.bitcast(builder.gep(words, [offset]), _VECTOR.as_pointer())
    return builder.load(pointer, align=8)


@intrinsic
def popcount(_: Any, word: Any) -> Any:
    """The number of set bits in a 64-bit word."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), emit


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading an element into the cache. An index out of range does no harm."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        read, keep, as_data = (cgutils.int32_t(value) for value in (0, 3, 1))
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, read, keep, as_data)

    return types.void(array, types.int64), emit


@intrinsic
def masked_overlap(_: Any, rows: Any, at: Any, tile: Any, mask: Any, vectors: Any) -> Any:
    """Sum popcount(row AND tile row j) over the set bits j of a mask that is not 0.

    The row is ``vectors`` vectors, from 1 to TILE_VECTORS, of the array ``rows`` from word ``at``.
    The tile has 64 rows of TILE_VECTORS vectors. Each width gets its own unrolled loop, which holds
    the row and the sums in registers.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        row_words, tile_words = (
            context.make_array(signature.args[index])(context, builder, arguments[index]).data
            for index in (0, 2)
        )
        row_words = builder.gep(row_words, [arguments[1]])
        done = builder.append_basic_block()
        switch = builder.switch(arguments[4], done)
        outcomes = [(_VECTOR(None), builder.block)]
        for width in range(1, TILE_VECTORS + 1):
            case = builder.append_basic_block()
            switch.add_case(_WORD(width), case)
            builder.position_at_end(case)
            sums = _emit_loop(builder, row_words, tile_words, arguments[3], width, done)
            outcomes.append((sums, builder.block))
        builder.position_at_end(done)
        total = builder.phi(_VECTOR)
        for sums, block in outcomes:
            total.add_incoming(sums, block)
        return _call(builder, "llvm.vector.reduce.add.v8i64", _WORD, total)

    return types.int64(rows, types.int64, tile, types.uint64, types.int64), emit


def _emit_loop(builder: Any, row: Any, tile: Any, mask: Any, width: int, done: Any) -> Any:
    offsets = [_WORD(vector * VECTOR_WORDS) for vector in range(width)]
    own = [_load_vector(builder, row, offset) for offset in offsets]
    entry, loop = builder.block, builder.append_basic_block()
    builder.branch(loop)
    builder.position_at_end(loop)
    left, sums = builder.phi(_WORD), builder.phi(_VECTOR)

    lowest = builder.cttz(left, cgutils.true_bit)
    other = builder.gep(tile, [builder.mul(lowest, _WORD(TILE_VECTORS * VECTOR_WORDS))])
    next_sums = sums
    for vector, offset in zip(own, offsets, strict=True):
        common = builder.and_(vector, _load_vector(builder, other, offset))
        next_sums = builder.add(next_sums, _call(builder, "llvm.ctpop.v8i64", _VECTOR, common))
    next_left = builder.and_(left, builder.sub(left, _WORD(1)))

    left.add_incoming(mask, entry)
    left.add_incoming(next_left, loop)
    sums.add_incoming(_VECTOR(None), entry)
    sums.add_incoming(next_sums, loop)
    builder.cbranch(builder.icmp_unsigned("!=", next_left, _WORD(0)), loop, done)
    return next_sums


@intrinsic
def column_overlaps(_: Any, row: Any, tile: Any, overlaps: Any) -> Any:
    """Write popcount(row AND column) for each of a tile's 64 columns. All three are contiguous.

    Word w of column c is ``tile[w, c]``, so a word of the row meets them all in a few vectors.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        words, columns, results = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        offsets = [_WORD(offset) for offset in range(0, 64, VECTOR_WORDS)]
        sums = [cgutils.alloca_once_value(builder, _VECTOR(None)) for _ in offsets]
        with cgutils.for_range(builder, words.nitems) as loop:
            word = builder.load(builder.gep(words.data, [loop.index]))
            spread = _spread(builder, word, VECTOR_WORDS)
            line = builder.gep(columns.data, [builder.mul(loop.index, _WORD(64))])
            for total, offset in zip(sums, offsets, strict=True):
                common = builder.and_(spread, _load_vector(builder, line, offset))
                count = _call(builder, "llvm.ctpop.v8i64", _VECTOR, common)
                builder.store(builder.add(builder.load(total), count), total)
        for total, offset in zip(sums, offsets, strict=True):
            target = builder.bitcast(builder.gep(results.data, [offset]), _VECTOR.as_pointer())
            builder.store(builder.load(total), target, align=8)

    return types.void(row, tile, overlaps), emit


@intrinsic
def compare_bytes(_: Any, values: Any, at: Any, limit: Any) -> Any:
    """Pack which of the 64 bytes from ``at`` on are below a limit, and which are equal to it."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        kind = ir.VectorType(ir.IntType(8), 64)
        pointer = builder.bitcast(builder.gep(data, [arguments[1]]), kind.as_pointer())
        loaded, limits = builder.load(pointer, align=1), _spread(builder, arguments[2], 64)
        masks = [builder.icmp_unsigned(relation, loaded, limits) for relation in ("<", "==")]
        packed = [builder.bitcast(mask, _WORD) for mask in masks]
        return context.make_tuple(builder, signature.return_type, packed)

    return types.UniTuple(types.uint64, 2)(values, types.int64, types.uint8), emit


def _spread(builder: Any, value: Any, lanes: int) -> Any:
    """A vector with the value in every lane."""
    first = builder.insert_element(
        ir.VectorType(value.type, lanes)(None), value, cgutils.int32_t(0)
    )
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, lanes)(None))
