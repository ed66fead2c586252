"""ΣVΣ on a sparse pattern, for a dense Σ and a V on that pattern: O(nnz·m) rather than O(m³).

Σ is cut into strips of columns, each one `Lanes` wide, so that a strip stays in cache while the whole
pattern passes over it. A strip is first read in order, which is faster than the pattern's order would fetch
it. The first pass forms ΣV, in strips too; the second takes its inner products with Σ.
"""

import numpy as np
from numpy.typing import DTypeLike

from pyggm.chordal.pattern import Pattern
from pyggm.runtime import threads
from pyggm.runtime.arrays import Floats, Ints
from pyggm.runtime.compiling import kernel
from pyggm.runtime.intrinsics import (
    LANE_BYTES,
    aligned_zeros,
    at,
    bring_into_cache,
    lane_sum,
    load,
    multiply_add,
    store,
    transpose,
    zero_lanes,
)

_SMALLEST_SHARED = 384


class Sandwich:
    def __init__(self, sigma: Floats, pattern: Pattern, dtype: DTypeLike) -> None:
        """`sigma` is column-major. The pattern's entries go column by column."""
        width = LANE_BYTES // np.dtype(dtype).itemsize
        count = -(-pattern.size // width)
        self._pattern = pattern
        self._column_start = np.searchsorted(pattern.columns, np.arange(pattern.size + 1))
        self._strips = aligned_zeros((count, count * width, width), dtype)
        self._product = aligned_zeros(self._strips.shape, dtype)
        self._shared = pattern.size >= _SMALLEST_SHARED
        threads.share(_cut_into_strips, sigma, self._strips, worthwhile=self._shared)

    def __call__(self, entries: Floats) -> Floats:
        strips, product, rows = self._strips, self._product, self._pattern.both_triangles
        values = entries.astype(strips.dtype)[rows.entries]
        tiles = aligned_zeros((threads.count(), strips.shape[2] ** 2), strips.dtype)
        threads.share(
            _multiply, strips, rows.start, rows.columns, values, tiles, product, worthwhile=self._shared
        )
        sums = np.zeros((threads.count(), len(entries)))
        lower = self._column_start, self._pattern.rows
        threads.share(_inner_products, strips, product, *lower, sums, worthwhile=self._shared)
        return sums.sum(axis=0)


def _cut_into_strips(part: int, parts: int, sigma: Floats, strips: Floats) -> None:
    count, _, width = strips.shape
    for strip in range(part, count, parts):
        columns = sigma.T[:, strip * width : (strip + 1) * width]  # Σ' = Σ, and it is row-major
        strips[strip, : len(sigma), : columns.shape[1]] = columns


@kernel
def _multiply(
    part: int,
    parts: int,
    strips: Floats,
    start: Ints,
    columns: Ints,
    values: Floats,
    tiles: Floats,
    product: Floats,
) -> None:
    """Rows of VΣ are sums of rows of a strip. Each square tile of them is stored transposed, giving ΣV."""
    count, height, width = strips.shape
    tile_offset, where, weights = part * width * width, at(columns, 0), at(values, 0)
    for strip in range(part, count, parts):
        bring_into_cache(strips[strip])
        for band in range(count):
            for r in range(width):
                total, i = zero_lanes(strips), band * width + r
                if i < len(start) - 1:
                    for entry in range(start[i], start[i + 1]):
                        row = load(at(strips, (strip * height + where[entry]) * width))
                        total = multiply_add(weights[entry], row, total)
                store(at(tiles, tile_offset + r * width), total)
            transpose(at(tiles, tile_offset), at(product, (band * height + strip * width) * width))


@kernel
def _inner_products(
    part: int, parts: int, strips: Floats, product: Floats, start: Ints, rows: Ints, sums: Floats
) -> None:
    """(ΣVΣ)_ij is row i of Σ times row j of ΣV, summed strip by strip."""
    count, height, width = strips.shape
    where, totals, zero = at(rows, 0), at(sums, part * sums.shape[1]), zero_lanes(strips)
    for strip in range(part, count, parts):
        bring_into_cache(strips[strip])
        for j in range(len(start) - 1):
            right = load(at(product, (strip * height + j) * width))
            for entry in range(start[j], start[j + 1]):
                left = load(at(strips, (strip * height + where[entry]) * width))
                totals[entry] += lane_sum(multiply_add(left, right, zero))
