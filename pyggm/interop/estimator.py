"""The scikit-learn estimator."""

from typing import Any, Self

import numpy as np

from pyggm.api import fit
from pyggm.api.options import Options
from pyggm.data.settings import DataSettings
from pyggm.runtime.arrays import Floats
from pyggm.runtime.optional import require
from pyggm.runtime.progress import Progress
from pyggm.selection import SelectionSettings
from pyggm.solvers import SolverSettings

try:
    from sklearn.base import BaseEstimator
    from sklearn.utils import validation
except ImportError:  # help(pyggm) looks up every name, and must work without scikit-learn.

    class BaseEstimator:  # type: ignore[no-redef]
        def __new__(cls, **parameters: Any) -> Any:
            require("sklearn.base", "SparseGGM", "scikit-learn")


class SparseGGM(BaseEstimator):
    """A sparse Gaussian graphical model, with the methods of scikit-learn's covariance estimators.

    The parameters are those of `pyggm.fit`, but for `data_transform`: it is `transform` there, a name that
    would make scikit-learn take this for a transformer.

    Attributes:
        model_: the GraphicalModel.
        precision_: its precision matrix, which is sparse.
        location_: the mean of each feature.
        n_iter_: the solver's iterations.
    """

    def __init__(
        self,
        *,
        gamma: float = SelectionSettings.gamma,
        method: str = SelectionSettings.method,
        engine: str = SelectionSettings.engine,
        rule: str = SelectionSettings.rule,
        max_neighbors: int | None = None,
        patience: int | None = SelectionSettings.patience,
        graph: Any = None,
        required: Any = None,
        forbidden: Any = None,
        remove_factors: int = DataSettings.remove_factors,
        data_transform: str | None = None,
        missing: str = DataSettings.missing,
        solver: str = SolverSettings.solver,
        tol: float = SolverSettings.tol,
        max_iter: int | None = None,
        ridge: float = SolverSettings.ridge,
        n_jobs: int | None = None,
        progress: Progress = Options.progress,
    ) -> None:
        self.gamma, self.method, self.engine, self.rule = gamma, method, engine, rule
        self.max_neighbors, self.patience = max_neighbors, patience
        self.graph, self.required, self.forbidden = graph, required, forbidden
        self.remove_factors, self.data_transform, self.missing = remove_factors, data_transform, missing
        self.solver, self.tol, self.max_iter, self.ridge = solver, tol, max_iter, ridge
        self.n_jobs, self.progress = n_jobs, progress

    def fit(self, X: Any, y: Any = None, design: Any = None) -> Self:
        """Select the graph and fit it. `y` is ignored, and `design` holds covariates to regress out."""
        arguments = self.get_params(deep=False)
        arguments["transform"] = arguments.pop("data_transform")
        data = self._checked(X, reset=True, ensure_min_samples=3)
        self.model_ = fit(data, design=design, variables="columns", **arguments)
        self.precision_, self.location_ = self.model_.precision, self.model_.mean
        self.n_iter_ = self.model_.convergence.iterations
        return self

    def get_precision(self) -> Any:
        validation.check_is_fitted(self)
        return self.precision_

    def score(self, X: Any, y: Any = None, design: Any = None) -> float:
        """The mean log-likelihood of a sample."""
        return float(np.nanmean(self.score_samples(X, design)))

    def score_samples(self, X: Any, design: Any = None) -> Floats:
        """The log-likelihood of each sample."""
        validation.check_is_fitted(self)
        return self.model_.score_samples(self._checked(X, reset=False), design).to_numpy(copy=True)

    def mahalanobis(self, X: Any, design: Any = None) -> Floats:
        """Each sample's squared Mahalanobis distance."""
        validation.check_is_fitted(self)
        return self.model_.mahalanobis(self._checked(X, reset=False), design).to_numpy(copy=True)

    def _checked(self, X: Any, **checks: Any) -> Any:
        """A table with feature names goes on as it is, since `fit` uses its labels and `attrs`."""
        finite = "allow-nan" if self.missing != "error" else True
        array = validation.validate_data(
            self, X, accept_sparse=("csr", "csc"), ensure_all_finite=finite, **checks
        )
        return X if hasattr(self, "feature_names_in_") and hasattr(X, "columns") else array

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse, tags.input_tags.allow_nan = True, self.missing != "error"
        return tags
