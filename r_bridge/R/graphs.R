# Graphs in R's forms: those that a user may give, and those that a result becomes.

graphForPython <- function(graph, argument) {
  if (is(graph, "GGMGraph")) {
    return(list(.kind = "graph_of", result = savedForPython(graph)))
  }
  if (inherits(graph, "formula") || (is.matrix(graph) && !is.null(attr(graph, "assign")))) {
    stopInput(argument, " looks like a design. Pass it by name: design = .")
  }
  if (inherits(graph, "igraph")) graph <- igraph::as_adjacency_matrix(graph, sparse = TRUE)
  if (is(graph, "graphNEL")) {
    ends <- graph::edgeMatrix(graph)
    size <- graph::numNodes(graph)
    graph <- sparseMatrix(ends[1, ], ends[2, ], dims = c(size, size), dimnames = list(graph::nodes(graph), NULL))
  }
  if (isAdjacency(graph)) {
    return(adjacencyForPython(graph, argument))
  }
  if (is.matrix(graph) && ncol(graph) == 2) graph <- as.data.frame(graph)
  if (!is.data.frame(graph) && !is(graph, "DataFrame")) {
    stopInput(
      argument, " must be a result of selectGraph(), a square matrix or Matrix, an igraph, a graphNEL, ",
      "or a data.frame with two columns of names."
    )
  }
  named <- is.data.frame(graph) && .row_names_info(graph) > 0
  frameForPython(plainColumns(graph), if (named) rownames(graph))
}

# A 2 x 2 matrix of numbers above 1 is two edges.
isAdjacency <- function(graph) {
  numbers <- is.matrix(graph) && (is.numeric(graph) || is.logical(graph))
  is(graph, "Matrix") || (numbers && nrow(graph) == ncol(graph) && (nrow(graph) != 2 || !isTRUE(max(graph) > 1)))
}

adjacencyForPython <- function(matrix, argument) {
  rows <- rownames(matrix)
  columns <- colnames(matrix)
  if (!is.null(rows) && !is.null(columns) && !identical(rows, columns)) {
    if (anyDuplicated(rows) || !setequal(rows, columns)) {
      stopInput("The rows and columns of ", argument, " must have the same names.")
    }
    matrix <- matrix[columns, , drop = FALSE]
  }
  names <- textForPython(if (is.null(columns)) rows else columns)
  list(.kind = "graph", adjacency = sparseForPython(matrix), names = names)
}

#' The network in other packages' forms
#'
#' `asIgraph()` and `asGraphNEL()` make undirected graphs of all the genes. `addRowPair()` stores the edges
#' in a SingleCellExperiment, in both directions, so that `rowPair(sce, name, asSparse = TRUE)` is the
#' symmetric matrix of partial correlations.
#'
#' The columns of `edges` become attributes of the edges, and those of [nodeTable()] attributes of an igraph's
#' vertices. An edge's `weight` is its absolute partial correlation.
#'
#' @param x A result of [fitGGM()] or [selectGraph()].
#' @param edges The edges to keep: rows of [edgeTable()], [edgeSignificance()] or [edgeStability()].
#' @param sce A SingleCellExperiment that has the genes of `x`.
#' @param name The name of the `rowPair`.
#' @return An igraph, a graphNEL, or `sce` with one more `rowPair`.
#' @examples
#' x <- simulateGGM(30, 100, seed = 1)$data
#' fit <- fitGGM(x)
#' if (requireNamespace("igraph")) asIgraph(fit, head(edgeTable(fit), 10))
#' if (requireNamespace("graph")) asGraphNEL(fit)
#' if (requireNamespace("SingleCellExperiment")) {
#'   sce <- SingleCellExperiment::SingleCellExperiment(list(logcounts = x))
#'   SingleCellExperiment::rowPair(addRowPair(sce, fit), "pyggm")
#' }
#' @export
asIgraph <- function(x, edges = edgeTable(x)) {
  needPackage("igraph")
  edges <- numberedEdges(x, edges)
  if (!is.null(edges$weight)) edges$values$weight <- edges$weight
  graph <- igraph::make_graph(rbind(edges$from, edges$to), n = length(names(x)), directed = FALSE)
  igraph::vertex_attr(graph) <- c(list(name = names(x)), nodeTable(x))
  igraph::edge_attr(graph) <- as.list(edges$values)
  graph
}

