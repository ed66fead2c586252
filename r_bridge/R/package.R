#' Very large sparse Gaussian graphical models
#'
#' A Gaussian graphical model joins two genes only if they are correlated given all the others. Start with
#' [fitGGM()]. Read the result with [edgeTable()], [nodeTable()] and [partialCor()], and test it with
#' [edgeSignificance()] and [contrastTest()].
#'
#' @section Python:
#' The package carries its Python code, and starts Python when it is first needed. It uses the first of:
#'
#' 1. a Python that you chose, with `Sys.setenv(RETICULATE_PYTHON = )` or `reticulate::use_python()`;
#' 2. the `python3` on the path, if Python's pyggm is installed in it;
#' 3. a Python that reticulate downloads, once, with the libraries that pyggm needs.
#'
#' The first fit after installing also compiles the numerical code, which takes up to half a minute.
#' After `library(pyggm)`, `reticulate::import("pyggm")` gives the Python interface, where genes are columns.
#'
#' @examples
#' x <- simulateGGM(30, 100, seed = 1)$data
#' head(edgeTable(fitGGM(x)))
"_PACKAGE"
