#' Select and fit a sparse Gaussian graphical model
#'
#' `selectGraph()` finds each gene's neighbours by stepwise regression on all the others. `fitGGM()` does that
#' too, unless it is given a graph, and then finds the maximum likelihood precision matrix on the graph.
#'
#' @param x The data, with genes in rows: a matrix, data.frame, sparse Matrix, SummarizedExperiment,
#'   SingleCellExperiment, ExpressionSet, DGEList or EList (whose voom weights go unused). A DGEList, and an
#'   assay named `"counts"`, are transformed, using their normalisation factors or size factors.
#'   Genes without names are numbered from 1.
#' @param graph A known graph: a result of `selectGraph()` or `fitGGM()`, an adjacency matrix or Matrix, an
#'   igraph, a graphNEL, or a data.frame with two columns of names. Genes are matched by name if it has names.
#' @param design Covariates to regress out: a formula such as `~ batch + group`, evaluated in the sample data
#'   and then where it was written; a model matrix, data.frame or vector; or names of columns of the sample
#'   data. An intercept is always included. Row names are matched to the samples' names.
#' @param ... Options, by name: see below.
#' @param assay The name or number of the assay. By default the first, or a SingleCellExperiment's `"logcounts"`.
#' @param variables `"rows"` or `"columns"`: where a matrix or data.frame has its genes. It is needed when
#'   there are at least 1,000 columns and a tenth as many rows.
#'
#' @section Options:
#' An option that is left out takes Python's default, which `summary(fit)$settings` shows.
#'
#' | for the data | |
#' | --- | --- |
#' | `transform` | `"none"`, `"log-cpm"` (bulk counts), `"log1p"` (UMI counts) or `"rank"` |
#' | `missing` | `"error"`, `"drop-variables"`, `"drop-samples"` or `"mean"` |
#' | `top_variable` | keep only this many genes, those that vary most |
#' | `remove_factors` | also regress out this many principal components |
#' | `annotation` | a data.frame with genes as row names, or symbols named by gene |
#'
#' | for selection | |
#' | --- | --- |
#' | `gamma` | the weight of the extended BIC's penalty; smaller gives more edges |
#' | `rule` | join two genes if either picks the other (`"or"`), or if both do (`"and"`) |
#' | `max_neighbors` | the most picks of one gene |
#' | `patience` | end a path after this many steps without improvement; `NULL` runs it out |
#' | `method` | `"stepwise"`, `"forward-backward"` or `"lasso"` (which needs lars) |
#' | `engine` | `"lars"`, in this R session; `"native"`, on every core; or `"auto"`. The graph is the same |
#' | `required`, `forbidden` | edges that must be in, or out, in any form that `graph` takes |
#'
#' | for the fit | |
#' | --- | --- |
#' | `solver` | `"newton"` or `"lbfgs"` |
#' | `tol` | the largest difference between fitted and sample correlations on the graph |
#' | `max_iter` | the most iterations |
#' | `ridge` | added to the diagonal of the correlation matrix, for graphs with no estimate |
#'
#' | for running | |
#' | --- | --- |
#' | `n_jobs` | the number of threads; by default every core |
#' | `progress` | `TRUE`, `FALSE`, or `"auto"` for a bar in an interactive session once work is slow |
#'
#' @section Conditions:
#' Errors have the class `pyggmError`, and one of `pyggmInputError`, `pyggmNoEstimateError`,
#' `pyggmTooLargeError`, `pyggmSetupError` and `pyggmConvergenceError` (whose `$model` is the last iterate).
#' Warnings have the class `pyggmWarning`. Progress is shown by messages.
#'
#' @return A [GGM-class] object, or from `selectGraph()` a `GGMGraph`.
#' @references Kiiveri and de Hoog (2012). Fitting very large sparse Gaussian graphical models.
#'   *Computational Statistics & Data Analysis* 56. \doi{10.1016/j.csda.2012.02.007}
#' @examples
#' x <- simulateGGM(30, 100, seed = 1)$data
#' batch <- gl(2, 50)
#' fit <- fitGGM(x, design = ~batch)
#' fit
#' head(edgeTable(fit))
#'
#' graph <- selectGraph(x, gamma = 0.5)
#' fitGGM(x, graph, solver = "lbfgs")
#' @export
fitGGM <- function(x, graph = NULL, design = NULL, ..., assay = NULL, variables = NULL) {
  analyse("fit", unpack(x, assay, variables), design, optionsForPython(graph = graph, ...))
}

#' @rdname fitGGM
#' @export
selectGraph <- function(x, design = NULL, ..., assay = NULL, variables = NULL) {
  analyse("select_graph", unpack(x, assay, variables), design, optionsForPython(...))
}

analyse <- function(name, data, design, options) {
  design <- covariates(design, data)
  arguments <- list(data = tableForPython(data), design = designForPython(design$frame, data), options = options)
  result <- callPython(name, arguments)
  if (is(result, "GGMGraph")) result@input <- list(assay = data$assay, variables = data$variables, terms = design$terms)
  result
}

#' Fit a model to a covariance or correlation matrix
#'
#' @param S The matrix.
#' @param n The number of samples that it came from.
#' @param ... The options of [fitGGM()] for selection, the fit and running, and `annotation`.
#' @inheritParams fitGGM
#' @return A [GGM-class] object, whose mean is zero.
#' @examples
#' fitCovariance(Harman74.cor$cov, Harman74.cor$n.obs)
#' @export
fitCovariance <- function(S, n, graph = NULL, ...) {
  values <- unpack(S, variables = "rows")$values
  if (is.null(rownames(values)) && nrow(values) == ncol(values)) rownames(values) <- colnames(values)
  if (!anyDuplicated(rownames(values)) && length(colnames(values)) && setequal(rownames(values), colnames(values))) {
    values <- values[, rownames(values), drop = FALSE]
  }
  callPython("fit_covariance", list(
    S = tableForPython(list(values = values)), n = optionForPython(n, "n"),
    options = optionsForPython(graph = graph, ...)
  ))
}

#' Simulate data from a known graph
#'
#' @param p,n The numbers of genes and of samples.
#' @param kind `"random"`, `"chain"`, `"grid"`, `"scale-free"`, or `"factor"` for a few dominant
#'   eigenvalues, as expression data have.
#' @param ... `degree`, another mean degree; and `seed`, in place of one drawn from R's generator.
#' @return A list of `data` (genes by samples), the true `graph` and the true `precision` matrix.
#' @examples
#' set.seed(1)
#' truth <- simulateGGM(50, 200, "scale-free")
#' found <- selectGraph(truth$data)
#' sum(adjacency(found) & adjacency(truth$graph)) / sum(adjacency(truth$graph))
#' @export
simulateGGM <- function(p, n, kind = NULL, ...) {
  options <- seeded(Filter(Negate(is.null), optionsForPython(p = p, n = n, kind = kind, ...)))
  callPython("simulate", list(options = options))
}
