"""Fill-reducing orderings: the vertices of a graph, in the order to eliminate them."""

import numpy as np
import scipy.sparse as sp

from pyggm.runtime.arrays import Ints

# SuperLU's exact degrees can take minutes on a larger graph, even one that will then be refused as too large.
_MOST_FOR_SUPERLU = 30_000


def fill_reducing_order(graph: sp.csr_array) -> Ints:
    """SuiteSparse's approximate minimum degree where it is installed."""
    try:
        from sksparse.amd import amd
    except ImportError:
        return portable_order(graph)
    return amd(graph.T).astype(np.int64)


def portable_order(graph: sp.csr_array) -> Ints:
    """The same whichever optional libraries are installed."""
    return minimum_degree(graph) if graph.shape[0] <= _MOST_FOR_SUPERLU else nested_dissection(graph)


def minimum_degree(graph: sp.csr_array) -> Ints:
    """SciPy exposes SuperLU's ordering only through a factorisation, so ask for one that drops everything."""
    from scipy.sparse.linalg import spilu

    p = graph.shape[0]
    dominant = sp.csc_array(graph.T + p * sp.eye_array(p))
    factor = spilu(dominant, drop_tol=1, fill_factor=1, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0)
    return np.argsort(factor.perm_c)


def nested_dissection(graph: sp.csr_array) -> Ints:
    import pymetis

    edges = sp.csr_array(graph - sp.diags_array(graph.diagonal()))
    return np.array(pymetis.nested_dissection(pymetis.CSRAdjacency(edges.indptr, edges.indices))[0], np.int64)
