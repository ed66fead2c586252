test_that("a known graph may take any form, and is matched by name", {
  skip_if_not_installed("igraph")
  skip_if_not_installed("graph")
  edges <- edgeTable(fit)
  A <- adjacency(fit)
  graphs <- list(
    selectGraph(x), fit, A, A[30:1, 30:1], A[30:1, ], triu(A), as(A, "nMatrix"), partialCor(fit),
    as.matrix(A), unname(as.matrix(A) * 1L), as.data.frame(as.matrix(A)),
    edges, as.matrix(edges[2:1]), data.frame(lapply(edges[1:2], factor)),
    igraph::graph_from_data_frame(edges), igraph::delete_vertex_attr(asIgraph(fit), "name"), asGraphNEL(fit)
  )
  for (graph in graphs) expect_same_fit(fitGGM(x, graph), fit)
  expect_refused(fitGGM(x, data.frame("V01", "TP53")), "TP53")
  expect_refused(fitGGM(x, "V01"), "two columns of names")
  expect_refused(fitGGM(x, replace(as.matrix(A), 2, NA)), "missing values")
})

test_that("edges may be required and forbidden", {
  strongest <- edgeTable(fit)[1, ]
  A <- adjacency(selectGraph(x, forbidden = strongest, required = cbind("V01", "V30")))
  expect_false(A[strongest$source, strongest$target])
  expect_true(A["V30", "V01"] && !adjacency(fit)["V30", "V01"])
})

test_that("an igraph has every gene, the edges and their columns", {
  skip_if_not_installed("igraph")
  graph <- igraph::as.igraph(fitGGM(x, annotation = genes))
  expect_equal(igraph::V(graph)$SYMBOL, genes$SYMBOL)
  expect_equal(as.matrix(igraph::as_adjacency_matrix(graph)), as.matrix(adjacency(fit)) * 1)
  expect_equal(igraph::as_data_frame(graph)$weight, abs(partialCor(fit)[igraph::as_edgelist(graph)]))
  expect_length(igraph::E(asIgraph(fit, edgeSignificance(fit, x)[1:3, ]))$q_value, 3)
  expect_equal(igraph::ecount(asIgraph(fit, edgeTable(fit)[0, ])), 0)
})

test_that("a graphNEL is valid, and has the weights", {
  skip_if_not_installed("graph")
  graph <- asGraphNEL(fit)
  expect_true(validObject(graph))
  expect_equal(as(graph, "matrix"), abs(as.matrix(partialCor(fit))) - diag(30))
  edge <- edgeTable(fit)[2, ]
  stored <- graph::edgeData(graph, edge$target, edge$source, "partial_correlation")
  expect_identical(stored[[1]], edge$partial_correlation)
  expect_equal(graph::numEdges(asGraphNEL(selectGraph(x))), nrow(edgeTable(fit)))
  expect_equal(graph::numEdges(asGraphNEL(fit, edgeTable(fit)[0, ])), 0)
})

test_that("a rowPair holds the partial correlations, whatever the order of the rows", {
  skip_if_not_installed("SingleCellExperiment")
  sce <- SingleCellExperiment::SingleCellExperiment(list(logcounts = rbind(extra = 0, x[30:1, ])))
  stored <- SingleCellExperiment::rowPair(addRowPair(sce, fit), "pyggm", asSparse = TRUE)
  expect_equal(unname(as.matrix(stored))[31:2, 31:2], unname(as.matrix(partialCor(fit))) - diag(30))
  expect_refused(addRowPair(sce[1:5, ], fit), "no gene")
})

test_that("GraphML and the report are written", {
  skip_if_not_installed("igraph")
  edges <- edgeSignificance(fit, x)
  graph <- igraph::read_graph(writeGraphML(fit, withr::local_tempfile(), edges), "graphml")
  expect_equal(igraph::E(graph)$q_value, edges$q_value)
  test <- contrastTest(x, sheet["group"], "grouptreated", permutations = 99)
  page <- readLines(writeReport(fit, withr::local_tempfile(), edges, test, title = "A <title>"), warn = FALSE)
  expect_match(paste(page, collapse = ""), "A &lt;title&gt;.*grouptreated")
})

test_that("plots label genes by their annotation, and leave par as it was", {
  withr::local_pdf(NULL)
  before <- par("mar", "xpd")
  genes$SYMBOL <- paste0("GENE", 1:30)
  edge <- edgeTable(fit)[1, ]
  drawn <- plot(fitGGM(x, annotation = genes), genes[edge$source, "SYMBOL"])
  expect_setequal(drawn$label, genes[c(edge$source, names(coef(fit, edge$source))), "SYMBOL"])
  expect_identical(nrow(plot(fit, radius = 3, max_nodes = 4)), 4L)
  expect_setequal(plot(selectGraph(x))$name, plot(fit)$name)
  expect_refused(plot(fit, -1), "positions")
  expect_identical(par("mar", "xpd"), before)
  test <- contrastTest(x, sheet["group"], 2, permutations = 99, annotation = genes)
  expect_identical(plot(test, n = 3, main = "title")$label, topGenes(test, 3)$SYMBOL)
})
