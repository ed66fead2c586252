#' Fitted models and selected graphs
#'
#' [selectGraph()] returns a `GGMGraph`, and [fitGGM()] a `GGM`, which extends it. Both hold only R data, so
#' they survive `saveRDS()`. Their tables and matrices are read without starting Python.
#'
#' @param object,x A `GGM` or `GGMGraph`.
#' @param n How many edges and hubs to list.
#' @param ... Ignored.
#' @return `names()` gives the genes. `summary()` gives a list of `facts` (the lines that `show()` prints),
#'   `settings` (the arguments as they were resolved), the strongest `edges` and the `hubs`. The degrees of
#'   freedom of `logLik()` count the edges, the variances and the coefficients of the means.
#' @seealso [edgeTable()], [precision()], [predict.GGM()], [plot.GGMGraph()], [asIgraph()]
#' @examples
#' x <- simulateGGM(30, 100, seed = 1)$data
#' fit <- fitGGM(x)
#' summary(fit)
#' BIC(fit, fitGGM(x, gamma = 0))
#' @name GGM-class
#' @aliases GGMGraph-class
#' @import methods
#' @importFrom Matrix sparseMatrix t
#' @importClassesFrom Matrix dsCMatrix lsCMatrix
#' @exportClass GGMGraph GGM
NULL

# `saved` is the file that Python would write, and `input` says how R read the data: assay, variables, terms.
setClass("GGMGraph", slots = c(
  saved = "raw", adjacency = "lsCMatrix", edges = "data.frame", nodes = "data.frame",
  facts = "list", settings = "list", input = "list"
))

setClass("GGM",
  contains = "GGMGraph",
  slots = c(precision = "dsCMatrix", partialCor = "dsCMatrix", likelihood = "list")
)

checkResult <- function(x) {
  if (!is(x, "GGMGraph")) stopInput("Expected a result of fitGGM() or selectGraph(), not ", listing(class(x)[1]), ".")
  x
}

checkModel <- function(x) {
  if (!is(checkResult(x), "GGM")) stopInput("This is only a graph. Fit it first, with fitGGM(x, graph).")
  x
}

#' @rdname GGM-class
#' @export
setMethod("names", "GGMGraph", function(x) rownames(x@nodes))

#' @rdname GGM-class
#' @export
setMethod("show", "GGMGraph", function(object) writeLines(describe(object)))

describe <- function(x) {
  c(
    paste(class(x), "of", counted(nrow(x@nodes), "variable"), "and", counted(nrow(x@edges), "edge")),
    sprintf("  %s  %s", format(as.character(names(x@facts))), encodeString(as.character(x@facts)))
  )
}

#' @rdname GGM-class
#' @export
summary.GGMGraph <- function(object, n = 6, ...) {
  nodes <- object@nodes
  hubs <- utils::head(order(-nodes$degree), n)
  parts <- list(
    facts = describe(object), settings = object@settings,
    edges = utils::head(object@edges, n), hubs = nodes[hubs[nodes$degree[hubs] > 0], ]
  )
  structure(parts, class = "summary.GGMGraph")
}

#' @export
print.summary.GGMGraph <- function(x, ...) {
  writeLines(x$facts)
  if (nrow(x$edges)) {
    cat("\nEdges:\n")
    annotation <- grepl("^(source|target)_", names(x$edges))
    print(x$edges[cumsum(annotation) <= 2], digits = 3)
    cat("\nHubs:\n")
    print(x$hubs[utils::head(setdiff(names(x$hubs), c("at_limit", "excluded")), 6)], digits = 3)
  }
  invisible(x)
}

#' @rdname GGM-class
#' @importFrom stats logLik
#' @export
logLik.GGM <- function(object, ...) {
  structure(object@likelihood$value, df = object@likelihood$df, nobs = nobs(object), class = "logLik")
}

#' @rdname GGM-class
#' @importFrom stats nobs
#' @export
nobs.GGM <- function(object, ...) object@likelihood$nobs

#' A model's matrices
#'
#' Each is genes by genes, in the order of the data and with their names. A gene that could not be modelled
#' has an empty row and column.
#'
#' @param x A result of [fitGGM()]; for `adjacency()`, also of [selectGraph()].
#' @param rows,columns Genes, by name or position. The whole covariance matrix is dense, so ask for a block.
#' @return Symmetric sparse matrices: `precision()` is the inverse of the covariance matrix, on the scale of
#'   the data after any transform; `partialCor()` has a unit diagonal; `adjacency()` is logical.
#'   `covariance()` returns an ordinary matrix.
#' @examples
#' fit <- fitGGM(simulateGGM(30, 100, "chain", seed = 1)$data)
#' partialCor(fit)[1:4, 1:4]
#' precision(fit)["V01", "V02"]
#' sum(adjacency(fit)) / 2
#' covariance(fit, c("V01", "V02", "V03"))
#' @export
precision <- function(x) checkModel(x)@precision

#' @rdname precision
#' @export
partialCor <- function(x) checkModel(x)@partialCor

#' @rdname precision
#' @export
adjacency <- function(x) checkResult(x)@adjacency

#' @rdname precision
#' @export
covariance <- function(x, rows = names(x), columns = rows) {
  model <- savedForPython(checkModel(x))
  callPython("covariance", list(model = model, rows = genesForPython(x, rows), columns = genesForPython(x, columns)))
}

genesForPython <- function(x, genes) {
  if (is.logical(genes)) genes <- which(genes)
  if (is.numeric(genes)) {
    if (!all(genes %in% seq_along(names(x)))) {
      stopInput("Numbers are positions, from 1 to ", length(names(x)), ". Give names as text.")
    }
    genes <- names(x)[genes]
  }
  textForPython(genes)
}

#' Tables of edges and of genes
#'
#' Annotation from `rowData`, `fData`, `$genes` or `annotation =` is carried into both tables.
#'
#' @param x A result of [fitGGM()] or [selectGraph()].
#' @param genes Keep only the edges among these genes (names or positions) and their neighbours.
#' @param radius How many edges away from `genes` a neighbour may be.
#' @return Data frames. `edgeTable()` has a row for each edge, strongest first: `source`, `target`,
#'   `partial_correlation`, and `same_gene` where the annotation names the genes that probes measure.
#'
#'   `nodeTable()` has a row for each gene, in the order of the data:
#'   \item{degree}{the number of edges}
#'   \item{strength}{the sum of their absolute partial correlations}
#'   \item{conditional_variance, r_squared}{of the gene's regression on its neighbours}
#'   \item{module}{its community, numbered by size; 0 for a gene with no edge}
#'   \item{at_limit}{whether its selection stopped at `max_neighbors`}
#'   \item{excluded}{why it could not be modelled, or `""`}
#'
#'   The tables of a graph lack the columns that need a fit.
#' @examples
#' fit <- fitGGM(simulateGGM(30, 100, seed = 1)$data)
#' head(edgeTable(fit))
#' edgeTable(fit, genes = "V01", radius = 2)
#' head(nodeTable(fit))
#' @export
edgeTable <- function(x, genes = NULL, radius = 1) {
  edges <- checkResult(x)@edges
  if (is.null(genes)) {
    return(edges)
  }
  arguments <- list(result = savedForPython(x), genes = genesForPython(x, genes))
  near <- textFromPython(callPython("neighborhood", c(arguments, optionsForPython(radius = radius))))
  edges[edges$source %in% near & edges$target %in% near, , drop = FALSE]
}

#' @rdname edgeTable
#' @export
nodeTable <- function(x) checkResult(x)@nodes
