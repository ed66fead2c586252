shifted <- x
shifted["V05", ] <- x["V05", ] + 3 * (sheet$group == "treated")
cells <- model.matrix(~ 0 + group + batch, sheet)

test_that("edges that are significant are true", {
  edges <- edgeSignificance(fit, x)
  expect_identical(edges[1:3], edgeTable(fit))
  found <- edges[edges$q_value < 0.01, ]
  expect_gt(nrow(found), 3)
  expect_true(all(adjacency(truth$graph)[cbind(found$source, found$target)]))
  expect_refused(edgeSignificance(fit, x[, -1]), "not the data")
})

test_that("set.seed governs resampling", {
  tasks <- list(
    function() edgeStability(x, subsamples = 4),
    function() crossValidate(x, c(0, 1), folds = 2, engine = "native"),
    function() contrastTest(x, cells, "batchc", permutations = 99, engine = "native")[c("p.value", "table")]
  )
  for (task in tasks) {
    first <- withr::with_seed(1, task())
    expect_identical(withr::with_seed(1, task()), first)
    expect_false(identical(withr::with_seed(2, task()), first))
  }
})

test_that("the strongest edge is stable, and cross-validation names its best gamma", {
  stable <- merge(edgeTable(fit)[1, ], edgeStability(x, design = sheet, subsamples = 5, fraction = 0.8, seed = 1))
  expect_identical(stable$frequency, 1)
  found <- crossValidate(x, c(0.5, 20), folds = 2, seed = 1)
  expect_identical(found$table$gamma, c(0.5, 20))
  expect_identical(found$gamma, 0.5)
})

test_that("a contrast finds the planted gene, with limma's fold changes", {
  skip_if_not_installed("limma")
  contrast <- limma::makeContrasts(grouptreated - groupcontrol, levels = cells)
  test <- contrastTest(shifted, cells, contrast, permutations = 199, seed = 1)
  expected <- limma::contrasts.fit(limma::lmFit(shifted, cells), contrast)$coefficients[, 1]
  top <- topGenes(test, Inf)
  expect_equal(top$logFC, unname(expected[rownames(top)]))
  expect_identical(rownames(top)[1], "V05")
  expect_named(top, c("logFC", "connection", "share", "t", "P.Value", "adj.P.Val", "rival"))
  expect_false(is.unsorted(topGenes(test, by = "expression")$P.Value))
  expect_identical(rownames(topGenes(test, by = "expression", p.value = 0.05)), "V05")
  expect_lt(test$p.value, 0.01)
  expect_output(print(test), "-1 groupcontrol \\+1 grouptreated.*V05")
})

test_that("every way of writing a contrast gives the same estimates", {
  estimate <- function(design, contrast, ...) {
    contrastTest(shifted, design, contrast, graph = fit, permutations = 99, ...)$table$expression
  }
  expected <- estimate(cells, c(-1, 1, 0, 0, 0))
  expect_equal(estimate(cells, "(2 * grouptreated - groupcontrol * 2) / 2"), expected)
  expect_equal(estimate(cells, c(grouptreated = 1, groupcontrol = -1)), expected)
  expect_equal(with(sheet, estimate(~ group + batch, "grouptreated")), expected)
  expect_equal(estimate(sheet[order(sheet$age), c("group", "batch")], 2), expected)
  expect_equal(estimate(sheet["group"], 2, blocks = as.integer(sheet$batch)), expected)
})

test_that("a contrast is arithmetic on the coefficients, and nothing else", {
  expect_refused(contrastTest(x, cells, "treated"), 'coefficients are: "groupcontrol", "grouptreated"')
  expect_refused(contrastTest(x, cells, "Sys.time()"), "cannot be read")
  expect_refused(contrastTest(x, cells, "grouptreated + 1"), "not a weighted sum")
  expect_refused(contrastTest(x, cells, "grouptreated * batchc"), "not a weighted sum")
  expect_refused(contrastTest(x, cells, c(1, -1)), "2 weights")
  expect_refused(contrastTest(x, cells, diag(5)), "one contrast at a time")
})
