"""Fill-reducing orderings."""

import numpy as np
import scipy.sparse as sp

from pyggm.runtime.arrays import Ints


def minimum_degree(pattern: sp.csr_array) -> Ints:
    """The vertices in elimination order: by SuiteSparse's AMD where it is installed, else by SuperLU's."""
    try:
        from sksparse.amd import amd
    except ImportError:
        return superlu_minimum_degree(pattern)
    return amd(pattern.T).astype(np.int64)


def superlu_minimum_degree(pattern: sp.csr_array) -> Ints:
    """SciPy exposes this ordering only through a factorisation, so ask for one that drops everything."""
    from scipy.sparse.linalg import spilu

    p = pattern.shape[0]
    dominant = sp.csc_array(pattern.T + p * sp.eye_array(p))
    factor = spilu(
        dominant, drop_tol=1, fill_factor=1, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, panel_size=1
    )
    return np.argsort(factor.perm_c)
