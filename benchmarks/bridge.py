"""The R package: building it, what it adds to Python's time, and the time of each of its functions."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from benchmarks import datasets

SOURCE = datasets.ROOT / "r_bridge"


class Installed(NamedTuple):
    """The tarball, installed in a library of its own in `folder`, and using this Python."""

    folder: Path
    tarball: Path
    environment: dict[str, str]

    def run(self, *command: object) -> str:
        return _run(command, self.folder, self.environment)

    def r(self, code: str, *arguments: object) -> str:
        script = self.folder / "script.R"
        script.write_text(code, "utf-8")
        return self.run("Rscript", script, *arguments)


def _run(command: tuple[object, ...], folder: Path, environment: dict[str, str] | None = None) -> str:
    words = list(map(str, command))
    done = subprocess.run(words, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise RuntimeError(f"{' '.join(words)} failed:\n{done.stdout}\n{done.stderr}")
    return done.stdout


def install(folder: Path, needed: tuple[str, ...] = ()) -> Installed:
    """Raises UnavailableError if R, or one of the packages that are imported or `needed`, is absent."""
    if not shutil.which("Rscript"):
        raise datasets.UnavailableError("R is not installed")
    library = folder / "library"
    library.mkdir()
    # Debian's Bioconductor comes last, so that its older copies of other packages are not used.
    own = _run(("Rscript", "-e", "writeLines(.libPaths())"), folder).splitlines()
    paths = [str(library), *own, datasets.DEBIAN_R_LIBRARY]
    wanted = ("Matrix", "RcppTOML", "reticulate", *needed)
    if absent := [name for name in wanted if not any(Path(path, name).is_dir() for path in paths)]:
        raise datasets.UnavailableError(f"R lacks the packages {', '.join(absent)}")
    environment = os.environ | {"R_LIBS": os.pathsep.join(paths), "RETICULATE_PYTHON": sys.executable}
    _run(("R", "CMD", "build", SOURCE), folder, environment)
    installed = Installed(folder, next(folder.glob("pyggm_*.tar.gz")), environment)
    installed.run("R", "CMD", "INSTALL", f"--library={library}", installed.tarball)
    return installed


_BLADDER_IN_R = """
given <- commandArgs(TRUE)
library(pyggm)
data(bladderdata, package = "bladderbatch")
writeLines(Biobase::featureNames(bladderEset), "probes.txt")
jobs <- as.integer(given[2])
start <- system.time(reticulate::py_config())[["elapsed"]]
seconds <- system.time(fit <- fitGGM(bladderEset, engine = given[1], n_jobs = jobs))[["elapsed"]]
cat(seconds, start, nrow(edgeTable(fit)))
"""
_BLADDER_IN_PYTHON = """
import sys, time
began = time.perf_counter()
import pyggm
from benchmarks import datasets
names = open("probes.txt").read().split()
model = pyggm.fit(datasets.load("bladder"), names=names, engine=sys.argv[1], n_jobs=int(sys.argv[2]))
print(time.perf_counter() - began, model.graph.n_edges)
"""


def warm_up(package: Installed) -> None:
    """Compile the kernels of the package's copy of the code, so that no timing includes that."""
    for engine in ("native", "lars"):
        package.r(_BLADDER_IN_R, engine, -1)


def overhead(package: Installed, engine: str, n_jobs: int = -1) -> tuple[float, float, float]:
    """Seconds to fit bladder in Python, and in R from its ExpressionSet; and for reticulate to start Python.

    Each fit is a session's first, so its time includes Python's imports.
    """
    datasets.load("bladder")
    in_r, start, r_edges = package.r(_BLADDER_IN_R, engine, n_jobs).split()
    command = (sys.executable, "-c", _BLADDER_IN_PYTHON, engine, n_jobs)
    # Both run the package's copy of the code, and so share its compiled kernels.
    paths = f"{package.folder / 'library' / 'pyggm' / 'python'}{os.pathsep}{datasets.ROOT}"
    in_python, edges = _run(command, package.folder, os.environ | {"PYTHONPATH": paths}).split()
    if edges != r_edges:
        raise RuntimeError(f"R selected {r_edges} edges, and Python {edges}")
    return float(in_python), float(in_r), float(start)


_EXPORTS = """
library(pyggm)
for (name in c("igraph", "graph", "SingleCellExperiment")) loadNamespace(name)
pdf(NULL)
path <- tempfile()
time <- function(name, code) cat(p, name, system.time(code, gcFirst = FALSE)[["elapsed"]], "\\n")
for (p in as.integer(commandArgs(TRUE))) {
  time("simulateGGM", x <- simulateGGM(p, 60, "factor", seed = p)$data)
  genes <- data.frame(symbol = paste0("G", 1:p %/% 1.2), title = paste("gene", 1:p), start = 1:p)
  samples <- data.frame(batch = gl(3, 20), group = gl(2, 1, 60))
  sce <- SingleCellExperiment::SingleCellExperiment(list(logcounts = x), rowData = genes, colData = samples)
  time("selectGraph", graph <- selectGraph(sce, ~batch, engine = "native"))
  time("fitGGM", fit <- fitGGM(sce, graph, ~batch))
  if (p <= 2000) {
    S <- cor(t(x))
    time("fitCovariance", fitCovariance(S, 60, engine = "native"))
  }
  time("summary", capture.output(fit, summary(fit), BIC(fit)))
  time("accessors", list(precision(fit), partialCor(fit), adjacency(fit), edgeTable(fit), nodeTable(fit)))
  time("edgeTable(genes)", edgeTable(fit, 1, radius = 2))
  time("covariance", covariance(fit, 1:100))
  time("coef", coef(fit, 1))
  time("predict", predict(fit, sce))
  time("scoreSamples", scoreSamples(fit, sce))
  time("simulate", simulate(fit, 60))
  time("plot", plot(fit, radius = 2))
  time("edgeSignificance", edges <- edgeSignificance(fit, sce))
  time("edgeStability", edgeStability(sce, subsamples = 2, engine = "native"))
  time("crossValidate", crossValidate(sce, 1, folds = 2, engine = "native"))
  time("contrastTest", test <- contrastTest(sce, ~ batch + group, "group2", graph = graph))
  time("topGenes", topGenes(test, Inf))
  time("plot(test)", plot(test))
  time("asIgraph", igraph <- asIgraph(fit, edges))
  time("asGraphNEL", asGraphNEL(fit, edges))
  time("addRowPair", addRowPair(sce, fit, edges))
  time("saveRDS", saveRDS(fit, path))
  time("saveGGM", saveGGM(fit, path))
  time("loadGGM", loadGGM(path))
  time("writeGraphML", writeGraphML(fit, path, edges))
  time("writeReport", writeReport(fit, path, edges, test))
}
"""


def export_times(
    package: Installed, sizes: tuple[int, ...] = (200, 2_000, 20_000)
) -> dict[str, dict[int, float]]:
    """Seconds for each function at each number of genes, with 60 samples.

    A first, small run is not counted, and resampling is cut to two subsamples or folds.
    """
    times: dict[str, dict[int, float]] = {}
    for line in package.r(_EXPORTS, 100, *sizes).splitlines():
        p, name, seconds = line.split()
        if int(p) in sizes:
            times.setdefault(name, {})[int(p)] = float(seconds)
    return times
