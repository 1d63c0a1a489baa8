"""Instructions and unrolled loops that a kernel can't write in Python."""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from hushgraph.kernels.vectors import (
    VECTOR,
    VECTOR_WORDS,
    WORD,
    emit_address,
    emit_call,
    intrinsic,
)

TILE_VECTORS = 8


def _load_vector(builder: Any, words: Any, offset: Any) -> Any:
    pointer = builder.bitcast(builder.gep(words, [offset]), VECTOR.as_pointer())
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
        address = emit_address(context, builder, array, arguments, cgutils.int8_t)
        read, keep, as_data = (cgutils.int32_t(value) for value in (0, 3, 1))
        emit_call(builder, "llvm.prefetch.p0", ir.VoidType(), address, read, keep, as_data)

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
        outcomes = [(VECTOR(None), builder.block)]
        for width in range(1, TILE_VECTORS + 1):
            case = builder.append_basic_block()
            switch.add_case(WORD(width), case)
            builder.position_at_end(case)
            sums = _emit_loop(builder, row_words, tile_words, arguments[3], width, done)
            outcomes.append((sums, builder.block))
        builder.position_at_end(done)
        total = builder.phi(VECTOR)
        for sums, block in outcomes:
            total.add_incoming(sums, block)
        return emit_call(builder, "llvm.vector.reduce.add.v8i64", WORD, total)

    return types.int64(rows, types.int64, tile, types.uint64, types.int64), emit


def _emit_loop(builder: Any, row: Any, tile: Any, mask: Any, width: int, done: Any) -> Any:
    offsets = [WORD(vector * VECTOR_WORDS) for vector in range(width)]
    own = [_load_vector(builder, row, offset) for offset in offsets]
    entry, loop = builder.block, builder.append_basic_block()
    builder.branch(loop)
    builder.position_at_end(loop)
    left, sums = builder.phi(WORD), builder.phi(VECTOR)

    lowest = builder.cttz(left, cgutils.true_bit)
    other = builder.gep(tile, [builder.mul(lowest, WORD(TILE_VECTORS * VECTOR_WORDS))])
    next_sums = sums
    for vector, offset in zip(own, offsets, strict=True):
        common = builder.and_(vector, _load_vector(builder, other, offset))
        next_sums = builder.add(next_sums, emit_call(builder, "llvm.ctpop.v8i64", VECTOR, common))
    next_left = builder.and_(left, builder.sub(left, WORD(1)))

    left.add_incoming(mask, entry)
    left.add_incoming(next_left, loop)
    sums.add_incoming(VECTOR(None), entry)
    sums.add_incoming(next_sums, loop)
    builder.cbranch(builder.icmp_unsigned("!=", next_left, WORD(0)), loop, done)
    return next_sums
