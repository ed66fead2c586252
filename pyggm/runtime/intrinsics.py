"""Raw pointers and register-wide vectors for kernels.

LLVM will not keep a running sum of rows in registers unless it is written as one value. `Lanes` is that
value: `LANE_BYTES` of floats, which LLVM splits over whatever vector registers the processor has.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model
from numpy.typing import DTypeLike

from pyggm.runtime.arrays import Floats

LANE_BYTES = 256
_CACHE_LINE = 64
_REORDER = ("reassoc", "contract", "nsz")


class Lanes(types.Type):
    def __init__(self, dtype: types.Float, size: int = LANE_BYTES) -> None:
        self.dtype = dtype
        self.count = 8 * size // dtype.bitwidth
        super().__init__(f"Lanes({dtype}, {size})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


@intrinsic
def at(typing: Any, array: Any, offset: Any) -> Any:
    """A pointer to element `offset` of a contiguous array. Indexing it has no test for negative indices."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = context.make_array(array)(context, builder, arguments[0]).data
        return builder.gep(start, [context.cast(builder, arguments[1], offset, types.intp)])

    return types.CPointer(array.dtype)(array, offset), generate


@intrinsic
def zero_lanes(typing: Any, array: Any) -> Any:
    """Zeros of the array's element type."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return ir.Constant(context.get_value_type(signature.return_type), None)

    return Lanes(array.dtype)(array), generate


def _loader(size: int) -> Any:
    @intrinsic
    def load(typing: Any, pointer: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            vector = context.get_value_type(signature.return_type)
            return builder.load(builder.bitcast(arguments[0], vector.as_pointer()), align=4)

        return Lanes(pointer.dtype, size)(pointer), generate

    return load


load, load_cache_line = _loader(LANE_BYTES), _loader(_CACHE_LINE)


@intrinsic
def store(typing: Any, pointer: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[1], builder.bitcast(arguments[0], arguments[1].type.as_pointer()), align=4)

    return types.none(pointer, lanes), generate


@intrinsic
def bring_into_cache(typing: Any, block: Any) -> Any:
    """Read a byte of each line of a contiguous array. Mere prefetches, so many at once, would be dropped."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(block)(context, builder, arguments[0])
        start, size = (
            builder.bitcast(array.data, cgutils.voidptr_t),
            builder.mul(array.nitems, array.itemsize),
        )
        with cgutils.for_range_slice(builder, size.type(0), size, size.type(_CACHE_LINE)) as (offset, _):
            builder.load_atomic(builder.gep(start, [offset]), "monotonic", 1)  # which LLVM may not remove

    return types.none(block), generate


@intrinsic
def multiply_add(typing: Any, factor: Any, lanes: Any, addend: Any) -> Any:
    """factor × lanes + addend, where `factor` is a number or more lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right, total = arguments
        if not isinstance(factor, Lanes):
            empty, index = ir.Constant(right.type, None), ir.IntType(32)
            first = builder.insert_element(empty, context.cast(builder, left, factor, lanes.dtype), index(0))
            left = builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(index, lanes.count), None))
        return builder.fadd(builder.fmul(left, right, flags=_REORDER), total, flags=_REORDER)

    return lanes(factor, lanes, addend), generate


@intrinsic
def lane_sum(typing: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = arguments[0].type
        name = f"llvm.vector.reduce.fadd.v{lanes.count}f{lanes.dtype.bitwidth}"
        prototype = ir.FunctionType(vector.element, [vector.element, vector])
        reduce = cgutils.get_or_insert_function(builder.module, prototype, name)
        return builder.call(reduce, [vector.element(0), arguments[0]], fastmath=_REORDER)

    return lanes.dtype(lanes), generate


@intrinsic
def transpose(typing: Any, source: Any, destination: Any) -> Any:
    """Copy a square tile whose rows are one `Lanes` each, transposed, eight by eight in registers."""
    width, side, index = Lanes(source.dtype).count, 8, ir.IntType(32)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(context.get_value_type(source.dtype), side)

        def piece(tile: Any, band: Any, row: int, column: Any) -> Any:
            start = builder.add(builder.mul(band, index(side * width)), builder.mul(column, index(side)))
            return builder.bitcast(
                builder.gep(tile, [builder.add(start, index(row * width))]), vector.as_pointer()
            )

        def interleave(left: Any, right: Any, half: int) -> Any:
            picks = [half * side // 2 + k // 2 + side * (k % 2) for k in range(side)]
            return builder.shuffle_vector(left, right, ir.Constant(ir.VectorType(index, side), picks))

        blocks = index(width // side)
        with cgutils.for_range(builder, blocks) as across, cgutils.for_range(builder, blocks) as down:
            rows = [
                builder.load(piece(arguments[0], down.index, r, across.index), align=4) for r in range(side)
            ]
            for _ in range(3):  # log₂(side) perfect shuffles swap the row and column bits of each index
                rows = [interleave(rows[r // 2], rows[r // 2 + side // 2], r % 2) for r in range(side)]
            for r, row in enumerate(rows):
                builder.store(row, piece(arguments[1], across.index, r, down.index), align=4)

    return types.none(source, destination), generate


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> Floats:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    buffer = np.zeros(size + _CACHE_LINE, np.uint8)
    skip = -buffer.ctypes.data % _CACHE_LINE
    return buffer[skip : skip + size].view(dtype).reshape(shape)
