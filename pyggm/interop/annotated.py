"""Fitting an AnnData, and storing the result in it as scanpy's tools do."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pyggm import network
from pyggm.api import fit
from pyggm.data.containers import as_table
from pyggm.errors import InputError
from pyggm.model import GraphicalModel
from pyggm.runtime.arrays import Ints

_LEFT_OUT = "not among the variables chosen"
# The columns of nodes() that go to .var, and their values for a variable that is not in the model.
_MEASURES = {
    "degree": 0,
    "strength": 0.0,
    "conditional_variance": np.nan,
    "r_squared": np.nan,
    "module": 0,
    "at_limit": False,
    "excluded": _LEFT_OUT,
}


def fit_anndata(
    adata: Any, *, mask_var: Any = None, key_added: str = "ggm", copy: bool = False, **arguments: Any
) -> Any:
    """Fit a model of an AnnData's variables, and store it in `.varp`, `.var` and `.uns`.

    Args:
        mask_var: fit only these variables: a boolean array, or a column of `.var` such as "highly_variable".
        key_added: the key in `.uns`, and the prefix of those in `.varp` and `.var`.
        copy: store the result in a copy, and leave `adata` alone.
        **arguments: those of `fit`, such as `layer` or `design=["batch"]`.

    Returns:
        The GraphicalModel, or with `copy` the new AnnData.
    """
    if not hasattr(adata, "var_names"):
        raise InputError(f"fit_anndata needs an AnnData, not {type(adata).__name__}. Use pyggm.fit.")
    genes = _genes(adata, mask_var, arguments.get("transform"))
    chosen = adata if mask_var is None else adata[:, genes]
    table = as_table(chosen, arguments.get("variables"), arguments.get("layer"), arguments.pop("names", None))
    if table.annotation is not None:  # An earlier run's results are not annotation.
        earlier = [f"{key_added}_{measure}" for measure in _MEASURES]
        table = replace(table, annotation=table.annotation.drop(columns=earlier, errors="ignore"))
    model = fit(table, **arguments)
    if copy:
        adata = adata.to_memory(copy=True)
    _store(model, adata, genes[model.recipe.chosen], key_added)
    return adata if copy else model


def _genes(adata: Any, mask: Any, transform: str | None) -> Ints:
    if mask is None:
        return np.arange(adata.n_vars)
    if transform in ("log-cpm", "log1p"):
        raise InputError(
            "Library sizes need every gene, so mask_var cannot go with a transform of counts. "
            "Use top_variable, or normalise the data first."
        )
    if isinstance(mask, str):
        if mask not in adata.var:
            raise InputError(f"mask_var={mask!r} is not a column of .var.")
        mask = adata.var[mask]
    elif isinstance(mask, pd.Series) and not mask.index.equals(adata.var_names):
        mask = mask.reindex(adata.var_names)
    mask = np.asarray(mask)
    if mask.dtype != bool or mask.shape != (adata.n_vars,) or not mask.any():
        raise InputError(
            f"mask_var must be True or False for each of the {adata.n_vars:,} variables, and not all False."
        )
    return np.flatnonzero(mask)


def _store(model: GraphicalModel, adata: Any, positions: Ints, key: str) -> None:
    """`positions` are those of the model's variables in the AnnData."""
    matrices = {
        "precision": model.precision,
        "partial_correlation": model.partial_correlation,
        "connectivities": abs(model.partial_correlation).multiply(model.graph.adjacency).tocsr(),
    }
    for name, matrix in matrices.items():
        placed = network.renumbered(matrix, positions, adata.n_vars)
        adata.varp[f"{key}_{name}"] = sparse.csr_matrix(placed, copy=True)
    nodes = model.nodes().set_axis(positions)
    for measure, absent in _MEASURES.items():
        column = nodes[measure].reindex(range(adata.n_vars), fill_value=absent).to_numpy()
        labels = measure in ("module", "excluded")
        adata.var[f"{key}_{measure}"] = _categories(column) if labels else column
    adata.uns[key] = {
        "params": {name: value for name, value in model.settings.items() if value is not None},
        "design": np.array([term.name for term in model.recipe.design.terms], str),
        **{f"{name}_key": f"{key}_{name}" for name in matrices},
        "n_samples": model.n_samples,
        "n_edges": model.graph.n_edges,
        "log_likelihood": model.log_likelihood,
    }


def _categories(column: np.ndarray) -> pd.Categorical:
    """Text categories, as scanpy's clusters are, in the order of the values."""
    levels, codes = np.unique(column, return_inverse=True)
    return pd.Categorical.from_codes(codes, pd.Index([str(level) for level in levels], dtype=object))
