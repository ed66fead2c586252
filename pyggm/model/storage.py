"""The layout of a saved model.

Every key is spelled out, so that renaming something in the code cannot change the format. Users' text
appears only in values. A later format may add keys, and must go on reading these.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pyggm import network
from pyggm.data.design import Design, Term
from pyggm.data.recipe import Moments, Recipe
from pyggm.data.settings import DataSettings
from pyggm.data.transforms import Transform
from pyggm.graph import Graph
from pyggm.model.gaussian import Gaussian
from pyggm.solvers import Convergence, SolverSettings

Tree = dict[str, Any]

_DATA_SETTINGS = ("variables", "layer", "transform", "missing", "top_variable", "remove_factors")
_TRANSFORM = ("counts", "ranked", "whole", "depth", "by_depth", "reference")
_MOMENTS = ("mean", "scale", "slopes", "centre", "loadings", "weights")
_SOLVER = ("solver", "tol", "max_iter", "ridge")
_CONVERGENCE = ("converged", "residual", "iterations", "gradients", "hessian_products", "residuals")


def _attributes(holder: Any, keys: tuple[str, ...]) -> Tree:
    return {key: getattr(holder, key) for key in keys}


def _encode_values(values: pd.Index | pd.Series) -> Any:
    """Numbers as an array, and text as a list with null for what is missing."""
    if values.dtype.kind in "biuf":
        return values.to_numpy()
    return values.to_numpy(object, na_value=None).tolist()


def _decode_column(values: Any) -> Any:
    return pd.Series(values, dtype=str).array if isinstance(values, list) else values


def encode_graph(graph: Graph) -> Tree:
    columns = () if graph.annotation is None else graph.annotation.items()
    return {
        "names": _encode_values(graph.names),
        "edges": network.upper_triangle(graph.adjacency)[:2],
        "required": network.upper_triangle(graph.required)[:2],
        "annotation": [{"heading": heading, "values": _encode_values(column)} for heading, column in columns],
        "excluded": {"positions": list(graph.reasons), "reasons": list(graph.reasons.values())},
        "selection": graph.settings,
        "at_limit": graph.at_limit,
    }


def decode_graph(tree: Tree) -> Graph:
    names = pd.Index(tree["names"])
    columns = {column["heading"]: _decode_column(column["values"]) for column in tree["annotation"]}
    return Graph.assemble(
        names,
        network.from_pairs(tree["edges"][0], tree["edges"][1], len(names)),
        pd.DataFrame(columns, index=names) if columns else None,
        dict(zip(tree["excluded"]["positions"], tree["excluded"]["reasons"], strict=True)),
        tree["selection"],
        tree["at_limit"],
        network.from_pairs(tree["required"][0], tree["required"][1], len(names)),
    )


def _encode_recipe(recipe: Recipe) -> Tree:
    narrowed = len(recipe.chosen) < len(recipe.inputs)
    return {
        "settings": _attributes(recipe.settings, _DATA_SETTINGS),
        "inputs": _encode_values(recipe.inputs) if narrowed else None,
        "chosen": recipe.chosen if narrowed else None,
        "transform": _attributes(recipe.transform, _TRANSFORM),
        "terms": [{"name": term.name, "levels": term.levels} for term in recipe.design.terms],
        "design": recipe.design.matrix,
        "moments": _attributes(recipe.moments, _MOMENTS),
    }


def _decode_recipe(tree: Tree, names: pd.Index) -> Recipe:
    narrowed = tree["inputs"] is not None
    terms = [
        Term(term["name"], None if term["levels"] is None else tuple(term["levels"]))
        for term in tree["terms"]
    ]
    return Recipe(
        DataSettings(**tree["settings"]),
        pd.Index(tree["inputs"]) if narrowed else names,
        tree["chosen"] if narrowed else np.arange(len(names)),
        Transform(**tree["transform"]),
        Design(tuple(terms), tree["design"]),
        Moments(**tree["moments"]),
    )


def encode_model(
    graph: Graph,
    n_samples: int,
    n_parameters: int,
    log_likelihood: float,
    convergence: Convergence,
    recipe: Recipe,
    gaussian: Gaussian,
    solver: SolverSettings,
) -> Tree:
    # The precision is on the correlation scale, in CSR form, over the kept variables in order of name.
    standard = gaussian.standard
    return {
        "graph": encode_graph(graph),
        "preparation": _encode_recipe(recipe),
        "estimate": {
            "precision": {"data": standard.data, "indices": standard.indices, "indptr": standard.indptr},
            "log_determinant": gaussian.log_determinant,
            "log_likelihood": log_likelihood,
            "n_samples": n_samples,
            "n_parameters": n_parameters,
            "settings": _attributes(solver, _SOLVER),
            "convergence": _attributes(convergence, _CONVERGENCE),
        },
    }


def decode_model(tree: Tree) -> dict[str, Any]:
    """The arguments of `encode_model`."""
    graph, estimate = decode_graph(tree["graph"]), tree["estimate"]
    recipe, solver = _decode_recipe(tree["preparation"], graph.names), SolverSettings(**estimate["settings"])
    parts = tuple(estimate["precision"][part] for part in ("data", "indices", "indptr"))
    standard = sparse.csr_array(parts, shape=(len(graph.kept), len(graph.kept)))
    convergence = estimate["convergence"] | {"residuals": tuple(estimate["convergence"]["residuals"])}
    return {
        "graph": graph,
        "n_samples": estimate["n_samples"],
        "n_parameters": estimate["n_parameters"],
        "log_likelihood": estimate["log_likelihood"],
        "convergence": Convergence(**convergence),
        "recipe": recipe,
        "gaussian": Gaussian.of(
            standard, estimate["log_determinant"], solver.ridge, recipe.moments, graph.kept
        ),
        "solver": solver,
    }
