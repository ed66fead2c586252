"""Public expression data, as samples × genes arrays, and their reference results.

golub (Golub et al. 1999), bladder (Dyrskjøt et al. 2004) and all (Chiaretti et al. 2004) come from the
Bioconductor packages multtest, bladderbatch and ALL. bsubtilis is from the Inferelator's compendium.
"""

import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parent.parent
SAMPLES = ROOT.parent / "shared" / "samples"
CACHE = ROOT / "build" / "data"
DEBIAN_R_LIBRARY = "/usr/lib/R/site-library"


class Reference(NamedTuple):
    """With gamma = 1, the OR rule and whole paths; the objective is on the correlation scale."""

    max_neighbors: int
    edges: int
    objective: float


REFERENCE = {
    "golub": Reference(3, 3_479, 898.99083),
    "bladder": Reference(3, 29_847, -5039.00878),
    "all": Reference(6, 34_585, 81.53933),
    "bsubtilis": Reference(20, 19_526, -2114.328),
}

_R_OBJECTS = {  # package, data set, object
    "golub": ("multtest", "golub", "golub"),
    "bladder": ("bladderbatch", "bladderdata", "bladderEset"),
    "all": ("ALL", "ALL", "ALL"),
}
_EXPORT = """
a <- commandArgs(TRUE)
.libPaths(c(.libPaths(), a[5]))
data(list = a[2], package = a[1])
x <- get(a[3])
if (isS4(x)) x <- Biobase::exprs(x)
writeBin(c(nrow(x), as.double(x)), a[4])
"""


class UnavailableError(RuntimeError):
    """The data set is not on this machine."""


def load(name: str) -> np.ndarray:
    if name == "bsubtilis":
        if not SAMPLES.is_dir():
            raise UnavailableError("bsubtilis needs the public sample files (../shared/samples)")
        return pd.read_csv(SAMPLES / "bsubtilis.tsv.gz", sep="\t", index_col=0).to_numpy().T
    path = CACHE / f"{name}.f64"
    if not path.exists():
        _export(name, path)
    values = np.fromfile(path)
    return values[1:].reshape(-1, int(values[0]))


def _export(name: str, path: Path) -> None:
    CACHE.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{os.getpid()}")
    command = [
        "Rscript",
        "-e",
        _EXPORT.strip().replace("\n", "; "),
        *_R_OBJECTS[name],
        partial,
        DEBIAN_R_LIBRARY,
    ]
    if not shutil.which("Rscript") or subprocess.run(command, capture_output=True).returncode:
        raise UnavailableError(f"{name} needs R and the Bioconductor package {_R_OBJECTS[name][0]}")
    partial.replace(path)
