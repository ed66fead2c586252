# Values on their way to and from Python, as lists of plain vectors that are tagged with a `.kind`.
# The other half of each conversion is in pyggm/interop/r_values.py.
#
# reticulate turns a vector of length one into a scalar, so numbers travel as arrays and text as lists.

textForPython <- function(text) {
  if (!is.null(text)) as.list(enc2utf8(as.character(text)))
}

columnForPython <- function(column) {
  if (is.numeric(column)) {
    return(array(if (is.integer(column) && !anyNA(column)) column else as.double(column)))
  }
  if (is.logical(column) && !anyNA(column)) {
    return(array(column))
  }
  text <- as.character(column)
  levels <- if (is.factor(column)) levels(column) else unique(text)
  levels <- levels[!is.na(levels)]
  list(.kind = "categories", codes = array(match(text, levels, 0L) - 1L), levels = textForPython(levels))
}

frameForPython <- function(frame, index = NULL) {
  if (is.null(frame)) {
    return(NULL)
  }
  list(
    .kind = "frame", headings = textForPython(as.character(names(frame))), size = nrow(frame),
    columns = unname(lapply(frame, columnForPython)), index = textForPython(index)
  )
}

sparseForPython <- function(matrix) {
  matrix <- as(as(as(matrix, "CsparseMatrix"), "generalMatrix"), "dMatrix")
  list(.kind = "sparse", x = array(matrix@x), i = array(matrix@i), p = array(matrix@p), shape = dim(matrix))
}

matrixForPython <- function(matrix) {
  if (is(matrix, "sparseMatrix")) {
    return(sparseForPython(matrix))
  }
  if (!is.double(matrix) && anyNA(matrix)) storage.mode(matrix) <- "double"
  if (is.object(matrix)) unclass(matrix) else matrix
}

savedForPython <- function(result) {
  list(.kind = "saved", saved = result@saved)
}

# Only what the user gave is forwarded, so the defaults live in Python alone.
optionsForPython <- function(...) {
  options <- list(...)
  if (length(options) && (is.null(names(options)) || !all(nzchar(names(options))))) {
    stopInput("Further arguments must be named, as in gamma = 0.5.")
  }
  if (anyDuplicated(names(options))) {
    stopInput(names(options)[anyDuplicated(names(options))], " is given twice.")
  }
  Map(optionForPython, options, names(options))
}

optionForPython <- function(value, name) {
  if (is.null(value)) {
    return(NULL)
  }
  if (name %in% c("graph", "required", "forbidden")) {
    return(graphForPython(value, name))
  }
  if (name == "annotation") {
    return(annotationForPython(value))
  }
  if (!is.atomic(value) || length(value) != 1 || is.na(value)) {
    stopInput(name, " must be a single value, and not NA.")
  }
  value <- as.vector(value)
  # R writes 3 for the whole number that Python insists on.
  if (is.double(value) && abs(value) <= .Machine$integer.max && value == round(value)) as.integer(value) else value
}

# A seed from R's own generator, so that set.seed() governs what Python draws.
seeded <- function(options) {
  if (is.null(options[["seed"]])) options$seed <- sample.int(.Machine$integer.max, 1)
  if (!is.integer(options$seed) || options$seed < 0) stopInput("seed must be a whole number from 0 up.")
  options
}

fromPython <- function(value) {
  if (!is.list(value) || is.null(value$.kind)) {
    return(value)
  }
  switch(value$.kind,
    text = textFromPython(value$levels)[replace(as.vector(value$codes) + 1L, value$codes < 0, NA)],
    vector = vectorFromPython(value),
    matrix = structure(value$values, dimnames = list(textFromPython(value$rows), textFromPython(value$columns))),
    frame = frameFromPython(value),
    list = stats::setNames(lapply(value$values, fromPython), textFromPython(value$names)),
    symmetric = symmetricFromPython(value),
    result = do.call(new, c(value$class, fromPython(value$slots)))
  )
}

textFromPython <- function(text) {
  as.character(unlist(text))
}

vectorFromPython <- function(value) {
  values <- as.vector(value$values)
  if (is.double(values)) values[is.nan(values)] <- NA
  if (!is.null(value$names)) names(values) <- textFromPython(value$names)
  values
}

frameFromPython <- function(value) {
  frame <- list2DF(stats::setNames(lapply(value$columns, fromPython), textFromPython(value$headings)), value$size)
  if (!is.null(value$index)) rownames(frame) <- textFromPython(value$index)
  frame
}

symmetricFromPython <- function(value) {
  names <- textFromPython(value$names)
  new(if (is.logical(value$x)) "lsCMatrix" else "dsCMatrix",
    i = as.vector(value$i), p = as.vector(value$p), x = as.vector(value$x),
    Dim = rep(length(names), 2), Dimnames = list(names, names)
  )
}
