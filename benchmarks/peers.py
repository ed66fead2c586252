"""The graphical lasso's two common implementations. Each returns its seconds, or None at the time cap."""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

CAP_SECONDS = 60

_GLASSO = """
S <- readBin("S", "double", file.size("S") / 8)
dim(S) <- rep(sqrt(length(S)), 2)
zero <- if (file.exists("zero")) matrix(readBin("zero", "integer", file.size("zero") / 4), ncol = 2)
rho <- as.numeric(commandArgs(TRUE))
took <- system.time(fit <- glasso::glasso(S, rho, zero = zero, thr = 1e-4, penalize.diagonal = FALSE))
cat(took[["elapsed"]], sum(fit$wi[upper.tri(S)] != 0))
"""
_SCIKIT_LEARN = """
import sys, time
import numpy as np
from sklearn.covariance import GraphicalLasso
S = np.fromfile("S")
S = S.reshape(round(S.size**0.5), -1)
began = time.perf_counter()
fit = GraphicalLasso(float(sys.argv[1]), covariance="precomputed").fit(S)
print(time.perf_counter() - began, np.count_nonzero(np.triu(fit.precision_, 1)))
"""


class PeerRun(NamedTuple):
    seconds: float
    edges: int


def glasso(data: np.ndarray, penalty: float = 0.0, graph: sp.csr_array | None = None) -> PeerRun | None:
    """With a graph and no penalty, this is the maximum likelihood fit on that graph."""
    return _run(["Rscript", "script", str(penalty)], _GLASSO, data, graph)


def scikit_learn(data: np.ndarray, penalty: float) -> PeerRun | None:
    return _run([sys.executable, "script", str(penalty)], _SCIKIT_LEARN, data, None)


def _run(command: list[str], script: str, data: np.ndarray, graph: sp.csr_array | None) -> PeerRun | None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "script").write_text(script)
        np.corrcoef(np.asarray(data).T).tofile(Path(folder, "S"))
        if graph is not None:
            absent = np.argwhere(np.triu(graph.toarray() == 0, 1)) + 1
            absent.T.astype(np.int32).tofile(Path(folder, "zero"))
        try:
            done = subprocess.run(command, cwd=folder, timeout=CAP_SECONDS, check=True, capture_output=True)
        except subprocess.TimeoutExpired:
            return None
    seconds, edges = done.stdout.split()
    return PeerRun(float(seconds), int(edges))
