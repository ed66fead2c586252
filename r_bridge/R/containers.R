# Every container, reduced to one list: `values` (genes in rows), and whichever it has of `annotation` (a
# row for each gene), `sheet` (a row for each sample), `counts` ("bulk" or "umi") and library `sizes`.

unpack <- function(x, assay = NULL, variables = NULL) {
  if (!is.null(variables) && !(identical(variables, "rows") || identical(variables, "columns"))) {
    stopInput('variables must be "rows" or "columns".')
  }
  has_assays <- is(x, "SummarizedExperiment") || is(x, "ExpressionSet")
  if (!is.null(assay) && !has_assays) {
    stopInput("assay names an assay of a SummarizedExperiment or ExpressionSet, and the data are not one.")
  }
  if (!has_assays && !is(x, "DGEList") && !is(x, "EList")) {
    return(fromTable(x, variables))
  }
  if (identical(variables, "columns")) {
    stopInput("In a ", class(x)[1], " the genes are the rows. Leave variables out.")
  }
  if (is(x, "SummarizedExperiment")) {
    fromSummarizedExperiment(x, assay)
  } else if (is(x, "ExpressionSet")) {
    fromExpressionSet(x, assay)
  } else if (is(x, "DGEList")) {
    fromDGEList(x)
  } else {
    fromEList(x)
  }
}

fromSummarizedExperiment <- function(x, assay) {
  assays <- SummarizedExperiment::assayNames(x)
  if (is.null(assays)) assays <- seq_along(SummarizedExperiment::assays(x))
  cells <- is(x, "SingleCellExperiment")
  assay <- chooseAssay(assay, assays, if (cells) "logcounts")
  values <- asNumbers(SummarizedExperiment::assay(x, assay))
  sheet <- plainColumns(SummarizedExperiment::colData(x))
  # scran and DESeq2 both keep their size factors here. They outlast the dropping of genes, as totals do not.
  factors <- sheet[["sizeFactor"]]
  list(
    values = values, assay = assay, sheet = sheet, annotation = plainColumns(SummarizedExperiment::rowData(x)),
    counts = if (assay == "counts") (if (cells) "umi" else "bulk"),
    sizes = if (assay == "counts" && is.numeric(factors)) factors * sum(values, na.rm = TRUE) / sum(factors)
  )
}

fromExpressionSet <- function(x, assay) {
  assay <- chooseAssay(if (is.null(assay)) "exprs" else assay, Biobase::assayDataElementNames(x))
  list(
    values = asNumbers(Biobase::assayDataElement(x, assay)), assay = assay,
    sheet = plainColumns(Biobase::pData(x)), annotation = plainColumns(Biobase::fData(x))
  )
}

fromDGEList <- function(x) {
  if (!is.null(x$offset)) warn("The DGEList's offsets go unused: library sizes are lib.size * norm.factors.")
  list(
    values = asNumbers(x$counts), sheet = plainColumns(x$samples), annotation = plainColumns(x$genes),
    counts = "bulk", sizes = x$samples$lib.size * x$samples$norm.factors
  )
}

fromEList <- function(x) {
  if (!is.null(x$weights)) warn("The EList's voom weights go unused: every observation counts equally.")
  list(values = asNumbers(x$E), sheet = plainColumns(x$targets), annotation = plainColumns(x$genes))
}

chooseAssay <- function(assay, assays, usual = NULL) {
  if (is.null(assay)) {
    assay <- c(intersect(usual, assays), assays)[1]
    if (length(assays) > 1) message("Using the assay ", listing(assay), ". Choose another with assay =.")
  }
  if (length(assay) == 1 && is.numeric(assay) && assay %in% seq_along(assays)) assay <- assays[assay]
  if (length(assay) != 1 || !assay %in% assays) {
    stopInput("There is no assay ", listing(assay), ". The assays are: ", listing(assays), ".")
  }
  assay
}

fromTable <- function(x, variables) {
  if (is(x, "DataFrame")) x <- as.data.frame(x, optional = TRUE)
  if (is.data.frame(x)) x <- frameAsMatrix(x)
  x <- asNumbers(x)
  if (is.null(variables) && ncol(x) >= max(1000, 10 * nrow(x))) {
    reading <- function(genes, samples) paste(counted(genes, "gene"), "in", counted(samples, "sample"))
    stopInput(
      'The data may be transposed. Pass variables = "columns" if they hold ', reading(ncol(x), nrow(x)),
      ', or variables = "rows" if they hold ', reading(nrow(x), ncol(x)), "."
    )
  }
  list(values = if (identical(variables, "columns")) t(x) else x, variables = variables)
}

