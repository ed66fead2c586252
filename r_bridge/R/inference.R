#' How far each edge can be trusted
#'
#' `edgeSignificance()` tests each edge of a model, allowing for its having been selected from the same data.
#' `edgeStability()` selects the graph again in random subsets of the samples.
#'
#' @param fit A result of [fitGGM()].
#' @param x The data, in any form that [fitGGM()] takes. For `edgeSignificance()`, those of the fit.
#' @param design As for [fitGGM()]. `edgeSignificance()` needs it only if the samples are in another order,
#'   or the model is from [loadGGM()] and `x` has no sample data.
#' @param ... For `edgeSignificance()`, `n_jobs` and `selected`: whether the graph was chosen by looking at these
#'   data, where pyggm cannot know. For `edgeStability()`, the number of `subsamples`, the `fraction` of the
#'   samples in each, a `seed` in place of one drawn from R's generator, and the options of [selectGraph()].
#' @inheritParams fitGGM
#' @return Data frames. `edgeSignificance()` adds `p_value` and `q_value` to [edgeTable()]. `edgeStability()`
#'   has `source`, `target` and `frequency` for each edge that was ever selected, most frequent first.
#' @examples
#' x <- simulateGGM(30, 100, seed = 1)$data
#' edges <- edgeSignificance(fitGGM(x), x)
#' head(subset(edges, q_value < 0.05))
#'
#' set.seed(1)
#' head(merge(edges, edgeStability(x, subsamples = 10)))
#' @export
edgeSignificance <- function(fit, x, design = NULL, ..., assay = NULL, variables = NULL) {
  data <- unpackFor(checkModel(fit), x, assay, variables)
  callPython("edge_significance", list(
    model = savedForPython(fit), data = tableForPython(data, later = TRUE), options = optionsForPython(...),
    design = if (!is.null(design)) designForPython(covariatesFor(fit, design, data), data)
  ))
}

#' @rdname edgeSignificance
#' @export
edgeStability <- function(x, design = NULL, ..., assay = NULL, variables = NULL) {
  analyse("stability", unpack(x, assay, variables), design, seeded(optionsForPython(...)))
}

#' Choose gamma by cross-validation
#'
#' @param gammas The values of `gamma` to compare; by default a few from 0 to 1.
#' @param ... The number of `folds`, a `seed` in place of one drawn from R's generator, and the options of
#'   [fitGGM()].
#' @inheritParams fitGGM
#' @return A list of the best `gamma`, and a `table` with each value's held-out `log_likelihood` a sample, the
#'   `standard_error` of its difference from the best, and the mean number of `edges`.
#' @examples
#' x <- simulateGGM(30, 100, seed = 1)$data
#' set.seed(1)
#' crossValidate(x, gammas = c(0, 1), folds = 3)
#' @export
crossValidate <- function(x, gammas = NULL, design = NULL, ..., assay = NULL, variables = NULL) {
  options <- seeded(optionsForPython(...))
  if (!is.null(gammas) && (!is.numeric(gammas) || anyNA(gammas))) stopInput("gammas must be numbers.")
  if (!is.null(gammas)) options$gammas <- as.list(as.double(gammas))
  analyse("cross_validate", unpack(x, assay, variables), design, options)
}
