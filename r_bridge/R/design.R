# Designs and contrasts. R's own model.frame and model.matrix read the formulas.

# A list of `frame`, the covariates as a data.frame, and for a formula the `terms` that make them again.
covariates <- function(design, data) {
  if (!inherits(design, "formula")) {
    return(list(frame = covariateTable(design, data)))
  }
  frame <- modelFrame(design, data$sheet, ncol(data$values))
  terms <- attr(frame, "terms")
  attr(terms, "xlevels") <- stats::.getXlevels(terms, frame)
  expanded <- expandTerms(terms, frame)
  attr(terms, "contrasts") <- attr(expanded, "contrasts")
  environment(terms) <- constantsOf(terms, nrow(frame), names(data$sheet))
  list(frame = expanded, terms = terms)
}

modelFrame <- function(formula, sheet, n) {
  if (length(formula) != 2) stopInput("design must be a formula with no left side, such as ~ batch + group.")
  if (any(c("|", "offset") %in% setdiff(all.names(formula), all.vars(formula)))) {
    stopInput("The design cannot have random effects or offsets. Give them as ordinary terms, as in ~ subject.")
  }
  if (is.null(sheet)) sheet <- list2DF(nrow = n)
  frame <- tryCatch(
    stats::model.frame(formula, sheet,
      na.action = stats::na.pass, drop.unused.levels = TRUE, xlev = attr(formula, "xlevels")
    ),
    error = function(error) {
      stopInput(
        "The design cannot be evaluated: ", conditionMessage(error), ". The sample data have the columns: ",
        listing(names(sheet)), "."
      )
    }
  )
  refuseDates(frame)
}

refuseDates <- function(frame) {
  usable <- vapply(frame, function(x) is.numeric(x) || is.logical(x) || is.factor(x) || is.character(x), NA)
  if (!all(usable)) {
    stopInput(
      "The design's ", listing(names(frame)[!usable]), " is neither numbers nor categories. ",
      "Say which it is, with as.numeric() or factor()."
    )
  }
  frame
}

# Main effects stay whole, so that the model knows a factor's levels by name in either language.
# Interactions and bases such as poly() become their columns of the model matrix.
expandTerms <- function(terms, frame) {
  labels <- attr(terms, "term.labels")
  variable <- match(labels, rownames(attr(terms, "factors")))
  whole <- !is.na(variable) & vapply(frame, function(column) is.null(dim(column)), NA)[variable]
  columns <- as.list(frame)[variable[whole]]
  if (all(whole)) {
    return(list2DF(columns, nrow(frame)))
  }
  matrix <- modelMatrix(terms, frame)
  others <- as.data.frame(matrix[, attr(matrix, "assign") %in% which(!whole), drop = FALSE])
  structure(list2DF(c(columns, others), nrow(frame)), contrasts = attr(matrix, "contrasts"))
}

modelMatrix <- function(terms, frame) {
  tryCatch(
    stats::model.matrix(terms, frame, contrasts.arg = attr(terms, "contrasts")),
    error = function(error) stopInput("The design cannot be expanded: ", conditionMessage(error), ".")
  )
}

# A formula holds the environment where it was written, and saveRDS would write out all that is in it.
# Keep only such values as the k of poly(age, k).
constantsOf <- function(terms, n, in_sheet) {
  values <- mget(setdiff(all.vars(terms), in_sheet), environment(terms), ifnotfound = list(NULL), inherits = TRUE)
  constant <- vapply(values, function(value) is.atomic(value) && length(value) > 0 && NROW(value) != n, NA)
  list2env(values[constant], parent = globalenv())
}

covariateTable <- function(design, data) {
  if (is.null(design)) {
    return(NULL)
  }
  if (is.atomic(design) && is.null(dim(design))) {
    if (is.character(design) && (length(design) != ncol(data$values) || all(design %in% names(data$sheet)))) {
      return(refuseDates(sampleColumns(design, data$sheet)))
    }
    return(structure(refuseDates(list2DF(list(design = unname(design)))), samples = names(design)))
  }
  if (is(design, "Matrix")) design <- as.matrix(design)
  if (length(dim(design)) != 2) {
    stopInput("design must be a formula, or a matrix, data.frame or vector with an entry for each sample.")
  }
  columns <- lapply(as.data.frame(design, optional = TRUE), function(x) if (is.matrix(x)) unclass(x) else x)
  frame <- do.call(data.frame, c(columns, check.names = FALSE))
  if (is.null(colnames(design))) names(frame) <- sprintf("V%d", seq_along(frame))
  if (length(frame)) structure(refuseDates(frame), samples = rownames(design))
}

sampleColumns <- function(headings, sheet) {
  if (length(absent <- setdiff(headings, names(sheet)))) {
    stopInput("The sample data have no column ", listing(absent), ". They have: ", listing(names(sheet)), ".")
  }
  sheet[headings]
}

# Rows are matched to the samples by name where both have names. The row numbers that R makes up are no names.
designForPython <- function(frame, data) {
  rows <- attr(frame, "samples")
  samples <- colnames(data$values)
  in_order <- identical(rows, as.character(seq_along(rows)))
  numbered <- in_order || (all(grepl("^[0-9]+$", rows)) && !all(samples %in% rows))
  if (length(frame)) frameForPython(frame, if (!is.null(samples) && !numbered) rows)
}

# The covariates of new samples, made as the model's own were.
covariatesFor <- function(model, design, data) {
  terms <- model@input$terms
  if (inherits(design, "formula")) {
    return(formulaFor(terms, design, data))
  }
  given <- covariateTable(design, data)
  if (is.null(terms)) {
    return(given)
  }
  sheet <- if (is.null(given)) data$sheet else given
  if (length(absent <- setdiff(all.vars(terms), c(names(sheet), names(environment(terms)))))) {
    stopInput(
      "The model was fitted with the design ", deparse1(terms), ". Pass design, a data.frame that has ",
      listing(absent), " for these samples."
    )
  }
  structure(expandTerms(terms, modelFrame(terms, sheet, ncol(data$values))), samples = attr(given, "samples"))
}

formulaFor <- function(terms, formula, data) {
  if (!is.null(terms) && identical(terms[[2]], formula[[2]])) {
    environment(terms) <- environment(formula)
    return(expandTerms(terms, modelFrame(terms, data$sheet, ncol(data$values))))
  }
  made <- covariates(formula, data)
  if (!identical(attr(made$terms, "predvars"), attr(made$terms, "variables"))) {
    stopInput(
      "Terms such as poly() and scale() depend on the samples, and the model does not hold this formula. ",
      "Pass the columns themselves, made as they were for the fit."
    )
  }
  made$frame
}
