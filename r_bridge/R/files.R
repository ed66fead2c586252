#' Save a model, or write it for other programs
#'
#' `saveGGM()` writes the file that Python's `pyggm.load` and the command line read, and `loadGGM()` reads
#' theirs. Within R, `saveRDS()` works too, and also keeps the design's formula and each sample's covariates.
#' `writeGraphML()` writes the network for Cytoscape or Gephi, and `writeReport()` one self-contained web page.
#'
#' @param x A result of [fitGGM()]; for `writeGraphML()`, also of [selectGraph()].
#' @param path The file.
#' @param edges A table to use in place of [edgeTable()], such as [edgeSignificance()]'s.
#' @param test A result of [contrastTest()] to include.
#' @param title The page's title.
#' @return `loadGGM()` returns a [GGM-class] object. The others return `path`, invisibly.
#' @examples
#' x <- simulateGGM(30, 100, seed = 1)$data
#' fit <- fitGGM(x)
#' path <- saveGGM(fit, tempfile(fileext = ".pyggm"))
#' loadGGM(path)
#'
#' writeGraphML(fit, tempfile(fileext = ".graphml"))
#' writeReport(fit, tempfile(fileext = ".html"), edgeSignificance(fit, x))
#' @export
saveGGM <- function(x, path) {
  callPython("save", list(model = savedForPython(checkModel(x)), path = pathForPython(path)))
  invisible(path)
}

#' @rdname saveGGM
#' @export
loadGGM <- function(path) {
  callPython("load", list(path = pathForPython(path)))
}

#' @rdname saveGGM
#' @export
writeGraphML <- function(x, path, edges = NULL) {
  callPython("write_graphml", list(
    result = savedForPython(checkResult(x)), path = pathForPython(path), edges = edgesForPython(edges)
  ))
  invisible(path)
}

#' @rdname saveGGM
#' @export
writeReport <- function(x, path, edges = NULL, test = NULL, title = NULL) {
  callPython("write_report", list(
    model = savedForPython(checkModel(x)), path = pathForPython(path), edges = edgesForPython(edges),
    test = if (!is.null(test)) testForPython(checkTest(test)),
    options = if (is.null(title)) list() else optionsForPython(title = title)
  ))
  invisible(path)
}

pathForPython <- function(path) {
  if (!is.character(path) || length(path) != 1 || is.na(path)) stopInput("path must be the name of one file.")
  enc2utf8(path.expand(path))
}

edgesForPython <- function(edges) {
  if (!is.null(edges)) frameForPython(plainColumns(checkEdges(edges)))
}

testForPython <- function(test) {
  list(
    statistic = test$statistic, p_value = test$p.value, permutations = test$permutations,
    contrast = array(test$contrast), coefficients = textForPython(names(test$contrast)),
    graph = savedForPython(test$graph), precision = sparseForPython(test$precision), table = frameForPython(test$table)
  )
}
