# Runs huge and GeneNet, with their own defaults, on each data file named on the command line.
# A file holds n and then an n x p matrix, as doubles. Its result, FILE.peers, holds an adjacency matrix and
# a precision matrix on the correlation scale for each peer, in the order of PEERS in accuracy.py.
suppressMessages({
  library(huge)
  library(GeneNet)
})

tuned <- function(criterion, path) {
  chosen <- huge.select(path, criterion = criterion, verbose = FALSE)
  graph <- as.matrix(chosen$refit)
  # Neighbourhood selection has no estimate, and neither has an empty graph.
  c(graph, if (is.null(chosen$opt.icov)) diag(nrow(graph)) else as.matrix(chosen$opt.icov))
}

genenet <- function(x) {
  partial <- ggm.estimate.pcor(x, verbose = FALSE)
  capture.output(tests <- network.test.edges(partial, plot = FALSE, verbose = FALSE))
  edges <- extract.network(tests, verbose = FALSE)
  graph <- matrix(0, ncol(x), ncol(x))
  graph[cbind(edges$node1, edges$node2)] <- 1
  c(graph, invcor.shrink(x, verbose = FALSE))
}

for (file in commandArgs(TRUE)) {
  set.seed(1)
  values <- readBin(file, "double", file.size(file) / 8)
  x <- scale(matrix(values[-1], values[1]))
  results <- c(
    sapply(c("ric", "stars"), tuned, huge(x, method = "mb", verbose = FALSE)),
    sapply(c("ric", "stars", "ebic"), tuned, huge(x, method = "glasso", verbose = FALSE)),
    genenet(x)
  )
  writeBin(as.double(results), paste0(file, ".peers"))
}
