"""How often each edge is selected from a part of the samples."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pyggm.api.steps import find_graph
from pyggm.data.settings import whole_number
from pyggm.errors import InputError
from pyggm.graph import Graph
from pyggm.inference.resampling import distinct_samples, options_for_resampling, part_of
from pyggm.runtime import progress, threads
from pyggm.runtime.arrays import Ints

_SMALL = 1 << 33  # products in one step of a selection: up to here a thread takes a whole subsample


def stability(
    data: Any, *, subsamples: int = 50, fraction: float = 0.5, seed: Any = 0, **arguments: Any
) -> pd.DataFrame:
    """The share of subsamples, drawn without replacement, from which each edge is selected.

    Each subsample is transformed and regressed on the design anew. A variable that cannot be modelled in one,
    such as one that is constant there, has no edges in it.

    Args:
        fraction: the share of the samples in each subsample.
        seed: for the subsamples; None draws new ones each time.
        arguments: any of those of `select_graph`, such as `gamma`, `n_jobs` or a Dask `client`.

    Returns:
        `source`, `target` and `frequency` for every edge that was selected at all, most frequent first.
    """
    count = whole_number(subsamples, "subsamples", 1)
    if not (isinstance(fraction, Real) and 0 < fraction < 1):
        raise InputError(f"fraction must lie between 0 and 1, not {fraction!r}.")
    options, generator = options_for_resampling(arguments), np.random.default_rng(seed)
    with options.running():
        dataset = options.prepare(data)
        numbers = distinct_samples(dataset)
        n, p = int(numbers.max()) + 1, len(dataset.names)
        size = int(np.clip(round(fraction * n), 1, n - 1))
        draws = [
            np.flatnonzero(np.isin(numbers, generator.choice(n, size, replace=False))) for _ in range(count)
        ]

        def selected(samples: Ints) -> sparse.csr_array:
            with progress.showing(False):
                return find_graph(part_of(dataset, samples, "Raise fraction."), options).adjacency

        # A large selection keeps every thread busy by itself, and lars and Dask have workers of their own.
        side_by_side = options.selection.engine == "native" and options.client is None and p * p * n < _SMALL
        votes = sparse.csr_array((p, p), dtype=np.int64)
        with progress.bar("Subsampling", count, "subsamples") as bar:
            for adjacency in (threads.imap if side_by_side else map)(selected, draws):
                votes = votes + adjacency
                bar.update()
    frequencies = sparse.csr_array((votes.data / count, votes.indices, votes.indptr), votes.shape)
    return Graph.assemble(dataset.names, votes > 0, dataset.annotation).edge_table(frequencies, "frequency")