#' @exportS3Method igraph::as.igraph
as.igraph.GGMGraph <- function(x, ...) asIgraph(x, ...)

#' @rdname asIgraph
#' @export
asGraphNEL <- function(x, edges = edgeTable(x)) {
  needPackage("graph")
  edges <- numberedEdges(x, edges)
  genes <- names(x)
  if (length(barred <- grep("|", genes, fixed = TRUE, value = TRUE))) {
    stopInput('A graphNEL cannot have "|" in a name, as in ', listing(barred), ". Use asIgraph().")
  }
  from <- c(edges$from, edges$to)
  to <- c(edges$to, edges$from)
  neighbours <- lapply(split(to, factor(from, seq_along(genes))), function(ends) list(edges = ends))
  values <- as.list(edges$values)
  values$weight <- if (is.null(edges$weight)) rep(1, length(edges$from)) else edges$weight
  rows <- .mapply(list, values, NULL)
  # The slots are filled directly, since the graph package's setters check every edge again for each column.
  graph <- graph::graphNEL(genes)
  graph@edgeL <- stats::setNames(neighbours, genes)
  graph@edgeData@data <- stats::setNames(c(rows, rows), paste(genes[from], genes[to], sep = "|"))
  graph@edgeData@defaults <- replace(lapply(values, function(column) NA), "weight", 1)
  graph
}

#' @rdname asIgraph
#' @export
addRowPair <- function(sce, x, edges = edgeTable(x), name = "pyggm") {
  if (!is(sce, "SingleCellExperiment")) stopInput("sce must be a SingleCellExperiment.")
  edges <- numberedEdges(x, edges)
  rows <- rowsOf(names(x), sce)
  hits <- S4Vectors::SelfHits(rows[c(edges$from, edges$to)], rows[c(edges$to, edges$from)], nrow(sce))
  values <- if (length(edges$values)) edges$values else list(edge = rep(TRUE, length(edges$from)))
  S4Vectors::mcols(hits) <- S4Vectors::DataFrame(lapply(values, rep, 2), check.names = FALSE)
  SingleCellExperiment::rowPair(sce, name) <- hits
  sce
}

rowsOf <- function(genes, sce) {
  labels <- if (is.null(rownames(sce))) seq_len(nrow(sce)) else rownames(sce)
  if (anyDuplicated(labels)) labels <- callPython("distinct", list(names = textForPython(labels)))
  positionsOf(genes, labels, "sce")
}

positionsOf <- function(genes, among, holder) {
  positions <- match(as.character(genes), among)
  if (anyNA(positions)) stopInput(holder, " has no gene ", listing(unique(genes[is.na(positions)])), ".")
  positions
}

# The ends of the edges as positions, and the columns that describe the edges and not their ends.
numberedEdges <- function(x, edges) {
  checkResult(x)
  checkEdges(edges)
  list(
    from = positionsOf(edges$source, names(x), "x"), to = positionsOf(edges$target, names(x), "x"),
    values = edges[!grepl("^(source|target)($|_)", names(edges))],
    weight = if (!is.null(edges$partial_correlation)) abs(edges$partial_correlation)
  )
}

checkEdges <- function(edges) {
  if (!is.data.frame(edges) || !all(c("source", "target") %in% names(edges))) {
    stopInput("edges must be a data.frame with the columns source and target, as edgeTable() returns.")
  }
  edges
}

needPackage <- function(package) {
  if (!requireNamespace(package, quietly = TRUE)) {
    stopInput("This needs the package ", package, '. Install it with: BiocManager::install("', package, '")')
  }
}
