test_that("every plain form of the data gives one model", {
  expect_same_fit(fitGGM(as.data.frame(x)), fit)
  expect_same_fit(fitGGM(data.frame(gene = rownames(x), x, row.names = NULL)), fit)
  expect_same_fit(fitGGM(as(x, "CsparseMatrix")), fit)
  expect_same_fit(fitGGM(Matrix(x)), fit)
  expect_same_fit(fitGGM(t(x), variables = "columns"), fit)
  expect_same_fit(fitGGM(as.data.frame(t(x)), variables = "columns"), fit)
})

test_that("R's memory is left as it was", {
  values <- counts + 0
  fitGGM(values, transform = "log-cpm", design = sheet)
  expect_identical(values, counts + 0)
})

test_that("genes without names are numbered from 1", {
  bare <- fitGGM(unname(x))
  expect_identical(names(bare), as.character(1:30))
  expect_equal(unname(as.matrix(precision(bare))), unname(as.matrix(precision(fit))))
  expect_identical(edgeTable(bare)$source, as.character(match(edgeTable(fit)$source, rownames(x))))
  expect_same_fit(fitGGM(unname(x), edgeTable(bare)), bare)
  expect_equal(edgeSignificance(bare, unname(x))$q_value, edgeSignificance(fit, x)$q_value)
  expect_refused(fitGGM(replace(unname(x), 2, NA)), "variable 2 in sample 1")
})

test_that("integers are numbers, and an integer NA is missing", {
  whole <- round(10 * x)
  storage.mode(whole) <- "integer"
  expect_same_fit(fitGGM(whole), fitGGM(whole + 0))
  whole[3, 5] <- NA
  expect_refused(fitGGM(whole), "1 missing value \\(NA\\).*'V03' in sample 's05'")
  expect_same_fit(fitGGM(whole, missing = "drop-samples"), fitGGM(whole[, -5]))
  expect_same_fit(fitGGM(as.data.frame(whole), missing = "mean"), fitGGM(whole + 0, missing = "mean"))
})

test_that("text and factors are never fitted as numbers", {
  frame <- as.data.frame(x)
  frame$s07 <- factor(frame$s07)
  expect_refused(fitGGM(frame), "s07")
  expect_refused(fitGGM(data.frame(s01 = c("n/a", x[-1, 1]), x[, -1], row.names = NULL)), "s01")
  expect_refused(fitGGM(format(x)), "not character")
  expect_refused(fitGGM(list(x)), "must be a matrix")
  expect_refused(fitGGM(x[0, ]), "empty")
})

test_that("names of any kind come back as they were", {
  odd <- c("\u03b2-catenin", iconv("caf\u00e9", "UTF-8", "latin1"), "\u57fa\u56e0", "None", "NA", "007", "a b", "1e3")
  rownames(x)[seq_along(odd)] <- odd
  named <- fitGGM(x)
  expect_identical(names(named), rownames(x))
  expect_equal(unname(as.matrix(precision(named))), unname(as.matrix(precision(fit))), tolerance = 1e-5)
  expect_identical(adjacency(fitGGM(x, edgeTable(named))), adjacency(named))
})

test_that("genes that share a name are told apart, and keep their own annotation", {
  skip_if_not_installed("SummarizedExperiment")
  rownames(x)[2] <- "V01"
  se <- SummarizedExperiment::SummarizedExperiment(x, rowData = data.frame(length = 101:130))
  expect_warning(nodes <- nodeTable(fitGGM(se)), "V01#2", class = "pyggmWarning")
  expect_identical(rownames(nodes)[1:2], c("V01", "V01#2"))
  expect_identical(nodes$length, 101:130)
})

test_that("a matrix that looks transposed is not fitted until variables is given", {
  wide <- t(simulateGGM(1000, 60, seed = 1)$data)
  expect_refused(selectGraph(wide), "1,000 genes in 60 samples.*60 genes in 1,000 samples")
  expect_length(names(selectGraph(wide, variables = "columns", engine = "native")), 1000)
  expect_length(names(selectGraph(wide, variables = "rows", required = data.frame(1, 2))), 60)
})

