"""SciPy's BLAS and LAPACK, callable from kernels with their Fortran arguments.

The routines are linked by name rather than by address, which lets numba cache the callers.
"""

from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import get_cython_function_address, intrinsic

LEFT, RIGHT, LOWER, WHOLE, PLAIN, TRANSPOSED, NON_UNIT = (np.uint8(ord(flag)) for flag in "LRLANTN")


def _routine(library: str, name: str) -> Any:
    symbol = f"pyggm_{name}"
    binding.add_symbol(symbol, get_cython_function_address(f"scipy.linalg.cython_{library}", name))

    def by_reference(context: Any, builder: Any, value: Any, kind: Any) -> Any:
        if isinstance(kind, types.Integer) and kind.bitwidth > 8:
            value = context.cast(builder, value, kind, types.int32)
        if not isinstance(kind, types.CPointer):
            value = cgutils.alloca_once_value(builder, value)
        return builder.bitcast(value, cgutils.voidptr_t)

    @intrinsic
    def call(typing: Any, *kinds: Any) -> Any:
        """Matrices are pointers. LAPACK's last argument, `info`, is returned instead of passed."""

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            values = cgutils.unpack_tuple(builder, arguments[0])
            references = [by_reference(context, builder, *pair) for pair in zip(values, kinds, strict=True)]
            info = cgutils.alloca_once_value(builder, ir.IntType(32)(0))
            if name.startswith("dpo"):
                references.append(builder.bitcast(info, cgutils.voidptr_t))
            prototype = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t] * len(references))
            builder.call(cgutils.get_or_insert_function(builder.module, prototype, symbol), references)
            return builder.load(info)

        return types.int32(types.StarArgTuple.from_types(kinds)), generate

    return call


gemm, symm, syrk, syr2k, trsm = (
    _routine("blas", f"d{name}") for name in ("gemm", "symm", "syrk", "syr2k", "trsm")
)
lacpy, potrf, potri = (_routine("lapack", f"d{name}") for name in ("lacpy", "potrf", "potri"))