# A table read without row names, as a tibble always is, has them in its first column.
frameAsMatrix <- function(frame) {
  frame <- as.data.frame(frame)
  rows <- if (.row_names_info(frame) > 0) rownames(frame)
  numeric <- vapply(frame, function(column) is.numeric(column) || is.logical(column), NA)
  if (is.null(rows) && length(frame) > 1 && !numeric[1] && is.atomic(frame[[1]])) {
    first <- as.character(frame[[1]])
    if (mean(is.na(suppressWarnings(as.numeric(first[!is.na(first)])))) > 0.5) {
      rows <- first
      frame[[1]] <- NULL
      numeric <- numeric[-1]
    }
  }
  if (!all(numeric)) {
    stopInput(
      "The data must be numbers, but these columns are text or factors: ", listing(names(frame)[!numeric]),
      ". Convert or drop them, make the names the row names, or pass covariates as design."
    )
  }
  values <- as.matrix(frame)
  rownames(values) <- rows
  values
}

asNumbers <- function(x) {
  if (is(x, "DelayedMatrix") && DelayedArray::is_sparse(x)) x <- as(x, "dgCMatrix")
  if (is(x, "DelayedMatrix") || is(x, "denseMatrix")) x <- as.matrix(x)
  if (!is.matrix(x) && !is(x, "sparseMatrix")) {
    stopInput(
      "The data must be a matrix, data.frame, sparse Matrix, SummarizedExperiment, ExpressionSet, DGEList or ",
      "EList, not ", listing(class(x)[1]), "."
    )
  }
  if (any(dim(x) == 0)) stopInput("The data are empty: they have ", nrow(x), " rows and ", ncol(x), " columns.")
  if (is.matrix(x) && !is.numeric(x) && !is.logical(x)) {
    stopInput("The data must be numbers, not ", typeof(x), ". Names belong in the dimnames.")
  }
  x
}

# The columns that hold one value a row, as a data.frame.
plainColumns <- function(table) {
  if (is.null(table)) {
    return(NULL)
  }
  if (is.atomic(table)) table <- as.data.frame(table)
  columns <- lapply(as.list(table), function(column) if (is(column, "Rle")) S4Vectors::decode(column) else column)
  list2DF(Filter(function(column) is.atomic(column) && is.null(dim(column)), columns), nrow(table))
}

# Without row names, the genes of a new model are numbered from 1, and those of later data go by position.
tableForPython <- function(data, later = FALSE) {
  names <- textForPython(rownames(data$values))
  if (is.null(names) && !later) names <- array(seq_len(nrow(data$values)))
  list(
    .kind = "table", values = matrixForPython(data$values), names = names,
    samples = textForPython(colnames(data$values)), counts = data$counts,
    sizes = if (!is.null(data$sizes)) array(as.double(data$sizes)),
    annotation = if (!later) frameForPython(data$annotation), sheet = if (later) frameForPython(data$sheet)
  )
}

# Data for a model that exists. They are read as its own were, unless their names show that they lie otherwise.
unpackFor <- function(model, x, assay, variables) {
  if (is.null(assay) && (is(x, "SummarizedExperiment") || is(x, "ExpressionSet"))) assay <- model@input$assay
  if (is.null(variables) && (is.matrix(x) || is.data.frame(x) || is(x, "Matrix"))) {
    named <- c(rows = any(rownames(x) %in% names(model)), columns = any(colnames(x) %in% names(model)))
    variables <- if (sum(named) == 1) names(which(named)) else c(model@input$variables, "rows")[1]
  }
  unpack(x, assay, variables)
}

annotationForPython <- function(annotation) {
  if (is.atomic(annotation) && !is.null(names(annotation))) {
    return(frameForPython(data.frame(symbol = unname(annotation)), names(annotation)))
  }
  if (length(dim(annotation)) != 2 || is.null(rownames(annotation))) {
    stopInput("annotation must be a data.frame with the genes as row names, or symbols named by gene.")
  }
  frameForPython(plainColumns(annotation), rownames(annotation))
}