test_that("a SummarizedExperiment brings its assay, sample data and annotation", {
  skip_if_not_installed("SummarizedExperiment")
  se <- SummarizedExperiment::SummarizedExperiment(list(counts = counts, vst = x), rowData = genes, colData = sheet)
  SummarizedExperiment::rowData(se)$aliases <- as.list(1:30)
  SummarizedExperiment::rowData(se)$strand <- S4Vectors::Rle(factor(rep(c("+", NA), 15)))
  model <- fitGGM(se, design = ~batch, assay = "vst")
  expect_same_fit(model, fitGGM(x, design = sheet["batch"]))
  expect_identical(nodeTable(model)[names(genes)], genes)
  expect_identical(nodeTable(model)$strand, rep(c("+", NA), 15))
  edges <- edgeSignificance(model, se)
  expect_identical(edges$target_SYMBOL, genes[edges$target, "SYMBOL"])
  expect_identical(edges$same_gene, edges$source_SYMBOL == edges$target_SYMBOL)
  expect_equal(predict(model, se[, 1:2]), predict(model, x, sheet)[, 1:2])

  said <- capture_messages(first <- fitGGM(se))
  expect_match(paste(said, collapse = ""), 'assay "counts".*log-cpm')
  expect_same_fit(first, suppressMessages(fitGGM(counts, transform = "log-cpm")))
  expect_refused(fitGGM(se, assay = "tpm"), '"counts", "vst"')
  expect_refused(fitGGM(se, variables = "columns"), "genes are the rows")
})

test_that("a SingleCellExperiment gives its logcounts, or its counts with their size factors", {
  skip_if_not_installed("SingleCellExperiment")
  sce <- SingleCellExperiment::SingleCellExperiment(list(counts = as(counts, "CsparseMatrix"), logcounts = x))
  expect_message(model <- fitGGM(sce), "logcounts")
  expect_same_fit(model, fit)
  sce$sizeFactor <- factors <- seq(0.5, 2, length.out = 80)
  expect_message(model <- fitGGM(sce, assay = "counts"), "log1p")
  expect_same_fit(model, fitGGM(log1p(t(t(counts) / factors) * median(factors))), 1e-6)
  SummarizedExperiment::assay(sce, "delayed") <- DelayedArray::DelayedArray(x)
  expect_same_fit(fitGGM(sce, assay = 3), fit)
})

test_that("the rare genes among logcounts are excluded, and do not link by chance", {
  skip_if_not_installed("SingleCellExperiment")
  umis <- withr::with_seed(1, matrix(rpois(600 * 150, exp(rnorm(600, -2, 2)) %o% exp(rnorm(150, 0, 0.4))), 600))
  logged <- log2(1 + t(t(umis) / colSums(umis)) * mean(colSums(umis)))
  sce <- SingleCellExperiment::SingleCellExperiment(list(logcounts = as(logged, "CsparseMatrix")))
  expect_warning(graph <- suppressMessages(selectGraph(sce)), "rarely seen")
  expect_lt(nrow(edgeTable(graph)), 20)
})

test_that("an ExpressionSet brings its phenotypes and features", {
  skip_if_not_installed("Biobase")
  eset <- Biobase::ExpressionSet(x, Biobase::AnnotatedDataFrame(sheet), Biobase::AnnotatedDataFrame(genes))
  model <- fitGGM(eset, design = ~ batch + group)
  expect_same_fit(model, fitGGM(x, design = sheet[1:2]))
  expect_identical(nodeTable(model)[names(genes)], genes)
})

test_that("a DGEList is fitted as edgeR's log-CPM", {
  skip_if_not_installed("edgeR")
  dge <- edgeR::calcNormFactors(edgeR::DGEList(counts, samples = sheet[-2], genes = genes))[1:25, ]
  expect_message(model <- fitGGM(dge, design = ~batch), "log-cpm")
  expect_same_fit(model, fitGGM(edgeR::cpm(dge, log = TRUE), design = sheet["batch"]), 1e-6)
  expect_identical(nodeTable(model)$SYMBOL, genes$SYMBOL[1:25])
})

test_that("an EList is fitted without its weights, and says so", {
  skip_if_not_installed("limma")
  voomed <- limma::voom(counts)
  expect_warning(model <- fitGGM(voomed), "voom weights go unused", class = "pyggmWarning")
  expect_same_fit(model, fitGGM(voomed$E))
})

test_that("annotation may be given apart, in any order", {
  expect_identical(nodeTable(fitGGM(x, annotation = genes[30:1, ]))[names(genes)], genes)
  expect_identical(nodeTable(fitGGM(x, annotation = c(V02 = "TP53")))$symbol[1:3], c(NA, "TP53", NA))
})
