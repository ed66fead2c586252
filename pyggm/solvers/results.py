"""What a solver returns."""

from dataclasses import dataclass, field

import scipy.sparse as sp

from pyggm.runtime.arrays import Ints


@dataclass(frozen=True)
class Convergence:
    """`residual` is the largest |S − Σ| on the graph, on the correlation scale; `residuals`, its history."""

    converged: bool
    residual: float
    iterations: int
    gradients: int
    hessian_products: int
    residuals: tuple[float, ...] = field(repr=False)


@dataclass(frozen=True)
class Estimate:
    """On the correlation scale, with objective = tr(K(S + ridge·I)) − log det K."""

    precision: sp.csr_array
    objective: float
    log_determinant: float
    convergence: Convergence


class NoCompletion(ArithmeticError):
    """S on the graph has no positive definite completion. K grows without bound in `variables`."""

    def __init__(self, variables: Ints) -> None:
        super().__init__(variables)
        self.variables = variables
