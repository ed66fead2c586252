"""The scan's innermost loop: 16-bit inner products of a few predictors with a panel of residuals.

BLAS has no integer product, and would write every result to memory for a second pass to read. Here the sums
stay in registers, and all that comes out is which residuals deserve a closer look. The loop is spelt out in
vector operations, because numba's own vectoriser will not hold a tile in registers.
"""

import os
from functools import partial, reduce
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from pyggm.runtime.arrays import Floats, Ints

_FEATURES = os.environ.get("NUMBA_CPU_FEATURES", binding.get_host_cpu_features().flatten()).split(",")

# x86 has an instruction that multiplies and adds two neighbouring samples. Elsewhere LLVM picks its own.
_PAIRED: str | None
if "+avx512bw" in _FEATURES:
    _PAIRED, _LANES, _VECTORS = "llvm.x86.avx512.pmaddw.d.512", 16, 4
elif "+avx2" in _FEATURES:
    _PAIRED, _LANES, _VECTORS = "llvm.x86.avx2.pmadd.wd", 8, 2
else:
    _PAIRED, _LANES, _VECTORS = None, 8, 2

PREDICTORS, RESIDUALS = 6, _LANES * _VECTORS  # A tile of sums, which fills three quarters of the registers.
SAMPLES = 2 if _PAIRED else 1  # In a group: what one instruction takes from each residual.
SCALE = 2**15 - 1  # The length that vectors are given. By Cauchy–Schwarz, no sum overflows 32 bits.

_INT, _MASK = ir.IntType(32), ir.IntType(64)
_SUMS = ir.VectorType(_INT, _LANES)
_FACTORS = ir.VectorType(ir.IntType(16), _LANES * SAMPLES)
_GROUP = ir.IntType(16 * SAMPLES)


def rounded(unit_rows: Floats) -> Ints:
    """The rows times SCALE, padded with zeros to whole tiles on any processor."""
    p, samples = unit_rows.shape
    out = np.zeros((p + -p % PREDICTORS, samples + samples % 2), np.int16)
    scaled = unit_rows * SCALE
    out[:p, :samples] = np.rint(scaled, out=scaled)
    return out


@intrinsic
def multiply(typing: Any, rows: Any, panel: Any, floors: Any, groups: Any, out: Any) -> Any:
    """Sets bit b if some |row j · residual b| reaches floors[b]. If any does, they all go to out[j, b].

    All but `groups` are pointers. A row is groups × SAMPLES, and the panel groups × RESIDUALS × SAMPLES.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rows, panel, floors, groups, out = arguments
        larger = partial(_larger, builder)
        sizes = [larger(total, builder.neg(total)) for total in _sums(builder, rows, panel, groups)]
        reached = _MASK(0)
        for v in range(_VECTORS):
            floor = _load(builder, floors, _SUMS, _INT(v))
            lanes = builder.icmp_signed(">=", reduce(larger, sizes[v::_VECTORS]), floor)
            bits = builder.zext(builder.bitcast(lanes, ir.IntType(_LANES)), _MASK)
            reached = builder.or_(reached, builder.shl(bits, _MASK(v * _LANES)))
        with builder.if_then(cgutils.is_not_null(builder, reached), likely=False):
            for place, size in enumerate(sizes):
                builder.store(size, _element(builder, out, _SUMS, _INT(place)), align=4)
        return reached

    return types.int64(rows, panel, floors, groups, out), generate


def _sums(builder: Any, rows: Any, panel: Any, groups: Any) -> list[Any]:
    """The tile, by predictor and then vector."""
    sums = [cgutils.alloca_once_value(builder, _SUMS(None)) for _ in range(PREDICTORS * _VECTORS)]
    with cgutils.for_range(builder, groups) as loop:
        group = _element(builder, panel, _FACTORS, builder.mul(loop.index, groups.type(_VECTORS)))
        residuals = [_load(builder, group, _FACTORS, _INT(v)) for v in range(_VECTORS)]
        for j in range(PREDICTORS):
            place = builder.add(builder.mul(groups, groups.type(j)), loop.index)
            row = _broadcast(builder, _load(builder, rows, _GROUP, place))
            for total, vector in zip(sums[j * _VECTORS :], residuals, strict=False):
                builder.store(builder.add(builder.load(total), _products(builder, row, vector)), total)
    return [builder.load(total) for total in sums]


def _element(builder: Any, pointer: Any, kind: ir.Type, index: Any) -> Any:
    return builder.gep(builder.bitcast(pointer, kind.as_pointer()), [index])


def _load(builder: Any, pointer: Any, kind: ir.Type, index: Any) -> Any:
    return builder.load(_element(builder, pointer, kind, index), align=2)


def _broadcast(builder: Any, group: Any) -> Any:
    first = builder.insert_element(ir.VectorType(_GROUP, _LANES)(None), group, _INT(0))
    return builder.bitcast(builder.shuffle_vector(first, first, _SUMS(None)), _FACTORS)


def _products(builder: Any, left: Any, right: Any) -> Any:
    if _PAIRED is None:
        return builder.mul(builder.sext(left, _SUMS), builder.sext(right, _SUMS))
    prototype = ir.FunctionType(_SUMS, [_FACTORS, _FACTORS])
    return builder.call(cgutils.get_or_insert_function(builder.module, prototype, _PAIRED), [left, right])


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.icmp_signed(">", left, right), left, right)
