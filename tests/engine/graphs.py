"""Graphs that exercise thin columns, supernodes and the core, and matrices on them."""

import numpy as np
import scipy.sparse as sp


def symmetric(matrix):
    both = sp.triu(matrix, 1) + sp.tril(matrix, -1).T
    return sp.csr_array((both + both.T) != 0)


def grid(side):
    path = sp.eye_array(side, k=1)
    return symmetric(sp.kron(path, sp.eye_array(side)) + sp.kron(sp.eye_array(side), path))


def random_graph(p, degree, seed=0):
    ends = np.random.default_rng(seed).integers(p, size=(2, int(p * degree / 2)))
    return symmetric(sp.coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(p, p)))


def band(p, width):
    return symmetric(sum(sp.eye_array(p, k=k) for k in range(1, width + 1)))


def cliques(*sizes):
    return symmetric(sp.block_diag([sp.coo_array(np.ones((size, size))) for size in sizes]))


def values_on(graph, seed=0):
    """A symmetric matrix on the graph and the diagonal."""
    rng = np.random.default_rng(seed)
    upper = sp.triu(graph, 1).astype(float)
    upper.data = rng.normal(size=upper.nnz)
    return sp.csr_array(upper + upper.T + sp.diags_array(rng.normal(size=graph.shape[0])))


def precision_on(graph, seed=0):
    matrix = values_on(graph, seed)
    return sp.csr_array(matrix + sp.diags_array(abs(matrix).sum(axis=1) + 0.1))
