#' Apply a model to samples
#'
#' New data are treated as the model's own were: the same assay, transform and design. Genes are matched by
#' name, or by position if the data have no names.
#'
#' @param object A result of [fitGGM()].
#' @param newdata Data in any form that [fitGGM()] takes. The model does not hold its own.
#' @param design The samples' covariates, if the model has a design and their sample data lack them.
#' @param nsim The number of samples to draw.
#' @param seed A whole number, in place of one drawn from R's generator.
#' @param gene A name or position.
#' @param ... Nothing more is accepted.
#' @inheritParams fitGGM
#' @return `predict()` gives each gene's mean given all the others, as a matrix laid out like `newdata`, and
#'   `scoreSamples()` the log-likelihood of each sample. `simulate()` gives a matrix of genes by samples,
#'   drawn around the genes' means. `coef()` gives the coefficients of one gene on its neighbours.
#' @examples
#' x <- simulateGGM(30, 120, seed = 1)$data
#' fit <- fitGGM(x[, 1:100])
#' predict(fit, x[, 101:120])[1:3, 1:3]
#' scoreSamples(fit, x[, 101:105])
#' simulate(fit, 2)[1:3, ]
#' coef(fit, "V01")
#' @importFrom stats predict
#' @export
predict.GGM <- function(object, newdata, design = NULL, ..., assay = NULL, variables = NULL) {
  refuseMore(...)
  if (missing(newdata)) stopInput("The model does not hold its data. Pass them, or others, as newdata.")
  data <- unpackFor(object, newdata, assay, variables)
  predicted <- applyModel("predict", object, data, design)
  colnames(predicted) <- colnames(data$values)
  if (identical(data$variables, "columns")) t(predicted) else predicted
}

#' @rdname predict.GGM
#' @export
scoreSamples <- function(object, newdata, design = NULL, assay = NULL, variables = NULL) {
  data <- unpackFor(checkModel(object), newdata, assay, variables)
  stats::setNames(applyModel("score_samples", object, data, design), colnames(data$values))
}

applyModel <- function(name, model, data, design) {
  callPython(name, list(
    model = savedForPython(model), data = tableForPython(data, later = TRUE),
    design = designForPython(covariatesFor(model, design, data), data)
  ))
}

#' @rdname predict.GGM
#' @importFrom stats simulate
#' @export
simulate.GGM <- function(object, nsim = 1, seed = NULL, ...) {
  refuseMore(...)
  callPython("sample", c(list(model = savedForPython(object)), seeded(optionsForPython(nsim = nsim, seed = seed))))
}

#' @rdname predict.GGM
#' @importFrom stats coef
#' @export
coef.GGM <- function(object, gene, ...) {
  refuseMore(...)
  if (missing(gene) || length(gene) != 1) stopInput('Name one gene, as in coef(fit, "TP53").')
  callPython("regression", list(model = savedForPython(object), gene = genesForPython(object, gene)[[1]]))
}

# A generic's dots would swallow a misspelt argument.
refuseMore <- function(...) {
  if (...length()) stopInput("Unknown arguments: ", listing(...names()), ".")
}
