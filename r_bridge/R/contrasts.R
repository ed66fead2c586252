#' Test a contrast for differential expression and differential connection
#'
#' A gene's *differential expression* is the contrast of its coefficients, limma's `logFC`. Its *differential
#' connection* is the part of that change which its neighbours' changes do not predict. `contrastTest()` tests
#' both for each gene, and all the genes at once by permutation. `topGenes()` ranks them as `topTable()` does.
#'
#' @param design A formula or model matrix, as for [fitGGM()], that includes what the contrast compares.
#' @param contrast As in limma: a coefficient's name or number, an expression such as `"groupB - groupA"`, a
#'   column of `makeContrasts()`, or a weight for each coefficient.
#' @param blocks A label for each sample, or the name of a column of the sample data. Each block gets its
#'   own mean, and samples are permuted only within it.
#' @param ... The number of `permutations`, a `seed` in place of one drawn from R's generator, and the options
#'   of [fitGGM()].
#' @param test A result of `contrastTest()`.
#' @param number The most genes to list.
#' @param by Which test to rank by and report.
#' @param p.value List only genes whose adjusted p-value is at most this.
#' @inheritParams fitGGM
#' @return `contrastTest()` returns a list with the overall `statistic` and `p.value`, the `permutations`, the
#'   `contrast`, the `graph` and `precision` that were used, and a `table` with a row for each gene:
#'   `expression` and `connection`, each with its `_t`, `_p_value` and `_q_value`; any `rival`, a gene whose
#'   change explains this one's as well as the contrast does; and the gene's `share` of the statistic.
#'
#'   `topGenes()` returns a data.frame of the annotation, `logFC`, `connection`, `share`, the chosen test's
#'   `t`, `P.Value` and `adj.P.Val`, and `rival`.
#' @references Kiiveri (2011). *BMC Bioinformatics* 12:42.
#' @examples
#' x <- simulateGGM(30, 60, seed = 1)$data
#' group <- gl(2, 30, labels = c("control", "treated"))
#' x["V05", group == "treated"] <- x["V05", group == "treated"] + 2
#'
#' set.seed(1)
#' test <- contrastTest(x, ~ 0 + group, "grouptreated - groupcontrol", permutations = 199)
#' topGenes(test, number = 3)
#' plot(test)
#' @export
contrastTest <- function(x, design, contrast, ..., blocks = NULL, assay = NULL, variables = NULL) {
  data <- unpack(x, assay, variables)
  matrix <- designMatrix(design, data)
  options <- seeded(optionsForPython(...))
  options$blocks <- designForPython(covariateTable(blocks, data), data)
  options$contrast <- array(contrastWeights(contrast, colnames(matrix)))
  structure(analyse("contrast_test", data, matrix, options), class = "GGMContrast")
}

# The coefficients, named as model.matrix names them.
designMatrix <- function(design, data) {
  if (is.matrix(design) && is.numeric(design)) {
    if (is.null(colnames(design))) colnames(design) <- sprintf("V%d", seq_len(ncol(design)))
    return(design)
  }
  table <- if (!inherits(design, "formula")) covariateTable(design, data)
  frame <- modelFrame(if (is.null(table)) design else ~., if (is.null(table)) data$sheet else table, ncol(data$values))
  matrix <- modelMatrix(attr(frame, "terms"), frame)
  rownames(matrix) <- attr(table, "samples")
  matrix
}

contrastWeights <- function(contrast, coefficients) {
  if (is.matrix(contrast)) {
    if (ncol(contrast) != 1) stopInput("Test one contrast at a time: pass one column, as in contrasts[, 1].")
    contrast <- stats::setNames(contrast[, 1], rownames(contrast))
  }
  if (is.character(contrast) && length(contrast) == 1) {
    return(evaluateContrast(contrast, coefficients))
  }
  if (!is.numeric(contrast) || !all(is.finite(contrast))) stopContrast("is neither text nor numbers", coefficients)
  if (!is.null(names(contrast))) {
    contrast <- contrast[contrast != 0]
    positions <- match(syntactic(names(contrast)), syntactic(coefficients))
    if (anyNA(positions)) stopContrast(paste("names", listing(names(contrast)[is.na(positions)])), coefficients)
    return(vapply(seq_along(coefficients), function(position) sum(contrast[positions == position]), 0))
  }
  if (length(contrast) == 1 && contrast %in% seq_along(coefficients)) {
    return(as.double(seq_along(coefficients) == contrast))
  }
  if (length(contrast) != length(coefficients)) stopContrast(paste("has", length(contrast), "weights"), coefficients)
  as.double(contrast)
}

# The names that makeContrasts gives the coefficients.
syntactic <- function(coefficients) {
  make.names(sub("(Intercept)", "Intercept", coefficients, fixed = TRUE))
}

# Each coefficient stands for its unit vector, and only arithmetic is in scope. One more element, an arbitrary
# value of the coefficient, shows whether the expression is linear.
evaluateContrast <- function(text, coefficients) {
  if (text %in% coefficients) {
    return(as.double(coefficients == text))
  }
  probe <- sqrt(seq_along(coefficients) + 1)
  units <- lapply(seq_along(probe), function(position) c(seq_along(probe) == position, probe[position]))
  scope <- c(
    stats::setNames(units, coefficients), stats::setNames(units, syntactic(coefficients)),
    mget(c("+", "-", "*", "/", "("), baseenv())
  )
  value <- tryCatch(eval(str2lang(text), scope, emptyenv()), error = function(error) {
    stopContrast(paste0("cannot be read (", conditionMessage(error), ")"), coefficients)
  })
  weights <- utils::head(value, -1)
  if (length(weights) != length(probe) || !isTRUE(all.equal(sum(weights * probe), utils::tail(value, 1)))) {
    stopContrast("is not a weighted sum of coefficients", coefficients)
  }
  weights
}

stopContrast <- function(fault, coefficients) {
  stopInput("The contrast ", fault, ". The design's coefficients are: ", listing(coefficients), ".")
}

#' @rdname contrastTest
#' @export
topGenes <- function(test, number = 10, by = c("connection", "expression"), p.value = 1) {
  by <- match.arg(by)
  table <- checkTest(test)$table
  tested <- stats::setNames(table[paste0(by, c("_t", "_p_value", "_q_value"))], c("t", "P.Value", "adj.P.Val"))
  annotation <- table[-seq_len(match("share", names(table)))]
  top <- cbind(annotation, logFC = table$expression, table[c("connection", "share")], tested, table["rival"])
  ranking <- order(tested$P.Value, -abs(tested$t), na.last = NA)
  top[utils::head(ranking[tested$adj.P.Val[ranking] <= p.value], number), ]
}

checkTest <- function(test) {
  if (!inherits(test, "GGMContrast")) stopInput("test must be a result of contrastTest().")
  test
}

#' @export
print.GGMContrast <- function(x, ...) {
  weights <- x$contrast[x$contrast != 0]
  cat("Contrast:", sprintf("%+.3g %s", weights, encodeString(names(weights))), "\n")
  cat(sprintf("All genes at once: T = %.4g, p = %.3g (%d permutations)\n\n", x$statistic, x$p.value, x$permutations))
  print(topGenes(x, 6), digits = 3)
  invisible(x)
}
